"""What a change to a table's rows does to its run. Answers stay as they were given."""

from collections.abc import Collection

import numpy as np

from bcemo_server.arrays import Floats
from bcemo_server.engine import schedule, updates
from bcemo_server.engine.generations.starting import listed
from bcemo_server.engine.people.log import Correction, preferences
from bcemo_server.engine.people.participant import Participant
from bcemo_server.engine.people.statements import is_deliberate
from bcemo_server.engine.randomness import for_learning
from bcemo_server.engine.results import shortlist
from bcemo_server.engine.results.queries import is_current, next_query
from bcemo_server.engine.state import RunState
from bcemo_server.problems.problem import Problem
from bcemo_server.search.population import Solutions


def shown_rows(state: RunState, place_count: int) -> Collection[int]:
    """The places in the table of all the rows that anyone has been shown, or has spoken of."""
    if state.group:  # A member may be shown any row at this very moment.
        return range(place_count)
    groups = (group for person in state.participants.values() for group in person.solutions_seen())
    return {int(design) for group in groups for design in group.variables[:, 0].tolist()}


def with_rows(state: RunState, table: Problem) -> RunState:
    return told_of_rows(listed(state, table), state.population.solutions)


def told_of_rows(state: RunState, before: Solutions) -> RunState:
    """For a run that has its new rows already. A group's members are told when they come back."""
    for person in state.participants.values():
        state = state.with_participant(_told(person, before, state))
    return updates.revised(_rescheduled(state))


def _told(person: Participant, before: Solutions, state: RunState) -> Participant:
    """With a note of the present values of the rows in their statements, if those have changed."""
    stated = [
        entry.solutions.variables
        for entry in preferences(person.log)
        if is_deliberate(entry) and entry.is_about_own_solutions()
    ]
    if not stated:
        return person
    old, new = (_among(rows, np.vstack(stated)) for rows in (before, state.population.solutions))
    if np.array_equal(old.objectives, new.objectives) and new.holds(old):
        return person
    told = person.logged(Correction(new))
    if told.statements.firm_ids == person.statements.firm_ids:
        return told
    return told.relearned(for_learning(state.settings.seed))


def _among(solutions: Solutions, designs: Floats) -> Solutions:
    """In the table's order."""
    rows = np.flatnonzero(np.isin(solutions.variables[:, 0], designs))
    return solutions.take(rows[solutions.variables[rows, 0].argsort()])


def _rescheduled(state: RunState) -> RunState:
    """Withdraws a query that is out of date, and asks again if the new rows leave doubt."""
    person = state.sole_participant
    if person.query:
        is_moot = (
            not is_current(state, person.query.solutions) or len(shortlist.eligible(state)) < 2
        )
        return schedule.continue_training(state, 0) if is_moot else state
    if person.counts.has_nothing_to_ask and next_query(state):
        person = person if person.counts.is_capped else person.with_only_answers_spent()
        state = state.with_participant(person.with_counts(has_nothing_to_ask=False))
    resumed = schedule.resume_asking(state)
    return resumed if resumed is not state and next_query(resumed) else state
