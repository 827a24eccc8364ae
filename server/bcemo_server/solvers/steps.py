"""One step towards an aim, by whichever solvers suit the model."""

from typing import NamedTuple

import numpy as np

from bcemo_server.problems.algebra import LinearModel
from bcemo_server.search.population import Solutions
from bcemo_server.solvers import local_search
from bcemo_server.solvers.aims import bundle
from bcemo_server.solvers.linear import program
from bcemo_server.solvers.linear.outer_approximation import approximated
from bcemo_server.solvers.probe import MOST_VARIABLES, probed
from bcemo_server.solvers.sqp.polishing import polished, relaxed_and_rounded
from bcemo_server.solvers.task import Task

_NODES = 30
_MOST_TERMS = 500  # For outer approximation, which takes seconds beyond that.
_KNOWN = 5  # Of the best solutions, and as many others, at which tangents are taken.
_PRECISION = 5e-3  # Of local solvers, as a share of the least gain that matters.
_PROBE_PRECISION = 2e-2
_KINK_PROMISE = 0.05  # As a share of the aim's range.
_RANDOM_STARTS = 20  # A restart takes the best of this many random designs.
_STAYING = 0.7  # In every other restart this share of the variables stay, as most may be right.


class Step(NamedTuple):
    found: Solutions
    is_hard: bool = False  # Whether HiGHS left a gap, and found nothing better.
    walker: Solutions | None = None  # Where a walk among local optima has got to.
    is_on_kink: bool = False  # Then evolution may be stuck, though a probe finds nothing.


def probe(task: Task, best: Solutions, least_gain: float) -> Step:
    """The cheapest step, which shows whether evolution has left anything to gain nearby."""
    has_only_bounds = not np.isfinite(task.ranges).any()
    has_one_plane = len(task.aim.planes(best.objectives[0]).offsets) == 1
    is_smooth = has_one_plane and not len(task.model.criteria.targeted)
    precision = _PROBE_PRECISION * least_gain
    if not (has_only_bounds and is_smooth and len(task.model.lower) <= MOST_VARIABLES):
        return Step(polished(task, best, precision))
    found, promise = probed(task, best, precision)
    return Step(found, is_on_kink=promise > _KINK_PROMISE)


def onward(
    task: Task, linear: LinearModel | None, pool: Solutions, least_gain: float, number: int
) -> Step:
    """From the best of a `pool` of known solutions. Solvers take turns by the step's `number`."""
    model, precision, known = task.model, _PRECISION * least_gain, _known(task, pool)
    best, is_hard = known.head(1), False
    if linear is not None and not linear.has_terms.any():
        effort, planes = program.Effort(least_gain, _NODES), bundle(task.aim, known.objectives)
        found, bound = program.solutions(task, linear, planes, effort)
        is_hard = program.is_open(task, found, planes, bound, effort)
        if not is_hard or task.improves(found, best, least_gain):
            return Step(found)
        best = task.best(best.joined(found))
    elif linear is not None and _suits_outer_approximation(task, linear) and number % 2 == 0:
        best = approximated(task, linear, known, least_gain)
    if (model.ordered & ~model.continuous).any() and number % 4 == 1:
        best = relaxed_and_rounded(task, best, precision)
    best = _descended(task, best, precision)
    if model.is_combinatorial and not model.continuous.any() and not is_hard:
        best, _ = local_search.walked(task, best, precision)
    return Step(best, is_hard)


def elsewhere(
    task: Task, best: Solutions, walker: Solutions, least_gain: float, number: int
) -> Step:
    """Looks for another local optimum than `best`: from a `walker`'s place, or from afar."""
    model, precision = task.model, _PRECISION * least_gain
    if model.moves.discrete_count and (number % 3 or not model.continuous.any()):
        found, walker = local_search.walked(task, walker, precision)
        return Step(found, walker=walker)
    genes = model.genes.space.sample(_RANDOM_STARTS, task.rng)
    stays = (task.rng.random(genes.shape) < _STAYING * (number % 2)) | ~model.continuous
    others = task.settled(np.where(stays, best.variables, model.genes.decoded(genes)))
    return Step(_descended(task, task.best(others), precision) if len(others) else best)


def _known(task: Task, pool: Solutions) -> Solutions:
    others = pool.take(task.rng.permutation(len(pool))[:_KNOWN])
    return task.best(pool, _KNOWN).union(others)


def _descended(task: Task, start: Solutions, precision: float) -> Solutions:
    best = polished(task, start, precision)
    return (
        local_search.descended(task, best, precision) if task.model.moves.discrete_count else best
    )


def _suits_outer_approximation(task: Task, linear: LinearModel) -> bool:
    """Whether HiGHS can settle something that SLSQP cannot: a choice, or a kink."""
    has_own_columns = len(linear.lower) > len(task.model.lower) + len(linear.term_columns)
    has_choices = linear.integral.any() or has_own_columns
    is_small = len(linear.term_columns) <= _MOST_TERMS
    return bool(has_choices and is_small and not task.model.genes.space.permutations)
