"""Where the table is in a sheet: its header, its rows, and the rows that are no options."""
