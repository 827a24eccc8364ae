"""Writes columns so that a spreadsheet program takes no text for a formula."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

_FORMULA_START = re.compile(r"\s*[=+\-@]")
# Not 007 or a 16-digit code, which would lose digits as numbers.
_PLAIN_NUMBER = re.compile(r"-?(?=.{1,15}$)(0|[1-9][0-9]*)(\.[0-9]+)?")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")
_NARROWEST, _WIDEST = 10, 40
_ROWS_MEASURED = 200


@dataclass(frozen=True)
class Column:
    heading: str
    cells: Sequence[object]
    has_numbers_as_text: bool = False


def write_csv(path: Path, columns: Sequence[Column]) -> None:
    # Without the byte-order mark, Excel does not take the file for UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_inert([column.heading for column in columns]))
        writer.writerows(zip(*(_inert(column.cells) for column in columns), strict=True))


def write_workbook(path: Path, sheets: Mapping[str, Sequence[Column]]) -> None:
    from xlsxwriter import Workbook  # Here, so that the command starts without it.

    content = io.BytesIO()
    with Workbook(content, {"constant_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for name, columns in sheets.items():
            sheet = book.add_worksheet(name)
            # Not `write`, which makes formulas and links of text that looks like them.
            writers = {str: sheet.write_string, bool: sheet.write_boolean}
            for i, column in enumerate(columns):
                sheet.write_string(0, i, column.heading, bold)
                sheet.set_column(i, i, _width(column))
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(columns[0].cells), len(columns) - 1)
            for row, cells in enumerate(zip(*map(_typed, columns), strict=True), 1):
                for i, cell in enumerate(cells):
                    if cell is not None and cell != "":
                        writers.get(type(cell), sheet.write_number)(row, i, cell)
    path.write_bytes(content.getbuffer())


def _inert(cells: Sequence[object]) -> Sequence[object]:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if str not in set(map(type, cells)):
        return cells
    return [
        f"'{cell}"
        if isinstance(cell, str)
        and _FORMULA_START.match(cell)
        and not _NEGATIVE_NUMBER.fullmatch(cell)
        else cell
        for cell in cells
    ]


def _typed(column: Column) -> Sequence[object]:
    """A column of nothing but numbers becomes numbers again, so that it sorts and sums."""
    texts = (str(cell) for cell in column.cells if cell)
    if column.has_numbers_as_text and all(map(_PLAIN_NUMBER.fullmatch, texts)):
        return [float(str(cell)) if cell else None for cell in column.cells]
    return column.cells


def _width(column: Column) -> int:
    texts = [cell for cell in column.cells[:_ROWS_MEASURED] if isinstance(cell, str)]
    longest = max(map(len, [column.heading, *texts]))
    return min(max(longest + 3, _NARROWEST), _WIDEST)  # With room for the filter's button.
