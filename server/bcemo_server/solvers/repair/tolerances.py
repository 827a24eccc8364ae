"""How nearly a constraint on real variables can be met, given that numbers are rounded."""

import numpy as np

from bcemo_server.arrays import Floats
from bcemo_server.search.population import Solutions
from bcemo_server.solvers.model import Model
from bcemo_server.solvers.repair.need import need_of

_TOLERANCE = 1e-9  # As a share of the typical size of a constraint's terms.
_MOST_DESIGNS = 10  # From which that size is taken.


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
        sizes = np.median(np.matvec(np.abs(slopes), np.abs(designs)) + np.abs(values), axis=0)
    lower, upper = (ends[count:] for ends in model.ranges)
    # Linear inequalities can add up to an equality, as when supply just meets demand.
    is_exacting = (lower == upper) | model.algebra.is_affine[count:]
    is_exacting &= slopes[..., model.continuous].any(axis=(0, 2)) & np.isfinite(sizes)
    sample = model.random_outputs[:, count:]
    sample = sample[np.isfinite(sample).all(axis=1)]
    # Where nearly all the terms are 0 in these designs, random ones show what size they can have.
    least = _TOLERANCE**0.5 * np.abs(sample).min(axis=0, initial=np.inf if len(sample) else 0)
    return sample, np.where(is_exacting, _TOLERANCE * np.where(sizes > 0, sizes, least), 0)
