"""Proves that constraints cannot all be met, and finds a few that already cannot."""

import numpy as np

from bcemo_server.arrays import Indices
from bcemo_server.problems.algebra import LinearModel
from bcemo_server.solvers.aims import Planes
from bcemo_server.solvers.linear.costs import costs_in
from bcemo_server.solvers.linear.program import Effort, Outcome, solved
from bcemo_server.solvers.model import Model
from bcemo_server.solvers.ranges import Ranges

# A caller waits for all this, so it is brief.
_PROVING, _NARROWING = Effort(gap=1, nodes=500, seconds=5), Effort(gap=1, nodes=100, seconds=0.5)
_MOST_SOLVES = 100  # To narrow a clash down. Where they run out, it still clashes, but is larger.


def clashing_constraints(model: Model) -> tuple[int, ...]:
    """Constraints that no design can meet together. None, unless HiGHS proves that."""
    constraints = np.arange(model.objective_count, len(model.ranges.lower))
    if not len(constraints) or (linear := model.linear) is None:
        return ()
    for relaxed in (True, False):  # Most clashes hold for fractions too, which is far quicker.
        if _any_point(model, linear, constraints, _PROVING, relaxed).bound == np.inf:
            clash = _narrowed(model, linear, constraints, relaxed)
            return tuple((clash - model.objective_count).tolist())
    return ()


def _any_point(
    model: Model, linear: LinearModel, outputs: Indices, effort: Effort, relaxed: bool
) -> Outcome:
    """One that keeps just these outputs within their ranges."""
    is_kept = np.isin(np.arange(len(model.ranges.lower)), outputs)
    lower, upper = np.where(is_kept, model.declared_ranges, [[-np.inf], [np.inf]])
    level = Planes(np.zeros((1, model.objective_count)), np.zeros(1))
    return solved(
        costs_in(linear, model.criteria), Ranges(lower, upper), level, effort, relaxed=relaxed
    )


def _narrowed(model: Model, linear: LinearModel, clash: Indices, relaxed: bool) -> Indices:
    """An irreducible part of outputs that `clash`, by a deletion filter on ever smaller groups."""
    size, solves = len(clash), 0
    while size > 1:
        size, start = (size + 1) // 2, 0
        while start < len(clash) and size < len(clash):
            rest, solves = np.delete(clash, slice(start, start + size)), solves + 1
            point, bound = _any_point(model, linear, rest, _NARROWING, relaxed)
            if bound == np.inf:
                clash = rest
            elif point is None or solves >= _MOST_SOLVES:
                return clash
            else:
                start += size
    return clash
