"""Tells when the units in one column are the same or convert exactly, as kg, kgs and g do.

A general library of units would also read "5 m" beside "5 k", or "pt", as some physical quantity.
"""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

# For each quantity, the size of each unit and then its spellings, without a plural s.
_UNITS = {
    "time": "1e-6 µs μs; .001 ms msec millisecond; 1 s sec second; 60 min m minute; "
    "3600 h hr hour std; 86400 d day; 604800 wk week",
    "calendar": "1 mo mth month; 12 y yr year",
    "length": ".001 mm; .01 cm; 1 m metre meter; 1000 km kilometre kilometer; "
    ".0254 in inch inches; .3048 ft foot feet; .9144 yd yard; 1609.344 mi mile",
    "mass": ".001 mg; 1 g gr gram; 1000 kg kilo kilogram; 1e6 t tonne; "
    "28.349523125 oz ounce; 453.59237 lb pound",
    "area": "1e-4 cm² cm2; 1 m² m2 sqm; 1e4 ha; 1e6 km² km2; .09290304 ft² ft2 sqft",
    "volume": "1 ml cc; 10 cl; 1000 l litre liter; 1e6 m³ m3",
    "data": "1e3 kb; 1e6 mb; 1e9 gb; 1e12 tb; 1024 kib; 1048576 mib; 1073741824 gib; "
    "1099511627776 tib",
    "data rate": "1 kbps kbit/s; 1e3 mbps mbit/s; 1e6 gbps gbit/s",
    "count": "1e3 k; 1e6 M; 1e9 B bn",
    "frequency": "1 hz; 1e3 khz; 1e6 mhz; 1e9 ghz",
    "power": ".001 mW; 1 w watt; 1e3 kw; 1e6 MW",
    "energy": ".001 mWh; 1 wh; 1e3 kwh; 1e6 MWh",
    "charge": "1 mah; 1e3 ah",
    "speed": "1 km/h kmh kph; 1.609344 mph; 3.6 m/s",
}
_MARKS = {'"': "in", "''": "in", "\u2033": "in", "\u201d": "in", "'": "ft", "\u2032": "ft"}
# After a unit, these make it another unit, or the cell more than one amount.
_CHANGES_THE_AMOUNT = re.compile(
    r"(?:^|\s)(?:[\d+/]\S*|x|\u00d7|per|an?|to|or|and|\w+illions?|thousand|k|bn|mio\.?"
    r"|(?:hour|dai|week|month|quarter|year|annual)ly)(?:\s|$)",
    re.I,
)
_ALSO_WORDS = ("in", "m", "k", "b", "bn")  # As in "5 in stock" and "5 m USD".
_CURRENCY_CODES = {"€": "EUR", "£": "GBP", "$": "USD CAD AUD NZD", "¥": "JPY CNY", "₹": "INR"}


class Unit(NamedTuple):
    quantity: str
    size: Decimal


def _by_spelling() -> dict[str, list[Unit]]:
    units: dict[str, list[Unit]] = {}
    for quantity, entries in _UNITS.items():
        for size, *spellings in map(str.split, entries.split(";")):
            for spelling in spellings:
                units.setdefault(spelling, []).append(Unit(quantity, Decimal(size)))
    return units


_KNOWN = _by_spelling()


def meanings(unit: str) -> list[Unit]:
    """Empty if it is not known. There are two for "m": metres and minutes."""
    bare = unit.replace(" ", "").replace(".", "")
    spellings = (bare, bare.lower(), bare.lower().removesuffix("s"))
    return next((_KNOWN[spelling] for spelling in spellings if spelling in _KNOWN), [])


def split_words(text: str) -> tuple[str, str]:
    """Splits what follows a number, such as "GB SSD", into the unit and words that only describe.

    If the unit is not known, or the words may change its meaning, all of it is the unit.
    """
    first, _, words = " ".join(text.split()).partition(" ")
    is_unit = first in _MARKS or (first.lower() not in _ALSO_WORDS and meanings(first))
    whole = f"{_MARKS.get(first, first)} {words}".strip()
    return _split_if_described(whole) if is_unit else (whole, "")


def without_words(unit: str) -> str:
    """For a unit that is not known, "nits peak" gives "nits". It keeps "sq ft" and "$ CAD"."""
    first, _, words = unit.partition(" ")
    is_unit = first == "%" or (first.isalpha() and not (first.isupper() and len(first) == 3))
    if not is_unit or _CHANGES_THE_AMOUNT.search(first) or any(map(meanings, words.split())):
        return unit
    return unit if first.lower() in _ALSO_WORDS else _split_if_described(unit)[0]


def _split_if_described(text: str) -> tuple[str, str]:
    first, _, words = text.partition(" ")
    return (text, "") if _CHANGES_THE_AMOUNT.search(words) or meanings(text) else (first, words)


def sizes(units: Iterable[str]) -> dict[str, Decimal] | None:
    """The size of each on one scale, or None if they are not all units of one quantity."""
    known = {unit: dict(meanings(unit)) for unit in units}
    if len(set(map(_singular, known))) == 1:
        return dict.fromkeys(known, Decimal(1))
    quantity = next((q for q in _UNITS if all(q in found for found in known.values())), None)
    return {unit: found[quantity] for unit, found in known.items()} if quantity else None


def are_alike(one: str, other: str) -> bool:
    """Whether they may be one unit in two spellings, as are days and DAY, or €/h and EUR/h."""
    for first, second in ((one, other), (other, one)):
        codes = _CURRENCY_CODES.get(first[:1], "").split()
        for spelling in (first, *(code + first[1:] for code in codes)):
            if len(set((sizes([spelling, second]) or {}).values())) == 1:
                return True
    return False


def converted(value: float, size: Decimal, wanted_size: Decimal) -> float:
    """In decimals, since in floats 310 * 0.001 is not 0.31."""
    return value if size == wanted_size else float(Decimal(repr(value)) * size / wanted_size)


def _singular(unit: str) -> str:
    """Short units keep their letter case and their s, which tell mA from MA and ms from m."""
    words = (w.casefold().removesuffix("s") if len(w) > 2 else w for w in unit.rstrip(".").split())
    return unit if meanings(unit) else "".join(words)
