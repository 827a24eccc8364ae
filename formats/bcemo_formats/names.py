"""Matching the names that people type, and suggesting the right one after a typo.

This module imports no protobuf, since `bcemo-server --help` imports it.
"""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from itertools import islice

DISPLAY_NAME_LENGTH = 200  # The longest name of a run that a server accepts.
EXCLUDED_ROWS_LISTED = 20  # For each reason. The others are only counted, to keep a run small.
REPORT_SHEET = "Report"  # The last sheet of an exported workbook.

_QUOTED_LENGTH = 60  # Longer text is abbreviated in a message.
_COMPARED_LENGTH = 60  # Bounds the work on a huge name, since difflib takes quadratic time.
# The similarity ratio from which a name is suggested: that of one wrong letter in four. difflib's
# default of 0.6 takes "choose" for "cos", and "bestId" for "requestId".
_TYPO_SIMILARITY = 0.75
_SHORTEST_STEM = 3  # The fewest letters that may stand for a longer name.
_MOST_LISTED = 40


def plain(name: str) -> str:
    """`name` normalised for comparison: case-folded, without spaces, dashes or underscores."""
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", name)).casefold()


def shortened(text: str) -> str:
    """Long text keeps both ends, where names tend to differ."""
    half = _QUOTED_LENGTH // 2
    return text if len(text) <= _QUOTED_LENGTH else f"{text[:half]}...{text[-half:]}"


def quoted(text: str) -> str:
    """A user's text, `shortened` and in quotes."""
    return f'"{shortened(text)}"'


def nearest(name: str, known: Iterable[str], similarity: float = _TYPO_SIMILARITY) -> str | None:
    """The known name that is most like `name`, or None if none reaches that similarity ratio."""
    by_plain_name = {plain(candidate): candidate for candidate in known}
    typed = plain(name[:_COMPARED_LENGTH])
    matches = difflib.get_close_matches(typed, by_plain_name, n=1, cutoff=similarity)
    return by_plain_name[matches[0]] if matches else None


def suggestion(name: str, known: Iterable[str]) -> str:
    """An ending for an error message that offers the nearest known name; empty if none is near."""
    known = list(known)
    match = nearest(name, known) or _one_akin(name, known)
    return "" if match is None else f"; did you mean {quoted(match)}?"


def hint(name: str, known: Iterable[str]) -> str:
    """The `suggestion` or, if no known name is near, an ending that lists them."""
    distinct = {plain(candidate): candidate for candidate in known}.values()
    listed, rest = ", ".join(islice(distinct, _MOST_LISTED)), len(distinct) - _MOST_LISTED
    listing = f"; choose from {listed}" + f" and {rest:,} more" * (rest > 0)
    return suggestion(name, distinct) or listing * bool(distinct)


def _one_akin(name: str, known: Iterable[str]) -> str | None:
    """The only known name that begins with `name`, or that has its letters in another order."""
    typed = plain(name[:_COMPARED_LENGTH])
    letters = sorted(typed)
    akin = [
        candidate
        for candidate in known
        if (other := plain(candidate)).startswith(typed) or sorted(other) == letters
    ]
    return akin[0] if len(akin) == 1 and len(typed) >= _SHORTEST_STEM else None
