"""Reads numbers for a problem's formulas: some named columns, or a whole matrix, with labels.

Unlike a table of options, it can leave no row out for a missing value.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from bcemo_formats.names import quoted
from bcemo_formats.spreadsheets.body import Body, read_body
from bcemo_formats.spreadsheets.contract import (
    FileOptions,
    OnRemark,
    Remark,
    RemarkKind,
    TableError,
)
from bcemo_formats.spreadsheets.headers import Header, find_header
from bcemo_formats.spreadsheets.matrices import find_matrix
from bcemo_formats.spreadsheets.number_formats import is_missing
from bcemo_formats.spreadsheets.numeric_columns import NumericColumn, read_values
from bcemo_formats.spreadsheets.sheets import Cells, Sheet, cell_text, column_letters
from bcemo_formats.spreadsheets.summaries import SummaryRows


@dataclass(frozen=True)
class Block:
    row_labels: Sequence[str]
    headings: Sequence[str]
    columns: Sequence[Sequence[float]]


@dataclass(frozen=True)
class BlockReader:
    options: FileOptions
    missing: float | None  # What an empty cell stands for. With None it is an error.
    on_remark: OnRemark

    def columns(self, sheets: Sequence[Sheet], label: str, names: Sequence[str]) -> Block:
        """`label` heads the column that names the rows; it is empty if none does."""
        if not label and not names:
            raise TableError("name the columns to read")
        header = find_header(sheets, [*names, *filter(None, [label])], self.options.sheet)
        side = header.column(label) if label else None
        indices = list(map(header.column, names))
        return self._block(header, self._body(header, side, indices), side, indices)

    def matrix(self, sheets: Sequence[Sheet], label: str) -> Block:
        header, side, indices = find_matrix(sheets, label, self.options.sheet, self.on_remark)
        body = self._body(header, side, indices)
        for i in range(side + 1, len(body.columns)):
            is_headed = i < len(header.cells) and cell_text(header.cells[i])
            if not is_headed and any(map(cell_text, body.columns[i])):
                raise TableError(f"column {column_letters(i)} has no name at the top")
        return self._block(header, body, side, indices, has_one_unit=True)

    def _body(self, header: Header, side: int | None, indices: Sequence[int]) -> Body:
        """Without any notes below the table: rows that have no values, after an empty row."""
        body = read_body(header, indices or [side or 0], side, self.on_remark)
        numbers = body.row_numbers
        filled = (
            r for r in range(len(numbers)) if any(cell_text(body.columns[i][r]) for i in indices)
        )
        below = range(max(filled, default=len(numbers)) + 1, len(numbers))
        end = next((r for r in below if numbers[r] > numbers[r - 1] + 1), None)
        if end is None:
            return body
        message = f"from row {numbers[end]} on there are no values, so it is left out"
        self.on_remark(Remark(RemarkKind.NOTES_LEFT_OUT, message, numbers[end]))
        return replace(body, row_numbers=numbers[:end], columns=[c[:end] for c in body.columns])

    def _block(
        self,
        header: Header,
        body: Body,
        side: int | None,
        indices: Sequence[int],
        has_one_unit: bool = False,
    ) -> Block:
        numbers = body.row_numbers
        headings = [" ".join(cell_text(header.cells[i]).split()) for i in indices]
        labels = [" ".join(cell_text(cell).split()) for cell in body.columns[side or 0]]
        values = self._values(header, body, dict(zip(indices, headings, strict=True)), has_one_unit)
        columns = [values[i] for i in indices]
        summaries = SummaryRows(labels, columns, numbers, self.on_remark, keeps_doubtful=True)
        kept = [row for row in range(len(numbers)) if row not in summaries.found]
        for row in kept:
            if side is not None and not labels[row]:
                raise TableError(f"cell {column_letters(side)}{numbers[row]} needs a label")
            for i, heading in zip(indices, headings, strict=True):
                if math.isnan(values[i][row]):
                    cell = f"{column_letters(i)}{numbers[row]}"
                    values[i][row] = self._stand_in(cell, labels[row], heading)
        return Block([labels[r] for r in kept], headings, [[c[r] for r in kept] for c in columns])

    def _stand_in(self, cell: str, label: str, heading: str) -> float:
        if self.missing is None:
            raise TableError(
                f"cell {cell} ({quoted(label)}, {quoted(heading)}) has no value; "
                "fill it in, or say what such cells stand for, as with missing = 0"
            )
        return self.missing

    def _values(
        self, header: Header, body: Body, headings: dict[int, str], has_one_unit: bool
    ) -> dict[int, list[float]]:
        """Each column's numbers, by its index, with NaN where one is missing."""
        numeric = {
            i: NumericColumn(heading, body.columns[i], body.row_numbers, may_lack_values=False)
            for i, heading in headings.items()
            if not _is_empty(body.columns[i])
        }
        units = {column.unit: headings[i] for i, column in numeric.items() if column.unit}
        if has_one_unit and len(units) > 1:
            listed = " and ".join(f"{quoted(name)} in {unit}" for unit, name in units.items())
            raise TableError(f"the matrix has {listed}; write all of it in one unit")
        if "%" in units:
            message = f"percentages are read as shares, so 5% in {quoted(units['%'])} is 0.05"
            self.on_remark(Remark(RemarkKind.PERCENTAGES, message))
        values = {i: [math.nan] * len(body.row_numbers) for i in headings}
        is_comma_separated = header.sheet.separator == ","
        read = read_values(list(numeric.values()), self.options.decimal, is_comma_separated)
        for (i, column), numbers in zip(numeric.items(), read, strict=True):
            values[i] = list(map(_share, numbers)) if column.unit == "%" else numbers
        return values


def _is_empty(cells: Cells) -> bool:
    return all(is_missing(cell_text(cell)) for cell in cells)


def _share(percentage: float) -> float:
    """As a workbook stores it, so that its CSV reads the same. In floats, 1.1 / 100 > 0.011."""
    return float(Decimal(repr(percentage)) / 100)
