"""Finds the rows that meet a filter. It compares numbers, grades, dates or words."""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from bcemo_formats.names import nearest, quoted
from bcemo_formats.spreadsheets.cells import dates, words
from bcemo_formats.spreadsheets.cells.number_formats import is_missing
from bcemo_formats.spreadsheets.choosing.columns import Columns
from bcemo_formats.spreadsheets.choosing.conditions import alternatives, described
from bcemo_formats.spreadsheets.contract import (
    Condition,
    OnRemark,
    Option,
    Remark,
    RemarkKind,
    TableError,
)

_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_TYPO_SIMILARITY = 0.7  # "Fiar" is this near to "Fair", but "Good" is not to "Very Good".
_MOST_WORDS_LISTED = 8


class Filter:
    def __init__(
        self, condition: Condition, columns: Columns, grades: Mapping[int, Sequence[str]]
    ) -> None:
        """`grades` has the words of each graded column, by its index."""
        self._condition, self._columns = condition, columns
        self._index = columns.header.column(condition.column)
        self._grades = [words.folded(word) for word in grades.get(self._index, ())]
        self.text = described(condition)

    def passing(self, rows: Sequence[int], on_remark: OnRemark) -> list[int]:
        """Those of the indices `rows` that meet it. A missing value meets no < or >."""
        if (passing := self._by_number(rows)) is None:
            texts = self._columns.texts(self._index)
            accepted = self._accepted(set(texts), {texts[row] for row in rows}, on_remark)
            passing = [row for row in rows if texts[row] in accepted]
        if not passing:
            others = " and those before it" * (len(rows) < len(self._columns.body.row_numbers))
            raise TableError(f"no row meets the filter {quoted(self.text)}{others}", Option.WHERE)
        return passing

    def _by_number(self, rows: Sequence[int]) -> list[int] | None:
        """None if the filter is not about numbers."""
        name, sign, given = self._condition
        is_numeric = self._index in self._columns.numeric and not self._grades
        if not is_numeric or sign == "contains":
            return None
        try:
            numbers = self._columns.numbers(self._index, name, rows)
        except TableError:
            if sign in _ORDERINGS:
                raise
            return None  # So that "price != sold" takes out the very cells that are no numbers.
        values, amounts = numbers.values, list(map(numbers.amount, given))
        if sign in _ORDERINGS:
            if (bound := amounts[0]) is None:
                in_unit = f" in {numbers.unit}" * bool(numbers.unit)
                raise self._error(f"{quoted(given[0])} is not a number{in_unit}")
            return [row for row in rows if _ORDERINGS[sign](values[row], bound)]
        wanted = set(map(numbers.amount, alternatives(self._condition, None not in amounts)))
        if None in wanted:
            return None
        return [row for row in rows if (values[row] in wanted) == (sign == "=")]

    def _accepted(self, every: set[str], left: set[str], on_remark: OnRemark) -> set[str]:
        """Those that pass of the texts `left` by other filters. `every` has the whole column's."""
        _, sign, given = self._condition
        if sign == "contains":
            return {text for text in left if words.folded(given[0]) in words.folded(text)}
        if sign in _ORDERINGS:
            bound = self._place(given[0])
            as_dates = {} if self._grades else self._as_dates(every)
            known = (
                text for text in left if words.folded(text) in self._grades or not is_missing(text)
            )
            return {
                text
                for text in known
                if _ORDERINGS[sign](self._place(as_dates.get(text, text)), bound)
            }
        truths = words.truths(every) or {}
        keys: dict[str, object] = {text: truths.get(text, words.folded(text)) for text in every}
        present, wanted = set(keys.values()), set[object]()
        for word in alternatives(self._condition, words.folded(given[0]) in present):
            meaning = truths.get(word, words.truth(word)) if truths else None
            key = words.folded(word) if meaning is None else meaning
            if key not in present and meaning is None:
                self._doubt_word(word, every, on_remark)
            wanted.add(key)
        return {text for text in left if (keys[text] in wanted) == (sign == "=")}

    def _as_dates(self, texts: set[str]) -> dict[str, str]:
        reading, *others = dates.readings(texts)
        for other in others:
            text = min(reading.items() - other.items())[0]
            if text in other:
                raise self._error(
                    f"{quoted(text)} could be {reading[text]} or {other[text]}; "
                    "write the column's dates in that form"
                )
        return reading

    def _place(self, text: str) -> int | str:
        if self._grades:
            if words.folded(text) not in self._grades:
                raise self._error(f"{quoted(text)} is not among the column's grades")
            return self._grades.index(words.folded(text))
        if date := _ISO_DATE.match(text):
            return date[0]
        raise TableError(
            lambda name: (
                f"the filter {quoted(self.text)} needs numbers, dates such as 2026-05-01, or words "
                f"that {name(Option.GRADES)} puts in order, and {quoted(text)} is none of them"
            ),
            Option.WHERE,
        )

    def _doubt_word(self, word: str, every: set[str], on_remark: OnRemark) -> None:
        """A misspelt word would otherwise keep the very rows that were to go."""
        fault = f"no row has {quoted(word)}"
        if near := nearest(word, sorted(every)[:10_000], _TYPO_SIMILARITY):
            raise self._error(f"{fault}; did you mean {quoted(near)}?")
        listed = ", ".join(map(quoted, sorted(every)[:_MOST_WORDS_LISTED]))
        fault += f"; the column has {listed}" + " and more" * (len(every) > _MOST_WORDS_LISTED)
        if self._condition.operator == "=" and "," not in self.text:
            raise self._error(fault)
        on_remark(Remark(RemarkKind.IDLE_FILTER, f"the filter {quoted(self.text)}: {fault}"))

    def _error(self, fault: str) -> TableError:
        return TableError(f"the filter {quoted(self.text)}: {fault}", Option.WHERE)
