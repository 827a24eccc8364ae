"""Candidates gain times, labels and a place in the order of results, and external runs a tally.

Earlier results have no times, and take their places in the order in which they were offered.
"""

import math
from typing import Any

import msgspec
import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_FORMAT = b"\x01"
_NUMBERS = "position", "first_lease_time", "lease_time", "report_time", "retry_number"


def upgrade() -> None:
    for name in _NUMBERS:
        op.add_column("candidates", sa.Column(name, sa.BigInteger))
    op.add_column("candidates", sa.Column("retry_of", sa.BigInteger))
    op.add_column("candidates", sa.Column("label", sa.Text))
    op.create_index("candidates_by_position", "candidates", ["run_id", "position"], unique=True)
    tallies = op.create_table(
        "tallies",
        sa.Column(
            "run_id", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    connection = op.get_bind()
    for run_id in connection.scalars(sa.text("SELECT DISTINCT run_id FROM candidates")).all():
        tally = _encoded(_order_results(connection, run_id))
        connection.execute(tallies.insert(), {"run_id": run_id, "content": tally})


def _order_results(connection: sa.Connection, run_id: str) -> dict[str, Any]:
    """Returns the run's tally."""
    read = "SELECT number, result FROM candidates WHERE run_id = :run AND result IS NOT NULL"
    write = "UPDATE candidates SET position = :position, result = :result"
    rows = connection.execute(sa.text(f"{read} ORDER BY number"), {"run": run_id}).all()
    results = {number: _checked(msgspec.msgpack.decode(content[1:])) for number, content in rows}
    starting_count = sum(number < 0 for number in results)
    changes = [
        {"run": run_id, "key": number, "position": position, "result": _encoded(result)}
        for position, (number, result) in enumerate(results.items(), -starting_count)
    ]
    if changes:
        connection.execute(sa.text(f"{write} WHERE run_id = :run AND number = :key"), changes)
    failures = [one["failure"] for number, one in results.items() if number >= 0 and one["failure"]]
    return {
        "starting_count": starting_count,
        "result_count": len(results) - starting_count,
        "failure_count": len(failures),
        "latest_failure": failures[-1] if failures else "",
    }


def _checked(result: dict[str, Any]) -> dict[str, Any]:
    """A starting solution that was known to fail had NaN among its values, and no reason."""
    if all(map(math.isfinite, result["values"])):
        return result
    return {"values": [], "failure": "it was given as a failure"}


def _encoded(struct: dict[str, Any]) -> bytes:
    return _FORMAT + msgspec.msgpack.encode(struct)
