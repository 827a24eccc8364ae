"""A table's rows, and how its file is read."""
