"""How the learner, the limits and the archive shape a run's population."""

import math

import numpy as np
from msgspec.structs import replace

from bcemo_server.arrays import farthest_first
from bcemo_server.engine.state import Phase, RunState, Status
from bcemo_server.search.directions import niching
from bcemo_server.search.feasibility import Feasibility
from bcemo_server.search.population import Population, Solutions
from bcemo_server.search.selection import Scorer, crowding, feasible_front, select
from bcemo_server.search.strays import without_strays

ARCHIVE_SIZE = 200
_MANY_OBJECTIVES = 4
_LARGEST_FRONT = 3000
_ALTERNATIVES = 0.25  # Of a finished run's population.


def scorer(state: RunState) -> Scorer:
    """What orders a front in the search. At first, and while nothing is learned, it is variety."""
    learner, phase = state.learner, state.progress.phase
    if learner.taught and phase is not Phase.INITIAL_SEARCH:
        return learner.training_scores if phase is Phase.TRAINING else learner.final_scores
    has_many = state.archive.objectives.shape[1] >= _MANY_OBJECTIVES
    return niching if has_many and learner.spreads_by_direction else crowding


def best_front(state: RunState) -> Solutions:
    """The feasible, non-dominated solutions of the population and the archive together.

    Of a huge table's, it is a sample, so that a query takes no longer than in a search.
    """
    if len(state.archive):
        return _front_of(_pool(state), state.feasibility)
    return _without_strays(_sampled_front(state.population))


def archived(state: RunState) -> RunState:
    """The state with its archive brought up to date."""
    if not _can_search(state):
        return state
    pool = _pool(state)
    # Limits can be loosened again, so what they exclude is kept too.
    front = _front_of(pool, replace(state.feasibility, limits=None))
    archive = spread(front, ARCHIVE_SIZE)
    if state.feasibility.limits is not None:
        front = _front_of(pool, state.feasibility)
        archive = archive.union(spread(front, ARCHIVE_SIZE))
    return replace(state, archive=archive.union(_hopefuls(state, front)))


def seeded(state: RunState, first: Solutions) -> RunState:
    """The state with its first population. If `first` is more, the archive holds on to the rest."""
    size = state.settings.population_size
    if len(first) <= size:
        return replace(state, population=select(first, size, state.feasibility, crowding))
    state = remembering(state, first)
    # Crowding is meant to drop a few at a time. Dropping most at once, it keeps a cluster.
    leaders = spread(_front_of(first, state.feasibility), size)
    return _filled(state, leaders, select(first, size, state.feasibility, crowding).solutions)


def remembering(state: RunState, solutions: Solutions) -> RunState:
    """The state with `solutions` considered for the archive."""
    return archived(replace(state, archive=state.archive.union(solutions)))


def steered(state: RunState) -> RunState:
    """The state with its population chosen anew, archive included, by the present learner.

    Where no search follows, nothing changes: standings use the learner when they are read.
    """
    if state.progress.status is Status.FINISHED or not _can_search(state):
        return state
    return _selected_from(state, _pool(state))


def limited(state: RunState) -> RunState:
    """The state with its population sorted under new limits."""
    if state.progress.status is not Status.FINISHED:
        return _selected_from(state, _pool(state))
    solutions, share = state.population.solutions, _alternative_count(state)
    if not state.feasibility.met_by(solutions).any():
        # The archive may know better. The leaders stay, for when the limits are lifted.
        incoming = spread(_front_of(state.archive, state.feasibility), share)
        if len(incoming):
            unlimited = replace(state.feasibility, limits=None)
            kept = incoming.union(select(solutions, share, unlimited, scorer(state)).solutions)
            return _filled(state, kept, solutions)
    return _selected_from(state, solutions)


def rounded_off(state: RunState) -> RunState:
    """The state with alternatives from all over the front in place of its last solutions.

    A steered search ends in near-copies of one solution, which a change of mind could not re-rank.
    """
    if not len(state.archive) or not (state.learner.taught or state.settings.limits):
        return state
    size, share = state.settings.population_size, _alternative_count(state)
    hopefuls = _hopefuls(state, _front_of(state.archive, state.feasibility)).head(share // 2)
    leaders = state.population.solutions.head(size - share - len(hopefuls))
    return _filled(state, leaders.union(hopefuls), state.archive)


def on_offer(state: RunState) -> Solutions:
    """The best front or, if that leaves no choice, the whole population."""
    front = best_front(state).distinct()
    return front if len(front) > 1 else state.population.solutions.distinct()


def _sampled_front(population: Population) -> Solutions:
    size = min(int(population.fronts.searchsorted(1)), population.feasible_count)
    if size <= _LARGEST_FRONT:
        return population.best_front()
    sample = np.linspace(0, size - 1, _LARGEST_FRONT, dtype=np.intp)
    extremes = population.solutions.objectives[:size].argmin(axis=0)
    return population.solutions.take(np.union1d(extremes, sample))


def _hopefuls(state: RunState, front: Solutions) -> Solutions:
    if not state.learner.taught or not len(front):
        return front.head(0)
    return front.take(state.learner.hopefuls(front.objectives))


def _alternative_count(state: RunState) -> int:
    return math.ceil(state.settings.population_size * _ALTERNATIVES)


def _filled(state: RunState, kept: Solutions, others: Solutions) -> RunState:
    """The state with a population of `kept`, then a spread of `others`, then its present one."""
    size = state.settings.population_size
    pool = kept.union(spread(others, size - len(kept))).union(state.population.solutions)
    return _selected_from(state, pool.head(size))


def _can_search(state: RunState) -> bool:
    return bool(state.settings.generations_per_query or state.settings.final_generations)


def _pool(state: RunState) -> Solutions:
    solutions = state.population.solutions
    return solutions.union(state.archive) if len(state.archive) else solutions


def _front_of(solutions: Solutions, feasibility: Feasibility) -> Solutions:
    return _without_strays(feasible_front(solutions, feasibility))


def _without_strays(front: Solutions) -> Solutions:
    return front.take(without_strays(front.objectives))


def spread(solutions: Solutions, count: int) -> Solutions:
    return solutions.take(farthest_first(solutions.objectives, count))


def _selected_from(state: RunState, pool: Solutions) -> RunState:
    size = state.settings.population_size
    return replace(state, population=select(pool, size, state.feasibility, scorer(state)))
