"""What an external run's workers have done, and are doing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, Self, cast

from bcemo.v1 import evaluation_service_pb2 as pb
from bcemo_client.models.run_info import RunInfo
from bcemo_client.notebooks.tables import MOST_ROWS, Table, Tabular
from bcemo_formats.documents import short_name
from bcemo_formats.exports.columns import Column
from bcemo_formats.exports.evaluations import RunEvaluation as RunEvaluation
from bcemo_formats.exports.evaluations import attribute_columns, evaluation_columns

Activity = Literal["working", "slow", "no_worker", "worker_lost", "paused", "not_needed"]


class Evaluations(list[RunEvaluation], Tabular):
    """The starting solutions that came with a result, and then every candidate as offered."""

    def __init__(self, messages: Iterable[pb.Evaluation], run: RunInfo) -> None:
        super().__init__(RunEvaluation.from_message(one, run, run.constraints) for one in messages)
        self._run = run

    def columns(self) -> list[Column]:
        return _columns(self, self._run)

    def _table(self, is_shown: bool) -> Table:
        if is_shown:
            return Table(_columns(self[:MOST_ROWS], self._run), row_count=len(self))
        times = {
            "leased": [one.lease_time for one in self],
            "reported": [one.report_time for one in self],
        }
        columns = _columns(self, self._run.without_units())
        return Table([replace(one, cells=times.get(one.heading, one.cells)) for one in columns])


def _columns(rows: Sequence[RunEvaluation], run: RunInfo) -> list[Column]:
    attributes = attribute_columns(one.attributes for one in rows)
    return evaluation_columns(rows, run, run.constraints, attributes)


@dataclass(frozen=True)
class EvaluationStatus:
    """The fields are those of the `EvaluationStatus` and `EvaluationProgress` messages."""

    info: RunInfo  # The run at the same moment.
    activity: Activity
    headline: str
    detail: str
    done_count: int
    failed_count: int
    running_count: int
    waiting_count: int
    lost_count: int
    retried_count: int
    starting_count: int
    latest_failure: str
    last_result_time: datetime | None
    since_last_result: timedelta | None
    typical_duration: timedelta | None
    longest_running: timedelta | None
    owned: bool
    result_count: int
    # For each objective, the values that improved on all earlier ones, by their results' numbers.
    best_so_far: Mapping[str, Mapping[int, float]]

    @classmethod
    def from_message(cls, response: pb.GetEvaluationStatusResponse) -> Self:
        info, status = RunInfo.from_message(response.run), response.status
        curves = zip(info.objectives, response.progress.curves, strict=True)
        has_result = status.HasField("last_result_time")
        return cls(
            info=info,
            activity=cast(Activity, short_name(pb.Activity, status.activity)),
            headline=status.headline,
            detail=status.detail,
            done_count=status.done_count,
            failed_count=status.failed_count,
            running_count=status.running_count,
            waiting_count=status.waiting_count,
            lost_count=status.lost_count,
            retried_count=status.retried_count,
            starting_count=status.starting_count,
            latest_failure=status.latest_failure,
            last_result_time=status.last_result_time.ToDatetime(UTC) if has_result else None,
            since_last_result=_duration(status, "since_last_result"),
            typical_duration=_duration(status, "typical_duration"),
            longest_running=_duration(status, "longest_running"),
            owned=status.owned,
            result_count=response.progress.result_count,
            best_so_far={
                objective.name: dict(zip(curve.result_numbers, curve.best_values, strict=True))
                for objective, curve in curves
            },
        )


def _duration(status: Any, name: str) -> timedelta | None:
    return getattr(status, name).ToTimedelta() if status.HasField(name) else None
