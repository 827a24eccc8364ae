"""Fix and optimise: where a whole linear model is too hard for HiGHS, a part of it is not."""

import numpy as np

from bcemo_server.arrays import Floats, Mask
from bcemo_server.problems.algebra import LinearModel
from bcemo_server.search.population import Solutions
from bcemo_server.solvers.aims import bundle
from bcemo_server.solvers.linear.program import Effort, solutions
from bcemo_server.solvers.task import Task

_NODES = 50
_FREE_SHARES = (0.3, 0.7)  # The range of the share of the variables that may change.


def partly_solved(task: Task, linear: LinearModel, best: Solutions, least_gain: float) -> Solutions:
    """The best solution that differs from `best` only in some variables, chosen at random."""
    [design] = best.variables
    fixed = np.flatnonzero(~_freed(task, design))
    lower, upper = linear.lower.copy(), linear.upper.copy()
    lower[fixed] = upper[fixed] = design[fixed]
    part, planes = linear._replace(lower=lower, upper=upper), bundle(task.aim, best.objectives)
    return task.best(best.joined(solutions(task, part, planes, Effort(least_gain, _NODES))[0]))


def _freed(task: Task, design: Floats) -> Mask:
    """Half the time those with neighbouring values, such as jobs that start one after another."""
    rng, count = task.rng, len(design)
    size = max(round(rng.uniform(*_FREE_SHARES) * count), 1)
    order = np.lexsort((rng.random(count), design * rng.integers(2)))
    start = rng.integers(count - size + 1)
    return np.isin(np.arange(count), order[start : start + size])
