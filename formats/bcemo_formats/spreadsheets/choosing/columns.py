"""A table's columns, each read as text or as numbers when it is first needed."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property

from bcemo_formats.spreadsheets.cells import dates
from bcemo_formats.spreadsheets.cells.amounts import Numbers, holds_numbers
from bcemo_formats.spreadsheets.cells.decimal_marks import MarkHints
from bcemo_formats.spreadsheets.cells.numeric_columns import NumericColumn
from bcemo_formats.spreadsheets.contract import DecimalMark, FileOptions, TableError
from bcemo_formats.spreadsheets.layout.body import Body
from bcemo_formats.spreadsheets.layout.headers import Header
from bcemo_formats.spreadsheets.sheets import Cells, cell_text, cell_texts


class Columns:
    def __init__(
        self, header: Header, body: Body, options: FileOptions, witnesses: Collection[int]
    ) -> None:
        """The columns `witnesses` settle the decimal mark of one that is ambiguous."""
        self.header, self.body, self._options = header, body, options
        self._witnesses = witnesses
        self._lenient = set(map(header.column, options.text_as_missing))
        self._numbers: dict[int, Numbers] = {}
        self.texts = cache(self._texts)
        self.names = header.distinct_names(len(body.columns))

    @cached_property
    def numeric(self) -> list[int]:
        """The indices of the columns that mostly hold numbers."""
        found = (i for i, cells in enumerate(self.body.columns) if holds_numbers(cells))
        return [i for i in found if not self.holds_dates(i)]  # Such as 14.03.2026.

    def holds_dates(self, index: int) -> bool:
        return dates.holds_dates(map(cell_text, self.body.columns[index]))

    def numbers(self, index: int, name: str, needed: Sequence[int] | None = None) -> Numbers:
        """If some cell is unclear, only those at the indices `needed` are read."""
        cells, is_lenient = self.body.columns[index], index in self._lenient
        try:
            if index not in self._numbers:
                self._numbers[index] = self._read(index, name, cells, is_lenient)
            return self._numbers[index]
        except TableError:
            if needed is None or len(needed) == len(cells):
                raise
        wanted = set(needed)
        cells = [cell if i in wanted else "" for i, cell in enumerate(cells)]
        return self._read(index, name, cells, is_lenient)

    def numbers_despite_text(self, index: int) -> Numbers:
        try:
            return self.numbers(index, self.names[index])
        except TableError:
            return self._read(index, self.names[index], self.body.columns[index], is_lenient=True)

    def of_rows(self, rows: Sequence[int]) -> "Columns":
        return Columns(self.header, self.body.of_rows(rows), self._options, self._witnesses)

    def _texts(self, index: int) -> list[str]:
        return cell_texts(self.body.columns[index])

    def _read(self, index: int, name: str, cells: Cells, is_lenient: bool) -> Numbers:
        column = NumericColumn(name, cells, self.body.row_numbers, is_lenient)
        hints = MarkHints(
            self._options.decimal, lambda: self._evident_marks, self.header.sheet.separator == ","
        )
        unit = self.header.name_and_unit(index)[1] or self.body.units.get(index, "")
        return column.numbers(hints, unit)

    @cached_property
    def _evident_marks(self) -> set[DecimalMark]:
        return set(self._marks(self._witnesses)) or set(self._marks(self.numeric))

    def _marks(self, indices: Collection[int]) -> Iterator[DecimalMark]:
        for index in indices:
            column = NumericColumn("", self.body.columns[index], self.body.row_numbers, True)
            if len(column.digits.possible_marks) == 1:
                yield column.digits.possible_marks[0]
