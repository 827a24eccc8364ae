"""Parses numbers as people write them, such as 1.234,5 or $1,200 or 12 % or (40) or n/a."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, count
from typing import NamedTuple

from bcemo_formats.spreadsheets.cells.units import meanings, split_words
from bcemo_formats.spreadsheets.contract import DecimalMark

# The colons are those of the line below a Markdown table's header.
_MISSING = re.compile(
    r"|:?[-\u2013\u2014?.]+:?|#?n[./]?a\.?|nan|null|none|missing|unknown|tbd|#[\w/]+[!?]", re.I
)
# Digits and marks, with no currency or unit.
BARE_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?")
_SYMBOL = r"[$£¥¢\u20a0-\u20c0]"
CURRENCY = re.compile(rf"[A-Z]{{0,2}}{_SYMBOL}|[A-Z]{{3}}|kr\.?|zł|Kč|Fr\.|Rs\.?")
# A number with any sign, accounting brackets, currency and unit around it.
_FORMATTED_NUMBER = re.compile(
    rf"(?P<sign>[-+(]?)\s*(?P<currency>{CURRENCY.pattern})?\s*(?P<inner_sign>[-+(]?)\s*"
    r"(?P<digits>[.,]?\d(?:[\d.,]|[\s'\u2019](?=\d{3}(?!\d)))*(?:[eE][-+]?\d+)?)"
    r"(?P<last_sign>-?)\s*(?P<close>\)?)\s*"
    rf"(?P<unit>(?:[^\W\d_²³¼-¾]|[%°‰/'\"\u2032\u2033\u201d]|{_SYMBOL})[^()]*?)?"
    r"(?:\s+\((?P<aside>[^()\d]*)\))?(?P<last_close>\)?)"
)
# A unit has no number of its own, apart from those of l/100 km, m2 and a rating such as 4/5.
_HOLDS_AN_AMOUNT = re.compile(
    r"(?<!\bper)(?<!/)[\s+]\d|^/\s*(?!(?:5|10|20|100)$)\d"
    r"|^[x'\"]\s*\d|^[^\s/]*\d[^\s/]"
)
_BEFORE_INCH = re.compile(r"(?<=\d)-(?=inch)", re.I)
# Accounting formats show zero as "$ -".
_ACCOUNTING_ZERO = re.compile(rf"(?:{CURRENCY.pattern})\s*-|-\s*{_SYMBOL}")
_NO_CENTS = re.compile(r"(?<=\d)[.,][-\u2014]+")  # 12,- is a round price, not a negative one.
# Excel turns some numbers into dates such as 3-Mar or 01. Mai, whose month would pass for a unit.
_DATE = re.compile(
    r"\d-[^\W\d_]|\d\.\s*[^\W\d_]{3}|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\b", re.I
)
# Maps typographic minus signs and full-width punctuation to ASCII.
_TO_ASCII = str.maketrans("\u2212\u2013\uff0d\uff0e\uff0c\uff05", "---.,%")
_GROUP_SPACE = re.compile(r"[\s'\u2019]")
_AS_ZEROS = str.maketrans("123456789", "0" * 9)
# The thousands separator that goes with each decimal mark.
THOUSANDS: dict[DecimalMark, str] = {".": ",", ",": "."}


def _number_pattern(mark: DecimalMark) -> re.Pattern[str]:
    # The last alternative is Indian digit grouping, as in 12,34,567.
    group = f"[{THOUSANDS[mark]}]"
    whole = rf"\d*|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"
    return re.compile(rf"[-+]?(?:{whole})(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?")


NUMBER = {mark: _number_pattern(mark) for mark in THOUSANDS}


class Shapes:
    """Matches a pattern against a whole column quickly.

    A text's shape is the text with each digit replaced by 0. Even a long column has few distinct
    shapes, so the pattern is tried on those, and on single texts only where their shape fails.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        """Raises TypeError unless all are text."""
        shapes = "\0".join(texts).translate(_AS_ZEROS).split("\0")
        self._texts, self._shapes = texts, shapes if len(shapes) == len(texts) else texts
        self._distinct = set(self._shapes)

    def mismatches(self, pattern: re.Pattern[str]) -> Iterator[int]:
        """The indices of the texts that fail. Wherever `pattern` accepts 0, it must accept 1-9."""
        failing = {shape for shape in self._distinct if not pattern.fullmatch(shape)}
        indices = compress(count(), map(failing.__contains__, self._shapes)) if failing else ()
        return (index for index in indices if not pattern.fullmatch(self._texts[index]))


def is_missing(text: str) -> bool:
    return bool(_MISSING.fullmatch(text))


class Written(NamedTuple):
    digits: str  # Empty if the cell marks a missing value.
    unit: str = ""
    words: str = ""  # What follows the unit and only describes it.


def parse(cell: str) -> Written | None:
    """Splits "($1,200)" into "-1,200" and "$". The result is None if the cell is no number."""
    text = _BEFORE_INCH.sub(" ", cell.strip().translate(_TO_ASCII))
    if is_missing(text):
        return Written("")
    if _ACCOUNTING_ZERO.fullmatch(text):
        text = text.replace("-", "0")
    if _DATE.search(text) or not (parts := _FORMATTED_NUMBER.fullmatch(_NO_CENTS.sub("", text))):
        return None
    sign = "".join(parts.group("sign", "inner_sign", "last_sign", "close", "last_close"))
    unit, words = split_words(parts["unit"] or "")
    if sign not in ("", "+", "-", "()") or _HOLDS_AN_AMOUNT.search(unit):
        return None
    if parts["aside"] and not meanings(unit):  # It could be "(million)" or "(monthly)".
        return None
    digits = ("-" if sign in ("-", "()") else "") + _GROUP_SPACE.sub("", parts["digits"])
    currency = parts["currency"] or ""
    unit = currency + unit if unit.startswith("/") else f"{currency} {unit}".strip()
    return Written(digits, unit, words or parts["aside"] or "")
