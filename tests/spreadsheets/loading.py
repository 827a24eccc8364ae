"""The files in `cases` are invented."""

import math
import re
from pathlib import Path

import pytest

from bcemo_client import InvalidInputError, load_table

CASES = Path(__file__).parent / "cases"


def read(source, **options):
    return load_table(source, **options).request.problem.table


def values(table, column=0):
    """With None for a gap."""
    return [None if math.isnan(v := row.objectives[column]) else v for row in table.rows]


def numbers(table):
    return [row.row_number for row in table.rows]


def reasons(table):
    return {e.reason: [row.row_number for row in e.first_rows] for e in table.exclusions}


def refused(cause):
    return pytest.raises(InvalidInputError, match=re.escape(cause))
