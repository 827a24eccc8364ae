"""The rows of a table as they are now, and what a change to them has done."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self, cast

from bcemo.v1 import problem_pb2
from bcemo.v1 import table_service_pb2 as pb
from bcemo_client.models.run_info import RunInfo
from bcemo_formats import criteria
from bcemo_formats.documents import short_name

ChangeKind = Literal["added", "corrected", "removed"]


@dataclass(frozen=True)
class Row:
    id: str
    row_number: int
    label: str
    objectives: Mapping[str, float | str | None]  # As a sheet has them: words, and None for a gap.
    attributes: Mapping[str, str]

    @classmethod
    def from_message(cls, message: problem_pb2.Row, run: RunInfo) -> Self:
        values = zip(run.objectives, message.objectives[:], strict=True)
        return cls(
            message.id,
            message.row_number,
            message.label,
            {objective.name: criteria.cell(objective, value) for objective, value in values},
            dict(sorted(message.attributes.items())),
        )


@dataclass(frozen=True)
class RowChange:
    kind: ChangeKind
    id: str
    row_number: int
    label: str
    description: str  # Of a correction, such as "price 400 to 410".
    left_out: bool  # Whether it is in the table, but lacks a value that it needs.

    @classmethod
    def from_message(cls, message: pb.RowChange) -> Self:
        kind = cast(ChangeKind, short_name(pb.RowChangeKind, message.kind))
        names = message.id, message.row_number, message.label
        return cls(kind, *names, message.description, message.left_out)


@dataclass(frozen=True)
class RowsUpdate:
    """The fields are those of `UpdateRowsResponse`."""

    added_count: int
    corrected_count: int
    removed_count: int
    changes: Sequence[RowChange]  # Of each kind, the first 1,000.
    recommendation_changed: bool
    lapsed_preference_ids: Sequence[str]  # Of statements that no longer bind the ranking.
    explanation: str

    @classmethod
    def from_message(cls, message: pb.UpdateRowsResponse) -> Self:
        return cls(
            message.added_count,
            message.corrected_count,
            message.removed_count,
            list(map(RowChange.from_message, message.changes)),
            message.recommendation_changed,
            message.lapsed_preference_ids[:],
            message.explanation,
        )
