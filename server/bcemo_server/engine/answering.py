"""What giving an answer, or taking one back, does to a run."""

import numpy as np
from msgspec.structs import replace

from bcemo_server.engine import schedule
from bcemo_server.engine.people.log import Preference, Query, Retraction, in_force
from bcemo_server.engine.people.participant import Participant
from bcemo_server.engine.population import archive, predicted, steering
from bcemo_server.engine.randomness import for_learning
from bcemo_server.engine.results.queries import front_bounds, is_current
from bcemo_server.engine.state import RunState
from bcemo_server.preferences.answers import Answer, Aspiration, Observed
from bcemo_server.search.population import Solutions


def answer_query(state: RunState, person: Participant, query: Query, answer: Answer) -> RunState:
    """The run after the person's `answer` to their open `query`."""
    preference = Preference(
        person.next_preference_id(), query.id, answer, query.solutions, query.front_bounds
    )
    state = _learn(state, replace(person, query=None), preference)
    return schedule.next_revision(steering.steered(schedule.spend_queries(state, 1)))


def volunteer(
    state: RunState, person: Participant, solutions: Solutions, answer: Answer
) -> RunState:
    """The run after an `answer` about `solutions` that no query asked for."""
    is_own = not isinstance(answer, Observed)
    infeasible = np.flatnonzero(~state.feasibility.met_by(solutions) if is_own else [])
    bounds = front_bounds(state, solutions.objectives)
    preference = Preference(
        person.next_preference_id(), "", answer, solutions, bounds, tuple(infeasible.tolist())
    )
    state = _learn(archive.updated(state) if len(state.population) else state, person, preference)
    return schedule.next_revision(steering.steered(state))


def retract(
    state: RunState, person: Participant, preference: Preference, may_reopen: bool = False
) -> RunState:
    """The run without the person's `preference`, which is in force."""
    asked_ids = [entry.id for entry in in_force(person.log) if entry.query_id]
    was_latest = preference.id in asked_ids[-1:]
    person = person.logged(Retraction(preference.id)).relearned(for_learning(state.settings.seed))
    if preference.query_id:
        person = person.having_spent(-1).with_counts(has_nothing_to_ask=False)
    state = state.with_participant(person).with_new_aim()
    can_repeat = (
        was_latest
        and not schedule.has_stopped_asking(state)
        and state.queries_left(person)
        and state.feasibility.met_by(preference.solutions).all()
    )
    if state.progress.is_finished and not (may_reopen and can_repeat):
        return schedule.next_revision(state)
    if can_repeat and is_current(state, preference.solutions):
        state = schedule.ask(state, preference.solutions, preference.front_bounds)
    elif can_repeat or person.query is not None:
        state = schedule.continue_training(state, 0)
    else:
        state = schedule.resume_asking(state)
    return schedule.next_revision(steering.steered(state))


def _learn(state: RunState, person: Participant, preference: Preference) -> RunState:
    if isinstance(preference.answer, Aspiration):
        front = archive.choosable(predicted.with_forecast(state)).objectives
        sample = preference.answer.sample(front, preference.front_bounds)
        preference = replace(preference, front_sample=sample)
    preference = replace(preference, limited=bool(state.settings.limits))
    person = person.having_said(preference, for_learning(state.settings.seed))
    return state.with_participant(person).with_new_aim()
