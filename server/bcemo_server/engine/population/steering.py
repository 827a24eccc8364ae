"""How the learner, the limits and the archive shape a run's population."""

import math

from msgspec.structs import replace

from bcemo_server.engine.population import archive
from bcemo_server.engine.population.keeping import with_spoken_for
from bcemo_server.engine.population.ties import plainest_best
from bcemo_server.engine.state import Phase, RunState
from bcemo_server.search.directions import niche_scores
from bcemo_server.search.population import Population, Solutions
from bcemo_server.search.selection import Scorer, crowding, select

_MANY_OBJECTIVES = 4  # From here on, crowding distance no longer spreads a front well.
_ALTERNATIVES = 0.25  # Of a finished run's population.


def scorer(state: RunState) -> Scorer:
    """What orders a front in the search. Until the search is steered, that is diversity."""
    model, phase = state.value_model, state.progress.phase
    if model and phase is not Phase.INITIAL_SEARCH:
        return model.training_scores if phase is Phase.TRAINING else model.final_scores
    has_many = state.archive.objectives.shape[1] >= _MANY_OBJECTIVES
    return (
        niche_scores
        if has_many and state.sole_participant.learner.uses_reference_directions
        else crowding
    )


def seeded(state: RunState, first: Solutions) -> RunState:
    """The state with a population chosen from `first`. If not all fit, the archive takes some."""
    size = state.settings.population_size
    if len(first) <= size:
        return replace(state, population=select(first, size, state.feasibility, crowding))
    state = archive.remembering(state, first)
    # Crowding distance keeps a cluster when it drops most solutions at once, so these are spread.
    leaders = archive.front_of(first, state.feasibility).spread(size)
    return _filled(state, leaders, select(first, size, state.feasibility, crowding).solutions)


def steered(state: RunState) -> RunState:
    """The state with its population chosen anew, archive included, by the present learner.

    Where no search follows, it only gains what the person has spoken for: standings use the learner
    when they are read.
    """
    if state.progress.is_finished or not state.settings.searches_on():
        return _with_population(state, state.population)
    return _selected_from(state, archive.pool(state))


def under_new_limits(state: RunState) -> RunState:
    """The state with its population sorted under new limits."""
    if not state.progress.is_finished:
        return _selected_from(state, archive.pool(state))
    solutions, share = state.population.solutions, _alternative_count(state)
    if not state.feasibility.met_by(solutions).any():
        # The archive may hold solutions that meet them. The best of the present ones stay too, in
        # case the limits are lifted.
        incoming = archive.front_of(state.archive, state.feasibility).spread(share)
        if len(incoming):
            unlimited = replace(state.feasibility, limits=None)
            kept = incoming.union(select(solutions, share, unlimited, scorer(state)).solutions)
            return _filled(state, kept, solutions)
    return _selected_from(state, solutions)


def with_alternatives(state: RunState) -> RunState:
    """The state with alternatives from all over the front in place of its last solutions.

    A steered search ends in near-copies of one solution, which a change of mind could not re-rank.
    """
    if not len(state.archive) or not (state.value_model or state.settings.limits):
        return state
    size, share = state.settings.population_size, _alternative_count(state)
    front = archive.front_of(state.archive, state.feasibility)
    plausible_favourites = archive.plausible_favourites(state, front).head(share // 2)
    leaders = archive.favourite(state, front).union(state.population.solutions)
    leaders = leaders.head(size - share - len(plausible_favourites))
    return _filled(state, leaders.union(plausible_favourites), state.archive)


def without_false_leaders(state: RunState) -> RunState:
    """The state without solutions that only rounding error puts ahead of a plainer one."""
    if not (state.progress.effort.solver_steps and state.population.feasible_count):
        return state
    pool = archive.pool(state)
    if (found := plainest_best(state.feasibility.feasible(pool), state.value_model)) is None:
        return state
    leader, twins = found
    kept = state.archive.union(leader).other_than(twins) if len(state.archive) else state.archive
    return _selected_from(replace(state, archive=kept), pool.other_than(twins))


def _alternative_count(state: RunState) -> int:
    return math.ceil(state.settings.population_size * _ALTERNATIVES)


def _filled(state: RunState, kept: Solutions, others: Solutions) -> RunState:
    """The state with a population of `kept`, then a spread of `others`, then its present one."""
    size = state.settings.population_size
    pool = kept.union(others.spread(size - len(kept))).union(state.population.solutions)
    return _selected_from(state, pool.head(size))


def _selected_from(state: RunState, pool: Solutions) -> RunState:
    size = len(pool) if state.settings.uses_surrogate else state.settings.population_size
    return _with_population(state, select(pool, size, state.feasibility, scorer(state)))


def _with_population(state: RunState, population: Population) -> RunState:
    sources = state.population.solutions, state.archive
    return replace(state, population=with_spoken_for(state, population, scorer(state), *sources))
