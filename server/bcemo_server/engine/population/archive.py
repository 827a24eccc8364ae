"""The best front that a run has found, which its archive keeps while steering narrows the rest."""

import numpy as np
from msgspec.structs import replace

from bcemo_server.arrays import Floats, column_bounds
from bcemo_server.engine.state import RunState, once_per_state
from bcemo_server.preferences.outliers import ordinary_bounds
from bcemo_server.search.dominance_resistance import without_dominance_resistant
from bcemo_server.search.feasibility import Feasibility
from bcemo_server.search.population import Solutions
from bcemo_server.search.selection import feasible_front

SIZE = (
    200  # Solutions spread over the front; under limits, as many again over the part within them.
)
_LARGEST_FRONT = 3000  # A larger front is sampled, which bounds the time of a query.
_FAVOURED = 300  # The sample also has this many of the highest valued, and so the recommendation.


def updated(state: RunState) -> RunState:
    """The state with its archive brought up to date."""
    if not state.settings.searches_on():
        return state
    solutions = pool(state)
    # Limits can be loosened again, so what they exclude is kept too.
    front = front_of(solutions, replace(state.feasibility, limits=None))
    archive = front.spread(SIZE)
    if state.feasibility.limits is not None:
        front = front_of(solutions, state.feasibility)
        archive = archive.union(front.spread(SIZE))
    return replace(
        state,
        archive=archive.union(plausible_favourites(state, front)).union(favourite(state, front)),
    )


def remembering(state: RunState, solutions: Solutions) -> RunState:
    """The state with `solutions` considered for the archive."""
    return updated(replace(state, archive=state.archive.union(solutions)))


@once_per_state
def best_front(state: RunState) -> Solutions:
    """The feasible, non-dominated solutions of the population and the archive together.

    Of a huge table's front it gives a sample.
    """
    if len(state.archive):
        return front_of(pool(state), state.feasibility)
    front = _sampled_front(state)
    # Where nothing is searched for, an extreme solution is a real option that someone may want.
    return _without_dominance_resistant(front) if _is_steered(state) else front


def bounds_of(state: RunState, front: Floats) -> Floats:
    """(2, objectives): the range on which the person is taken to compare the rows of `front`."""
    # Steering crowds a front's solutions together, which would make the others look extreme.
    return column_bounds(front) if _is_steered(state) else ordinary_bounds(front)


def choosable(state: RunState) -> Solutions:
    """The best front or, if that leaves no choice, the whole population."""
    front = best_front(state).distinct()
    return front if len(front) > 1 else state.population.solutions.distinct()


def plausible_favourites(state: RunState, front: Solutions) -> Solutions:
    if state.value_model is None or not len(front):
        return front.head(0)
    return front.take(state.value_model.plausible_favourites(front.objectives))


def favourite(state: RunState, front: Solutions) -> Solutions:
    """The solution with the highest learned value, where a solver has sought just that.

    Evolution follows a cheaper estimate of the value, and so might drop it.
    """
    if state.value_model is None or not len(front) or not state.progress.effort.solver_steps:
        return front.head(0)
    return front.take(state.value_model.values(front.objectives).argmax(axis=0, keepdims=True))


def pool(state: RunState) -> Solutions:
    solutions = state.population.solutions
    return solutions.union(state.archive) if len(state.archive) else solutions


def front_of(solutions: Solutions, feasibility: Feasibility) -> Solutions:
    return _without_dominance_resistant(feasible_front(solutions, feasibility))


def _is_steered(state: RunState) -> bool:
    return state.settings.searches_on() or state.settings.uses_surrogate


@once_per_state
def _sampled_front(state: RunState) -> Solutions:
    population = state.population
    size = min(int(population.fronts.searchsorted(1)), population.feasible_count)
    if size <= _LARGEST_FRONT:
        return population.best_front()
    costs = population.solutions.objectives[:size]
    rows = [np.linspace(0, size - 1, _LARGEST_FRONT, dtype=np.intp), costs.argmin(axis=0)]
    if not state.group and state.value_model:  # A group's model would value them for each member.
        rows.append(state.value_model.final_scores(costs).argpartition(-_FAVOURED)[-_FAVOURED:])
    return population.solutions.take(np.unique(np.concatenate(rows)))


def _without_dominance_resistant(front: Solutions) -> Solutions:
    return front.take(without_dominance_resistant(front.objectives))
