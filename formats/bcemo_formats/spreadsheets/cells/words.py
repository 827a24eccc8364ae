"""Columns of words: how words are matched, and which of them mean yes and no."""

import csv
import unicodedata
from collections.abc import Iterable

from bcemo_formats.spreadsheets.cells.number_formats import is_missing

_TICKS = {"\u2713", "\u2714", "\u2705", "\u2611", "\u221a"}
_CROSSES = {"\u2717", "\u2718", "\u274c", "\u2715", "\u2716", "\u00d7", "\u2610"}
_YES = {"yes", "y", "true", "ja", "oui", "sí", "si", "sì", "sim", "wahr", "vrai", *_TICKS}
_NO = {"no", "n", "false", "nein", "nee", "nej", "non", "não", "falsch", "faux", *_CROSSES}


def folded(word: str) -> str:
    """For comparing. Letter case and spacing do not count, but the dash of "A-" does."""
    plain = unicodedata.normalize("NFKC", word).replace("\N{VARIATION SELECTOR-16}", "")
    return " ".join(plain.split()).casefold()


def split_list(text: str) -> list[str]:
    """The words between commas. One that holds a comma is put in quotes."""
    words = next(csv.reader([" ".join(text.split())], skipinitialspace=True), [])
    return [word.strip() for word in words]


def truth(word: str) -> bool | None:
    return True if folded(word) in _YES else False if folded(word) in _NO else None


def truths(texts: Iterable[str]) -> dict[str, bool] | None:
    """What each text means, unless it is missing. None if the column is not one of yes and no."""
    found: dict[str, bool] = {}
    marks, gaps = [], []
    for text in texts:
        if (meaning := truth(text)) is not None:
            found[text] = meaning
        elif folded(text) == "x":
            marks.append(text)
        elif is_missing(text):
            gaps.append(text)
        else:
            return None
    # An x is a cross beside ticks, and otherwise a tick.
    found |= dict.fromkeys(marks, not any(found.values()))
    if found and all(meaning and folded(text) in {*_TICKS, "x"} for text, meaning in found.items()):
        found |= {gap: False for gap in gaps if not gap.strip("-\u2013\u2014")}  # Not ticked.
    return found or None
