"""A table problem whose rows are in a spreadsheet beside the problem file."""

from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any

from bcemo.v1.problem_pb2 import TableProblem
from bcemo_formats.documents import invalid, key_for
from bcemo_formats.problem_files.model_data.sheets import Surroundings, as_key
from bcemo_formats.spreadsheets.contract import TableError
from bcemo_formats.spreadsheets.files.opening import check_name
from bcemo_formats.spreadsheets.options import read_options
from bcemo_formats.spreadsheets.reading import read_file, warnings


def names_a_file(table: object) -> bool:
    return isinstance(table, Mapping) and key_for(table, "file") in table


def read_table(table: Mapping[str, Any], around: Surroundings) -> TableProblem:
    """Its other keys are the options of `load_table`."""
    given = dict(table)
    path = str(given.pop(key_for(table, "file")))
    origin = "problem.table"
    try:
        options, origin = read_options(given), path
        check_name(path)
        place = PureWindowsPath(path)  # It takes either kind of slash.
        request, remarks = read_file(
            place.name,
            around.read(path),
            options,
            lambda picture: around.read(str(place.parent / picture)),
            around.bounds,
        )
    except TableError as error:
        raise invalid(origin, error.worded(as_key)) from None
    for warning in warnings(remarks):
        around.warn(f"{path}: {warning}")
    return request.problem.table
