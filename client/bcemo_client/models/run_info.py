"""A run as the server reports it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Literal, Self, cast

from bcemo.v1 import run_pb2, settings_pb2
from bcemo_client.errors import InvalidInputError
from bcemo_client.models.exclusions import Exclusion
from bcemo_client.models.objectives import Limit, Objective, Value
from bcemo_client.models.participants import GroupInfo, Participant, read_limits
from bcemo_client.models.settings import Kernel, Settings
from bcemo_client.models.variables import Array, Definition, Variable
from bcemo_client.models.wording import RunWording
from bcemo_client.notebooks.tables import Table, Tabular
from bcemo_formats.documents import short_name
from bcemo_formats.exports.columns import Cells, with_headings
from bcemo_formats.names import plain

State = Literal["ready", "awaiting_preference", "awaiting_evaluations", "finished"]
Phase = Literal["initial_search", "training", "final_search"]
FinishReason = Literal[
    "queries_spent",
    "learner_settled",
    "stopped_asking",
    "no_feasible_solution",
    "all_evaluations_failed",
    "evaluations_spent",
]
SearchStatus = Literal[
    "proven_best",
    "stopped_improving",
    "still_improving",
    "outdated",
    "proven_impossible",
    "overruled",
]
LearningStatus = Literal[
    "nothing_learned",
    "open",
    "taking_shape",
    "nearly_settled",
    "settled",
    "inconsistent",
    "no_choice",
]


@dataclass(frozen=True)
class SvmRankModel:
    kernel: Kernel
    gamma: float | None
    c: float
    accuracy: float | None

    @classmethod
    def from_message(cls, message: run_pb2.SvmRankModel) -> Self:
        return cls(
            cast(Kernel, short_name(settings_pb2.Kernel, message.kernel)),
            message.gamma if message.HasField("gamma") else None,
            message.c,
            message.accuracy if message.HasField("accuracy") else None,
        )


@dataclass(frozen=True)
class RunInfo(Tabular):
    """A run at one revision. The fields are those of the `Run` message."""

    id: str
    display_name: str
    state: State
    phase: Phase
    finish_reason: FinishReason | None
    revision: int
    generation: int
    pause_generation: int
    evaluation_count: int
    failure_count: int
    latest_failure: str
    external: bool
    batch_size: int
    answer_count: int
    spent_query_count: int
    settings: Settings
    variables: tuple[Variable, ...]
    objectives: tuple[Objective, ...]
    constraints: tuple[str, ...]
    limits: Mapping[str, Limit]
    unmet_constraints: tuple[str, ...]
    unmet_limits: tuple[str, ...]
    skipped_rows: tuple[int, ...]
    svm_rank_model: SvmRankModel | None
    create_time: datetime
    update_time: datetime
    search_status: SearchStatus | None = None  # None until the run has finished.
    definitions: tuple[Definition, ...] = ()
    variable_arrays: tuple[Array, ...] = ()
    definition_arrays: tuple[Array, ...] = ()
    learning_status: LearningStatus | None = None  # None while no solution is feasible.
    learning_progress: float | None = None
    skip_count: int = 0
    remaining_query_count: int = 0
    nothing_to_ask: bool = False
    no_longer_settled: bool = False
    wording: RunWording = field(default_factory=RunWording)
    paused: bool = False
    failures_in_a_row: int = 0
    many_failures: bool = False
    exclusions: tuple[Exclusion, ...] = ()
    keep_gaps: bool = False
    group: GroupInfo | None = None  # If several people decide together.
    participant: Participant | None = None  # If this is the view of one of them.
    labels: Mapping[str, str] = field(default_factory=dict)  # Only the owner is shown them.

    @classmethod
    def from_message(cls, run: run_pb2.Run) -> Self:
        reason = short_name(run_pb2.FinishReason, run.finish_reason) if run.finish_reason else None
        status = short_name(run_pb2.SearchStatus, run.search_status) if run.search_status else None
        learning = run.learning_status and short_name(run_pb2.LearningStatus, run.learning_status)
        objectives = {message.name: Objective.from_message(message) for message in run.objectives}
        has_model = run.HasField("svm_rank_model")
        return cls(
            id=run.id,
            display_name=run.display_name,
            state=cast(State, short_name(run_pb2.RunState, run.state)),
            phase=cast(Phase, short_name(run_pb2.RunPhase, run.phase)),
            finish_reason=cast(FinishReason | None, reason),
            revision=run.revision,
            generation=run.generation,
            pause_generation=run.pause_generation,
            evaluation_count=run.evaluation_count,
            failure_count=run.failure_count,
            latest_failure=run.latest_failure,
            external=run.external,
            batch_size=run.batch_size,
            answer_count=run.answer_count,
            spent_query_count=run.spent_query_count,
            settings=Settings.from_message(run.settings),
            variables=tuple(map(Variable.from_message, run.variables)),
            objectives=tuple(objectives.values()),
            constraints=tuple(constraint.name for constraint in run.constraints),
            limits=read_limits(run.limits.items, objectives.values()),
            unmet_limits=tuple(run.unmet_limits),
            unmet_constraints=tuple(run.unmet_constraints),
            skipped_rows=tuple(run.skipped_rows),
            svm_rank_model=SvmRankModel.from_message(run.svm_rank_model) if has_model else None,
            create_time=run.create_time.ToDatetime(UTC),
            update_time=run.update_time.ToDatetime(UTC),
            search_status=cast(SearchStatus | None, status),
            definitions=tuple(Definition(d.name, d.unit) for d in run.definitions),
            variable_arrays=tuple(map(Array.from_message, run.variable_arrays)),
            definition_arrays=tuple(map(Array.from_message, run.definition_arrays)),
            learning_status=cast(LearningStatus | None, learning or None),
            learning_progress=run.learning_progress if run.HasField("learning_progress") else None,
            skip_count=run.skip_count,
            remaining_query_count=run.remaining_query_count,
            nothing_to_ask=run.nothing_to_ask,
            no_longer_settled=run.no_longer_settled,
            wording=RunWording.from_message(run.wording),
            paused=run.paused,
            failures_in_a_row=run.failures_in_a_row,
            many_failures=run.many_failures,
            exclusions=tuple(map(Exclusion.from_message, run.exclusions)),
            keep_gaps=run.keep_gaps,
            group=GroupInfo.from_message(run.group, objectives.values())
            if run.HasField("group")
            else None,
            participant=Participant.from_message(run.participant) if run.participant.id else None,
            labels=dict(sorted(run.labels.items())),
        )

    @property
    def is_whole_group(self) -> bool:
        """Whether it is a group's run, and not one participant's view of that."""
        return self.group is not None and self.participant is None

    @property
    def own_limits(self) -> Mapping[str, Limit]:
        """Those that `Run.update` would replace. In a group, `limits` has other people's too."""
        return self.group.own_limits if self.group else self.limits

    def objective(self, name: str) -> Objective | None:
        """The objective of this name, in any letter case."""
        by_name = {plain(o.name): o for o in self.objectives} | {o.name: o for o in self.objectives}
        return by_name.get(name) or by_name.get(plain(name))

    def in_order(self, objectives: Mapping[str, Value], what: str) -> list[float]:
        """One value for each objective. `what` names their owner in an error."""
        names = [objective.name for objective in self.objectives]
        if set(objectives) != set(names):
            raise InvalidInputError(f"{what} needs a value for each of: {', '.join(names)}")
        return [objective.number(objectives[objective.name]) for objective in self.objectives]

    def limit_item(self, name: str, limit: Limit) -> dict[str, Value]:
        """The fields of the limit's message. The server refuses a name that it does not know."""
        known = next((o for o in self.objectives if o.name == name), None)
        ends = {side: end for side, end in vars(limit).items() if end is not None}
        return {"objective": name} | {
            s: known.number(end) if known else 0 for s, end in ends.items()
        }

    def without_units(self) -> Self:
        """For headings that are plain names."""
        named = ("objectives", "variables", "definitions")
        changes: Any = {n: tuple(replace(one, unit="") for one in getattr(self, n)) for n in named}
        return replace(self, **changes)

    def _table(self, is_shown: bool) -> Table:
        notes = self.wording.learning, self.wording.questions, self.wording.search
        return Table(runs_table([self]).columns, notes=notes, is_one_thing=True)

    def labels_text(self) -> str:
        return ", ".join(map("=".join, self.labels.items()))

    def total_failure(self) -> str:
        """The message for a run in which every evaluation failed."""
        return self.wording.obstacle

    def pause_reason(self) -> str:
        """The message for a run that is paused."""
        failed = f"{self.failures_in_a_row:,} evaluations in a row failed"
        return f"the run is paused, since {failed}; the latest: {self.latest_failure}"

    def obstacle(self) -> str | None:
        """A message on the unmet constraints or limits, or None if there are none."""
        return self.wording.obstacle if self.unmet_constraints or self.unmet_limits else None


def runs_table(runs: Iterable[RunInfo]) -> Table:
    """A row for each run, and a column for each key of their labels."""
    runs = list(runs)
    columns: dict[str, list[object]] = {
        "id": [run.id for run in runs],
        "name": [run.display_name for run in runs],
        "state": ["paused" if run.paused else run.state for run in runs],
        "objectives": [", ".join(o.name for o in run.objectives) for run in runs],
        "answers": [run.answer_count for run in runs],
        "evaluations": [run.evaluation_count for run in runs],
        "learning status": [run.learning_status for run in runs],
        "search status": [run.search_status for run in runs],
        "created": [run.create_time for run in runs],
        "updated": [run.update_time for run in runs],
    }
    cells: Cells = {("", heading): values for heading, values in columns.items()}
    for key in sorted({key for run in runs for key in run.labels}):
        cells["label", key] = [run.labels.get(key) for run in runs]
    return Table(with_headings(cells))
