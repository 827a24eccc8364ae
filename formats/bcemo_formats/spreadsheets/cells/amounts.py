"""The amount in one cell, and the amounts of a column once it has been read."""

import math
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real

from bcemo_formats.spreadsheets.cells import compounds, units
from bcemo_formats.spreadsheets.cells.column_units import clock_unit
from bcemo_formats.spreadsheets.cells.decimal_marks import as_plain
from bcemo_formats.spreadsheets.cells.number_formats import NUMBER, Written, parse
from bcemo_formats.spreadsheets.contract import DecimalMark
from bcemo_formats.spreadsheets.sheets import Cells

_NUMERIC = (float, Decimal, Real)  # float first, since Real is slow to test.
_SAMPLED_CELLS = 60  # Of a column, to tell whether it holds numbers.


@dataclass(frozen=True)
class Numbers:
    values: list[float]  # NaN where one is missing.
    unit: str
    mark: DecimalMark = "."
    conversion: str = ""  # What was done to the cells beyond reading them, for a remark.
    has_words: bool = False  # Whether words after a unit were passed over.
    has_own_unit: bool = False  # Whether the cells give the unit, and not only the heading.

    def amount(self, text: str) -> float | None:
        """A value that a person typed, such as "500 g", in this unit. None if it is not one."""
        if (found := read_cell(text)) is None:
            return None
        value, written = found
        if value is None:
            marks = [m for m in (self.mark, *NUMBER) if NUMBER[m].fullmatch(written.digits)]
            value = float(as_plain(written.digits, marks[0])) if marks else math.nan
        unit = clock_unit({self.unit: 1}, "") if written.unit == compounds.CLOCK else written.unit
        sizes = units.sizes([unit or self.unit, self.unit])
        if not sizes or not math.isfinite(value):
            return None
        return units.converted(value, sizes[unit or self.unit], sizes[self.unit])


def read_cell(cell: object) -> tuple[float | None, Written] | None:
    """The cell's value, unless that depends on the decimal mark. None if it is not a number."""
    if isinstance(cell, _NUMERIC) and not isinstance(cell, bool):
        return float(cell), Written("0")
    if isinstance(cell, str) and (written := parse(cell)):
        return (None, written) if written.digits else (math.nan, Written("0"))
    amount = compounds.amount_and_unit(cell)
    return amount and (amount[0], Written("0", amount[1]))


def holds_numbers(cells: Cells) -> bool:
    """Whether most of its cells, apart from the missing ones, are numbers."""
    sample = _sample(cells)
    if sample.count("") > len(sample) // 2:
        sample = _sample([cell for cell in cells if cell != ""])
    found = map(read_cell, sample)
    given = [cell for cell in found if cell is None or not math.isnan(cell[0] or 0)]
    units = {cell[1].unit.partition(" ")[0].lower() for cell in given if cell}
    # Addresses and names such as "3 Series" begin with a number too, but each has its own "unit".
    return 2 * given.count(None) < len(given) and len(units) <= max(3, len(given) // 4)


def _sample(cells: Cells) -> Cells:
    return cells[:: len(cells) // _SAMPLED_CELLS + 1]
