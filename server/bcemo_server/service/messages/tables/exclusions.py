"""What was left out of a table: from messages, and back."""

from collections.abc import Sequence

from bcemo.v1 import problem_pb2 as pb
from bcemo_formats.names import EXCLUDED_ROWS_LISTED
from bcemo_server.errors import invalid
from bcemo_server.problems.schema import Exclusion
from bcemo_server.service.validation import checks, quotas

_PREFIX = "EXCLUSION_KIND_"


def read_exclusions(messages: Sequence[pb.Exclusion]) -> tuple[Exclusion, ...]:
    return checks.each("exclusions", messages, _exclusion, quotas.EXCLUSIONS, required=False)


def exclusion_message(exclusion: Exclusion) -> pb.Exclusion:
    return pb.Exclusion(
        kind=pb.ExclusionKind.Value(_PREFIX + exclusion.kind.upper()),
        reason=exclusion.reason,
        count=exclusion.count,
        first_rows=(pb.ExcludedRow(row_number=n, label=label) for n, label in exclusion.first_rows),
    )


def _exclusion(message: pb.Exclusion) -> Exclusion:
    if message.kind not in pb.ExclusionKind.values():
        raise invalid("kind", f"there is no kind {message.kind}")
    rows = checks.each("first_rows", message.first_rows, _row, EXCLUDED_ROWS_LISTED, required=False)
    return Exclusion(
        pb.ExclusionKind.Name(message.kind).removeprefix(_PREFIX).lower(),
        checks.text("reason", message.reason, required=True),
        checks.between("count", message.count, max(len(rows), 1), 2**31 - 1),
        rows,
    )


def _row(message: pb.ExcludedRow) -> tuple[int, str]:
    return message.row_number, checks.text("label", message.label)
