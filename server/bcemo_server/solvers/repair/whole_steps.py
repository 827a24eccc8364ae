"""Repair of linear constraints by whole variables: greedy coordinate descent with a tabu rule.

Each step makes the one change that most lowers the sum of the squared violations. It may be
uphill, and no variable ever turns back, so the steps form an ejection chain: a job given to one
person frees another, who takes the job that the first has dropped.
"""

import numpy as np
from numpy.random import Generator

from bcemo_server.arrays import Floats, Indices, Singles
from bcemo_server.solvers.model import Model
from bcemo_server.solvers.ranges import Ranges

_MOST_STEPS = 12
_STRAGGLERS = 0.25  # Steps end once only this share of the designs is left, as most of those fail.
_ROUNDING = 1e-10  # A violation below this share of a row's coefficients is rounding error.
_NOISE = 0.5  # On each gain, as a share of its curvature, so that chains differ.


class WholeSteps:
    def __init__(self, model: Model, ranges: Ranges, rows: Indices) -> None:
        """For these affine outputs, each with the room that its real variables can make."""
        slopes, offsets = model.affine
        self._columns = np.flatnonzero((model.steps > 0) & (model.lower < model.upper))
        self._lower, self._upper = model.lower[self._columns], model.upper[self._columns]
        self._steps = model.steps[self._columns]
        others = slopes[rows]
        others[:, self._columns] = 0
        ends = np.array([others * model.lower, others * model.upper])
        lower = ranges.lower[rows] - offsets[rows] - ends.max(axis=0).sum(axis=1)
        upper = ranges.upper[rows] - offsets[rows] - ends.min(axis=0).sum(axis=1)
        own = slopes[rows][:, self._columns]
        norms = np.linalg.norm(own * self._steps, axis=1)
        kept = norms > 0
        self._slopes = own[kept] / norms[kept, None]
        self._ends = lower[kept] / norms[kept], upper[kept] / norms[kept]
        # In single precision, since these only rank the changes.
        self._per_step = (self._slopes * self._steps).astype(np.float32)
        self._squares = np.square(self._per_step)
        self._smallest = np.where(self._squares > 0, np.abs(self._per_step), np.inf).min(
            axis=1, initial=np.inf
        )

    def repaired(self, designs: Floats, origins: Floats, rng: Generator) -> Floats:
        """No variable moves back towards its value in `origins`, the designs before variation."""
        if not self._slopes.size:
            return designs
        values = designs[:, self._columns]
        moved = values - origins[:, self._columns]
        # How many steps each variable may still go down, as a negative number, and up.
        down = np.where(moved > 0, 0, np.rint((self._lower - values) / self._steps)).astype(
            np.float32
        )
        up = np.where(moved < 0, 0, np.rint((self._upper - values) / self._steps)).astype(
            np.float32
        )
        noise = _NOISE * rng.random(values.shape, np.float32) - 1
        totals, rows = values @ self._slopes.T, np.arange(len(values))
        for step in range(_MOST_STEPS):
            excess = totals - np.minimum(np.maximum(totals, self._ends[0]), self._ends[1])
            left = (np.abs(excess).max(axis=1) > _ROUNDING).nonzero()[0]
            if len(left) <= _STRAGGLERS * len(values) * (step > 2):
                break
            if len(left) < len(rows):
                rows, totals, excess, down, up, noise = [
                    part.take(left, axis=0) for part in (rows, totals, excess, down, up, noise)
                ]
            columns, counts = self._best_changes(totals, excess, down, up, noise)
            places, changes = np.arange(len(rows)), counts * self._steps[columns]
            values[rows, columns] += changes
            totals += changes[:, None] * self._slopes.T[columns]
            down[places, columns] = (down[places, columns] - counts) * (counts <= 0)
            up[places, columns] = (up[places, columns] - counts) * (counts >= 0)
        designs = designs.copy()
        designs[:, self._columns] = values
        return designs

    def _best_changes(
        self, totals: Floats, excess: Floats, down: Singles, up: Singles, noise: Singles
    ) -> tuple[Indices, Floats]:
        """For each design, the variable to change and its number of steps."""
        pulls = -excess.astype(np.float32) @ self._per_step
        slack = np.minimum(totals - self._ends[0], self._ends[1] - totals)
        curvatures = (slack < self._smallest).astype(np.float32) @ self._squares
        counts = np.maximum(np.rint(np.abs(pulls) / (curvatures + np.float32(1e-30))), pulls != 0)
        counts = np.minimum(np.maximum(np.copysign(counts, pulls), down), up)
        gains = counts * (2 * pulls + noise * curvatures * counts)
        columns = np.where(counts != 0, gains, -np.inf).argmax(axis=1)
        return columns, counts[np.arange(len(columns)), columns].astype(np.float64)
