"""Repair of constraints that only count, such as `sum(w > 0) <= 4`: it switches variables off."""

import numpy as np
from numpy.random import Generator

from bcemo_server.arrays import Floats, Indices
from bcemo_server.solvers.model import Model
from bcemo_server.solvers.ranges import Ranges

_DESIGNS = 8  # At which an output must have no slope, to be taken for a count.


class Counts:
    def __init__(self, model: Model, ranges: Ranges, rows: Indices) -> None:
        """For those of these outputs that jump with some variables, and otherwise stay the same."""
        if len(rows):
            slopes = model.tangents_of(tuple(rows.tolist()))(model.random_designs[:_DESIGNS])[1]
            rows = rows[~slopes.any(axis=(0, 2))]
        self._model, self._rows = model, rows
        self._lower, self._upper = ranges.lower[rows], ranges.upper[rows]
        self._counted = model.algebra.thresholds.tested[rows]  # (rows, variables)
        self._has_one = self._counted.sum(axis=1) == 1  # Such as `w == 0 or w >= 0.05`.

    def repaired(self, designs: Floats, origins: Floats, rng: Generator) -> Floats:
        """Small variables go first, and last those that were off in `origins`."""
        if not len(self._rows):
            return designs
        off, has_one = self._model.off, self._has_one
        values = self._model.outputs(designs)[:, self._rows]
        is_broken = (values > self._upper) | (has_one & (values < self._lower))
        designs = np.where(is_broken[:, has_one] @ self._counted[has_one], off, designs)
        for row in np.flatnonzero(~has_one & is_broken.any(axis=0)):
            sizes = np.abs(designs - off) * rng.random(designs.shape)
            is_on = self._counted[row] & (sizes > 0)
            # Each that is on is taken to add as much, which also suits a sum of fixed charges.
            with np.errstate(all="ignore"):
                kept = np.floor(is_on.sum(axis=1) * self._upper[row] / values[:, row] + 1e-9)
            surplus = np.where(is_broken[:, row], is_on.sum(axis=1) - kept, 0)
            ranks = np.lexsort((sizes, origins == off, ~is_on)).argsort()
            designs = np.where(is_on & (ranks < surplus[:, None]), off, designs)
        return designs
