"""From the bytes of a text file or a workbook to sheets of raw cells."""
