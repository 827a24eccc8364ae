"""Reads a spreadsheet as a table problem (`reading`), or as data for formulas (`blocks`).

`preview` describes one before its columns are chosen. Nothing here opens a file, logs, or knows
how a caller names its options, so a command and a server can both use it.
"""
