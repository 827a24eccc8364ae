"""The partial derivatives of elementwise operations."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bcemo_server.arrays import Floats

# Stands for an infinite slope, such as a square root's at 0: steep, yet within a solver's range.
STEEP = 1e6

# From the result and then the arguments. None for an argument in which the result only jumps.
Partial = Callable[..., Any] | None


def finite(slopes: Floats) -> Floats:
    """NaN becomes 0, so that a failed branch that is not taken spoils nothing."""
    if np.isfinite(slopes).all():
        return slopes
    return np.nan_to_num(slopes, nan=0.0, posinf=STEEP, neginf=-STEEP)


def _share_of_maximum(a: Floats, b: Floats) -> Floats:
    """Equal arguments get half each, which is a subgradient."""
    share: Floats = (np.sign(a - b) + 1) / 2
    return share


def _power_in_base(_: Floats, base: Floats, exponent: Floats) -> Floats:
    if exponent.size == 1 and exponent.item() == 2:
        return 2 * base
    return exponent * base ** (exponent - 1)


def _power_in_exponent(result: Floats, base: Floats, _: Floats) -> Floats:
    return result * np.log(base)


# Operations that are not listed are constant between their jumps.
PARTIALS: dict[str, tuple[Partial, ...]] = {
    "+": (lambda *_: 1.0, lambda *_: 1.0),
    "-": (lambda *_: 1.0, lambda *_: -1.0),
    "negative": (lambda *_: -1.0,),
    "*": (lambda y, a, b: b, lambda y, a, b: a),
    "/": (lambda y, a, b: 1 / b, lambda y, a, b: -y / b),
    "%": (lambda *_: 1.0, lambda y, a, b: -np.floor_divide(a, b)),
    "^": (_power_in_base, _power_in_exponent),
    "abs": (lambda y, x: np.sign(x),),
    "sqrt": (lambda y, x: 0.5 / np.abs(y),),  # The root of -0 is -0.
    "cbrt": (lambda y, x: 1 / (3 * y * y),),
    "exp": (lambda y, x: y,),
    "log": (lambda y, x: 1 / x,),
    "log2": (lambda y, x: 1 / (x * np.log(2)),),
    "log10": (lambda y, x: 1 / (x * np.log(10)),),
    "sin": (lambda y, x: np.cos(x),),
    "cos": (lambda y, x: -np.sin(x),),
    "tan": (lambda y, x: 1 + y * y,),
    "asin": (lambda y, x: 1 / np.sqrt(1 - x * x),),
    "acos": (lambda y, x: -1 / np.sqrt(1 - x * x),),
    "atan": (lambda y, x: 1 / (1 + x * x),),
    "sinh": (lambda y, x: np.cosh(x),),
    "cosh": (lambda y, x: np.sinh(x),),
    "tanh": (lambda y, x: 1 - y * y,),
    "asinh": (lambda y, x: 1 / np.hypot(x, 1),),
    "acosh": (lambda y, x: 1 / np.sqrt(x * x - 1),),
    "atanh": (lambda y, x: 1 / (1 - x * x),),
    "atan2": (lambda y, a, b: b / (a * a + b * b), lambda y, a, b: -a / (a * a + b * b)),
    "hypot": (lambda y, a, b: a / y, lambda y, a, b: b / y),
    "max": (lambda y, a, b: _share_of_maximum(a, b), lambda y, a, b: _share_of_maximum(b, a)),
    "min": (lambda y, a, b: _share_of_maximum(b, a), lambda y, a, b: _share_of_maximum(a, b)),
    "clip": (
        lambda y, x, low, high: (low <= x) & (x <= high),
        lambda y, x, low, high: (x < low) & (low <= high),
        lambda y, x, low, high: np.maximum(x, low) > high,
    ),
    "if": (None, lambda y, test, *_: test != 0, lambda y, test, *_: test == 0),
}
