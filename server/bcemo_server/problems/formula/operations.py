"""The operators and functions of formulas, on whole columns.

Truth is 1 or 0. A test on NaN is NaN, so that a failed value cannot pass for "false", while a
branch that is not taken may fail freely.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bcemo_server.arrays import Floats

Operation = Callable[..., Any]


class Function(NamedTuple):
    operation: Operation
    argument_count: int | None  # None for two or more, which a binary operation is folded over.


def _comparison(compare: Operation) -> Operation:
    return lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, compare(a, b))


def _if(test: Floats, then: Floats, otherwise: Floats) -> Floats:
    return np.where(np.isnan(test), np.nan, np.where(test != 0, then, otherwise))


def logical_not(value: Floats) -> Floats:
    return np.where(np.isnan(value), np.nan, value == 0)


def _truth(value: Floats) -> Floats:
    """0 for 0, NaN for NaN, and otherwise 1."""
    return np.abs(np.sign(value))


def _and(a: Floats, b: Floats) -> Floats:
    return np.where((a == 0) | (b == 0), 0.0, _truth(a) * _truth(b))


def _or(a: Floats, b: Floats) -> Floats:
    return logical_not(_and(logical_not(a), logical_not(b)))


def _round(value: Floats) -> Floats:
    """Halves go away from zero, as in spreadsheets."""
    whole = np.trunc(value)
    rounded: Floats = whole + np.trunc(2 * (value - whole))
    return rounded


def is_among(choices: Floats) -> Operation:
    """The test of whether a categorical variable has one of these `choices`, by their indices."""
    wanted = np.unique(choices)
    return lambda column: (wanted.take(wanted.searchsorted(column), mode="clip") == column) * 1.0


OPERATORS: dict[str, Operation] = {
    "or": _or,
    "and": _and,
    "<": _comparison(np.less),
    "<=": _comparison(np.less_equal),
    ">": _comparison(np.greater),
    ">=": _comparison(np.greater_equal),
    "==": _comparison(np.equal),
    "!=": _comparison(np.not_equal),
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "%": np.mod,
    "^": np.power,
    "**": np.power,
}

_AS_IN_NUMPY = (
    "abs sign floor ceil sqrt cbrt exp log log2 log10 "
    "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh"
)
FUNCTIONS: dict[str, Function] = {
    **{name: Function(getattr(np, name), 1) for name in _AS_IN_NUMPY.split()},
    "ln": Function(np.log, 1),
    "round": Function(_round, 1),
    "pow": Function(np.power, 2),
    "atan2": Function(np.arctan2, 2),
    "hypot": Function(np.hypot, None),
    "min": Function(np.minimum, None),
    "max": Function(np.maximum, None),
    "clip": Function(np.clip, 3),
    "if": Function(_if, 3),
}

CONSTANTS = {"pi": math.pi, "e": math.e}

# All that a graph's elementwise nodes may be, with one name for each. Those for two or more
# arguments take exactly two here.
ELEMENTWISE: dict[str, Operation] = {
    **{name: operation for name, operation in OPERATORS.items() if name != "**"},
    **{name: known.operation for name, known in FUNCTIONS.items() if name not in ("ln", "pow")},
    "negative": np.negative,
    "not": logical_not,
}
