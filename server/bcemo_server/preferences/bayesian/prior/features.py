"""Features of scaled objectives that all particles share, so that costs are matrix products.

Each additive curve is a quadratic spline: its slope is linear between the knots and constant
outside them. So the curve is the sum, over the knots, of the slope there times the integral of
that knot's hat function, and positive slopes make it increasing.
"""

from typing import Self

import numpy as np
from msgspec import Struct

from bcemo_server.arrays import Singles

# Closest together near the best value, where logarithmic tastes and heavy-tailed objectives bend.
# The outer two give the extreme solutions, which lie outside [0, 1], slopes of their own.
KNOTS = np.array([-0.5, 0, 0.04, 0.12, 0.25, 0.4, 0.55, 0.7, 0.85, 1, 1.5], np.float32)
_WIDTHS = np.diff(KNOTS)
# The spline's pieces lie below the first knot, between each two, and beyond the last. A value's
# depth in a piece is its distance from that piece's start, clipped to the piece. Each: (pieces, 1).
_STARTS, _LEAST_DEPTHS, _MOST_DEPTHS = np.array(
    [[KNOTS[0], *KNOTS], [-np.inf, *0 * KNOTS], [0, *_WIDTHS, np.inf]], np.float32
)[..., None]
# Maps all the depths, followed by the squares of the inner ones, to the hat functions' integrals.
_DEPTHS_TO_INTEGRALS = np.hstack(
    (
        np.eye(len(KNOTS), 1),
        np.eye(len(KNOTS)),
        np.diff(np.eye(len(KNOTS)), axis=1) / (2 * _WIDTHS),
    ),
    dtype=np.float32,
)


class Features(Struct, frozen=True):
    # A 1 follows the objectives, since a matrix product is quicker than scaling and then shifting.
    affine: Singles  # (solutions, objectives + 1)
    integrals: Singles  # (solutions, knots * objectives): of each hat function, from 0 to the value

    @classmethod
    def of(cls, scaled: Singles) -> Self:
        """For `scaled` (solutions, objectives)."""
        count, objective_count = scaled.shape
        columns = np.empty((objective_count + 1, count), np.float32)
        columns[:-1], columns[-1] = scaled.T, 1
        powers = np.empty((_DEPTHS_TO_INTEGRALS.shape[1], scaled.size), np.float32)
        depths = np.subtract(columns[:-1].ravel(), _STARTS, out=powers[: len(_STARTS)])
        np.minimum(np.maximum(depths, _LEAST_DEPTHS, out=depths), _MOST_DEPTHS, out=depths)
        np.square(depths[1:-1], out=powers[len(_STARTS) :])
        integrals = _DEPTHS_TO_INTEGRALS.dot(powers)
        integrals[:2] -= _WIDTHS[0] / 2  # The first two hats' areas below 0.
        return cls(columns.T, integrals.reshape(len(KNOTS) * objective_count, count).T)

    def affine_of(self, objective: int) -> Singles:
        """(solutions, 2): a view of one objective's column and the column of ones."""
        return self.affine[:, objective :: self.affine.shape[1] - 1 - objective]
