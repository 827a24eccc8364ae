"""The DTLZ functions of Deb, Thiele, Laumanns and Zitzler, numbered as they are today.

pymoo's versions loop over the objectives, and take over a quarter of a generation's time. These
give the same values. Each maps position variables (objectives - 1, count) and distance variables
(the rest, count) to objectives (objectives, count).
"""

from collections.abc import Callable

import numpy as np

from bcemo_server.arrays import Floats


def _cascade(radius: Floats, carried: Floats, closing: Floats) -> Floats:
    """Objective i from the end is radius * carried[0] * ... * carried[i - 1] * closing[i]."""
    objectives = np.concatenate((radius[None], carried))
    np.multiply.accumulate(objectives, out=objectives)
    objectives[:-1] *= closing
    return objectives[::-1]


def _sphere(position: Floats, g: Floats) -> Floats:
    angles = position * (np.pi / 2)
    return _cascade(1 + g, np.cos(angles), np.sin(angles))


def _curve(position: Floats, g: Floats) -> Floats:
    squeezed = (1 + 2 * g * position[1:]) / (2 * (1 + g))
    return _sphere(np.concatenate((position[:1], squeezed)), g)


def _bowl(distance: Floats) -> Floats:
    g: Floats = np.add.reduce(np.square(distance - 0.5))
    return g


def _ripples(distance: Floats) -> Floats:
    waves = np.cos(20 * np.pi * (distance - 0.5)).sum(axis=0)
    g: Floats = 100 * (len(distance) + _bowl(distance) - waves)
    return g


def _patches(position: Floats, distance: Floats) -> Floats:
    g = 1 + 9 * distance.mean(axis=0)
    dips = (position * (1 + np.sin(3 * np.pi * position))).sum(axis=0)
    return np.concatenate((position, [(1 + g) * (len(position) + 1) - dips]))


FUNCTIONS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "dtlz1": lambda position, rest: _cascade((1 + _ripples(rest)) / 2, position, 1 - position),
    "dtlz2": lambda position, rest: _sphere(position, _bowl(rest)),
    "dtlz3": lambda position, rest: _sphere(position, _ripples(rest)),
    "dtlz4": lambda position, rest: _sphere(position**100, _bowl(rest)),
    "dtlz5": lambda position, rest: _curve(position, _bowl(rest)),
    "dtlz6": lambda position, rest: _curve(position, (rest**0.1).sum(axis=0)),
    "dtlz7": _patches,
}
