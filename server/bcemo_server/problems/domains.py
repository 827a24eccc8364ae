"""The values that a variable can take."""

import math
from decimal import Decimal
from fractions import Fraction

import numpy as np

from bcemo_server.arrays import Floats
from bcemo_server.problems.schema import Variable

_EXACT_POWERS_OF_TEN = 22  # Up to this power, a float holds them exactly.
_STEP_ROUNDING = Fraction(1, 10**9)  # Of a step, so that three of 0.33333333333333337 reach 1.


def level_count(variable: Variable) -> int:
    """How many values a variable has that is not continuous."""
    if variable.values:
        return len(variable.values)
    return round((variable.upper - variable.lower) / (variable.step or 1)) + 1


def values_at(variable: Variable, levels: Floats) -> Floats:
    """The values of such a variable that have these places among them, counted from 0."""
    if variable.values:
        return np.take(variable.values, levels.astype(np.intp))
    values = variable.lower + levels * (variable.step or 1)
    # Rounded to the decimals that the author wrote, so that three steps of 0.1 give 0.3.
    decimals = max(map(_decimals, (variable.lower, variable.step or 1)))
    if 0 < decimals <= _EXACT_POWERS_OF_TEN:
        values = values.round(decimals).clip(variable.lower, variable.upper)
    return values + 0.0


def nearest_levels(variable: Variable, values: Floats) -> Floats:
    """The inverse of `values_at`, for any numbers."""
    if variable.values:
        places = np.interp(values, variable.values, np.arange(len(variable.values)))
    else:
        places = (values - variable.lower) / (variable.step or 1)
    levels: Floats = np.rint(places).clip(0, level_count(variable) - 1)
    return levels


def nearest_values(variable: Variable, values: Floats) -> Floats:
    """For a variable of any kind."""
    if variable.is_continuous:
        return values.clip(variable.lower, variable.upper)
    if not (variable.step or variable.values):  # Counted from a far bound, it would lose digits.
        whole: Floats = np.rint(values).clip(variable.lower, variable.upper) + 0.0
        return whole
    return values_at(variable, nearest_levels(variable, values))


def is_whole(variable: Variable) -> bool:
    """Whether all of its values are whole numbers."""
    if variable.is_continuous:
        return False
    return all(value % 1 == 0 for value in variable.values or (variable.lower, variable.step or 1))


def whole_steps(variable: Variable) -> int:
    """How many steps fit between its bounds. It counts in decimals, where 0.3 is three of 0.1."""
    lower, upper, step = (
        Fraction(repr(float(n))) for n in (variable.lower, variable.upper, variable.step or 1)
    )
    return math.floor((upper - lower) / step + _STEP_ROUNDING)


def _decimals(number: float) -> int:
    return -int(Decimal(repr(float(number))).normalize().as_tuple().exponent)
