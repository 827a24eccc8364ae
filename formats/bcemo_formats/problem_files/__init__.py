"""Problem files: their reading, their data and their starting solutions."""
