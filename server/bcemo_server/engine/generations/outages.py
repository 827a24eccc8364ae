"""What an external run does when its simulator keeps failing: it pauses, and its owner decides."""

from msgspec.structs import replace

from bcemo_server.arrays import Floats
from bcemo_server.engine import schedule
from bcemo_server.engine.settings import Settings
from bcemo_server.engine.state import FinishReason, Phase, Progress, Proposal, RunState

# A streak must be this many times the longest earlier one to look like an outage. A simulator that
# fails on 60% of its designs then pauses about one run in fifteen, and hardly ever twice.
_UNUSUAL = 3
# From this count and this share of failures on, a query may lack good designs because of them.
_MANY_FAILURES, _LARGE_SHARE = 5, 0.25


def has_many_failures(progress: Progress) -> bool:
    return progress.failure_count >= max(_MANY_FAILURES, _LARGE_SHARE * progress.evaluation_count)


def is_outage(settings: Settings, streak: int, longest_streak: int) -> bool:
    least = settings.pause_after_failures
    return 0 < least <= streak and streak >= _UNUSUAL * longest_streak


def paused(state: RunState, streak: int, latest_failure: str) -> RunState:
    """The search itself goes on with the results that it gets. Only leases stop."""
    revision = state.progress.revision + 1
    return state.with_progress(
        revision=revision, paused_after=streak, latest_failure=latest_failure
    )


def resumed(state: RunState) -> RunState:
    """The run goes on without the failed designs."""
    if not state.progress.is_paused:
        return state
    return state.with_progress(revision=state.progress.revision + 1, paused_after=0)


def retried(state: RunState, numbers: tuple[int, ...], designs: Floats) -> RunState:
    """The run with the designs of these failed candidates on offer again, as new candidates.

    It must have counted the failures, since it now takes them off its counts and its budget.
    """
    progress, count = state.progress, len(numbers)
    state = replace(state, proposal=Proposal(designs, numbers)).with_progress(
        revision=progress.revision + 1,
        paused_after=0,
        proposed_count=progress.proposed_count + count,
        retried_count=progress.retried_count + count,
        evaluation_count=progress.evaluation_count - count,
        failure_count=progress.failure_count - count,
    )
    if state.history is None:
        return _reopened(state)
    return schedule.with_new_rounds(replace(state, history=state.history.retrying(numbers)))


def _reopened(state: RunState) -> RunState:
    """Queries that ended on too few solutions start again, once the new results are in."""
    progress, person = state.progress, state.sole_participant
    if progress.phase is not Phase.FINAL_SEARCH:
        return state
    if progress.why_asking_ended is FinishReason.ALL_EVALUATIONS_FAILED:
        return schedule.explore(state, 1 + state.settings.initial_generations)
    person = person.with_only_answers_spent().with_counts(has_nothing_to_ask=False)
    if schedule.has_stopped_asking(state) or not state.queries_left(person):
        return state.with_progress(is_finished=False)
    return schedule.explore(state.with_participant(person), 0)
