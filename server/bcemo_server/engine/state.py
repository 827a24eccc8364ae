"""Everything about a run that changes."""

from enum import StrEnum, auto

from msgspec import Struct

from bcemo_server.arrays import Floats
from bcemo_server.engine.settings import Settings
from bcemo_server.preferences.answers import Answer, Feedback
from bcemo_server.preferences.kinds import LearnerReport, StoredLearner
from bcemo_server.search.feasibility import Feasibility
from bcemo_server.search.population import Population, Solutions


class Status(StrEnum):
    READY = auto()
    AWAITING_PREFERENCE = auto()
    FINISHED = auto()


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


class Query(Struct, frozen=True):
    id: str
    solutions: Solutions
    front_bounds: Floats


class Preference(Struct, frozen=True):
    """An entry of the log, from which any model can be rebuilt."""

    id: str
    query: Query
    answer: Answer

    def feedback(self) -> Feedback:
        return Feedback(self.answer, self.query.solutions.objectives, self.query.front_bounds)


class Progress(Struct, frozen=True):
    """Where a run is in its schedule."""

    pause_generation: int
    status: Status = Status.READY
    phase: Phase = Phase.INITIAL_SEARCH
    # Counts transitions, not commits, so that it does not depend on how calls were sliced.
    revision: int = 1
    generation: int = 0
    evaluation_count: int = 0
    failure_count: int = 0
    opened_query_count: int = 0
    spent_query_count: int = 0
    why_asking_ended: FinishReason | None = None


class Summary(Struct, frozen=True):
    """What GetRun reports; its size does not depend on the population or the log."""

    settings: Settings
    progress: Progress
    answer_count: int
    finish_reason: FinishReason | None
    unmet_constraints: tuple[int, ...]
    learner: LearnerReport | None


class RunState(Struct, frozen=True):
    settings: Settings
    progress: Progress
    population: Population
    # A spread of non-dominated solutions. Steering shrinks the population to a point, which alone
    # would leave nothing worth asking, and no way back from a wrong answer.
    archive: Solutions
    feasibility: Feasibility
    learner: StoredLearner
    query: Query | None = None
    log: tuple[Preference, ...] = ()

    def history(self) -> list[Feedback]:
        return [preference.feedback() for preference in self.log]

    def summary(self) -> Summary:
        least_violating = self.population.solutions.constraints[:1]
        unmet = self.feasibility.violations(least_violating).nonzero()[1]
        return Summary(
            self.settings,
            self.progress,
            len(self.log),
            self._finish_reason(),
            tuple(unmet.tolist()),
            self.learner.report(),
        )

    def _finish_reason(self) -> FinishReason | None:
        if self.progress.status is not Status.FINISHED:
            return None
        if not len(self.population):
            return FinishReason.ALL_EVALUATIONS_FAILED
        if not self.population.feasible_count:
            return FinishReason.NO_FEASIBLE_SOLUTION
        return self.progress.why_asking_ended
