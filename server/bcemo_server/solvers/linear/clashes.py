"""Proves that constraints cannot all be met, and finds a few that already cannot."""

import numpy as np

from bcemo_server.arrays import Indices
from bcemo_server.problems.algebra import LinearModel
from bcemo_server.solvers.aims import Planes
from bcemo_server.solvers.linear.program import Effort, solved
from bcemo_server.solvers.model import Model, Ranges

_EFFORT = Effort(gap=1, nodes=200)
_MOST_SOLVES = 100  # To narrow a clash down. Where they run out, it still clashes, but is larger.


def clashing_constraints(model: Model) -> tuple[int, ...]:
    """Constraints that no design can meet together. None, unless HiGHS proves that."""
    constraints = np.arange(model.objective_count, len(model.ranges.lower))
    if not len(constraints) or (linear := model.linear) is None:
        return ()
    if not _is_impossible(model, linear, constraints):
        return ()
    return tuple((_narrowed(model, linear, constraints) - model.objective_count).tolist())


def _is_impossible(
    model: Model, linear: LinearModel, outputs: Indices, relaxed: bool = False
) -> bool:
    is_kept = np.isin(np.arange(len(model.ranges.lower)), outputs)
    lower, upper = np.where(is_kept, model.ranges, [[-np.inf], [np.inf]])
    level = Planes(np.zeros((1, model.objective_count)), np.zeros(1))
    return solved(linear, Ranges(lower, upper), level, _EFFORT, relaxed=relaxed).bound == np.inf


def _narrowed(model: Model, linear: LinearModel, clash: Indices) -> Indices:
    """An irreducible part of outputs that `clash`, by a deletion filter on ever smaller groups."""
    relaxed = _is_impossible(model, linear, clash, relaxed=True)  # Then far quicker.
    size, solves = len(clash), 0
    while size > 1:
        size, start = (size + 1) // 2, 0
        while start < len(clash) and solves < _MOST_SOLVES:
            rest, solves = np.delete(clash, slice(start, start + size)), solves + 1
            if len(rest) and _is_impossible(model, linear, rest, relaxed):
                clash = rest
            else:
                start += size
    return clash
