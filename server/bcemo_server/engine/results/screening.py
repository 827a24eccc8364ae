"""Finds the few rows of a large table that may have a high value, without valuing the others.

No row is worth more than a point that dominates it. So a few hundred points that are worth just
under some floor rule out most of the rows that are.
"""

import numpy as np

from bcemo_server.arrays import Floats, Indices, Mask
from bcemo_server.preferences.value_model import ValueModel

_HALVINGS = 5
_LEVELS = 2**_HALVINGS  # The points lie on a grid with this many quantiles of each objective.
_POINTS_PER_OBJECTIVE = 64  # More would cost more to place than they save.


class Screen:
    """For a `model` that respects dominance, and the `costs` of which `sample` is typical."""

    def __init__(self, costs: Floats, sample: Floats, model: ValueModel) -> None:
        self._model, self._count = model, len(costs)
        columns, self._objectives = costs.T.copy(), np.arange(costs.shape[1])
        places = np.arange(_LEVELS) * len(sample) // _LEVELS
        self._grid = np.sort(sample, axis=0)[places].T  # (objectives, levels)
        self._grid[:, 0] = columns.min(axis=1)
        # For each objective and level, a bit for each row: whether it is no better than that.
        self._no_better = [
            np.packbits(column >= levels[:, None], axis=1)
            for column, levels in zip(columns, self._grid, strict=True)
        ]
        seeds = sample[:: max(len(sample) // (_POINTS_PER_OBJECTIVE * len(columns)), 1)]
        self._seeds = (seeds[:, :, None] >= self._grid).sum(axis=2) - 1  # Their levels.

    def rows_that_may_reach(self, floor: float) -> Indices:
        """Every row that is worth `floor` or more, among others."""
        points = self._points_under(floor)
        dominated = self._no_better[0][points[:, 0]]
        for bits, levels in zip(self._no_better[1:], points.T[1:], strict=True):
            dominated &= bits[levels]
        return np.flatnonzero(np.unpackbits(~np.bitwise_or.reduce(dominated), count=self._count))

    def _points_under(self, floor: float) -> Indices:
        """Each seed, moved by bisection as far towards the ideal as leaves it under `floor`."""
        points: Indices = self._seeds[self._is_under(self._seeds, floor)]
        for step in 2 ** np.arange(_HALVINGS)[::-1]:
            moved = np.maximum(points - step, 0)
            points = np.where(self._is_under(moved, floor)[:, None], moved, points)
        return points

    def _is_under(self, points: Indices, floor: float) -> Mask:
        if not len(points):
            return np.empty(0, np.bool_)
        return self._model.values(self._grid[self._objectives, points]) < floor
