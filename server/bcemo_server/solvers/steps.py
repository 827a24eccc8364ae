"""One step towards an aim, by whichever solvers suit the model."""

import numpy as np

from bcemo_server.problems.algebra import LinearModel
from bcemo_server.search.population import Solutions
from bcemo_server.solvers import local_search
from bcemo_server.solvers.aims import bundle
from bcemo_server.solvers.linear import program
from bcemo_server.solvers.linear.outer_approximation import approximated
from bcemo_server.solvers.polishing import polished, relaxed_and_rounded
from bcemo_server.solvers.task import Task

_NODES = 100
_KNOWN = 5  # Of the best solutions, and as many others, at which tangents are taken.
_PRECISION = 1e-3  # Of local solvers, as a share of the least gain that matters.
_RANDOM_STARTS = 20  # A restart takes the best of this many random designs.


def solved(
    task: Task,
    linear: LinearModel | None,
    pool: Solutions,
    least_gain: float,
    restarts: bool,
    step: int,
) -> tuple[Solutions, bool]:
    """What the step finds from a `pool` of known solutions, and whether HiGHS was of no use.

    One that `restarts` sets out from elsewhere than the best of them. Solvers take turns by `step`.
    """
    model, precision = task.model, _PRECISION * least_gain
    others = pool.take(task.rng.permutation(len(pool))[:_KNOWN])
    known = task.best(pool, _KNOWN).union(others)
    best, is_hard = known.head(1), False
    if linear is not None and not linear.has_terms.any():
        effort = program.Effort(least_gain / 2, _NODES)
        planes = bundle(task.aim, known.objectives)
        found, bound = program.solutions(task, linear, planes, effort)
        if not program.is_open(task, found, planes, bound, effort):
            return found, False
        is_hard, best = not task.improves(found, best, least_gain), task.best(best.joined(found))
    elif restarts:
        best = _elsewhere(task, best, step)
    if linear is not None and _suits_outer_approximation(task, linear) and step % 2 == 0:
        best = approximated(task, linear, best.union(others) if restarts else known, least_gain)
    if (model.ordered & ~model.continuous).any() and step % 4 == 1:
        best = relaxed_and_rounded(task, best, precision)
    best = polished(task, best, precision)
    if model.moves.discrete_count:
        best = local_search.descended(task, best, precision)
    return best, is_hard


def _suits_outer_approximation(task: Task, linear: LinearModel) -> bool:
    """Whether HiGHS can settle something that SLSQP cannot: a choice, or a kink."""
    has_own_columns = len(linear.lower) > len(task.model.lower) + len(linear.term_columns)
    is_combinatorial = linear.integral.any() or has_own_columns
    return bool(
        linear.has_terms.any() and is_combinatorial and not task.model.genes.space.permutations
    )


def _elsewhere(task: Task, best: Solutions, step: int) -> Solutions:
    model = task.model
    if model.moves.discrete_count and (step % 3 or not model.continuous.any()):
        return local_search.kicked(task, best)
    genes = model.genes.space.sample(_RANDOM_STARTS, task.rng)
    # Every other time most variables stay, since a good design is often right in most of them.
    stays = (task.rng.random(genes.shape) < 0.7 * (step % 2)) | ~model.continuous
    others = task.settled(np.where(stays, best.variables, model.genes.decoded(genes)))
    return task.best(others) if len(others) else best
