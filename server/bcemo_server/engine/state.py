"""Everything about a run that changes."""

import functools
from collections.abc import Callable
from enum import StrEnum, auto
from typing import Self, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from bcemo_server.arrays import Floats
from bcemo_server.engine.effort import Effort, SearchStatus
from bcemo_server.engine.people.log import in_force
from bcemo_server.engine.people.participant import Participant
from bcemo_server.engine.people.roster import Group
from bcemo_server.engine.people.statements import Statements
from bcemo_server.engine.settings import Settings
from bcemo_server.preferences.answers import Skip
from bcemo_server.preferences.kinds import LearnerReport
from bcemo_server.preferences.value_model import ValueModel
from bcemo_server.search.feasibility import Feasibility
from bcemo_server.search.population import Population, Solutions
from bcemo_server.surrogates.history import History

UNHEARD = -1  # As `Progress.heard`, after a change to what a group seeks.


class Phase(StrEnum):
    INITIAL_SEARCH = auto()
    TRAINING = auto()
    FINAL_SEARCH = auto()


class FinishReason(StrEnum):
    QUERIES_SPENT = auto()
    LEARNER_SETTLED = auto()
    STOPPED_ASKING = auto()
    NO_FEASIBLE_SOLUTION = auto()
    ALL_EVALUATIONS_FAILED = auto()
    EVALUATIONS_SPENT = auto()
    NO_LONGER_SETTLED = auto()


class LearningStatus(StrEnum):
    NOTHING_LEARNED = auto()
    OPEN = auto()
    TAKING_SHAPE = auto()
    NEARLY_SETTLED = auto()
    SETTLED = auto()
    INCONSISTENT = auto()
    NO_CHOICE = auto()


class Learning(Struct, frozen=True):
    status: LearningStatus
    progress: float | None  # From 0 to 1.
    is_overruled: bool = False  # Whether a statement displaces the learner's first solution.


class Progress(Struct, frozen=True):
    """Where a run's search is in its schedule. Each participant knows of their own queries."""

    pause_generation: int  # Where the search next stops, to ask or to end.
    is_finished: bool = False
    phase: Phase = Phase.INITIAL_SEARCH
    # Counts transitions, not commits, so that it does not depend on how calls were sliced.
    revision: int = 1
    generation: int = 0
    evaluation_count: int = 0
    failure_count: int = 0
    why_asking_ended: FinishReason | None = None
    final_search_start: int = 0
    effort: Effort = Effort()
    evolution_falls_short: bool = False  # As a solver's large gain or a long search has shown.
    hard_solves: int = 0  # In which HiGHS ran out of nodes, and found nothing better.
    was_extended: bool = False  # Whether the person has asked it to search more.
    clash: tuple[int, ...] = ()  # Constraints that no design can meet together.
    # The rest is for an external run.
    proposed_count: int = 0
    is_populated: bool = True  # False until the first batch is complete.
    latest_failure: str = ""
    # Failures that were offered again as new candidates. They are not among the counts above.
    retried_count: int = 0
    # The results of the open batch, and the failures among them, that have been counted already.
    early_count: int = 0
    early_failure_count: int = 0
    paused_after: int = 0  # The failures in a row that have stopped its leases; 0 if none have.
    is_exhausted: bool = False  # Whether the surrogate strategy has found no design left to try.
    # These two are for a group, and `groups.pacing` sets them.
    heard: int = 0  # The roster's `voice_changes` when the search last set its course.
    awaits_members: bool = False

    @property
    def has_stopped_asking(self) -> bool:
        """Whether the person has ended the queries, or the owner has closed the group."""
        return self.why_asking_ended is FinishReason.STOPPED_ASKING

    @property
    def is_paused(self) -> bool:
        return self.paused_after > 0

    @property
    def charged_count(self) -> int:
        """The candidates that count against the budget, with or without a result."""
        return self.proposed_count - self.retried_count

    @property
    def taken_in_count(self) -> int:
        return self.evaluation_count + self.retried_count


def has_budget_left(settings: Settings, progress: Progress) -> bool:
    """Whether any result is still to come."""
    if progress.is_exhausted and progress.evaluation_count == progress.charged_count:
        return False
    return settings.max_evaluations is None or progress.evaluation_count < settings.max_evaluations


def is_pause_due(settings: Settings, progress: Progress) -> bool:
    return progress.generation >= progress.pause_generation or not has_budget_left(
        settings, progress
    )


def awaited_count(settings: Settings, progress: Progress) -> int:
    """The size of the open batch or, under the surrogate strategy, the designs under way."""
    taken_in = progress.taken_in_count if settings.uses_surrogate else 0
    return max(len(open_batch(settings, progress)) - taken_in, 0)


def open_batch(settings: Settings, progress: Progress) -> range:
    """The numbers of the candidates that the run waits for, without any past a lowered budget."""
    return range(0) if progress.is_finished else latest_batch(settings, progress)


def latest_batch(settings: Settings, progress: Progress) -> range:
    """The open batch, or the one that a finished run would wait for if it were reopened.

    The surrogate strategy has one batch, which grows.
    """
    start = 0 if settings.uses_surrogate else progress.taken_in_count - progress.early_count
    budget = settings.max_evaluations or progress.proposed_count
    return range(start, min(progress.proposed_count, budget + progress.retried_count))


class Proposal(Struct, frozen=True):
    designs: Floats  # For workers to evaluate.
    retried: tuple[int, ...] = ()  # For a retry, the number of each design's failed candidate.


class Summary(Struct, frozen=True):
    """What GetRun reports; its size does not depend on the population or the log."""

    settings: Settings
    progress: Progress
    answer_count: int
    spent_query_count: int
    finish_reason: FinishReason | None
    unmet_constraints: tuple[int, ...]
    unmet_limits: tuple[int, ...]  # Indices of objectives.
    learner: LearnerReport | None
    skip_count: int = 0
    queries_left: int | None = None  # None as an earlier version stored it.
    has_nothing_to_ask: bool = False
    learning: Learning | None = None  # `results.summary` adds it.

    def remaining_queries(self) -> int:
        if self.progress.phase is Phase.FINAL_SEARCH:
            return 0
        unspent = max(self.settings.max_queries - self.spent_query_count, 0)
        return unspent if self.queries_left is None else self.queries_left

    def search_status(self, is_listed: bool) -> SearchStatus | None:
        """`is_listed` says that the problem lists all its solutions, as a table does."""
        if self.finish_reason in (None, FinishReason.ALL_EVALUATIONS_FAILED):
            return None
        if self.progress.clash:
            return SearchStatus.PROVEN_IMPOSSIBLE
        status = SearchStatus.PROVEN_BEST if is_listed else self.progress.effort.status()
        if status is SearchStatus.PROVEN_BEST and self.learning and self.learning.is_overruled:
            return SearchStatus.OVERRULED
        return status


class Focus(Struct, frozen=True):
    """The group's limits. A member is not shown them, but is asked first about what meets them."""

    feasibility: Feasibility
    population: Population | None  # The member's own, sorted under them, if that is at hand.


class RunState(Struct, frozen=True, dict=True):
    settings: Settings
    progress: Progress
    population: Population
    # A spread of non-dominated solutions. Steering shrinks the population to a point, which alone
    # would leave nothing worth asking, and no way back from a wrong answer.
    archive: Solutions
    feasibility: Feasibility
    participants: dict[str, Participant]  # By id.
    proposal: Proposal | None = None  # Stored as candidates, and not loaded again.
    history: History | None = None  # Only under the surrogate strategy.
    # In a group's run, the one participant is a blank that is never asked: see `engine.seats`.
    group: Group | None = None
    focus: Focus | None = None  # Only in a member's own run.

    @property
    def surrogate_history(self) -> History:
        assert self.history is not None
        return self.history

    @property
    def sole_participant(self) -> Participant:
        """Each member of a group has a run of their own, so a state never holds more."""
        [participant] = self.participants.values()
        return participant

    @property
    def value_model(self) -> ValueModel | None:
        """What steers the search and orders the ranking, once anything has been learned."""
        if self.group and self.settings.group:
            # The archive changes only between searches, so the members' scales hold still in one.
            known = self.archive if len(self.archive) else self.population
            return self.group.consensus(self.settings.group.rule, known, self.feasibility)
        return self.sole_participant.learner.value_model

    @property
    def statements(self) -> Statements:
        """What overrules the value model."""
        return self.sole_participant.statements

    @property
    def may_search(self) -> bool:
        """Whether it waits for no person. An external run may still be waiting for workers."""
        is_waiting = self.progress.awaits_members or self.sole_participant.query is not None
        return not (self.progress.is_finished or is_waiting)

    def evaluations_left(self) -> int | None:
        budget = self.settings.max_evaluations
        return None if budget is None else max(budget - self.progress.evaluation_count, 0)

    def budget(self) -> int:
        """Of a run that has one, as every run of the surrogate strategy does."""
        assert self.settings.max_evaluations is not None
        return self.settings.max_evaluations

    def has_budget_left(self) -> bool:
        return has_budget_left(self.settings, self.progress)

    def queries_left(self, participant: Participant) -> int:
        if self.group:
            return 0
        counts = participant.counts
        left = max(self.settings.max_queries - counts.spent, 0)
        return min(left, counts.owed) if counts.is_capped else left

    def with_participant(self, participant: Participant) -> Self:
        return replace(self, participants={**self.participants, participant.id: participant})

    def with_progress(self, **changes: object) -> Self:
        return replace(self, progress=replace(self.progress, **changes))

    def with_effort(self, **changes: object) -> Self:
        return self.with_progress(effort=replace(self.progress.effort, **changes))

    def with_new_aim(self) -> Self:
        """For a change of answers or limits, which voids what the search has shown so far."""
        state = self.with_progress(effort=Effort(is_outdated=self.progress.is_finished))
        return state.with_progress(heard=UNHEARD) if self.group else state

    def summary(self) -> Summary:
        best, participant = self.population.solutions.head(1), self.sole_participant
        constraints, limits = (
            tuple(violations.nonzero()[1].tolist())
            for violations in self.feasibility.violations(best)
        )
        answers = in_force(participant.log)
        return Summary(
            self.settings,
            self.progress,
            len(answers),
            participant.counts.spent,
            self._finish_reason(),
            self.progress.clash or constraints,
            limits,
            participant.learner.report(),
            sum(isinstance(preference.answer, Skip) for preference in answers),
            self.queries_left(participant),
            participant.counts.has_nothing_to_ask,
        )

    def _finish_reason(self) -> FinishReason | None:
        if not self.progress.is_finished:
            return None
        if not len(self.population):
            return FinishReason.ALL_EVALUATIONS_FAILED
        if not self.population.feasible_count:
            return FinishReason.NO_FEASIBLE_SOLUTION
        if self.evaluations_left() == 0:
            return FinishReason.EVALUATIONS_SPENT
        return self.progress.why_asking_ended


_Result = TypeVar("_Result")


def once_per_state(work: Callable[[RunState], _Result]) -> Callable[[RunState], _Result]:
    """Keeps the result with the state, which never changes, as a cached property would."""

    @functools.wraps(work)
    def remembered(state: RunState) -> _Result:
        results: dict[str, _Result] = vars(state)
        if work.__qualname__ not in results:
            results[work.__qualname__] = work(state)
        return results[work.__qualname__]

    return remembered
