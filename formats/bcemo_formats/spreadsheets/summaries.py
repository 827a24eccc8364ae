"""Finds total and average rows. Read as an option, one could win or distort every scale."""

import math
import re
import statistics
from collections.abc import Callable, Sequence
from itertools import accumulate, compress, filterfalse, takewhile

from bcemo_formats.spreadsheets.contract import (
    OnRemark,
    Remark,
    RemarkKind,
    TableError,
)

Statistic = Callable[[Sequence[float]], float]

_TOTAL = r"(?:grand |sub-? ?)?total[se]?|totaal|sum|summe|gesamt|somme|suma|合計|合计"
_MEAN = r"average|avg|mean|median|mittelwert|durchschnitt|moyenne"
# From weak to strong evidence: "Colgate Total" mentions and suggests, while "Total:" says so.
_MENTIONS_TOTAL = re.compile(rf"\b(?:{_TOTAL})\b", re.I)
_SUGGESTS_SUMMARY = re.compile(rf"\b(?:{_TOTAL}|{_MEAN})\b|^(?:min|max)(?:imum)?\W*$", re.I)
SAYS_SUMMARY = re.compile(rf"\W*(?:{_TOTAL}|{_MEAN})\W*", re.I)
_STATISTICS: tuple[Statistic, ...] = (sum, statistics.fmean, statistics.median, min, max)
# An unnamed total must sum this many rows, since a row often equals the sum of two by chance.
_FEWEST_SUMMED = 3
_RELATIVE_TOLERANCE = 1e-3  # Allows for a total that was computed before its terms were rounded.
_QUOTED_LENGTH = 60  # How much of a row's name a message quotes.


class SummaryRows:
    """`found` holds the indices of the summary rows, as judged by their names and values."""

    def __init__(
        self,
        names: Sequence[str],
        columns: Sequence[Sequence[float]],
        row_numbers: Sequence[int],
        on_remark: OnRemark,
        keeps_doubtful: bool = False,
    ) -> None:
        """`keeps_doubtful` suits small whole numbers, where a last row is often a sum by chance."""
        self._keeps_doubtful = keeps_doubtful
        self._names, self._columns, self._numbers = names, columns, row_numbers
        self._on_remark = on_remark
        self._indices = range(len(names))
        self._mentions = list(compress(self._indices, map(_MENTIONS_TOTAL.search, names)))
        self.found: set[int] = set()
        self._find_subtotals()
        self._find_statistics()
        self._find_unnamed_total()

    def _find_subtotals(self) -> None:
        """Finds rows, anywhere in the table, that sum the rows since the previous subtotal."""
        if not self._mentions:
            return
        running = [
            list(accumulate((0 if math.isnan(value) else value for value in column), initial=0))
            for column in self._columns
        ]
        start = 0
        for index in self._mentions:
            if self._matches(index, [[sums[index] - sums[start]] for sums in running]):
                self._leave_out(index)
                start = index + 1

    def _find_statistics(self) -> None:
        """Finds rows at the top or bottom that hold each column's sum, mean or other statistic."""
        top = list(takewhile(self._may_be_summary, self._indices))
        bottom = list(takewhile(self._may_be_summary, reversed(self._indices[len(top) :])))
        inner = self._indices[len(top) : len(self._indices) - len(bottom)]
        options = [index for index in inner if index not in self.found]
        ordinary = {self._names[index] for index in options}
        for index in filterfalse(self.found.__contains__, self._mentions):
            if index in inner and SAYS_SUMMARY.fullmatch(self._names[index]):
                reason = "is not the sum of the rows above, so it is kept"
                self._remark(RemarkKind.SUSPECTED_SUMMARY_KEPT, index, reason)
        suspects = [
            index
            for index in (*top, *reversed(bottom))
            if index not in self.found and _SUGGESTS_SUMMARY.search(self._names[index])
            if self._names[index] not in ordinary  # Such as a rating of "average".
        ]
        results = self._statistics(options, _STATISTICS) if suspects and len(options) > 1 else []
        for index in suspects if results else ():
            is_named_so = SAYS_SUMMARY.fullmatch(self._names[index])
            matches = self._matches(index, results)
            if matches and (is_named_so or self.found):
                self._leave_out(index)
            elif matches and self._is_complete(index):
                raise self._ambiguity_error(index, "looks like a summary of the other rows")
            elif is_named_so and self._is_complete(index):
                raise self._ambiguity_error(
                    index, "is named like a summary, but the other rows do not give it"
                )

    def _find_unnamed_total(self) -> None:
        """Finds a total in the last row that has no name, or one in a language not listed here."""
        options = [index for index in self._indices if index not in self.found]
        while options and not self._is_complete(options[-1]):
            options.pop()
        if len(options) <= _FEWEST_SUMMED:
            return
        *above, last = options
        if self._matches(last, self._statistics(above, [sum]), rounded=False):
            reason = "is the sum of the rows above"
            if not self._names[last] and self._names[above[-1]]:
                self._leave_out(last)
            elif self._keeps_doubtful:
                self._remark(RemarkKind.SUSPECTED_SUMMARY_KEPT, last, f"{reason}, but is kept")
            else:
                raise self._ambiguity_error(last, reason)

    def _may_be_summary(self, index: int) -> bool:
        return bool(_SUGGESTS_SUMMARY.search(self._names[index])) or not self._is_complete(index)

    def _is_complete(self, index: int) -> bool:
        return not any(math.isnan(column[index]) for column in self._columns)

    def _statistics(self, indices: Sequence[int], kinds: Sequence[Statistic]) -> list[list[float]]:
        present = (
            list(filterfalse(math.isnan, map(c.__getitem__, indices))) for c in self._columns
        )
        return [[kind(values) for kind in kinds if values] for values in present]

    def _matches(
        self, index: int, results: Sequence[Sequence[float]], rounded: bool = True
    ) -> bool:
        """Whether each value of the row is among the `results` of its column."""
        pairs = zip((column[index] for column in self._columns), results, strict=True)
        given = [(value, among) for value, among in pairs if not math.isnan(value)]
        return any(value for value, _ in given) and all(
            any(_agrees(value, result, rounded) for result in among) for value, among in given
        )

    def _leave_out(self, index: int) -> None:
        self.found.add(index)
        self._remark(RemarkKind.SUMMARY_LEFT_OUT, index, "sums up other rows and is left out")

    def _remark(self, kind: RemarkKind, index: int, message: str) -> None:
        self._on_remark(Remark(kind, f"{self._cited(index)} {message}", self._numbers[index]))

    def _ambiguity_error(self, index: int, reason: str) -> TableError:
        advice = "delete it or, if it is an option, move it in among the others"
        return TableError(f"{self._cited(index)} {reason}; {advice}")

    def _cited(self, index: int) -> str:
        name = self._names[index][:_QUOTED_LENGTH]
        return f"row {self._numbers[index]}" + (f' ("{name}")' if name else "")


def _agrees(written: float, exact: float, rounded: bool) -> bool:
    """With `rounded`, allows half of the last digit, since text files hold displayed values."""
    decimals = len(f"{written:.12f}".rstrip("0").partition(".")[2])
    last_digit = 0.5 * 10.0**-decimals if rounded and written else 0
    return math.isclose(written, exact, rel_tol=_RELATIVE_TOLERANCE, abs_tol=last_digit)
