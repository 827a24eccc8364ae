"""The WFG functions of Huband, Hingston, Barone and While, with the numbers of the definitions.

Each maps variables (variables, count), scaled to [0, 1], to objectives (objectives, count). It
shifts and biases them, and reduces them to a position on the front and a distance from it.
"""

from collections.abc import Callable

import numpy as np

from bcemo_server.arrays import Floats
from bcemo_server.problems.suites.dtlz import nested_products

_FEWEST_POSITION_VARIABLES = 4  # As in pymoo; otherwise there are two for each coordinate.
_OPTIMUM = 0.35  # Of each distance variable.


def position_count(objective_count: int) -> int:
    return max(_FEWEST_POSITION_VARIABLES, 2 * (objective_count - 1))


def _shifted(y: Floats) -> Floats:
    """How far it is from the optimum, as a share of the way to that bound."""
    return np.maximum(1 - y / _OPTIMUM, (y - _OPTIMUM) / (1 - _OPTIMUM))


def _deceptive(y: Floats) -> Floats:
    corners = [0, _OPTIMUM - 0.001, _OPTIMUM, _OPTIMUM + 0.001, 1]
    return np.interp(y, corners, [0.05, 1, 0, 1, 0.05])


def _multimodal(y: Floats, hill_size: float) -> Floats:
    offsets = _shifted(y)
    hills: Floats = 1 - np.cos(61 * np.pi * offsets) + hill_size * np.square(offsets)
    return hills / (hill_size + 2)


def _biased(y: Floats, means: Floats) -> Floats:
    """By the `means` of other variables."""
    return y ** np.interp(means, [0, 0.5, 1], [0.02, 1, 50])


def _running_means(y: Floats) -> Floats:
    """Of the first row, of the first two, and so on."""
    means: Floats = y.cumsum(axis=0) / np.arange(1.0, len(y) + 1)[:, None]
    return means


def _later_means(y: Floats) -> Floats:
    """For each row but the last, the mean of those after it."""
    return _running_means(y[:0:-1])[::-1]


def _mean(y: Floats) -> Floats:
    mean: Floats = np.add.reduce(y) / len(y)
    return mean


def _non_separable(y: Floats) -> Floats:
    """Over the first axis, it sums the values and the differences within all ordered pairs."""
    count, half = len(y), (len(y) + 1) // 2
    weights = 4.0 * np.arange(count) - 2 * count + 3  # What each counts for in that, once sorted.
    total: Floats = (np.sort(y.T) @ weights).T / (half * (1 + 2 * count - 2 * half))
    return total


def _groups(position: Floats, objective_count: int) -> Floats:
    """(variables of a group, objectives - 1, count): a group for each coordinate on the front."""
    return position.reshape(objective_count - 1, -1, position.shape[1]).swapaxes(0, 1)


def _objectives(heights: Floats, distance: Floats) -> Floats:
    objectives: Floats = np.arange(2.0, 2 * len(heights) + 1, 2)[:, None] * heights + distance
    return objectives


def _concave(
    position: Floats, distance: Floats, count: int, reduced: Callable[[Floats], Floats] = _mean
) -> Floats:
    angles = reduced(_groups(position, count)) * (np.pi / 2)
    heights = nested_products(np.ones(angles.shape[1]), np.sin(angles), np.cos(angles))
    return _objectives(heights, reduced(distance))


def _convex(coordinates: Floats, last_height: Floats, distance: Floats) -> Floats:
    angles = coordinates * (np.pi / 2)
    heights = nested_products(np.ones(len(distance)), 1 - np.cos(angles), 1 - np.sin(angles))
    heights[-1] = last_height
    return _objectives(heights, distance)


def _paired(distance: Floats) -> Floats:
    """The distance of WFG2 and WFG3: the mean of `_non_separable` over adjacent pairs."""
    shifted = _shifted(distance)
    first, second = shifted[::2], shifted[1::2]
    return _mean(first + second + 2 * np.abs(first - second)) / 3


def _wfg1(y: Floats, split: int, count: int) -> Floats:
    flattened = np.interp(_shifted(y[split:]), [0, 0.75, 0.85, 1], [0, 0.8, 0.8, 1])
    weights = np.arange(1.0, len(y) + 1)[:, None]
    terms = weights * np.concatenate((y[:split], flattened)) ** 0.02
    x = _mean(_groups(terms[:split], count)) / _mean(_groups(weights[:split], count))
    mixed = 1 - x[0] + np.sin(10 * np.pi * x[0]) / (10 * np.pi)
    return _convex(x, mixed, _mean(terms[split:]) / _mean(weights[split:]))


def _wfg2(y: Floats, split: int, count: int) -> Floats:
    x = _mean(_groups(y[:split], count))
    return _convex(x, 1 - x[0] * np.square(np.cos(5 * np.pi * x[0])), _paired(y[split:]))


def _wfg3(y: Floats, split: int, count: int) -> Floats:
    x, distance = _mean(_groups(y[:split], count)), _paired(y[split:])
    x[1:] = 0.5 + distance * (x[1:] - 0.5)  # So that the front is a line.
    return _objectives(nested_products(np.ones(len(distance)), x, 1 - x), distance)


def _wfg4(y: Floats, split: int, count: int) -> Floats:
    y = _multimodal(y, 10)
    return _concave(y[:split], y[split:], count)


def _wfg5(y: Floats, split: int, count: int) -> Floats:
    y = _deceptive(y)
    return _concave(y[:split], y[split:], count)


def _wfg6(y: Floats, split: int, count: int) -> Floats:
    return _concave(y[:split], _shifted(y[split:]), count, _non_separable)


def _wfg7(y: Floats, split: int, count: int) -> Floats:
    return _concave(_biased(y[:split], _later_means(y)[:split]), _shifted(y[split:]), count)


def _wfg8(y: Floats, split: int, count: int) -> Floats:
    distance = _biased(y[split:], _running_means(y)[split - 1 : -1])
    return _concave(y[:split], _shifted(distance), count)


def _wfg9(y: Floats, split: int, count: int) -> Floats:
    y = np.concatenate((_biased(y[:-1], _later_means(y)), y[-1:]))
    return _concave(_deceptive(y[:split]), _multimodal(y[split:], 95), count, _non_separable)


# Each also takes the `position_count`, at which the distance variables begin, and the objectives'.
FUNCTIONS: dict[str, Callable[[Floats, int, int], Floats]] = {
    "wfg1": _wfg1,
    "wfg2": _wfg2,
    "wfg3": _wfg3,
    "wfg4": _wfg4,
    "wfg5": _wfg5,
    "wfg6": _wfg6,
    "wfg7": _wfg7,
    "wfg8": _wfg8,
    "wfg9": _wfg9,
}
