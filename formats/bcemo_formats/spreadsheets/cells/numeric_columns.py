"""Converts a column to numbers. It has one decimal mark and, once converted, one unit."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import filterfalse

from bcemo_formats.names import quoted
from bcemo_formats.spreadsheets.cells import compounds, units
from bcemo_formats.spreadsheets.cells.amounts import Numbers, read_cell
from bcemo_formats.spreadsheets.cells.column_units import CommonUnit, common_unit
from bcemo_formats.spreadsheets.cells.decimal_marks import Digits, MarkHints
from bcemo_formats.spreadsheets.cells.number_formats import (
    BARE_NUMBER,
    NUMBER,
    Shapes,
)
from bcemo_formats.spreadsheets.contract import Doubt, Option, Reply, TableError
from bcemo_formats.spreadsheets.sheets import Cells, cell_text

_NATIVE_NUMBERS = {int, float}


class NumericColumn:
    """It is parsed as a whole, since the other cells tell what "1,234" means."""

    def __init__(
        self, name: str, cells: Cells, row_numbers: Sequence[int], text_is_missing: bool = False
    ) -> None:
        self._name, self._cells, self._row_numbers = name, cells, row_numbers
        self._text_is_missing = text_is_missing
        # A cell that is missing or already numeric has its value in `_known`, and "0" in `_texts`.
        self._known: dict[int, float] = {}
        self._texts: list[str] = list(cells)
        try:
            shapes = Shapes(self._texts)
        except TypeError:
            self._known = {i: float(c) for i, c in enumerate(cells) if type(c) in _NATIVE_NUMBERS}
            self._texts = [
                c if type(c) is str else "0" * (type(c) in _NATIVE_NUMBERS) for c in cells
            ]
            shapes = Shapes(self._texts)
        not_bare = dict.fromkeys(shapes.mismatches(BARE_NUMBER))
        self._by_unit: dict[str, list[int]] = defaultdict(list)  # The indices of its cells.
        if len(not_bare) < len(cells):
            every = range(len(cells))
            self._by_unit[""] = list(
                filterfalse(not_bare.__contains__, every) if not_bare else every
            )
        self._has_words = False
        for index in not_bare:
            self._parse_cell(index)
        self.digits = self._checked_digits(Shapes(self._texts) if not_bare else shapes)

    def numbers(self, hints: MarkHints, heading_unit: str) -> Numbers:
        mark = self.digits.mark(hints, f"column {quoted(self._name)}")
        values = self.digits.values(mark)
        for index, value in self._known.items():
            values[index] = value
        common = self._common_unit(heading_unit)
        for unit, size in common.sizes.items():
            for index in self._by_unit[unit] if size != common.size else ():
                values[index] = units.converted(values[index], size, common.size)
        if not math.isfinite(sum(values)) and any(map(math.isinf, values)):  # A sum is quicker.
            index = list(map(math.isinf, values)).index(True)
            raise self._error(index, "is infinite or too large; correct it")
        conversion = self._conversion(common, values)
        unit = common.name or heading_unit
        return Numbers(values, unit, mark, conversion, self._has_words, bool(common.name))

    def _parse_cell(self, index: int) -> None:
        if (found := read_cell(self._cells[index])) is None:
            return self._refuse_or_drop(index)
        value, written = found
        self._texts[index] = written.digits
        self._has_words |= bool(written.words)
        if value is not None:
            self._known[index] = value
        if value is None or not math.isnan(value):
            self._by_unit[written.unit].append(index)
        return None

    def _checked_digits(self, shapes: Shapes) -> Digits:
        digits = Digits(self._texts, shapes, self._cited)
        if digits.possible_marks:
            return digits
        # Such as 1.2.3, which is no number with either mark.
        for index in sorted(
            set.intersection(*(set(shapes.mismatches(n)) for n in NUMBER.values()))
        ):
            self._refuse_or_drop(index)
        return Digits(self._texts, Shapes(self._texts), self._cited)

    def _refuse_or_drop(self, index: int) -> None:
        if self._text_is_missing:
            self._known[index], self._texts[index] = math.nan, "0"
            return
        cell, number = (
            f"column {quoted(self._name)}: {self._cited(index)}",
            self._row_numbers[index],
        )
        replies = [
            Reply(
                "Count all such text in the column as missing", {"text_as_missing": [self._name]}
            ),
            Reply(f"Leave row {number} out", {"skip": [str(number)]}),
        ]
        question = (
            f"In column {quoted(self._name)}, {self._cited(index)} is not a number. What now?"
        )
        raise TableError(
            lambda name: (
                f"{cell} is not a number; correct it, leave the row out with {name(Option.SKIP)} "
                f"{number}, or count such text as missing with {name(Option.TEXT_AS_MISSING)} "
                f'"{self._name}"'
            ),
            doubt=Doubt(f"text in row {number} of {self._name}", question, replies),
        )

    def _common_unit(self, heading_unit: str) -> CommonUnit:
        firsts = {unit: min(indices) for unit, indices in self._by_unit.items()}
        counts = {u: len(self._by_unit[u]) for u in sorted(firsts, key=firsts.__getitem__)}
        if common := common_unit(counts or {"": 0}, heading_unit):
            return common
        first, *others = counts
        clashing = (u for u in others if not common_unit({first: 1, u: 1}, heading_unit))
        index = firsts[next(clashing, others[-1])]
        rule = "write the whole column in one"
        raise self._error(index, f"is not in the unit of {self._cited(firsts[first])}; {rule}")

    def _conversion(self, common: CommonUnit, values: Sequence[float]) -> str:
        changed = (u for u, size in common.sizes.items() if size != common.size)
        unit = compounds.CLOCK if compounds.CLOCK in self._by_unit else next(changed, None)
        if unit is None:
            return ""
        index = self._by_unit[unit][0]
        example = f"{self._cited(index)} is read as {values[index]:,.10g} {common.name}"
        is_assumed = unit == compounds.CLOCK and common.name == "min"
        return example + '; for minutes and seconds, put "(mm:ss)" in the heading' * is_assumed

    def _cited(self, index: int) -> str:
        return f"{quoted(cell_text(self._cells[index]))} in row {self._row_numbers[index]}"

    def _error(self, index: int, message: str) -> TableError:
        return TableError(f"column {quoted(self._name)}: {self._cited(index)} {message}")
