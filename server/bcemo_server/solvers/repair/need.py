"""Whether evolution needs repair. Where it finds feasible children by itself, that is quicker."""

import functools
from typing import NamedTuple

import numpy as np

from bcemo_server.solvers.model import Model
from bcemo_server.solvers.repair.repair import Repair

_THIN = 0.02  # Constraints are thin if fewer than this share of random designs meet them.
_OFTEN = 0.98  # An equality that this share of them meet holds by itself.


class Need(NamedTuple):
    repair: Repair
    # Whether even the children of feasible parents need it. Among curved inequalities with some
    # room between them, enough of those are feasible.
    is_lasting: bool


@functools.lru_cache(maxsize=4)
def need_of(model: Model) -> Need | None:
    """None unless the constraints are thin, or include an equality."""
    if not model.problem.schema.constraints:
        return None
    (lower, upper), values = model.ranges, model.random_outputs
    is_met = (lower <= values) & (values <= upper)
    share = is_met.all(axis=1).mean()
    # Even an equality that is switched off half the time is never met by chance while it is on.
    has_equality = (is_met[:, lower == upper].mean(axis=0) < _OFTEN).any()
    if share >= _THIN and not has_equality:
        return None
    is_stiff = np.isfinite(upper - lower) | model.algebra.is_affine
    is_stiff |= model.algebra.thresholds.tested.any(axis=1)
    is_lasting = has_equality or not share or is_met[:, is_stiff].all(axis=1).mean() < _THIN
    return Need(Repair(model, model.ranges), bool(is_lasting))


def always_needs_repair(model: Model) -> bool:
    return bool((need := need_of(model)) and need.is_lasting)
