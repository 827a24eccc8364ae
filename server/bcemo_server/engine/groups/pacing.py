"""When a group's search goes on, waits and ends.

Members answer without changing the run, so its progress is brought up to date whenever it is read.
After the initial search it does a spell of generations for each round of answers, which covers
every member's favourite. Once the asking is over it does a longer one, and then the final search
for the group's own favourite.
"""

from msgspec.structs import replace

from bcemo_server.engine.people.roster import Roster, Turnout
from bcemo_server.engine.population import archive, predicted
from bcemo_server.engine.results import rounds
from bcemo_server.engine.results.learning import stage
from bcemo_server.engine.settings import Settings
from bcemo_server.engine.state import (
    UNHEARD,
    FinishReason,
    Learning,
    LearningStatus,
    Phase,
    Progress,
    RunState,
    Summary,
    has_budget_left,
    is_pause_due,
    open_batch,
)

_LAST_SPELL_SHARE = 0.25  # Of the final search's length.


def is_over(settings: Settings, progress: Progress, roster: Roster) -> bool:
    """Whether no more answers are expected."""
    assert settings.group is not None
    turnout = roster.turnout
    is_complete = 0 < turnout.members == turnout.finished and not settings.group.is_open_to_join
    return is_complete or progress.has_stopped_asking


def spell_due(settings: Settings, progress: Progress, roster: Roster) -> int:
    """The generations to search for the answers that the search has not heard yet, if any."""
    unheard = roster.voice_changes - progress.heard
    if not (unheard and roster.turnout.answered and has_budget_left(settings, progress)):
        return 0
    if is_over(settings, progress, roster):
        is_free = settings.adaptive_effort  # Otherwise the user or a budget has set the lengths.
        longer = int(_LAST_SPELL_SHARE * settings.final_generations) if is_free else 0
        return max(settings.generations_per_query, longer)
    is_round_complete = progress.heard == UNHEARD or unheard >= roster.turnout.members
    return settings.generations_per_query if is_round_complete else 0


def has_options(state: RunState) -> bool:
    """Whether there is a trade-off to ask about. Nobody waits for another member's limit."""
    if state.history and not len(state.history.forecast):
        return False  # Members have one round, which the first few results would not fill.
    known = archive.pool(predicted.with_forecast(state))
    front = archive.front_of(known, replace(state.feasibility, limits=None))
    return len(front.distinct()) > 1


def may_explore_on(settings: Settings, progress: Progress) -> bool:
    """For an initial search with no options yet, whose members would have nothing to be asked.

    It gets the generations that one person's run would search between its queries.
    """
    end = settings.initial_generations + settings.max_queries * settings.generations_per_query
    is_initial = progress.phase is Phase.INITIAL_SEARCH and not progress.has_stopped_asking
    can_go_on = bool(settings.generations_per_query) and has_budget_left(settings, progress)
    return is_initial and can_go_on and progress.generation < end


def caught_up(settings: Settings, progress: Progress, roster: Roster) -> Progress:
    """With what the members have done since it was stored. It does no search."""
    if progress.clash or progress.why_asking_ended is FinishReason.ALL_EVALUATIONS_FAILED:
        return progress
    if progress.phase is Phase.INITIAL_SEARCH:
        return progress
    has_ended = is_over(settings, progress, roster)
    has_news = progress.heard != roster.voice_changes and progress.phase is Phase.FINAL_SEARCH
    if progress.has_stopped_asking and progress.is_finished:  # Like one person's, it stays so.
        is_outdated = progress.effort.is_outdated or has_news
        return replace(progress, effort=replace(progress.effort, is_outdated=is_outdated))
    if not _can_search(settings, progress):
        return _without_search(progress, has_ended, has_news)
    if progress.phase is Phase.FINAL_SEARCH and (has_news or not has_ended):
        progress = _asking(progress)
    if settings.uses_surrogate:
        return _between_rounds(settings, progress, roster, has_ended)
    is_idle = is_pause_due(settings, progress) and not open_batch(settings, progress)
    is_waiting = is_idle and not (has_ended or spell_due(settings, progress, roster))
    return replace(progress, awaits_members=is_waiting)


def summary_of(stored: Summary, roster: Roster) -> Summary:
    """The group's summary, from its members' totals and without valuing anything."""
    progress, turnout = caught_up(stored.settings, stored.progress, roster), roster.turnout
    return replace(
        stored,
        progress=progress,
        answer_count=turnout.answers,
        skip_count=turnout.skips,
        finish_reason=_finish_reason(stored, progress),
        learning=None if stored.unmet_constraints or stored.unmet_limits else _learning(turnout),
    )


def _can_search(settings: Settings, progress: Progress) -> bool:
    is_steered = settings.searches_on() or settings.uses_surrogate
    return is_steered and has_budget_left(settings, progress)


def _asking(progress: Progress) -> Progress:
    """Back from the final search, at a pause."""
    return replace(
        progress,
        phase=Phase.TRAINING,
        is_finished=False,
        pause_generation=progress.generation,
        why_asking_ended=progress.why_asking_ended if progress.has_stopped_asking else None,
    )


def _between_rounds(
    settings: Settings, progress: Progress, roster: Roster, has_ended: bool
) -> Progress:
    """The surrogate strategy holds back some of its budget for as long as answers may come."""
    if progress.phase is Phase.FINAL_SEARCH:
        return progress
    if has_ended:
        return replace(progress, pause_generation=progress.generation, awaits_members=False)
    most = rounds.most_before_the_end(settings.max_evaluations or 0, roster.turnout)
    is_held = progress.evaluation_count == progress.charged_count >= most
    return replace(progress, awaits_members=is_held and not is_pause_due(settings, progress))


def _without_search(progress: Progress, has_ended: bool, has_news: bool) -> Progress:
    if not has_ended:
        return replace(_asking(progress), awaits_members=True)
    return replace(
        progress,
        phase=Phase.FINAL_SEARCH,
        is_finished=True,
        awaits_members=False,
        why_asking_ended=progress.why_asking_ended or FinishReason.QUERIES_SPENT,
        effort=replace(progress.effort, is_outdated=progress.effort.is_outdated or has_news),
    )


def _finish_reason(stored: Summary, progress: Progress) -> FinishReason | None:
    if not progress.is_finished:
        return None
    if stored.unmet_constraints or stored.unmet_limits:
        return FinishReason.NO_FEASIBLE_SOLUTION
    if stored.finish_reason is FinishReason.ALL_EVALUATIONS_FAILED:
        return stored.finish_reason
    if progress.evaluation_count >= (stored.settings.max_evaluations or float("inf")):
        return FinishReason.EVALUATIONS_SPENT
    return progress.why_asking_ended


def _learning(turnout: Turnout) -> Learning:
    """The mean over all members, in which one who is missing has made no progress."""
    if 0 < turnout.members == turnout.settled:
        return Learning(LearningStatus.SETTLED, 1)
    if not turnout.answered:
        return Learning(LearningStatus.NOTHING_LEARNED, 0)
    progress = turnout.progress / 1000 / turnout.members
    return Learning(stage(progress), progress)
