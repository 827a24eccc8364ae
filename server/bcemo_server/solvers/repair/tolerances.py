"""How nearly a constraint on real variables can be met, given that numbers are rounded."""

import numpy as np

from bcemo_server.arrays import Floats
from bcemo_server.search.population import Solutions
from bcemo_server.solvers.model import Model
from bcemo_server.solvers.repair.need import need_of

_TOLERANCE = 1e-9  # As a share of the typical size of a constraint's terms.
_MOST_DESIGNS = 20  # From which that size is taken.
_UNSEEN_SHARE = 1e-4  # Random designs are mostly far larger than feasible ones.


def calibration(model: Model, first: Solutions) -> tuple[Floats, Floats]:
    """A sample of the constraints' values (designs, constraints), and each one's tolerance.

    `first` is a run's first population. Repair has taken the spread out of its values.
    """
    count = model.objective_count
    if not len(first) or not ((need := need_of(model)) and need.is_lasting):
        return first.constraints, np.zeros(first.constraints.shape[1])
    designs = first.variables[:_MOST_DESIGNS]
    values, slopes = (part[:, count:] for part in model.tangents(designs))
    with np.errstate(all="ignore"):
        sizes = np.matvec(np.abs(slopes), np.abs(designs)) + np.abs(values)
    sample = model.random_outputs[:, count:]
    sample = sample[np.isfinite(sample).all(axis=1)]
    # Where all the terms are 0 in these designs, random ones show what size they can have.
    typical = _typical(sizes)
    typical = np.where(typical > 0, typical, _UNSEEN_SHARE * _typical(np.abs(sample)))
    # Inequalities too, since they can add up to an equality, as when supply just meets demand.
    has_reals = slopes[..., model.continuous].any(axis=(0, 2))
    return sample, _TOLERANCE * typical * has_reals


def _typical(sizes: Floats) -> Floats:
    """The median of each column's finite sizes above 0, or 0 if it has none."""
    is_valid = np.isfinite(sizes) & (sizes > 0)
    descending = -np.sort(
        np.vstack((np.where(is_valid, -sizes, 0), np.zeros(sizes.shape[1]))), axis=0
    )
    medians: Floats = descending[is_valid.sum(axis=0) // 2, np.arange(sizes.shape[1])]
    return medians
