"""Converts the objectives' columns to numbers. Each column has one decimal mark and one unit."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import filterfalse
from numbers import Real

from bcemo_formats.spreadsheets.contract import (
    DecimalMark,
    Option,
    TableError,
)
from bcemo_formats.spreadsheets.number_formats import (
    BARE_NUMBER,
    CURRENCY,
    NUMBER,
    THOUSANDS,
    Shapes,
    digits_and_unit,
)
from bcemo_formats.spreadsheets.sheets import Cells, cell_text

_NATIVE_NUMBERS = {int, float}
_NUMERIC = (float, Decimal, Real)  # float first, since Real is slow to test.
_WHOLE_HUNDREDS = re.compile(r"[-+]?\d{3}")
_QUOTED_LENGTH = 60  # How much of a cell an error quotes.


class NumericColumn:
    """An objective's column, parsed as a whole since the other cells tell what "1,234" means."""

    def __init__(
        self, name: str, cells: Cells, row_numbers: Sequence[int], may_lack_values: bool = True
    ) -> None:
        self._may_lack_values = may_lack_values
        self._name, self._cells, self._row_numbers = name, cells, row_numbers
        # A cell that is missing or already numeric has its value in `_known`, and "0" in `_digits`.
        self._known: dict[int, float] = {}
        self._digits: list[str] = list(cells)
        if set(map(type, cells)) != {str}:
            self._known = {i: float(c) for i, c in enumerate(cells) if type(c) in _NATIVE_NUMBERS}
            self._digits = [
                c if type(c) is str else "0" * (type(c) in _NATIVE_NUMBERS) for c in cells
            ]
        shapes = Shapes(self._digits)
        not_bare = dict.fromkeys(shapes.mismatches(BARE_NUMBER))
        first_bare = next(filterfalse(not_bare.__contains__, range(len(cells))), None)
        # The index of the first cell in each unit.
        self._units = {} if first_bare is None else {"": first_bare}
        for index in not_bare:
            self._parse_cell(index, cells[index])
        self.unit = self._common_unit()
        shapes = Shapes(self._digits) if not_bare else shapes
        # For each decimal mark, the index of the first cell that it cannot explain, or None.
        self._first_mismatch = {
            mark: next(shapes.mismatches(NUMBER[mark]), None) for mark in NUMBER
        }
        self.possible_marks = [
            mark for mark, index in self._first_mismatch.items() if index is None
        ]

    def values(
        self, given: DecimalMark | None, nearby: DecimalMark | None, is_point_usual: bool
    ) -> list[float]:
        """The numbers, with NaN where one is missing.

        The decimal mark is the `given` one, or else the only one that fits the column, or else the
        `nearby` one of the other objectives. `is_point_usual` allows a point as the last resort.
        """
        mark = self._checked_mark(given) if given else self._inferred_mark(nearby, is_point_usual)
        plain = " ".join(self._digits).replace(THOUSANDS[mark], "").replace(mark, ".")
        values = list(map(float, plain.split()))
        for index, value in self._known.items():
            values[index] = value
        if any(map(math.isinf, values)):
            index = list(map(math.isinf, values)).index(True)
            otherwise = " or leave it empty" * self._may_lack_values
            raise self._error(index, f"is infinite or too large; correct it{otherwise}")
        if all(map(math.isnan, values)):
            raise TableError(
                f'column "{self._name}" has no numbers; if it holds formulas, '
                "open it in a spreadsheet program and save it, so that their results are stored"
            )
        return values

    def _parse_cell(self, index: int, cell: object) -> None:
        if isinstance(cell, _NUMERIC) and not isinstance(cell, bool):
            self._known[index], self._digits[index], unit = float(cell), "0", ""
        elif not (isinstance(cell, str) and (parts := digits_and_unit(cell))):
            raise self._not_a_number(index)
        elif parts[0]:
            self._digits[index], unit = parts
        else:
            self._known[index], self._digits[index] = math.nan, "0"
            return
        self._units.setdefault(unit, index)

    def _common_unit(self) -> str:
        # A bare 6 beside $5 means dollars, but beside 5% or 5k its scale is ambiguous.
        has_currency = any(map(CURRENCY.fullmatch, self._units))
        units = [unit for unit in self._units if unit or not has_currency]
        if len(units) > 1:
            first, second = sorted(self._units[unit] for unit in units)[:2]
            rule = "write the whole column in one"
            raise self._error(second, f"is not in the unit of {self._cited(first)}; {rule}")
        return units[0] if units else ""

    def _checked_mark(self, mark: DecimalMark) -> DecimalMark:
        if (index := self._first_mismatch[mark]) is not None:
            cell = self._located(index)
            raise TableError(
                lambda option: f'{cell} is not a number with {option} "{mark}"', Option.DECIMAL
            )
        return mark

    def _inferred_mark(self, nearby: DecimalMark | None, is_point_usual: bool) -> DecimalMark:
        if len(self.possible_marks) == 1:
            return self.possible_marks[0]
        if not self.possible_marks:
            first, second = sorted(index or 0 for index in self._first_mismatch.values())
            for index in (first, second):
                if not any(number.fullmatch(self._digits[index]) for number in NUMBER.values()):
                    raise self._not_a_number(index)
            rule = "use one throughout the column"
            raise self._error(second, f"and {self._cited(first)} differ in decimal mark; {rule}")
        if nearby:
            return nearby
        ambiguous = {index: d for index, d in enumerate(self._digits) if "." in d or "," in d}
        if not ambiguous:
            return "."
        has_comma = any("," in digits for digits in ambiguous.values())
        # Beside a value such as 950, the point in 1.234 may well separate thousands.
        has_hundreds = any(map(_WHOLE_HUNDREDS.fullmatch, self._digits))
        if is_point_usual and not has_comma and not has_hundreds:
            return "."
        index, digits = next(iter(ambiguous.items()))
        point, comma = digits.replace(",", ""), digits.replace(".", "").replace(",", ".")
        cell = self._located(index)
        raise TableError(
            lambda option: (
                f"{cell} can be read in two ways; "
                f'give {option} "." if it is {point}, or {option} "," if it is {comma}'
            ),
            Option.DECIMAL,
        )

    def _not_a_number(self, index: int) -> TableError:
        otherwise = ", or empty it to leave the row out" * self._may_lack_values
        return self._error(index, f"is not a number; correct it{otherwise}")

    def _cited(self, index: int) -> str:
        return (
            f'"{cell_text(self._cells[index])[:_QUOTED_LENGTH]}" in row {self._row_numbers[index]}'
        )

    def _located(self, index: int) -> str:
        return f'column "{self._name}": {self._cited(index)}'

    def _error(self, index: int, message: str) -> TableError:
        return TableError(f"{self._located(index)} {message}")


def read_values(
    columns: Sequence[NumericColumn], decimal: DecimalMark | None, is_comma_separated: bool
) -> list[list[float]]:
    """The numbers of each column. An ambiguous column takes the decimal mark of the others."""
    evident = {column.possible_marks[0] for column in columns if len(column.possible_marks) == 1}
    nearby = next(iter(evident)) if len(evident) == 1 else None
    is_point_usual = is_comma_separated and not evident
    return [column.values(decimal, nearby, is_point_usual) for column in columns]
