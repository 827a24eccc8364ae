"""The DTLZ functions of Deb, Thiele, Laumanns and Zitzler, numbered as they are today.

Each maps position variables (objectives - 1, count) and distance variables (all the others, count)
to objectives (objectives, count). The numbers are those of the definitions, in which g, a function
of the distance variables, is lowest on the Pareto front.
"""

from collections.abc import Callable

import numpy as np

from bcemo_server.arrays import Floats


def nested_products(scale: Floats, factors: Floats, last_factors: Floats) -> Floats:
    """Objective i from the end is scale * prod(factors[:i]) * last_factors[i], if there is one."""
    objectives = np.concatenate((scale[None], factors))
    np.multiply.accumulate(objectives, out=objectives)
    objectives[:-1] *= last_factors
    return objectives[::-1]


def _spherical(position: Floats, g: Floats) -> Floats:
    angles = position * (np.pi / 2)
    return nested_products(1 + g, np.cos(angles), np.sin(angles))


def _degenerate(position: Floats, g: Floats) -> Floats:
    """The mapping of DTLZ5 and DTLZ6, under which g = 0 gives a curve on the sphere."""
    squeezed = (1 + 2 * g * position[1:]) / (2 * (1 + g))
    return _spherical(np.concatenate((position[:1], squeezed)), g)


def _g_sphere(distance: Floats) -> Floats:
    g: Floats = np.add.reduce(np.square(distance - 0.5))
    return g


def _g_rastrigin(distance: Floats) -> Floats:
    cosines = np.cos(20 * np.pi * (distance - 0.5)).sum(axis=0)
    g: Floats = 100 * (len(distance) + _g_sphere(distance) - cosines)
    return g


def _dtlz7(position: Floats, distance: Floats) -> Floats:
    g = 1 + 9 * distance.mean(axis=0)
    h_terms = (position * (1 + np.sin(3 * np.pi * position))).sum(axis=0)
    return np.concatenate((position, [(1 + g) * (len(position) + 1) - h_terms]))


FUNCTIONS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "dtlz1": lambda position, distance: nested_products(
        (1 + _g_rastrigin(distance)) / 2, position, 1 - position
    ),
    "dtlz2": lambda position, distance: _spherical(position, _g_sphere(distance)),
    "dtlz3": lambda position, distance: _spherical(position, _g_rastrigin(distance)),
    "dtlz4": lambda position, distance: _spherical(position**100, _g_sphere(distance)),
    "dtlz5": lambda position, distance: _degenerate(position, _g_sphere(distance)),
    "dtlz6": lambda position, distance: _degenerate(position, (distance**0.1).sum(axis=0)),
    "dtlz7": _dtlz7,
}
