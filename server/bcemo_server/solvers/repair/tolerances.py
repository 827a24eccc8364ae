"""How nearly a constraint on real variables can be met, given that numbers are rounded."""

import numpy as np

from bcemo_server.arrays import Floats
from bcemo_server.search.population import Solutions
from bcemo_server.solvers.model import Model
from bcemo_server.solvers.repair.need import always_needs_repair

# As shares of the typical size of a constraint's terms.
_EQUALITY_TOLERANCE, _INEQUALITY_TOLERANCE = 1e-10, 1e-11
_MOST_DESIGNS = 20  # From which that size is taken.
_UNSEEN_SHARE = 1e-4  # Random designs are mostly far larger than feasible ones.


def calibration(model: Model, first: Solutions) -> tuple[Floats, Floats]:
    """A sample of the constraints' values (designs, constraints), and each one's tolerance.

    `first` is a run's first population. Repair has taken the spread out of its values.
    """
    count = model.objective_count
    if not len(first) or not always_needs_repair(model):
        return first.constraints, np.zeros(first.constraints.shape[1])
    designs = first.variables[:_MOST_DESIGNS]
    values, slopes = (part[:, count:] for part in model.tangents(designs))
    sample = model.random_outputs[:, count:]
    sample = sample[np.isfinite(sample).all(axis=1)]
    lower, upper = (ends[count:] for ends in model.ranges)
    with np.errstate(all="ignore"):
        sizes = _typical(np.matvec(np.abs(slopes), np.abs(designs)) + np.abs(values))
    # Where all the terms are 0 in these designs, random ones show what size they can have.
    sizes = np.where(sizes > 0, sizes, _UNSEEN_SHARE * _typical(np.abs(sample)))
    sizes *= slopes[..., model.continuous].any(axis=(0, 2))
    # Linear inequalities can add up to an equality, as when supply just meets demand.
    of_inequalities = _INEQUALITY_TOLERANCE * model.algebra.is_affine[count:]
    shares = np.where(lower == upper, _EQUALITY_TOLERANCE, of_inequalities)
    return sample, shares * sizes


def _typical(sizes: Floats) -> Floats:
    """The median of each column's finite sizes above 0, or 0 if it has none."""
    is_valid = np.isfinite(sizes) & (sizes > 0)
    padded = np.vstack((np.where(is_valid, sizes, 0), np.zeros(sizes.shape[1])))
    descending = np.sort(padded, axis=0)[::-1]
    medians: Floats = descending[is_valid.sum(axis=0) // 2, np.arange(sizes.shape[1])]
    return medians
