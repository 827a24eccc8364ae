"""Builds a table problem from a file's bytes, or from rows that are already in memory."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

from bcemo.v1.problem_pb2 import DIRECTION_MAXIMIZE, DIRECTION_MINIMIZE
from bcemo.v1.run_service_pb2 import CreateRunRequest
from bcemo_formats.names import DISPLAY_NAME_LENGTH
from bcemo_formats.spreadsheets.body import Body, read_body
from bcemo_formats.spreadsheets.contract import (
    SUFFIXES,
    WORKBOOK_SUFFIXES,
    FileOptions,
    OnRemark,
    Remark,
    TableError,
    TableOptions,
)
from bcemo_formats.spreadsheets.headers import Header, find_header
from bcemo_formats.spreadsheets.numeric_columns import NumericColumn, read_values
from bcemo_formats.spreadsheets.sheets import Cells, Sheet, cell_text, read_delimited, read_workbook
from bcemo_formats.spreadsheets.summaries import SummaryRows


class Reading(NamedTuple):
    request: CreateRunRequest  # Holds the problem and, for a file, a display name.
    remarks: Sequence[Remark]


def check_name(name: str) -> None:
    """Refuses a file that is no table by its suffix, so that a caller need not fetch it first."""
    if PurePath(name).suffix.lower() not in SUFFIXES:
        raise TableError(f"a table's name must end in one of {', '.join(SUFFIXES)}")


def read_file(name: str, content: bytes, options: TableOptions) -> Reading:
    """Reads delimited text or a workbook, as the suffix of `name` says. Raises TableError."""
    check_name(name)
    remarks: list[Remark] = []
    try:
        sheets = read_sheets(name, content, options, remarks.append)
        request = _request(sheets, options, remarks.append)
    except TableError as error:
        error.remarks = remarks  # A wrongly assumed encoding may be what caused the error.
        raise
    request.display_name = PurePath(name).stem[:DISPLAY_NAME_LENGTH]
    return Reading(request, remarks)


def is_workbook(name: str) -> bool:
    return PurePath(name).suffix.lower() in WORKBOOK_SUFFIXES


def read_sheets(
    name: str, content: bytes, options: FileOptions, on_remark: OnRemark
) -> list[Sheet]:
    if is_workbook(name):
        return read_workbook(content)
    return [read_delimited(content, options, on_remark)]


def read_records(headings: Cells, records: Iterable[Cells], options: TableOptions) -> Reading:
    """Reads the rows of a DataFrame, numbered from 1. A missing cell is "". Raises TableError."""
    remarks: list[Remark] = []
    sheet = Sheet([headings, *records], first_number=0)
    return Reading(_request([sheet], options, remarks.append), remarks)


def _request(
    sheets: Sequence[Sheet], options: TableOptions, on_remark: OnRemark
) -> CreateRunRequest:
    named = [*options.objectives, *filter(None, [options.label]), *(options.keep or ())]
    header = find_header(sheets, named, options.sheet)
    objectives = _objective_columns(header, options.objectives)
    label = header.column(options.label) if options.label else None
    body = read_body(header, list(objectives.values()), label, on_remark)
    row_numbers = body.row_numbers

    numeric = {
        name: NumericColumn(name, body.columns[i], row_numbers) for name, i in objectives.items()
    }
    is_comma_separated = header.sheet.separator == ","
    values = read_values(list(numeric.values()), options.decimal, is_comma_separated)
    labels = [""] * len(row_numbers) if label is None else [*map(cell_text, body.columns[label])]
    others = _other_columns(header, body, {label, *objectives.values()})
    summaries = SummaryRows(_row_names(labels, others.values()), values, row_numbers, on_remark)
    if options.keep is not None:
        kept = set(map(header.column, options.keep))
        others = {i: cells for i, cells in others.items() if i in kept}

    request = CreateRunRequest()
    table = request.problem.table
    for name, column in objectives.items():
        table.objectives.add(
            name=name,
            direction=DIRECTION_MINIMIZE if name in options.minimize else DIRECTION_MAXIMIZE,
            unit=numeric[name].unit or header.unit(name) or body.units.get(column, ""),
        )
    headings = header.distinct_names(len(body.columns))
    attributes = [(headings[i], cells) for i, cells in others.items()]
    for index, row_values in enumerate(zip(*values, strict=True)):
        if index not in summaries.found:
            row = table.rows.add(
                label=labels[index], objectives=row_values, row_number=row_numbers[index]
            )
            for heading, cells in attributes:
                row.attributes[heading] = cells[index]
    return request


def _objective_columns(header: Header, names: Sequence[str]) -> Mapping[str, int]:
    """The index of each objective's column, by name."""
    columns: dict[str, int] = {}
    for name in names:
        if (column := header.column(name)) in columns.values():
            raise TableError(f'column "{name}" is named twice; give it one direction')
        columns[name] = column
    return columns


def _other_columns(header: Header, body: Body, used: set[int | None]) -> dict[int, list[str]]:
    """The text of each column that is not `used`, by index, unless it is entirely blank."""
    texts = {i: [*map(cell_text, cells)] for i, cells in enumerate(body.columns) if i not in used}
    headed = {i for i, cell in enumerate(header.cells) if cell_text(cell)}
    return {i: cells for i, cells in texts.items() if i in headed or any(cells)}


def _row_names(labels: Sequence[str], others: Iterable[Sequence[str]]) -> list[str]:
    """Each row's label or else its first cell with a letter, which is where "Total" would be."""
    names = list(labels)
    for cells in others if not all(names) else ():
        names = [
            name or (cell if any(map(str.isalpha, cell)) else "")
            for name, cell in zip(names, cells, strict=True)
        ]
    return names
