"""The surrogate strategy's transitions. Designs go out and results come in one by one.

Each design counts as a generation.
"""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from bcemo_server.arrays import Floats
from bcemo_server.engine import schedule
from bcemo_server.engine.generations import calibration
from bcemo_server.engine.results import rounds
from bcemo_server.engine.state import Proposal, RunState
from bcemo_server.engine.strategies.starting_solutions import StartingSolutions
from bcemo_server.engine.strategies.surrogate import Surrogate
from bcemo_server.search.selection import crowding, select
from bcemo_server.surrogates.history import History
from bcemo_server.surrogates.measurements import best_estimates


def begun(state: RunState, strategy: Surrogate, starting: StartingSolutions) -> RunState:
    """A new run, in which the starting designs that lack values are pending."""
    history = History.starting_from(starting.solutions).with_pending(starting.designs)
    state = replace(state, history=history)
    return _informed(state.with_progress(pause_generation=rounds.first_generation(state)), strategy)


def room(state: RunState) -> int:
    """How many more designs may be under way."""
    progress = state.progress
    if progress.is_finished or progress.is_paused or progress.is_exhausted:
        return 0
    idle = state.settings.population_size - len(state.surrogate_history.pending)
    return max(min(idle, rounds.most_proposed(state) - progress.charged_count), 0)


def propose(state: RunState, strategy: Surrogate) -> RunState:
    """The run with one more design on offer, unless every design has been tried."""
    count = len(state.surrogate_history.designs)
    state = strategy.with_next_design(state)
    new, progress = state.surrogate_history.designs[count:], state.progress
    state = state.with_progress(
        revision=progress.revision + 1, proposed_count=progress.proposed_count + len(new)
    )
    if not len(new):
        exhausted = state.with_progress(is_exhausted=True).with_effort(has_stalled=True)
        return schedule.past_pauses(exhausted)
    designs = np.concatenate((state.proposal.designs, new)) if state.proposal else new
    return replace(state, proposal=Proposal(designs))


def take_in(
    state: RunState, strategy: Surrogate, numbers: Sequence[int], values: Floats, failure: str
) -> RunState:
    """The run with the results of these pending candidates. A failure's `values` are NaN."""
    progress, history = state.progress, state.surrogate_history.with_results(numbers, values)
    state = replace(state, history=history).with_progress(
        evaluation_count=progress.evaluation_count + len(numbers),
        failure_count=progress.failure_count + int(np.isnan(values).any(axis=1).sum()),
        latest_failure=failure or progress.latest_failure,
    )
    state = state.with_progress(generation=rounds.generation(state))
    return schedule.next_revision(_informed(state, strategy))


def _informed(state: RunState, strategy: Surrogate) -> RunState:
    """With a population of all that has been evaluated, and a new forecast if a round is due."""
    schema, is_asking = strategy.schema, state.sole_participant.query is not None
    is_due = is_asking or schedule.is_at_pause(state)
    is_noisy = any(objective.noisy for objective in schema.objectives)
    emulator = strategy.emulator(state) if is_noisy or is_due else None
    solutions = best_estimates(state.surrogate_history, schema, emulator)
    feasibility = calibration.on(solutions, schema, state.settings.limits)
    population = select(solutions, len(solutions), feasibility, crowding)
    state = replace(state, population=population, feasibility=feasibility)
    if emulator is None:
        return state
    if is_due:
        return strategy.with_new_forecast(state, emulator)
    return replace(state, history=emulator.history)
