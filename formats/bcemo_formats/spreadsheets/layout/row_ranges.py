"""Sets of row numbers, as people type them: 5-7,9-."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate

from bcemo_formats.names import quoted
from bcemo_formats.spreadsheets.contract import Option, TableError

_RANGE = re.compile(r"(\d{0,10})(?:([-\u2013:]|\.\.)(\d{0,10}))?")


class RowRanges:
    def __init__(self, texts: Iterable[str], option: Option) -> None:
        """`option` is where the texts come from, for an error."""
        ranges = sorted(_range(part, option) for text in texts for part in text.split(","))
        self._firsts = [first for first, _ in ranges]
        self._lasts = list(accumulate((last for _, last in ranges), max))

    def __contains__(self, number: int) -> bool:
        place = bisect_right(self._firsts, number)
        return place > 0 and number <= self._lasts[place - 1]

    def __bool__(self) -> bool:
        return bool(self._firsts)

    @property
    def first(self) -> int:
        return self._firsts[0] if self._firsts else 0


def span(numbers: Sequence[int]) -> str:
    """The range from the first to the last."""
    return f"{numbers[0]}-{numbers[-1]}" if len(numbers) > 1 else str(numbers[0])


def _range(text: str, option: Option) -> tuple[int, float]:
    if (parts := _RANGE.fullmatch(re.sub(r"\s*(\D)\s*", r"\1", text.strip()))) and any(
        parts.group(1, 3)
    ):
        first = int(parts[1] or 1)
        last = (int(parts[3]) if parts[3] else math.inf) if parts[2] else first
        if first <= last:
            return first, last
    raise TableError(
        lambda name: f"{name(option)} takes row numbers such as 5-7,9- and not {quoted(text)}",
        option,
    )
