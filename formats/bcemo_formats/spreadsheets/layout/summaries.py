"""Finds total and average rows. Read as an option, one could win or distort every scale."""

import math
import re
import statistics
from collections.abc import Callable, Sequence
from itertools import accumulate, compress, filterfalse, takewhile

from bcemo_formats.spreadsheets.contract import OnRemark, RemarkKind, TableError
from bcemo_formats.spreadsheets.layout import doubtful_rows
from bcemo_formats.spreadsheets.layout.row_ranges import RowRanges

Statistic = Callable[[Sequence[float]], float]

_TOTAL_WORDS = "total", "totaal", "sum", "summe", "gesamt", "somme", "suma", "合計", "合计"
_TOTAL = "|".join([r"(?:grand |sub-? ?)?total[se]?", *_TOTAL_WORDS])
_MEAN = r"average|avg|mean|median|mittelwert|durchschnitt|moyenne"
# From weak to strong evidence: "Colgate Total" mentions and suggests, while "Total:" says so.
_MENTIONS_TOTAL = re.compile(rf"\b(?:{_TOTAL})\b", re.I)
_SUGGESTS_SUMMARY = re.compile(rf"\b(?:{_TOTAL}|{_MEAN})\b|^(?:min|max)(?:imum)?\W*$", re.I)
SAYS_SUMMARY = re.compile(rf"\W*(?:{_TOTAL}|{_MEAN})\W*", re.I)
_STATISTICS: tuple[Statistic, ...] = (sum, lambda v: sum(v) / len(v), statistics.median, min, max)
# An unnamed total must sum this many rows, since a row often equals the sum of two by chance.
_FEWEST_SUMMED = 3
_RELATIVE_TOLERANCE = 1e-3  # Allows for a total that was computed before its terms were rounded.


class SummaryRows:
    """`found` holds the indices of the summary rows, as judged by their names and values."""

    def __init__(
        self,
        names: Sequence[str],
        columns: Sequence[Sequence[float]],
        row_numbers: Sequence[int],
        on_remark: OnRemark,
        include: RowRanges,
        is_described: Callable[[int], bool],
        keeps_doubtful: bool = False,
        keeps_gaps: bool = False,
    ) -> None:
        """`include` has the numbers of the rows that are known to be options.

        `is_described` tells whether a row has as many cells as the options, which few totals do.
        `keeps_doubtful` suits small whole numbers, where a last row is often a sum by chance.
        """
        self._include, self._is_described = include, is_described
        if include:
            names = [
                "?" if n in include else name for name, n in zip(names, row_numbers, strict=True)
            ]
        self._keeps_doubtful, self._keeps_gaps = keeps_doubtful, keeps_gaps
        self._names, self._columns, self._numbers = names, columns, row_numbers
        self._on_remark = on_remark
        self._indices = range(len(names))
        all_names = "\n".join(names).casefold()  # One quick look rules out most tables.
        may_mention = any(word in all_names for word in _TOTAL_WORDS)
        mentioning = set(filter(_MENTIONS_TOTAL.search, set(names) if may_mention else ()))
        self._mentions = list(compress(self._indices, map(mentioning.__contains__, names)))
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
            is_named_so = bool(SAYS_SUMMARY.fullmatch(self._names[index]))
            if not self._matches(index, [[s[index] - s[start]] for s in running], is_named_so):
                continue
            # "Total Fitness" may cost the same as the one gym above it, or as two together.
            is_like_option = not is_named_so and self._is_described(index)
            if is_like_option and not self._names_group(index):
                if index - start == 1:
                    continue
                if len(self._columns) == 1:
                    raise self._ambiguity_error(index, "is the sum of the rows above")
            self._leave_out(index)
            start = index + 1

    def _names_group(self, index: int) -> bool:
        """Whether it is "North Total" below a row of "North", as Excel names a subtotal."""
        group = _MENTIONS_TOTAL.sub("", self._names[index]).strip(" :")
        return index > 0 and group.casefold() == self._names[index - 1].casefold()

    def _find_statistics(self) -> None:
        """Finds rows at the top or bottom that hold each column's sum, mean or other statistic."""
        top = list(takewhile(self._may_be_summary, self._indices))
        bottom = list(takewhile(self._may_be_summary, reversed(self._indices[len(top) :])))
        inner = self._indices[len(top) : len(self._indices) - len(bottom)]
        options = list(filterfalse(self.found.__contains__, inner))
        ordinary = set(map(self._names.__getitem__, options))
        for index in filterfalse(self.found.__contains__, self._mentions):
            if index in inner and SAYS_SUMMARY.fullmatch(self._names[index]):
                self._keep(index, "is named like a total, but is not the sum of the rows above")
        suspects = [
            index
            for index in (*top, *reversed(bottom))
            if index not in self.found and _SUGGESTS_SUMMARY.search(self._names[index])
            if self._names[index] not in ordinary  # Such as a rating of "average".
        ]
        results = self._statistics(options, _STATISTICS) if suspects and len(options) > 1 else []
        for index in suspects if results else ():
            is_named_so = SAYS_SUMMARY.fullmatch(self._names[index])
            if not is_named_so and _MENTIONS_TOTAL.search(self._names[index]):
                matches = self._matches(index, [among[:1] for among in results], rounded=False)
            else:
                matches = self._matches(index, results)
            # It sums up only columns that were not chosen.
            is_blank = not self._has_value(index) and not self._is_described(index)
            if (matches and self.found) or (is_named_so and (matches or is_blank)):
                self._leave_out(index)
            elif matches and self._would_count(index):
                raise self._ambiguity_error(index, "looks like a summary of the other rows")
            elif is_named_so and self._would_count(index):
                raise self._ambiguity_error(
                    index, "is named like a summary, but the other rows do not give it"
                )

    def _find_unnamed_total(self) -> None:
        """Finds a total in the last row that has no name, or one in a language not listed here."""
        options = list(filterfalse(self.found.__contains__, self._indices))
        while options and not self._would_count(options[-1]):
            options.pop()
        if len(options) <= _FEWEST_SUMMED:
            return
        *above, last = options
        if self._numbers[last] in self._include:
            return
        if self._is_sum(last, above):
            reason = "is the sum of the rows above"
            if not self._names[last] and self._names[above[-1]]:
                self._leave_out(last)
            elif self._keeps_doubtful:
                self._keep(last, reason)
            else:
                raise self._ambiguity_error(last, reason)

    def _is_sum(self, index: int, others: Sequence[int]) -> bool:
        """A column at a time, since the first nearly always says no."""
        given = [column for column in self._columns if not math.isnan(column[index])]
        return any(column[index] for column in given) and all(
            (terms := _present(column, others)) and _agrees(column[index], sum(terms), False)
            for column in given
        )

    def _may_be_summary(self, index: int) -> bool:
        return bool(_SUGGESTS_SUMMARY.search(self._names[index])) or not self._is_complete(index)

    def _would_count(self, index: int) -> bool:
        """As an option. Any other row is left out for its gaps, whatever it is."""
        return self._has_value(index) if self._keeps_gaps else self._is_complete(index)

    def _has_value(self, index: int) -> bool:
        return not all(math.isnan(column[index]) for column in self._columns)

    def _is_complete(self, index: int) -> bool:
        return not any(math.isnan(column[index]) for column in self._columns)

    def _statistics(self, indices: Sequence[int], kinds: Sequence[Statistic]) -> list[list[float]]:
        present = (_present(column, indices) for column in self._columns)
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
        row = self._numbers[index], self._names[index]
        self._on_remark(
            doubtful_rows.left_out(RemarkKind.SUMMARY_LEFT_OUT, *row, "sums up other rows")
        )

    def _keep(self, index: int, finding: str) -> None:
        self._on_remark(doubtful_rows.kept(self._numbers[index], self._names[index], finding))

    def _ambiguity_error(self, index: int, finding: str) -> TableError:
        return doubtful_rows.unclear(self._numbers[index], self._names[index], finding)


def _present(column: Sequence[float], indices: Sequence[int]) -> list[float]:
    return list(filterfalse(math.isnan, map(column.__getitem__, indices)))


def _agrees(written: float, exact: float, rounded: bool) -> bool:
    """With `rounded`, allows half of the last digit, since text files hold displayed values."""
    decimals = len(f"{written:.12f}".rstrip("0").partition(".")[2])
    last_digit = 0.5 * 10.0**-decimals if rounded and written else 0
    return math.isclose(written, exact, rel_tol=_RELATIVE_TOLERANCE, abs_tol=last_digit)
