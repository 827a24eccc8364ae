"""Constraints and limits as SLSQP takes them: factor * (output - bound), at least or exactly 0."""

from typing import NamedTuple, Self

import numpy as np

from bcemo_server.arrays import Floats, Indices, Mask
from bcemo_server.solvers.ranges import Ranges

_MOST_INEQUALITIES = 400  # Those nearest to being broken.
_TIGHT = 1e-7  # A row with less slack than this is active.
_INDEPENDENT = 1e-9  # An equality whose slopes add less than this to the others' repeats them.


class Rows(NamedTuple):
    """Each array is (rows,)."""

    outputs: Indices
    bounds: Floats
    factors: Floats
    is_equality: Mask

    @classmethod
    def of(cls, ranges: Ranges, slopes: Floats) -> Self:
        """A row for each bound that can be reached, scaled so that its `slopes` have length 1."""
        norms, is_equality = np.linalg.norm(slopes, axis=1), ranges.lower == ranges.upper
        can_move = np.isfinite(norms) & (norms > 0)
        sides, outputs = (np.isfinite(ranges) & [can_move, can_move & ~is_equality]).nonzero()
        factors = (1 - 2 * sides) / norms[outputs]
        return cls(outputs, np.array(ranges)[sides, outputs], factors, is_equality[outputs])

    def values(self, outputs: Floats) -> Floats:
        values: Floats = (outputs[self.outputs] - self.bounds) * self.factors
        return values

    def slopes(self, of_outputs: Floats) -> Floats:
        slopes: Floats = of_outputs[self.outputs] * self.factors[:, None]
        return slopes

    def is_active(self, outputs: Floats) -> Mask:
        return self.is_equality | (self.values(outputs) < _TIGHT)

    def needed(self, outputs: Floats, slopes: Floats, implied: Indices) -> "Rows":
        """Without `implied` outputs, rows that the `slopes` cannot move, or repeated equalities."""
        own = self.slopes(slopes)
        is_needed = own.any(axis=1) & ~np.isin(self.outputs, implied)
        equalities = np.flatnonzero(is_needed & self.is_equality)
        others = np.flatnonzero(is_needed & ~self.is_equality)
        nearest = others[self.values(outputs)[others].argsort()[:_MOST_INEQUALITIES]]
        kept = np.concatenate((equalities[_independent(own[equalities])], nearest))
        return Rows(
            self.outputs[kept], self.bounds[kept], self.factors[kept], self.is_equality[kept]
        )


def _independent(rows: Floats) -> Indices:
    """A largest set of `rows` that are linearly independent."""
    from scipy.linalg import qr

    if len(rows) < 2:
        return np.arange(len(rows))
    triangle, order = qr(rows.T, mode="r", pivoting=True)
    return np.sort(order[: np.count_nonzero(np.abs(np.diag(triangle)) > _INDEPENDENT)])
