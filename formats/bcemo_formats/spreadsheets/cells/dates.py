"""Columns of dates. A column has one form, so 14/03/2026 tells what 01/02/2026 means."""

import re
from collections.abc import Collection, Iterable
from datetime import datetime
from itertools import filterfalse, islice

from bcemo_formats.spreadsheets.cells.number_formats import is_missing

_FORMS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"),
    *("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%d-%b-%Y", "%d-%b-%y"),
)
_SHAPE = re.compile(r"\w+[-/. ]\w+,?[-/. ]\d+")
_TIME_OF_DAY = re.compile(r"[ T]\d{1,2}:\d\d.*", re.S)
_SAMPLED_TEXTS = 10


def holds_dates(texts: Iterable[str]) -> bool:
    """Whether most of its first few texts are dates."""
    sample = set(islice(filterfalse(is_missing, texts), _SAMPLED_TEXTS))
    shaped = set(filter(_SHAPE.match, sample))  # It spares most columns the slow `strptime`.
    return bool(shaped) and 2 * len(readings(shaped)[0]) > len(sample)


def readings(texts: Collection[str]) -> list[dict[str, str]]:
    """Each text that is a date, as in 2026-03-14. There are two if day and month could swap."""
    days = {text: _day(text) for text in texts}
    distinct, best = set(days.values()), list[dict[str, str]]()
    sample = list(islice(filter(_SHAPE.match, dict.fromkeys(days.values())), _SAMPLED_TEXTS))
    for form in (form for form in _FORMS if any(_as_iso(day, form) for day in sample)):
        found = {day: iso for day in distinct if (iso := _as_iso(day, form))}
        if not best or len(found) > len(best[0]):
            best = [found]
        elif len(found) == len(best[0]) and found not in best:
            best.append(found)
    return [{text: found[day] for text, day in days.items() if day in found} for found in best] or [
        {}
    ]


def _day(text: str) -> str:
    return _TIME_OF_DAY.sub("", text)


def _as_iso(day: str, form: str) -> str:
    try:
        return datetime.strptime(day, form).date().isoformat()
    except ValueError:
        return ""
