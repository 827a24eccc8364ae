"""Builds a table problem from a file's bytes, or from rows that are already in memory."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

from bcemo.v1.run_service_pb2 import CreateRunRequest
from bcemo_formats.names import DISPLAY_NAME_LENGTH
from bcemo_formats.spreadsheets.choices import choices_message
from bcemo_formats.spreadsheets.choosing.pictures import ReadFile
from bcemo_formats.spreadsheets.choosing.table import ChosenTable
from bcemo_formats.spreadsheets.contract import (
    OWN_FILE,
    Bounds,
    OnRemark,
    Option,
    Remark,
    TableError,
    TableOptions,
)
from bcemo_formats.spreadsheets.files.opening import read_sheets
from bcemo_formats.spreadsheets.layout.headers import Header, find_header
from bcemo_formats.spreadsheets.sheets import Cells, Sheet

_MOST_ROW_WARNINGS = 10  # Any further ones are only counted.


class Reading(NamedTuple):
    request: CreateRunRequest  # Holds the problem and, for a file, a display name.
    remarks: Sequence[Remark]


def read_file(
    name: str,
    content: bytes,
    options: TableOptions,
    read_picture: ReadFile,
    bounds: Bounds = OWN_FILE,
) -> Reading:
    """Reads delimited text or a workbook, as the suffix of `name` says. Raises TableError."""
    _check_objectives(options)
    remarks: list[Remark] = []
    try:
        sheets = read_sheets(name, content, options, bounds, remarks.append)
        request = _request(sheets, options, read_picture, remarks.append)
    except TableError as error:
        error.remarks = remarks  # A wrongly assumed encoding may be what caused the error.
        raise
    request.display_name = PurePath(name).stem[:DISPLAY_NAME_LENGTH]
    return Reading(request, remarks)


def read_records(
    headings: Cells, records: Iterable[Cells], options: TableOptions, read_picture: ReadFile
) -> Reading:
    """Reads the rows of a DataFrame, numbered from 1. A missing cell is "". Raises TableError."""
    _check_objectives(options)
    remarks: list[Remark] = []
    sheet = Sheet([headings, *records], first_number=0)
    return Reading(_request([sheet], options, read_picture, remarks.append), remarks)


def warnings(remarks: Sequence[Remark]) -> list[str]:
    """What to tell the user, without a line for each of many rows."""
    general = [remark.message for remark in remarks if remark.row is None]
    on_rows = [remark.message for remark in remarks if remark.row is not None]
    more = len(on_rows) - _MOST_ROW_WARNINGS
    return general + on_rows[:_MOST_ROW_WARNINGS] + [f"and {more} more such notes"] * (more > 0)


def _check_objectives(options: TableOptions) -> None:
    if not options.objectives:
        raise TableError(
            lambda name: f"name the columns that matter with {name(Option.OBJECTIVES)}",
            Option.OBJECTIVES,
        )


def _request(
    sheets: Sequence[Sheet], options: TableOptions, read_picture: ReadFile, on_remark: OnRemark
) -> CreateRunRequest:
    header, label = _header_and_label(sheets, options)
    request = CreateRunRequest()
    options = replace(options, label=label)
    ChosenTable(header, options, on_remark).fill(request.problem.table, read_picture)
    request.problem.table.choices.CopyFrom(choices_message(options))
    return request


def _header_and_label(
    sheets: Sequence[Sheet], options: TableOptions
) -> tuple[Header, Sequence[str]]:
    """A label such as "make,model" is two columns, unless one is headed so."""
    names, label = [*options.objectives, *(options.keep or ())], options.label
    if isinstance(label, str):
        if "," in label:
            with suppress(TableError):
                return find_header(sheets, [*names, label], options), [label]
        label = [name.strip() for name in label.split(",") if name.strip()]
    return find_header(sheets, [*names, *label], options), label
