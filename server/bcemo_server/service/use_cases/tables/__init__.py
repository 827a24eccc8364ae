"""Uploaded files, and a table's rows."""
