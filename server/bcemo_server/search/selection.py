"""BC-EMO selection: feasible first, then by non-dominated front, then by score."""

from collections.abc import Callable

import moocore
import numpy as np

from bcemo_server.arrays import Floats, Indices
from bcemo_server.search.feasibility import Feasibility
from bcemo_server.search.population import Population, Solutions

# Objectives (count, objectives) to scores (count,), higher being better.
Scorer = Callable[[Floats], Floats]


def select(solutions: Solutions, size: int, feasibility: Feasibility, score: Scorer) -> Population:
    """The best `size` of `solutions`."""
    if not len(solutions):
        return Population(solutions, np.empty(0, np.intp), 0)
    fronts, feasible_count = _fronts(solutions, feasibility)
    contenders = np.logical_not(fronts).nonzero()[0]
    if not (one_front := len(contenders) >= size):
        contenders = (fronts <= np.bincount(fronts).cumsum().searchsorted(size)).nonzero()[0]
    scores = score(solutions.objectives.take(contenders, axis=0))
    order = (-scores).argsort() if one_front else best_first(fronts[contenders], scores)
    survivors = contenders[order[:size]]
    return Population(solutions.take(survivors), fronts[survivors], min(feasible_count, size))


def best_first(fronts: Indices, scores: Floats) -> Indices:
    return np.lexsort((-scores, fronts))


def crowding(objectives: Floats) -> Floats:
    """NSGA-II's crowding distance: the room around each solution, infinite at the extremes.

    With two objectives only the gap to the next worse value counts. That still involves both
    neighbours, and it also rewards the solution that lies nearer to the true front.
    """
    columns = np.multiply(objectives.T, 0.5, order="C")  # Halved, so no difference overflows.
    order = columns.argsort()
    columns.sort()
    spans = columns[:, -1:] - columns[:, :1]
    if np.count_nonzero(spans) < len(spans):  # A constant objective has no extremes to keep.
        varies = spans[:, 0] > 0
        order, columns, spans = order[varies], columns[varies], spans[varies]
    gaps = np.empty(columns.shape)
    gaps.fill(np.inf)
    behind = columns[:, 1:-1] if len(columns) == 2 else columns[:, :-2]
    np.divide(columns[:, 2:] - behind, spans, out=gaps[:, 1:-1])
    distances = np.bincount(order.ravel(), gaps.ravel(), len(objectives))
    return distances.astype(np.float64, copy=False)


def _fronts(solutions: Solutions, feasibility: Feasibility) -> tuple[Indices, int]:
    """Each solution's front under Deb's constrained domination, and how many are feasible."""
    objectives = solutions.objectives
    if not solutions.constraints.size and feasibility.limits is None:
        return _pareto_fronts(objectives), len(objectives)
    violation, of_limits = (part.sum(axis=1) for part in feasibility.violations(solutions))
    if feasibility.limits is not None:
        # A limit can be loosened and a constraint cannot, so any broken constraint is worse.
        violation = np.where(violation > 0, 1.0 + _dense_ranks(violation), 0.0)
        violation += np.where(of_limits > 0, 1.0 + _dense_ranks(of_limits), 0.0) / (
            len(violation) + 1
        )
    feasible, infeasible = np.flatnonzero(violation == 0), np.flatnonzero(violation)
    fronts = np.zeros(len(objectives), np.intp)
    first_free = 0
    if len(feasible):
        fronts[feasible] = _pareto_fronts(objectives[feasible])
        first_free = fronts.max() + 1
    if len(infeasible):
        levels = _dense_ranks(violation[infeasible])
        if levels.max() + 1 < len(levels):  # Dominance decides among equal violations.
            levels = _dense_ranks(levels * len(levels) + _pareto_fronts(objectives[infeasible]))
        fronts[infeasible] = first_free + levels
    return fronts, len(feasible)


def _pareto_fronts(objectives: Floats) -> Indices:
    return np.asarray(moocore.pareto_rank(objectives), np.intp)


def _dense_ranks(values: Floats | Indices) -> Indices:
    return np.unique(values, return_inverse=True)[1]
