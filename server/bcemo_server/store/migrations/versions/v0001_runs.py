"""Runs, with their problems, state, log, candidates and request receipts; and tokens."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _run_id() -> sa.Column[str]:
    owner = sa.ForeignKey("runs.id", ondelete="CASCADE")
    return sa.Column("run_id", sa.Text, owner, primary_key=True)


def _blob(name: str) -> sa.Column[bytes]:
    return sa.Column(name, sa.LargeBinary, nullable=False)


def _text(name: str) -> sa.Column[str]:
    return sa.Column(name, sa.Text, nullable=False)


def _integer(name: str) -> sa.Column[int]:
    return sa.Column(name, sa.BigInteger, nullable=False)


def upgrade() -> None:
    op.create_table(
        "runs",
        sa.Column("id", sa.Text, primary_key=True),
        *map(_text, ["owner", "display_name"]),
        sa.Column("create_request_id", sa.Text),
        sa.Column("create_digest", sa.LargeBinary),
        *map(_integer, ["create_time", "update_time", "revision", "claim_expiry"]),
        *map(_blob, ["summary", "query", "query_notes"]),
    )
    op.create_index("runs_by_create_request", "runs", ["owner", "create_request_id"], unique=True)
    op.create_index("runs_by_create_time", "runs", ["owner", "create_time", "id"])
    op.create_table("problems", _run_id(), _blob("outline"), _blob("spec"))
    name = sa.Column("name", sa.Text, primary_key=True)
    op.create_table("parts", _run_id(), name, _integer("stamp"), _blob("content"))
    request_id = sa.Column("request_id", sa.Text, primary_key=True)
    op.create_table("receipts", _run_id(), request_id, _blob("content"))
    position = sa.Column("position", sa.Integer, primary_key=True)
    op.create_table("log", _run_id(), position, _integer("create_time"), _blob("content"))
    op.create_table(
        "candidates",
        _run_id(),
        sa.Column("number", sa.BigInteger, primary_key=True),
        *map(_blob, ["digest", "design"]),
        *map(_integer, ["lease_expiry", "lease_count", "expiry_count"]),
        sa.Column("result", sa.LargeBinary),
    )
    op.create_index("candidates_by_design", "candidates", ["run_id", "digest"])
    op.create_table(
        "tokens",
        sa.Column("id", sa.Text, primary_key=True),
        _blob("digest"),
        *map(_text, ["principal", "role", "run_id"]),
        _integer("create_time"),
        sa.Column("expire_time", sa.BigInteger),
        sa.Column("revoked", sa.Boolean, nullable=False),
    )
    op.create_index("tokens_by_digest", "tokens", ["digest"], unique=True)
    op.create_index("tokens_by_run", "tokens", ["run_id", "create_time", "id"])
