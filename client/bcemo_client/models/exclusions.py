"""What was left out of a table, and why."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from bcemo.v1 import problem_pb2


@dataclass(frozen=True)
class Exclusion:
    kind: str  # "filter", "missing_value", "summary", "heading", "not_chosen" or "unspecified".
    reason: str  # It reads on from "a row that".
    count: int
    first_rows: Mapping[int, str]  # The labels of up to 20 of the rows, by row number.

    @classmethod
    def from_message(cls, message: problem_pb2.Exclusion) -> Self:
        kind = problem_pb2.ExclusionKind.Name(message.kind).removeprefix("EXCLUSION_KIND_")
        rows = {row.row_number: row.label for row in message.first_rows}
        return cls(kind.lower(), message.reason, message.count, rows)
