"""The range that a person compares solutions on, which a mansion among flats does not stretch."""

import numpy as np

from bcemo_server.arrays import Floats, column_bounds

_MOST_EXTREME_SHARE = 0.2  # Of an objective's distinct values. The rest are its bulk.
_LEAST_FENCE = 3.0  # An extreme value is over this many of the bulk's ranges away from the bulk.
# Among few values the fence is wider, so that evenly drawn ones pass it with about this chance.
_FALSE_ALARM_CHANCE = 0.02
_ORDINARY_REACH = 1 / 3  # Where one value is past the fence, ordinary ones end this far towards it.
_FEWEST_ORDINARY_SHARE = 0.5  # If fewer rows have no extreme value, each objective goes alone.


def ordinary_bounds(front: Floats) -> Floats:
    """(2, objectives): the lowest and highest values of `front`, apart from extreme rows."""
    if len(front) < 3:
        return column_bounds(front)
    low, high = np.transpose([_ordinary_ends(np.unique(column)) for column in front.T])
    # What an extreme price buys is out of the ordinary too, even if it passes no fence itself.
    rows = front[((low <= front) & (front <= high)).all(axis=1)]
    if len(rows) < _FEWEST_ORDINARY_SHARE * len(front):
        return np.array([low, high])
    bounds = column_bounds(rows)
    return np.where(bounds[0] < bounds[1], bounds, [low, high])


def _ordinary_ends(values: Floats) -> Floats:
    """Of sorted, distinct `values`. Their bulk is the shortest run that holds enough of them."""
    if len(values) < 3:
        return values[[0, -1]]
    size = len(values) - max(int(_MOST_EXTREME_SHARE * len(values)), 1)
    halves = values / 2  # The difference of two finite values can overflow.
    start = (halves[size - 1 :] - halves[: len(values) - size + 1]).argmin()
    low, high = halves[start], halves[start + size - 1]
    fence = max(_LEAST_FENCE, _FALSE_ALARM_CHANCE ** (-1 / (size - 1)))
    distances = np.maximum(low - halves, halves - high) / fence
    if distances.max() > high - low:
        values = values[distances <= _ORDINARY_REACH * (high - low)]
    return values[[0, -1]]
