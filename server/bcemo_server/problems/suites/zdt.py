"""The continuous ZDT functions of Zitzler, Deb and Thiele.

Each maps the first variable (count,) and the others (variables - 1, count) to the two objectives.
As in the definitions, g is a function of the others that is 1 on the Pareto front.
"""

from collections.abc import Callable

import numpy as np

from bcemo_server.arrays import Floats


def bounds(name: str, variable_count: int | None) -> list[tuple[float, float]]:
    count = variable_count or (10 if name in ("zdt4", "zdt6") else 30)
    return [(0.0, 1.0)] + [(-5.0, 5.0) if name == "zdt4" else (0.0, 1.0)] * (count - 1)


def _g_linear(others: Floats) -> Floats:
    g: Floats = 1 + 9 / len(others) * np.add.reduce(others)
    return g


def _convex(first: Floats, g: Floats) -> Floats:
    return np.array((first, g - np.sqrt(first * g)))


def _concave(first: Floats, g: Floats) -> Floats:
    return np.array((first, g - first * first / g))


def _zdt3(first: Floats, others: Floats) -> Floats:
    objectives = _convex(first, _g_linear(others))
    objectives[1] -= first * np.sin(10 * np.pi * first)
    return objectives


def _zdt4(first: Floats, others: Floats) -> Floats:
    ripples = np.square(others) - 10 * np.cos(4 * np.pi * others)
    return _convex(first, 1 + 10 * len(others) + np.add.reduce(ripples))


def _zdt6(first: Floats, others: Floats) -> Floats:
    g = 1 + 9 * (np.add.reduce(others) / len(others)) ** 0.25
    return _concave(1 - np.exp(-4 * first) * np.sin(6 * np.pi * first) ** 6, g)


FUNCTIONS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "zdt1": lambda first, others: _convex(first, _g_linear(others)),
    "zdt2": lambda first, others: _concave(first, _g_linear(others)),
    "zdt3": _zdt3,
    "zdt4": _zdt4,
    "zdt6": _zdt6,
}
