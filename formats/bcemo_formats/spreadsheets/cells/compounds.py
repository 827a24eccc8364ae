"""Parses amounts that are written in parts: durations such as 1:02:03 or 1h 30m, and 5 ft 3 in."""

import re
from datetime import time, timedelta
from decimal import Decimal
from itertools import pairwise

from bcemo_formats.spreadsheets.cells import units

# The unit of 1:30, until its column shows whether that is in hours or in minutes.
CLOCK = ":"

# As Python, pandas and spreadsheet programs write a duration.
_WITH_SECONDS = re.compile(r"(?:(\d{1,9}) days?,? )?(\d{1,9}):([0-5]\d):([0-5]\d(?:[.,]\d{1,9})?)")
_TWO_PARTS = re.compile(r"(\d{1,9}):([0-5]\d)([.,]\d{1,9})?")
_ISO_DURATION = re.compile(r"P(?=T?\d)(\d+D)?(?:T((?:[\d.]+[HMS])+))?")
_PART = re.compile(r"(\d{1,9}(?:\.\d{1,9})?)\s*([^\W\d_]+\.?|''|['\"\u2032\u2033\u201d]),?\s*")


def amount_and_unit(cell: object) -> tuple[float, str] | None:
    """The whole amount in its smallest unit, or None if the cell is not of this kind."""
    if isinstance(cell, timedelta):
        return cell.total_seconds(), "s"
    if not isinstance(cell, str | time):
        return None
    text = str(cell).strip()
    if parts := _WITH_SECONDS.fullmatch(text):
        days, hours, minutes, seconds = (Decimal(p.replace(",", ".")) for p in parts.groups("0"))
        return float(((days * 24 + hours) * 60 + minutes) * 60 + seconds), "s"
    if parts := _TWO_PARTS.fullmatch(text):
        rest = Decimal(parts[2] + (parts[3] or "").replace(",", "."))
        return float(int(parts[1]) * 60 + rest), "s" if parts[3] else CLOCK
    if parts := _ISO_DURATION.fullmatch(text):
        return _sum_of_parts("".join(parts.groups("")).lower().replace("m", "min"), fewest=1)
    return _sum_of_parts(text, fewest=2)


def _sum_of_parts(text: str, fewest: int) -> tuple[float, str] | None:
    found = _PART.findall(text)
    if len(found) < fewest or _PART.sub("", text):
        return None
    names = [units.split_words(name)[0] for _, name in found]
    sizes = units.sizes(names)
    if not sizes or any(sizes[larger] <= sizes[smaller] for larger, smaller in pairwise(names)):
        return None
    total = sum(Decimal(part[0]) * sizes[name] for part, name in zip(found, names, strict=True))
    smallest = "min" if sizes[names[-1]] == 60 else names[-1]
    return float(total / sizes[names[-1]]), smallest
