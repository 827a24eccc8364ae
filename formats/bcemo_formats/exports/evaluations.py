"""An external run's evaluations with their values by name, and as the columns of a sheet."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal, Protocol, Self, cast

from bcemo.v1 import evaluation_service_pb2 as pb
from bcemo_formats.documents import short_name
from bcemo_formats.exports import elements
from bcemo_formats.exports.columns import Cells, Column, attribute_names, with_headings

State = Literal["waiting", "running", "done", "failed"]

# If every result named its attributes anew, a column for each would grow with the rows' square.
MOST_ATTRIBUTE_COLUMNS = 200


class Schema(elements.Schema, Protocol):
    @property
    def variables(self) -> Sequence[elements.Variable]: ...


@dataclass(frozen=True)
class RunEvaluation:
    """A design that was given or offered. The fields are those of the `Evaluation` message."""

    id: str
    state: State
    variables: Mapping[str, float | int | str]
    inactive: Sequence[str]  # The keys of `variables` whose values mean nothing here.
    objectives: Mapping[str, float]  # Empty unless it is done, as are `constraints`.
    constraints: Mapping[str, float]
    feasible: bool
    failure: str
    attributes: Mapping[str, str]
    label: str
    result_number: int | None
    lease_time: datetime | None
    report_time: datetime | None
    duration: timedelta | None
    solution_id: str
    retry_of: str
    retried_as: str

    @classmethod
    def from_message(cls, one: pb.Evaluation, schema: Schema, constraints: Sequence[str]) -> Self:
        numbers = zip(schema.variables, one.variables[:], strict=True)
        return cls(
            one.id,
            cast(State, short_name(pb.EvaluationState, one.state)),
            {variable.name: elements.decoded(variable, x) for variable, x in numbers},
            tuple(schema.variables[place].name for place in one.inactive_variables),
            {o.name: value for o, value in zip(schema.objectives, one.objectives, strict=False)},
            dict(zip(constraints, one.constraints, strict=False)),
            one.feasible,
            one.failure,
            dict(sorted(one.attributes.items())),
            one.label,
            one.result_number or None,
            one.lease_time.ToDatetime(UTC) if one.HasField("lease_time") else None,
            one.report_time.ToDatetime(UTC) if one.HasField("report_time") else None,
            one.duration.ToTimedelta() if one.HasField("duration") else None,
            one.solution_id,
            one.retry_of,
            one.retried_as,
        )


def attribute_columns(rows: Iterable[Mapping[str, str]]) -> list[str]:
    return attribute_names(rows)[:MOST_ATTRIBUTE_COLUMNS]


def evaluation_columns(
    rows: Sequence[RunEvaluation],
    schema: Schema,
    constraints: Sequence[str],
    attributes: Sequence[str],
) -> list[Column]:
    """`attributes` are the `attribute_columns` of all the run's evaluations."""
    cells: Cells = {("", n): [getattr(row, n) for row in rows] for n in ("id", "state", "label")}
    for name in (objective.name for objective in schema.objectives):
        cells["objective", name] = [row.objectives.get(name) for row in rows]
    for name, column in elements.variable_columns(elements.active_values(rows, schema), schema):
        cells["variable", name] = column
    for name in constraints:
        cells["constraint", name] = [row.constraints.get(name) for row in rows]
    for name in attributes:
        cells["attribute", name] = [row.attributes.get(name) for row in rows]
    if len(named := set(attributes)) == MOST_ATTRIBUTE_COLUMNS:
        others = ({k: v for k, v in row.attributes.items() if k not in named} for row in rows)
        cells["", "other attributes"] = [json.dumps(one) if one else None for one in others]
    return with_headings(cells | _history(rows))


def _history(rows: Sequence[RunEvaluation]) -> Cells:
    columns: dict[str, Sequence[object]] = {
        "feasible": [row.feasible if row.state == "done" else None for row in rows],
        "failure": [row.failure for row in rows],
        "result number": [row.result_number for row in rows],
        "leased": [_time(row.lease_time) for row in rows],
        "reported": [_time(row.report_time) for row in rows],
        "seconds": [None if r.duration is None else r.duration.total_seconds() for r in rows],
        "retried as": [row.retried_as for row in rows],
        "solution": [row.solution_id for row in rows],
    }
    return {("", name): cells for name, cells in columns.items()}


def _time(time: datetime | None) -> str | None:
    return None if time is None else time.isoformat(timespec="seconds")
