"""What new limits and budgets do to a run."""

import numpy as np
from msgspec.structs import replace

from bcemo_server.engine import budget, schedule
from bcemo_server.engine.population import archive, steering
from bcemo_server.engine.results.queries import next_query
from bcemo_server.engine.settings import Limit, Settings
from bcemo_server.engine.state import FinishReason, Phase, RunState
from bcemo_server.preferences.bayesian import BayesianSettings
from bcemo_server.problems.problem import Problem
from bcemo_server.search.feasibility import Bounds
from bcemo_server.search.population import Solutions


def update(state: RunState, settings: Settings, problem: Problem) -> RunState:
    """The run under `settings`, which differ from its own at most in limits, budgets and target."""
    if problem.fixed_designs() is not None:
        settings = replace(settings, final_generations=0, max_evaluations=None)
    old = state.settings
    if settings == old:
        return state
    # Archived before limits act on the population, so that lifting them brings the rest back.
    state = archive.updated(replace(state, settings=settings))
    counts = state.sole_participant.counts
    if counts.is_capped and settings.max_queries != old.max_queries:
        old = replace(old, max_queries=min(old.max_queries, counts.spent + counts.owed))
        state = state.with_participant(state.sole_participant.with_counts(is_capped=False))
    if settings.learner != old.learner:
        for person in state.participants.values():
            person = replace(person, learner=replace(person.learner, settings=settings.learner))
            state = state.with_participant(person.with_counts(wants_all=False, is_capped=False))
    if settings.limits != old.limits:
        sample = state.archive if len(state.archive) > 1 else state.population.solutions
        bounds = limit_bounds(settings.limits, sample)
        feasibility = replace(state.feasibility, limits=bounds)
        state = _refunded(
            steering.under_new_limits(replace(state, feasibility=feasibility).with_new_aim())
        )
    if settings.uses_surrogate:
        state = _with_new_budget(state, old.max_evaluations or 0)
    elif budget.is_doubled(state, old):
        state = _explored_again(state)
    return revised(_rescheduled(state, old))


def _with_new_budget(state: RunState, former: int) -> RunState:
    """Under the surrogate strategy. Only a raised budget reopens a run that has finished."""
    is_ending = state.progress.phase is Phase.FINAL_SEARCH and state.budget() < former
    return state if state.budget() == former or is_ending else schedule.with_new_rounds(state)


def revised(state: RunState) -> RunState:
    """Counts the change as one transition, and moves past any pause that is due."""
    state = state.with_progress(revision=state.progress.revision + 1)
    advanced = schedule.past_pauses(state)
    # If the limits leave nothing to ask, the run stays at its pause, so that the person can think
    # again. The next call that searches, such as GetQuery or an open Interact, spends the queries.
    wastes_queries = (
        advanced.sole_participant.counts.unasked > state.sole_participant.counts.unasked
    )
    return state if wastes_queries and state.settings.limits else advanced


def ask_more(state: RunState, settings: Settings, problem: Problem) -> RunState:
    """As `update`, but `max_queries` stands for so many more than have been spent.

    Those are asked even if the queries have ended, and are counted after any refund. The run's own
    `max_queries` is never lowered.
    """
    counts = state.sole_participant.counts
    count = settings.max_queries - counts.spent
    is_capped = not count or counts.is_capped or state.progress.phase is Phase.FINAL_SEARCH
    state = update(state, replace(settings, max_queries=state.settings.max_queries), problem)
    person = state.sole_participant.with_counts(owed=count, is_capped=is_capped, wants_all=False)
    if count:  # Otherwise a small table's second question would be "26 of 28".
        person = person.with_only_answers_spent()
    most = max(state.settings.max_queries, person.counts.spent + count)
    state = replace(state, settings=replace(state.settings, max_queries=most))
    state, progress = state.with_participant(person), state.progress
    is_hopeless = progress.clash or progress.why_asking_ended is FinishReason.ALL_EVALUATIONS_FAILED
    if progress.phase is (Phase.FINAL_SEARCH if count else Phase.TRAINING) and not is_hopeless:
        state = steering.steered(schedule.continue_training(state, 0))
    return revised(state)


def search_more(state: RunState, problem: Problem) -> RunState:
    """The run with another final search, if it has finished and may find more."""
    progress = state.progress
    if not progress.is_finished or progress.clash or problem.fixed_designs() is not None:
        return state
    # Long enough to show whether it still improves, unless each evaluation is a costly one.
    least = int(not state.history) if problem.schema.external else Settings(0).final_generations
    settings = replace(
        state.settings, final_generations=max(state.settings.final_generations, least)
    )
    state = archive.updated(replace(state, settings=settings))
    return schedule.next_revision(schedule.search_more(state))


def _refunded(state: RunState) -> RunState:
    if not (person := state.sole_participant).counts.unasked:
        return state
    refunded = state.with_participant(person.with_unasked_refunded())
    resumed = schedule.resume_asking(refunded)
    if not state.progress.is_finished or resumed is refunded:
        return resumed
    # A finished run stays so until its limits leave something to ask, and is refunded then.
    return steering.steered(resumed) if next_query(resumed) else state


def _explored_again(state: RunState) -> RunState:
    """Restarts the unsteered search: what a small budget found is too narrow for a much larger."""
    person = state.sole_participant.with_unasked_refunded()
    may_ask = state.progress.why_asking_ended in (
        FinishReason.LEARNER_SETTLED,
        FinishReason.QUERIES_SPENT,
    )
    if not (may_ask and state.queries_left(person)):
        return state
    state = state.with_participant(person)
    state = schedule.explore(state, budget.generations_to_explore(state))
    return steering.seeded(state, state.population.solutions.union(state.archive))


def _rescheduled(state: RunState, old: Settings) -> RunState:
    progress, settings, person = state.progress, state.settings, state.sole_participant
    has_room = state.queries_left(person) > 0
    if progress.why_asking_ended is FinishReason.ALL_EVALUATIONS_FAILED:
        is_raised = (settings.max_evaluations or 0) > (old.max_evaluations or 0)
        return schedule.explore(state, 1 + settings.initial_generations) if is_raised else state
    if progress.phase is Phase.FINAL_SEARCH:
        if settings.max_queries > old.max_queries and has_room:
            reopened = schedule.continue_training(
                state.with_participant(person.with_counts(wants_all=True)), 0
            )
            return steering.steered(reopened)
        if _wants_less_loss(settings, old) and has_room and not schedule.is_settled(state):
            return steering.steered(schedule.continue_training(state, 0))
        if settings.adaptive_effort or settings.uses_surrogate:  # These set their own length.
            return state
        end = max(progress.final_search_start + settings.final_generations, progress.generation)
        if progress.is_finished and end > progress.generation:
            state = steering.steered(state.with_progress(is_finished=False).with_new_aim())
        return state.with_progress(pause_generation=end)
    breaks_limits = person.query and not state.feasibility.met_by(person.query.solutions).all()
    now_settled = settings.learner != old.learner and schedule.is_settled(state)
    if progress.phase is Phase.TRAINING and (breaks_limits or now_settled or not has_room):
        # The search gets its usual time to fill the new limits before the next query.
        return schedule.continue_training(state, settings.generations_per_query)
    return state


def _wants_less_loss(settings: Settings, old: Settings) -> bool:
    match settings.learner, old.learner:
        case BayesianSettings(wanted), BayesianSettings(former):
            return wanted < former
    return False


def limit_bounds(limits: tuple[Limit, ...], sample: Solutions) -> Bounds | None:
    """The limits as arrays, with violations measured against the spread of `sample`'s costs."""
    if not limits:
        return None
    ends = np.tile([[-np.inf], [np.inf]], sample.objectives.shape[1])
    for limit in limits:
        for row, bound in enumerate((limit.lower, limit.upper)):
            if bound is not None:
                ends[row, limit.objective] = bound
    lower, upper = ends
    return Bounds.calibrated(lower, upper, sample.objectives, discrete=False)
