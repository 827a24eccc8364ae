"""Interval arithmetic for the operations that become terms."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bcemo_server.problems.formula.analysis.linear.forms import CAN_FAIL, Form, traits_of
from bcemo_server.problems.formula.operations import ELEMENTWISE


class Interval(NamedTuple):
    """It holds every finite value."""

    lower: float
    upper: float
    can_fail: bool = False


_UNKNOWN = Interval(-math.inf, math.inf, can_fail=True)
_RANGES = {
    **dict.fromkeys(("<", "<=", ">", ">=", "==", "!=", "and", "or", "not", "among"), (0.0, 1.0)),
    **dict.fromkeys(("sin", "cos", "sign"), (-1.0, 1.0)),
    "atan2": (-math.pi, math.pi),
}
_DOMAINS = {
    **dict.fromkeys(("sqrt", "log", "log2", "log10"), (0.0, math.inf)),
    **dict.fromkeys(("asin", "acos", "atanh"), (-1.0, 1.0)),
    "acosh": (1.0, math.inf),
}
# On either side of 0, these only rise or only fall with each argument.
_MONOTONE = {
    *("abs", "floor", "ceil", "round", "clip", "cbrt", "exp", "hypot"),
    *("atan", "sinh", "cosh", "tanh", "asinh"),
}


def interval(name: str, arguments: Sequence[Form]) -> Interval:
    can_fail = bool(traits_of(arguments) & CAN_FAIL)
    ends = [Interval(argument.lower, argument.upper) for argument in arguments]
    if name in _RANGES:
        return Interval(*_RANGES[name], can_fail)
    if name == "if":
        return hull(arguments[1:])._replace(can_fail=can_fail)
    if name in ("min", "max"):
        return hull(arguments)
    if can_fail or not all(math.isfinite(end.upper - end.lower) for end in ends):
        return _UNKNOWN
    is_square = name == "*" and arguments[0] is arguments[1]
    found = _power(ends[0], Interval(2.0, 2.0)) if is_square else _of_finite(name, ends)
    return found if math.isfinite(found.upper - found.lower) else found._replace(can_fail=True)


def hull(forms: Sequence[Form]) -> Interval:
    lower, upper = min(form.lower for form in forms), max(form.upper for form in forms)
    return Interval(lower, upper, bool(traits_of(forms) & CAN_FAIL))


def _of_finite(name: str, ends: list[Interval]) -> Interval:
    first, last = ends[0], ends[-1]
    if name in ("*", "prod"):
        return functools.reduce(_product, ends)
    if name == "^":
        return _power(first, last)
    if name == "/" and (last.lower >= 0 or last.upper < 0):
        return _at_corners(name, ends)
    if name == "%" and last.lower > 0:
        return Interval(0.0, last.upper)
    if name == "tan" and -math.pi / 2 < first.lower and first.upper < math.pi / 2:
        return _at_corners(name, ends)
    if name in _DOMAINS:
        return _at_corners(name, [_clipped(first, *_DOMAINS[name])])
    return _at_corners(name, ends) if name in _MONOTONE else _UNKNOWN


def _product(a: Interval, b: Interval) -> Interval:
    corners = [x * y for x in a[:2] for y in b[:2]]
    is_finite = not a.can_fail and all(map(math.isfinite, corners))
    return Interval(min(corners), max(corners)) if is_finite else _UNKNOWN


def _power(base: Interval, exponent: Interval) -> Interval:
    is_fixed = exponent.lower == exponent.upper
    if is_fixed and exponent.lower == 2:  # The usual case, without NumPy's overhead.
        nearest, farthest = max(base.lower, -base.upper, 0.0), max(-base.lower, base.upper)
        return Interval(nearest * nearest, farthest * farthest)
    if is_fixed and exponent.lower % 1:
        base = _clipped(base, 0.0, math.inf)
    elif base.lower < 0 and not (is_fixed and (exponent.lower >= 0 or base.upper < 0)):
        return _UNKNOWN
    return _at_corners("^", [base, exponent])


def _clipped(ends: Interval, lower: float, upper: float) -> Interval:
    low, high = (min(max(end, lower), upper) for end in ends[:2])
    return Interval(low, high, can_fail=(low, high) != ends[:2])


def _at_corners(name: str, ends: list[Interval]) -> Interval:
    # Adding 0 turns -0 into 0, whose reciprocal has the sign of its neighbours'.
    points = [np.array([low, min(max(0.0, low), high), high]) + 0.0 for low, high, _ in ends]
    values = ELEMENTWISE[name](*np.ix_(*points))
    if np.isnan(values).any():
        return _UNKNOWN
    lower, upper = float(values.min()), float(values.max())
    if lower == math.inf or upper == -math.inf:
        return _UNKNOWN
    return Interval(lower, upper, any(end.can_fail for end in ends))
