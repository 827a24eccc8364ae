"""What giving an answer, or taking one back, does to a run."""

import functools

import numpy as np
from msgspec.structs import replace

from bcemo_server.arrays import Floats, farthest_first
from bcemo_server.engine import schedule, steering
from bcemo_server.engine.log import Preference, Query, Retraction, in_force, preferences
from bcemo_server.engine.randomness import Use, generator
from bcemo_server.engine.state import FinishReason, Phase, RunState, Status
from bcemo_server.preferences.answers import Answer, Aspiration
from bcemo_server.preferences.learner import Randomness
from bcemo_server.search.population import Solutions

# An aspiration is held against the solution that meets it best, a few near that, and a spread.
_NEAR_SAMPLE, _SPREAD_SAMPLE = 5, 8


def next_preference_id(state: RunState) -> str:
    return f"p{len(preferences(state.log)) + 1}"


def answer_query(state: RunState, query: Query, answer: Answer) -> RunState:
    """The run after `answer` to its open `query`."""
    preference = Preference(
        next_preference_id(state), query.id, answer, query.solutions, query.front_bounds
    )
    state = _learn(replace(state, query=None), preference)
    return schedule.revised(steering.steered(schedule.spend_queries(state, 1)))


def volunteer(state: RunState, solutions: Solutions, answer: Answer) -> RunState:
    """The run after an `answer` about `solutions` that no query asked for."""
    infeasible = np.flatnonzero(~state.feasibility.met_by(solutions))
    bounds = _on_offer(state).bounds()
    preference = Preference(
        next_preference_id(state), "", answer, solutions, bounds, tuple(infeasible.tolist())
    )
    return schedule.revised(steering.steered(_learn(steering.archived(state), preference)))


def retract(state: RunState, preference: Preference) -> RunState:
    """The run without `preference`, which is in force."""
    was_latest = [entry.id for entry in in_force(state.log) if entry.query_id][-1:] == [
        preference.id
    ]
    state = replace(state, log=(*state.log, Retraction(preference.id)))
    state = replace(state, learner=state.learner.rebuilt(state.history(), _randomness(state)))
    if preference.query_id:
        state = state.with_progress(spent_query_count=state.progress.spent_query_count - 1)
    progress = state.progress
    has_room = progress.spent_query_count < state.settings.max_queries
    if progress.status is Status.FINISHED:
        return schedule.revised(state)
    if was_latest and has_room and state.feasibility.met_by(preference.solutions).all():
        state = schedule.ask(state, preference.solutions, preference.front_bounds)
    elif state.query is not None:
        state = schedule.train_on(state, 0)
    elif (
        progress.phase is Phase.FINAL_SEARCH
        and progress.why_asking_ended is not FinishReason.STOPPED_ASKING
    ):
        resumed = schedule.train_on(state, 0)
        state = resumed if resumed.progress.phase is Phase.TRAINING else state
    return schedule.revised(steering.steered(state))


def _learn(state: RunState, preference: Preference) -> RunState:
    if isinstance(preference.answer, Aspiration):
        sample = _front_sample(
            _on_offer(state).objectives, preference.answer, preference.front_bounds
        )
        preference = replace(preference, front_sample=sample)
    state = replace(state, log=(*state.log, preference))
    return replace(state, learner=state.learner.updated(state.history(), _randomness(state)))


def _on_offer(state: RunState) -> Solutions:
    """The best front or, if that leaves no choice, the whole population."""
    front = steering.best_front(state).distinct()
    return front if len(front) > 1 else state.population.solutions.distinct()


def _front_sample(front: Floats, aspiration: Aspiration, bounds: Floats) -> Floats:
    spread = farthest_first(front, steering.ARCHIVE_SIZE)  # Passes over a steered run's near-twins.
    shortfalls = aspiration.shortfalls(front, bounds)
    nearest = spread[shortfalls[spread].argsort(kind="stable")[: len(spread) // 4]]
    near = nearest[farthest_first(front[nearest], _NEAR_SAMPLE)]
    rows = np.concatenate(([shortfalls.argmin()], near, farthest_first(front, _SPREAD_SAMPLE)))
    return front[np.unique(rows)]


def _randomness(state: RunState) -> Randomness:
    return functools.partial(generator, state.settings.seed, Use.LEARNING)
