"""Shares out the gap in value between two solutions among the objectives.

A learned value need not be a sum over the objectives, so an objective's effect depends on which of
the others have been changed before it. Its Shapley value is the mean over all such orders. These
always add up to the gap, and for a weighted sum they are just its terms.
"""

import math

import numpy as np
from numpy.random import Generator

from bcemo_server.arrays import Floats, Mask
from bcemo_server.preferences.value_model import ValueModel

_MOST_EXACT = 10  # With more objectives that differ, the subsets are too many, so orders are drawn.
_DRAWN_ORDERS = 32  # Each is also taken in reverse, which makes pairwise interactions exact.


def contributions(model: ValueModel, costs: Floats, other: Floats, rng: Generator) -> Floats:
    """(objectives,): by how much each makes `costs` worth more than `other`."""
    differing, shares = np.flatnonzero(costs != other), np.zeros(len(costs))

    def values(changed: Mask) -> Floats:
        """Of `other`, with the differing objectives that each row marks taken from `costs`."""
        points = np.tile(other, (len(changed), 1))
        points[:, differing] = np.where(changed, costs[differing], other[differing])
        return model.values(points)

    if (count := len(differing)) > _MOST_EXACT:
        turns = rng.permuted(np.tile(np.arange(count), (_DRAWN_ORDERS, 1)), axis=1)
        turns = np.concatenate((turns, count - 1 - turns))  # (orders, objectives)
        steps = turns[:, None] < np.arange(count + 1)[:, None]
        gains = np.diff(values(steps.reshape(-1, count)).reshape(len(turns), -1))
        shares[differing] = np.take_along_axis(gains, turns, axis=1).mean(axis=0)
    elif count:
        subsets = (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(np.bool_)
        shares[differing] = _shapley_values(subsets, values(subsets))
    return shares


def _shapley_values(subsets: Mask, values: Floats) -> list[float]:
    """Row n of `subsets` holds the bits of n."""
    count = subsets.shape[1]
    weights = np.array([1 / (count * math.comb(count - 1, size)) for size in range(count)])
    lacking = (np.flatnonzero(~column) for column in subsets.T)
    return [
        float(weights[subsets[rows].sum(axis=1)] @ (values[rows + 2**bit] - values[rows]))
        for bit, rows in enumerate(lacking)
    ]


def turning_factor(shares: Floats, objective: int) -> float | None:
    """The multiple of one contribution at which they all add up to 0, unless that is negative."""
    if not shares[objective] or (gap := shares.sum()) <= 0:
        return None
    factor = float(1 - gap / shares[objective])
    return factor if factor > 0 else None
