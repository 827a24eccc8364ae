"""Matching the names that people type, and suggesting the right one after a typo.

This module imports no protobuf, since `bcemo-server --help` imports it.
"""

import difflib
import re
import unicodedata
from collections.abc import Iterable

DISPLAY_NAME_LENGTH = 200  # The longest name of a run that a server accepts.
EXCLUDED_ROWS_LISTED = 20  # For each reason. The others are only counted, to keep a run small.
REPORT_SHEET = "Report"  # The last sheet of an exported workbook.

_QUOTED_LENGTH = 60  # Longer text is abbreviated in a message.
_COMPARED_LENGTH = 60  # Bounds the work on a huge name, since difflib takes quadratic time.
_TYPO_SIMILARITY = 0.6  # The similarity ratio from which a name is suggested; difflib's default.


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
    match = nearest(name, known)
    return "" if match is None else f"; did you mean {quoted(match)}?"


def hint(name: str, known: Iterable[str]) -> str:
    """The `suggestion` or, if no known name is near, an ending that lists them all."""
    distinct = {plain(candidate): candidate for candidate in known}.values()
    listing = f"; choose from {', '.join(distinct)}" if distinct else ""
    return suggestion(name, distinct) or listing
