"""Reads numbers for a problem's formulas: some named columns, or a whole matrix, with labels.

Unlike a table of options, it can leave no row out for a missing value.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from bcemo.v1.problem_pb2 import EXCLUSION_KIND_HEADING
from bcemo_formats.names import quoted
from bcemo_formats.spreadsheets.cells import words
from bcemo_formats.spreadsheets.cells.amounts import Numbers
from bcemo_formats.spreadsheets.choosing.selection import Selection
from bcemo_formats.spreadsheets.contract import (
    FileOptions,
    OnRemark,
    Remark,
    RemarkKind,
    TableError,
)
from bcemo_formats.spreadsheets.layout.headers import Header, find_header
from bcemo_formats.spreadsheets.layout.matrices import find_matrix
from bcemo_formats.spreadsheets.sheets import Sheet, column_letters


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
        header = find_header(sheets, [*names, *filter(None, [label])], self.options)
        side = header.column(label) if label else None
        indices = list(map(header.column, names))
        return self._block(self._selection(header, side, indices), side, indices)

    def matrix(self, sheets: Sequence[Sheet], label: str) -> Block:
        header, side, indices = find_matrix(sheets, label, self.options.sheet, self.on_remark)
        selection = self._selection(header, side, indices)
        for i in range(side + 1, len(selection.columns.names)):
            texts = selection.columns.texts(i)
            if not header.heading(i) and any(texts[row] for row in selection.rows):
                raise TableError(f"column {column_letters(i)} has no name at the top")
        return self._block(selection, side, indices, has_one_unit=True)

    def _selection(self, header: Header, side: int | None, indices: Sequence[int]) -> Selection:
        label = [] if side is None else [side]
        selection = Selection(header, indices or [side or 0], label, self.options, self.on_remark)
        self._drop_notes(selection, indices)
        selection.apply_filters({})
        return selection

    def _drop_notes(self, selection: Selection, indices: Sequence[int]) -> None:
        """Notes below the table are rows that have no values, after an empty row."""
        numbers = selection.columns.body.row_numbers
        filled = (r for r in selection.rows if any(selection.columns.texts(i)[r] for i in indices))
        below = range(max(filled, default=len(numbers)) + 1, len(numbers))
        if end := next((r for r in below if numbers[r] > numbers[r - 1] + 1), None):
            message = f"from row {numbers[end]} on there are no values, so it is left out"
            self.on_remark(Remark(RemarkKind.NOTES_LEFT_OUT, message, numbers[end]))
            selection.drop((EXCLUSION_KIND_HEADING, "is a note"), range(end, len(numbers)))

    def _block(
        self,
        selection: Selection,
        side: int | None,
        indices: Sequence[int],
        has_one_unit: bool = False,
    ) -> Block:
        numbers = selection.columns.body.row_numbers
        headings = {i: selection.columns.header.heading(i) for i in indices}
        labels = [" ".join(text.split()) for text in selection.columns.texts(side or 0)]
        values = self._values(selection, headings, has_one_unit)
        selection.drop_summaries(list(values.values()), keeps_doubtful=True)
        for row in selection.rows:
            if side is not None and not labels[row]:
                raise TableError(f"cell {column_letters(side)}{numbers[row]} needs a label")
            for i, heading in headings.items():
                if math.isnan(values[i][row]):
                    cell = f"{column_letters(i)}{numbers[row]}"
                    values[i][row] = self._stand_in(cell, labels[row], heading)
        columns = [[values[i][row] for row in selection.rows] for i in indices]
        return Block([labels[r] for r in selection.rows], [headings[i] for i in indices], columns)

    def _stand_in(self, cell: str, label: str, heading: str) -> float:
        if self.missing is None:
            raise TableError(
                f"cell {cell} ({quoted(label)}, {quoted(heading)}) has no value; "
                "fill it in, or say what such cells stand for, as with missing = 0"
            )
        return self.missing

    def _values(
        self, selection: Selection, headings: Mapping[int, str], has_one_unit: bool
    ) -> dict[int, list[float]]:
        """Each column's numbers, by its index, with NaN where one is missing."""
        read = {i: _numbers(selection, i, heading) for i, heading in headings.items()}
        units = {n.unit: headings[i] for i, n in read.items() if n.unit and n.has_own_unit}
        if has_one_unit and len(units) > 1:
            listed = " and ".join(f"{quoted(name)} in {unit}" for unit, name in units.items())
            raise TableError(f"the matrix has {listed}; write all of it in one unit")
        if "%" in units:
            message = f"percentages are read as shares, so 5% in {quoted(units['%'])} is 0.05"
            self.on_remark(Remark(RemarkKind.PERCENTAGES, message))
        return {
            i: list(map(_share, n.values) if n.has_own_unit and n.unit == "%" else n.values)
            for i, n in read.items()
        }


def _numbers(selection: Selection, index: int, heading: str) -> Numbers:
    """Yes is 1, and no is 0."""
    texts = selection.columns.texts(index)
    if truths := words.truths({texts[row] for row in selection.rows}):
        return Numbers([float(truths.get(text, math.nan)) for text in texts], "")
    return selection.numbers(index, heading)


def _share(percentage: float) -> float:
    """As a workbook stores it, so that its CSV reads the same. In floats, 1.1 / 100 > 0.011."""
    return float(Decimal(repr(percentage)) / 100)
