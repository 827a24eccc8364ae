"""Table problems from spreadsheets and data frames."""

from bcemo_client.tables.loading import load_table
from bcemo_client.tables.sheets import SUFFIXES

__all__ = ["SUFFIXES", "load_table"]
