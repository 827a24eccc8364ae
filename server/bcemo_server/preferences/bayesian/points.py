"""Scaled objectives, with what every taste needs of them."""

from typing import Self

import numpy as np
from msgspec import Struct

from bcemo_server.arrays import Singles

# A curve's slope is linear between these, and constant outside. They crowd at the ends, where
# logarithmic tastes and heavy-tailed objectives bend.
KNOTS = np.array([0, 0.04, 0.12, 0.25, 0.4, 0.55, 0.7, 0.85, 1], np.float32)
_GAPS = np.diff(KNOTS)
# The stretches of a curve: below the first knot, from each knot to the next, and beyond the last.
_STARTS, _LEAST, _MOST = np.array(
    [[0, *KNOTS], [-np.inf, *0 * KNOTS], [0, *_GAPS, np.inf]], np.float32
)[..., None]
# From how far a point is into each stretch, then the squares of the inner ones, to its areas.
_INTEGRALS = np.hstack(
    (
        np.eye(len(KNOTS), 1),
        np.eye(len(KNOTS)),
        np.diff(np.eye(len(KNOTS)), axis=1) / (2 * _GAPS),
    ),
    dtype=np.float32,
)


class Points(Struct, frozen=True):
    # A 1 follows the objectives, since a matrix product is quicker than scaling and then shifting.
    together: Singles  # (points, objectives + 1)
    areas: Singles  # (points, knots * objectives): each knot's share of the slope, integrated

    @classmethod
    def of(cls, scaled: Singles) -> Self:
        count, objective_count = scaled.shape
        columns = np.empty((objective_count + 1, count), np.float32)
        columns[:-1], columns[-1] = scaled.T, 1
        powers = np.empty((_INTEGRALS.shape[1], scaled.size), np.float32)
        across = np.subtract(columns[:-1].ravel(), _STARTS, out=powers[: len(_STARTS)])
        np.minimum(np.maximum(across, _LEAST, out=across), _MOST, out=across)
        np.square(across[1:-1], out=powers[len(_STARTS) :])
        areas = _INTEGRALS.dot(powers).reshape(len(KNOTS) * objective_count, count)
        return cls(columns.T, areas.T)

    def column(self, objective: int) -> Singles:
        """(points, 2): one objective, and the 1."""
        return self.together[:, objective :: self.together.shape[1] - 1 - objective]
