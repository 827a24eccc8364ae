"""BC-EMO's three phases: when a run asks, what an answer does, and when the run ends."""

import numpy as np
from msgspec.structs import replace

from bcemo_server.engine.randomness import Use, generator
from bcemo_server.engine.state import FinishReason, Phase, Preference, Query, RunState, Status
from bcemo_server.engine.steering import candidates, steered
from bcemo_server.preferences.answers import Answer
from bcemo_server.search.population import Solutions


def settle(state: RunState) -> RunState:
    """Takes every turn that is due, so that a ready run always has a generation to do."""
    while (
        state.progress.status is Status.READY
        and state.progress.generation >= state.progress.pause_generation
    ):
        state = _take_turn(state)
    return state


def record_answer(state: RunState, query: Query, answer: Answer) -> RunState:
    """The run after `answer` to its open `query`; the new log entry is the last."""
    state = replace(state, log=(*state.log, Preference(f"p{len(state.log) + 1}", query, answer)))
    rng = generator(state.settings.seed, Use.LEARNING, len(state.log))
    state = _spend_queries(replace(state, learner=state.learner.updated(state.history(), rng)), 1)
    state = steered(state)
    return settle(_with_progress(state, revision=state.progress.revision + 1))


def stop_asking(state: RunState) -> RunState:
    if state.progress.phase is Phase.FINAL_SEARCH:
        return state
    state = _begin_final_search(state, FinishReason.STOPPED_ASKING)
    return settle(_with_progress(state, revision=state.progress.revision + 1))


def _take_turn(state: RunState) -> RunState:
    progress, settings = state.progress, state.settings
    if progress.phase is Phase.FINAL_SEARCH:
        return _with_progress(state, status=Status.FINISHED)
    remaining = settings.max_queries - progress.spent_query_count
    if remaining <= 0:
        return _begin_final_search(state, FinishReason.QUERIES_SPENT)
    state, front = candidates(state)
    query = _next_query(state, front)
    if query is None:
        # With no search between turns, the later ones would find nothing to ask either.
        return _spend_queries(state, 1 if settings.generations_per_query else remaining)
    return _with_progress(
        replace(state, query=query),
        status=Status.AWAITING_PREFERENCE,
        phase=Phase.TRAINING,
        opened_query_count=progress.opened_query_count + 1,
    )


def _next_query(state: RunState, front: Solutions) -> Query | None:
    front = front.take(np.sort(np.unique(front.objectives, axis=0, return_index=True)[1]))
    if len(front) < 2:
        return None
    settings, progress = state.settings, state.progress
    rng = generator(settings.seed, Use.ASKING, progress.revision)
    shown = state.learner.ask(front.objectives, state.history(), settings.query_size, rng)
    if len(shown) < 2:
        return None
    bounds = np.array([front.objectives.min(axis=0), front.objectives.max(axis=0)])
    # Shuffled, because people favour what is listed first.
    return Query(f"q{progress.opened_query_count + 1}", front.take(rng.permutation(shown)), bounds)


def _spend_queries(state: RunState, count: int) -> RunState:
    state = _with_progress(state, spent_query_count=state.progress.spent_query_count + count)
    if state.learner.settled:
        return _begin_final_search(state, FinishReason.LEARNER_SETTLED)
    if state.progress.spent_query_count >= state.settings.max_queries:
        return _begin_final_search(state, FinishReason.QUERIES_SPENT)
    return _search_on(state, Phase.TRAINING, state.settings.generations_per_query)


def _begin_final_search(state: RunState, reason: FinishReason) -> RunState:
    state = _with_progress(state, why_asking_ended=reason)
    return _search_on(state, Phase.FINAL_SEARCH, state.settings.final_generations)


def _search_on(state: RunState, phase: Phase, generations: int) -> RunState:
    return _with_progress(
        replace(state, query=None),
        status=Status.READY,
        phase=phase,
        pause_generation=state.progress.generation + generations,
    )


def _with_progress(state: RunState, **changes: object) -> RunState:
    return replace(state, progress=replace(state.progress, **changes))
