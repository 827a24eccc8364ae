"""Tests, maxima and rounding, by the usual big-M formulations. Every argument is bounded."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from bcemo_server.arrays import Floats
from bcemo_server.problems.formula.analysis.linear.expansion import Expander, Expansion
from bcemo_server.problems.formula.analysis.linear.forms import (
    FRACTIONAL,
    JUMPS,
    Column,
    Form,
    auxiliary,
    binary_column,
    number,
    sum_of,
    total,
)

# A program cannot say "above 0", only "at least a gap". As a share of the form's range, this is ten
# times the tolerance within which HiGHS takes a number for whole.
_GAP = 1e-5
# A wide range must not hide small values, so the gap is also at most this share of the threshold,
# and of one unit of any variable.
_LARGEST_GAP = 1e-3


class Tests:
    """Makes one binary column for each distinct test."""

    def __init__(self, expand: Expander) -> None:
        self._expand = expand
        self._known: dict[object, Form] = {}
        self.zero_unless: dict[Form, set[Form]] = {}  # The columns that are 0 where a test fails.

    def positive(self, form: Form) -> Form:
        """1 where `form` is above 0, and otherwise 0."""
        if form.is_binary:
            return form
        weights, constant = expansion = self._expand(form)
        slack = _rounding_error(form, constant)
        if is_whole := not Expansion(weights, 0.0).form().traits & FRACTIONAL:
            ends = (math.ceil(end - slack) for end in (form.lower, form.upper))
            constant = math.ceil(constant - slack)
            form = Expansion(weights, constant).form().within(*ends)
        else:
            form = expansion.form().within(form.lower, form.upper)
            form.lower = 0.0 if 0 < form.lower <= slack and weights else form.lower
        if form.lower > 0 or form.upper <= 0:
            return number(float(form.lower > 0))
        if is_whole and max(weights.values()) < 0:  # So that `n >= 1` and `n > 0` are one test.
            return 1 - self.positive(1 - form)
        if (key := (frozenset(weights.items()), constant)) not in self._known:
            gap = 1.0 if is_whole else _gap([*weights.values(), constant], form.upper - form.lower)
            self._known[key] = test = _test(form, min(gap, form.upper))
            if constant == 0 and all(w > 0 and leaf.lower == 0 for leaf, w in weights.items()):
                self.zero_unless[test] = set(weights)
        return self._known[key]

    def nonzero(self, form: Form) -> Form:
        if form.is_binary:
            return form
        return (self.positive(form) + self.positive(-form)).within(0, 1)

    def floor(self, form: Form) -> Form:
        if not form.traits & FRACTIONAL:
            return form
        weights, constant = self._expand(form)
        gap = _gap(weights.values(), min(form.upper - form.lower, 1))
        slack = _rounding_error(form, constant)
        lower, upper = math.floor(form.lower), math.floor(form.upper + slack)
        column = Column(lower, upper, JUMPS, form.variable)
        column.floor = lambda: [form - column - (1 - gap)]
        column.ceiling = lambda: [column - form]
        return column


def maximum(forms: Sequence[Form], lower: float = -math.inf) -> Form:
    """`lower` is any bound on it that the forms' own do not show."""
    safest = max(forms, key=lambda form: form.lower)
    forms = [form for form in forms if form is safest or form.upper > safest.lower]
    if len(forms) == 1:
        return safest
    column = auxiliary(max(lower, safest.lower), max(form.upper for form in forms), forms)

    def ceiling() -> Iterator[Form]:
        others: list[Form] = [binary_column() for _ in forms[1:]]
        if len(others) > 1:
            yield sum_of(others) - 1
        for form, is_it in zip(forms, [1 - sum_of(others), *others], strict=True):
            yield column - form - (column.upper - form.lower) * (1 - is_it)

    column.floor, column.ceiling = lambda: [form - column for form in forms], ceiling
    return column


def minimum(forms: Sequence[Form]) -> Form:
    return -maximum([-form for form in forms])


def interpolation(form: Form, xs: Floats, ys: Floats) -> Form:
    """A sum of hinges, so that a convex curve which is minimised needs no binary columns."""
    bends = np.diff(np.r_[0, np.diff(ys) / np.diff(xs), 0]).tolist()
    hinges = [maximum([form - x, number(0.0)]) for x in xs.tolist()]
    return total(bends, hinges, float(ys[0])).within(float(ys.min()), float(ys.max()))


def _test(form: Form, gap: float) -> Column:
    test = binary_column(form.variable)
    test.floor = lambda: [form - form.upper * test]
    test.ceiling = lambda: [(gap - form.lower) * test - form + form.lower]
    return test


def _gap(scales: Iterable[float], width: float) -> float:
    smallest = min((abs(scale) for scale in scales if scale), default=1.0)
    return min(_GAP * width, _LARGEST_GAP * smallest)


def _rounding_error(form: Form, constant: float) -> float:
    """Bounds are not computed as the formula is: 49 / 49 is 1, but 1 / 49 * 49 falls short."""
    return 1e-14 * max(-form.lower, form.upper, abs(constant))
