"""Works out whether a column's 1,234 is about one, or about a thousand."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import msgspec

from bcemo_formats.spreadsheets.cells.number_formats import NUMBER, THOUSANDS, Shapes
from bcemo_formats.spreadsheets.contract import DecimalMark, Doubt, Option, Reply, TableError

_WHOLE_HUNDREDS = re.compile(r"[-+]?\d{3}")


class MarkHints(NamedTuple):
    given: DecimalMark | None
    evident: Callable[[], Iterable[DecimalMark]]  # The marks that the table's other columns show.
    is_comma_separated: bool


class Digits:
    """A column's numbers as text, without units."""

    def __init__(self, texts: Sequence[str], shapes: Shapes, cite: Callable[[int], str]) -> None:
        """`cite` says which cell an index is, for an error."""
        self._texts, self._cite = texts, cite
        # For each decimal mark, the index of the first text that it cannot explain, or None.
        self._mismatch = {mark: next(shapes.mismatches(NUMBER[mark]), None) for mark in NUMBER}
        self.possible_marks = [mark for mark, index in self._mismatch.items() if index is None]

    def values(self, mark: DecimalMark) -> list[float]:
        plain = as_plain(" ".join(self._texts), mark)
        try:  # JSON's parser is several times as quick as `float`, but refuses +1, .5 and 007.
            return msgspec.json.decode(f"[{plain.replace(' ', ',')}]", type=list[float])
        except msgspec.DecodeError:
            return list(map(float, plain.split()))

    def mark(self, hints: MarkHints, column: str) -> DecimalMark:
        """The given one, or else the only one that fits, or else that of the other columns."""
        if hints.given:
            return self._checked(hints.given, column)
        if len(self.possible_marks) == 1:
            return self.possible_marks[0]
        if not self.possible_marks:
            first, second = sorted(index or 0 for index in self._mismatch.values())
            raise TableError(
                f"{column}: {self._cite(second)} and {self._cite(first)} differ in decimal mark; "
                "use one throughout the column"
            )
        joined = "".join(self._texts)
        if "." not in joined and "," not in joined:
            return "."
        if len(evident := set(hints.evident())) == 1:
            return evident.pop()
        # Beside a value such as 950, the point in 1.234 may well separate thousands.
        is_point_usual = hints.is_comma_separated and not evident and "," not in joined
        if is_point_usual and not any(map(_WHOLE_HUNDREDS.fullmatch, self._texts)):
            return "."
        raise self._ambiguity_error(column)

    def _checked(self, mark: DecimalMark, column: str) -> DecimalMark:
        if (index := self._mismatch[mark]) is not None:
            cell = f"{column}: {self._cite(index)}"
            raise TableError(
                lambda name: f'{cell} is not a number with {name(Option.DECIMAL)} "{mark}"',
                Option.DECIMAL,
            )
        return mark

    def _ambiguity_error(self, column: str) -> TableError:
        index = next(i for i, text in enumerate(self._texts) if "." in text or "," in text)
        point, comma = (as_plain(self._texts[index], mark) for mark in NUMBER)
        cell = self._cite(index)
        replies = [
            Reply(f"{_size(point)}: the decimal mark is a point", {"decimal": "."}),
            Reply(f"{_size(comma)}: the decimal mark is a comma", {"decimal": ","}),
        ]
        return TableError(
            lambda name: (
                f"{column}: {cell} can be read in two ways; give {name(Option.DECIMAL)} "
                f'"." if it is {point}, or {name(Option.DECIMAL)} "," if it is {comma}'
            ),
            Option.DECIMAL,
            Doubt("decimal", f"In {column}, which number is {cell}?", replies),
        )


def as_plain(digits: str, mark: DecimalMark) -> str:
    """As `float` reads it."""
    return digits.replace(THOUSANDS[mark], "").replace(mark, ".")


def _size(plain: str) -> str:
    """With no mark, since a person who writes 1.234 for 1234 would take those two for the same."""
    whole = math.floor(value := float(plain))
    return str(whole) if whole == value else f"Between {whole} and {whole + 1}"
