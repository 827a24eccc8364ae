"""BC-EMO's three phases: when a run asks, and when it ends."""

from msgspec.structs import replace

from bcemo_server.arrays import Floats
from bcemo_server.engine import steering
from bcemo_server.engine.log import Query, Withdrawal
from bcemo_server.engine.randomness import Use, generator
from bcemo_server.engine.state import FinishReason, Phase, RunState, Status
from bcemo_server.search.population import Solutions


def settle(state: RunState) -> RunState:
    """Takes every turn that is due, so that a ready run always has a generation to do."""
    while (
        state.progress.status is Status.READY
        and state.progress.generation >= state.progress.pause_generation
    ):
        state = _take_turn(state)
    return state


def revised(state: RunState) -> RunState:
    """The last step of every change that a person makes."""
    return settle(state.with_progress(revision=state.progress.revision + 1))


def stop_asking(state: RunState) -> RunState:
    if state.progress.phase is Phase.FINAL_SEARCH:
        return state
    return revised(_begin_final_search(steering.archived(state), FinishReason.STOPPED_ASKING))


def spend_queries(state: RunState, count: int) -> RunState:
    spent = state.progress.spent_query_count + count
    return train_on(
        state.with_progress(spent_query_count=spent), state.settings.generations_per_query
    )


def train_on(state: RunState, generations: int) -> RunState:
    """Heads for another query after `generations`, or for the final search if none is due."""
    if state.learner.settled and not state.progress.wants_every_query:
        return _begin_final_search(state, FinishReason.LEARNER_SETTLED)
    if state.progress.spent_query_count >= state.settings.max_queries:
        return _begin_final_search(state, FinishReason.QUERIES_SPENT)
    return _search_on(state, Phase.TRAINING, generations)


def ask(state: RunState, solutions: Solutions, front_bounds: Floats) -> RunState:
    state = _search_on(state, Phase.TRAINING, 0)
    number = state.progress.opened_query_count + 1
    return replace(state, query=Query(f"q{number}", solutions, front_bounds)).with_progress(
        status=Status.AWAITING_PREFERENCE, opened_query_count=number
    )


def _take_turn(state: RunState) -> RunState:
    progress, settings = state.progress, state.settings
    if progress.phase is Phase.FINAL_SEARCH:
        return steering.rounded_off(state).with_progress(status=Status.FINISHED)
    state = steering.archived(state)
    remaining = settings.max_queries - progress.spent_query_count
    if remaining <= 0:
        return _begin_final_search(state, FinishReason.QUERIES_SPENT)
    front = steering.best_front(state).distinct()
    if len(front) >= 2:
        rng = generator(settings.seed, Use.ASKING, progress.revision)
        shown = state.learner.ask(front.objectives, state.history(), settings.query_size, rng)
        if len(shown) >= 2:
            # Shuffled, because people favour what is listed first.
            return ask(state, front.take(rng.permutation(shown)), front.bounds())
    # With no search between turns, the later ones would find nothing to ask either.
    return spend_queries(state, 1 if settings.generations_per_query else remaining)


def _begin_final_search(state: RunState, reason: FinishReason) -> RunState:
    state = _search_on(state, Phase.FINAL_SEARCH, state.settings.final_generations)
    return state.with_progress(
        why_asking_ended=reason, final_search_start=state.progress.generation
    )


def _search_on(state: RunState, phase: Phase, generations: int) -> RunState:
    if state.query is not None:
        state = replace(state, query=None, log=(*state.log, Withdrawal(state.query.solutions)))
    return state.with_progress(
        status=Status.READY,
        phase=phase,
        pause_generation=state.progress.generation + generations,
        why_asking_ended=None,
    )
