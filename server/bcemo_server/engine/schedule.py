"""BC-EMO's three phases: when a run asks, and when it ends.

The search runs until its `pause_generation`. At that pause the run opens a query, moves to the next
phase, or finishes.
"""

from bcemo_server.arrays import Floats
from bcemo_server.engine.effort import Effort
from bcemo_server.engine.groups import pacing
from bcemo_server.engine.people.log import InitialFront, in_force
from bcemo_server.engine.people.roster import Roster
from bcemo_server.engine.population import archive, focusing, predicted, steering
from bcemo_server.engine.randomness import for_learning
from bcemo_server.engine.results import learning, rounds
from bcemo_server.engine.results.queries import front_bounds, next_query
from bcemo_server.engine.state import (
    FinishReason,
    LearningStatus,
    Phase,
    RunState,
    is_pause_due,
    open_batch,
)
from bcemo_server.search.population import Solutions


def is_at_pause(state: RunState) -> bool:
    progress = state.progress
    return (
        is_pause_due(state.settings, progress)
        and state.may_search
        # Work under way is not thrown away.
        and (state.settings.uses_surrogate or not open_batch(state.settings, progress))
    )


def past_pauses(state: RunState) -> RunState:
    """The run once it has a query open, has finished, or has a generation to do."""
    while is_at_pause(state):
        state = _past_pause(state)
    return state


def next_revision(state: RunState) -> RunState:
    """Counts one transition, then moves past any pause that is due."""
    return past_pauses(state.with_progress(revision=state.progress.revision + 1))


def stop_asking(state: RunState) -> RunState:
    progress = state.progress
    if state.group:
        return _closed(state)
    if progress.phase is Phase.FINAL_SEARCH:
        may_ask_again = progress.why_asking_ended is FinishReason.LEARNER_SETTLED or (
            state.settings.adaptive_effort and state.sole_participant.counts.has_nothing_to_ask
        )
        if progress.is_finished or has_stopped_asking(state) or not may_ask_again:
            return state
        # The search goes on as it was, but what it finds can no longer bring another query.
        return next_revision(state.with_progress(why_asking_ended=FinishReason.STOPPED_ASKING))
    state = _begin_final_search(_with_current_archive(state), FinishReason.STOPPED_ASKING)
    return next_revision(state)


def reopened(state: RunState) -> RunState:
    """A group's run, no longer closed. `pacing.caught_up` takes it back to wherever it belongs."""
    if not has_stopped_asking(state):
        return state
    is_final = state.progress.phase is Phase.FINAL_SEARCH
    return state.with_progress(why_asking_ended=FinishReason.QUERIES_SPENT if is_final else None)


def finished_now(state: RunState) -> RunState:
    """The run with the best that it has found, and with no more queries or search."""
    if state.progress.is_finished:
        return state
    state = _begin_final_search(_with_current_archive(state), FinishReason.STOPPED_ASKING)
    generation = state.progress.generation
    # As though the final search had run its length, so that new limits do not resume it.
    start = generation - state.settings.final_generations
    state = state.with_progress(final_search_start=start, pause_generation=generation)
    return next_revision(_past_final_search(steering.steered(state)))


def finished_without_solutions(state: RunState) -> RunState:
    state = _begin_final_search(state, FinishReason.ALL_EVALUATIONS_FAILED)
    return state.with_progress(is_finished=True, pause_generation=state.progress.generation)


def finished_as_impossible(state: RunState, clash: tuple[int, ...]) -> RunState:
    state = _begin_final_search(state, FinishReason.NO_FEASIBLE_SOLUTION)
    return state.with_progress(is_finished=True, pause_generation=0, clash=clash)


def search_more(state: RunState) -> RunState:
    """Gives a finished run another final search."""
    reason = state.progress.why_asking_ended or FinishReason.STOPPED_ASKING
    state = state.with_progress(hard_solves=0, was_extended=True)
    return steering.steered(_begin_final_search(state, reason))


def explore(state: RunState, generations: int) -> RunState:
    """Goes back to an unsteered search, with queries to follow."""
    return _searching(state, Phase.INITIAL_SEARCH, generations)


def with_new_rounds(state: RunState) -> RunState:
    """A run of the surrogate strategy, once it has more or less of its budget ahead than it had."""
    state = state.with_progress(generation=rounds.generation(state))
    if state.progress.phase is Phase.FINAL_SEARCH and state.has_budget_left():
        person = state.sole_participant.with_only_answers_spent()
        state = state.with_participant(person.with_counts(has_nothing_to_ask=False))
        if has_stopped_asking(state) or not state.queries_left(person):
            state = state.with_progress(is_finished=False, effort=Effort())
        else:
            state = _searching(state, Phase.TRAINING, 0)
    is_asking = state.sole_participant.query is not None
    pause = state.progress.generation if is_asking else rounds.next_generation(state)
    return state.with_progress(pause_generation=pause)


def spend_queries(state: RunState, count: int) -> RunState:
    state = state.with_participant(state.sole_participant.having_spent(count))
    return continue_training(state, state.settings.generations_per_query)


def continue_training(state: RunState, generations: int) -> RunState:
    """Heads for another query after `generations`, or for the final search if none is due."""
    if state.group:  # Its members have the queries.
        return state
    person = state.sole_participant
    if not (person.counts.is_capped or _is_between_rounds(state)) and is_settled(state):
        return _begin_final_search(state, FinishReason.LEARNER_SETTLED)
    if not state.queries_left(person):
        return _begin_final_search(state, FinishReason.QUERIES_SPENT)
    return _searching(state, Phase.TRAINING, generations)


def is_settled(state: RunState) -> bool:
    if not state.settings.uses_surrogate:  # A member has one round, which covers predictions too.
        state = predicted.for_asking(state)
    return not state.sole_participant.counts.wants_more() and learning.is_settled(state)


def resume_asking(state: RunState) -> RunState:
    """Leaves the final search if a refund or a retraction has made a query due."""
    progress = state.progress
    if (
        progress.phase is Phase.FINAL_SEARCH
        and not has_stopped_asking(state)
        and (resumed := continue_training(state, 0)).progress.phase is Phase.TRAINING
    ):
        return resumed
    return state


def has_stopped_asking(state: RunState) -> bool:
    """Whether the person has ended the queries, which only they can then start again."""
    return state.progress.has_stopped_asking


def ask(state: RunState, solutions: Solutions, bounds: Floats) -> RunState:
    state = _searching(state, Phase.TRAINING, 0)
    return state.with_participant(state.sole_participant.asked(solutions, bounds))


def _past_pause(state: RunState) -> RunState:
    settings = state.settings
    if state.group and state.progress.phase is not Phase.FINAL_SEARCH:
        return _past_group_pause(state, state.group.roster)
    if _is_between_rounds(state):
        return _past_round(state)
    if state.progress.phase is Phase.FINAL_SEARCH:
        return _past_final_search(state)
    state = _with_current_archive(state)
    if (
        settings.uses_surrogate
        and not state.sole_participant.counts.is_capped
        and is_settled(state)
    ):
        return _begin_final_search(state, FinishReason.LEARNER_SETTLED)
    if not (remaining := state.queries_left(state.sole_participant)):
        return _begin_final_search(state, FinishReason.QUERIES_SPENT)
    if query := _focused_query(state) or next_query(state):
        return ask(state, *query)
    person = state.sole_participant.with_counts(has_nothing_to_ask=True)
    # With no search between queries, the later ones would find nothing to ask either.
    count = 1 if settings.generations_per_query and state.evaluations_left() != 0 else remaining
    if settings.limits or state.evaluations_left() == 0:
        person = person.with_counts(unasked=person.counts.unasked + count)
    return spend_queries(state.with_participant(person), count)


def _focused_query(state: RunState) -> tuple[Solutions, Floats] | None:
    """A member's query within the group's limits, for as long as their taste there is open."""
    if state.focus is None or is_settled(within := focusing.within(state, state.focus)):
        return None
    query = next_query(within)
    return query and (query[0], front_bounds(state, query[0].objectives))


def _past_group_pause(state: RunState, roster: Roster) -> RunState:
    """The group's run with a spell of search, in its final search, or waiting for its members."""
    state, settings, progress = archive.updated(state), state.settings, state.progress
    generations = pacing.spell_due(settings, progress, roster)
    if pacing.is_over(settings, progress, roster) and not generations:
        reason = progress.why_asking_ended or FinishReason.QUERIES_SPENT
        return steering.steered(_begin_final_search(state, reason))
    if _is_between_rounds(state):
        phase = Phase.TRAINING if pacing.has_options(state) else progress.phase
        return state.with_progress(phase=phase, pause_generation=rounds.next_generation(state))
    if pacing.may_explore_on(settings, progress) and not pacing.has_options(state):
        return explore(state, settings.generations_per_query)
    state = state.with_progress(
        phase=Phase.TRAINING, pause_generation=progress.generation + generations
    )
    if not generations:
        return state.with_progress(awaits_members=True)
    return steering.steered(state.with_progress(heard=roster.voice_changes, effort=Effort()))


def _closed(state: RunState) -> RunState:
    """A group's run, in which no member can answer any more."""
    progress = state.progress
    if progress.why_asking_ended not in (None, FinishReason.QUERIES_SPENT):
        return state
    return next_revision(
        state.with_progress(why_asking_ended=FinishReason.STOPPED_ASKING, awaits_members=False)
    )


def _is_between_rounds(state: RunState) -> bool:
    """If so the learner cannot end the queries, since results to come may raise new doubt."""
    return state.settings.uses_surrogate and state.has_budget_left()


def _past_round(state: RunState) -> RunState:
    """The run with a query if one is due and worth asking, or else heading for the next round."""
    is_asking = state.progress.phase is not Phase.FINAL_SEARCH
    if is_asking and state.population.feasible_count and rounds.has_query_due(state):
        state = _with_current_archive(state).with_progress(phase=Phase.TRAINING)
        if not is_settled(predicted.for_asking(state)) and (query := next_query(state)):
            return ask(state, *query)
    return state.with_progress(pause_generation=rounds.next_generation(state))


def _past_final_search(state: RunState) -> RunState:
    """The finished run, unless what its search has found calls for another query."""
    state = state.with_effort(checkpoint=None, walker=(), cuts=())  # Only its verdict stays.
    finished = steering.with_alternatives(steering.without_false_leaders(state)).with_progress(
        is_finished=True
    )
    state = _with_empty_turns_refunded(state)
    if (
        state.settings.adaptive_effort  # Otherwise the user has fixed the schedule.
        and not has_stopped_asking(state)
        and state.queries_left(state.sole_participant)
        and (verdict := learning.assess(finished))
        and not (verdict.status is LearningStatus.SETTLED or verdict.is_overruled)
        and (query := next_query(state := archive.updated(state)))
    ):
        return steering.steered(ask(state, *query))
    return finished


def _with_empty_turns_refunded(state: RunState) -> RunState:
    """For queries that ran out while there was nothing to ask."""
    person = state.sole_participant
    if not person.counts.has_nothing_to_ask or person.counts.is_capped:
        return state
    answered = sum(bool(preference.query_id) for preference in in_force(person.log))
    return state.with_participant(person.with_counts(spent=answered, unasked=0))


def _with_current_archive(state: RunState) -> RunState:
    """After an initial search, any answers so far are also learned again against its front."""
    state, person = archive.updated(state), state.sole_participant
    is_initial = state.progress.phase is Phase.INITIAL_SEARCH
    if not (is_initial and in_force(person.log) and len(state.population)):
        return state
    front = archive.choosable(predicted.with_forecast(state)).spread(archive.SIZE)
    person = person.logged(InitialFront(front.objectives))
    return state.with_participant(person.relearned(for_learning(state.settings.seed)))


def _begin_final_search(state: RunState, reason: FinishReason) -> RunState:
    state = _searching(state, Phase.FINAL_SEARCH, state.settings.final_generations)
    if state.group:
        state = state.with_progress(heard=state.group.roster.voice_changes)
    return state.with_progress(
        why_asking_ended=reason, final_search_start=state.progress.generation
    )


def _searching(state: RunState, phase: Phase, generations: int) -> RunState:
    """The run with no open query, and with its next pause after `generations`."""
    # A search of no generations has the verdict of the one before, unless answers have voided it.
    effort = Effort() if generations else state.progress.effort
    return state.with_participant(state.sole_participant.without_query()).with_progress(
        effort=effort,
        is_finished=False,
        awaits_members=False,
        phase=phase,
        pause_generation=state.progress.generation + generations,
        why_asking_ended=None,
    )
