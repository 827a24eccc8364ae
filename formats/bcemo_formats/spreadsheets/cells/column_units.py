"""Picks one unit for a column whose cells are written in several."""

import re
from collections import Counter
from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from bcemo_formats.spreadsheets.cells import units
from bcemo_formats.spreadsheets.cells.compounds import CLOCK
from bcemo_formats.spreadsheets.cells.number_formats import CURRENCY

_SAYS_MINUTES = re.compile(r"m+:ss?|min.*", re.I)


class CommonUnit(NamedTuple):
    name: str
    size: Decimal
    sizes: Mapping[str, Decimal]  # Of each unit as it is written, on the same scale as `size`.


def common_unit(counts: Mapping[str, int], heading_unit: str) -> CommonUnit | None:
    """The unit that most cells have, or None if they cannot all be converted to it.

    `counts` has the number of cells in each unit, where "" is that of a bare number.
    """
    meant = {unit: _meant(unit, counts, heading_unit) for unit in counts}
    if not (sizes := units.sizes(meant.values())):
        meant = {unit: units.without_words(name) for unit, name in meant.items()}
        if not (sizes := units.sizes(meant.values())):
            return None
    by_size, by_name = Counter[Decimal](), Counter[str]()
    for unit, name in meant.items():
        by_size[sizes[name]] += counts[unit]
        by_name[name] += counts[unit]
    size = sizes[meant[""]] if "" in meant else by_size.most_common(1)[0][0]
    name = next(name for name, _ in by_name.most_common() if sizes[name] == size)
    is_minutes = name == "m" and size == 60
    return CommonUnit("min" if is_minutes else name, size, {u: sizes[n] for u, n in meant.items()})


def clock_unit(counts: Mapping[str, int], heading_unit: str) -> str:
    """What 1:30 is 90 of. Without a sign that it is seconds, it is minutes, as in a spreadsheet."""
    return "s" if "s" in counts or _SAYS_MINUTES.fullmatch(heading_unit) else "min"


def _meant(unit: str, counts: Mapping[str, int], heading_unit: str) -> str:
    if unit == CLOCK:
        return clock_unit(counts, heading_unit)
    if unit or len(counts) == 1:
        return unit
    # A bare 6 beside $5 means dollars, but beside 5% or 5k its scale is ambiguous.
    currency = next(filter(CURRENCY.fullmatch, counts), "")
    return currency or (heading_unit if heading_unit != "%" else "")
