"""Several people can decide together."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("runs", sa.Column("roster", sa.LargeBinary))
    op.add_column(
        "runs", sa.Column("member_changes", sa.BigInteger, nullable=False, server_default="0")
    )
    op.create_table(
        "members",
        _run_id(),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, nullable=False),
        sa.Column("display_name", sa.Text, nullable=False),
        sa.Column("weight", sa.Double, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("update_time", sa.BigInteger, nullable=False),
        sa.Column("voice_stamp", sa.BigInteger),
        sa.Column("outline", sa.LargeBinary, nullable=False),
        sa.Column("voice", sa.LargeBinary),
        sa.Column("seat", sa.LargeBinary),
    )
    op.create_index("members_by_number", "members", ["run_id", "number"], unique=True)
    op.create_table(
        "member_log",
        _run_id(),
        sa.Column("member_id", sa.Text, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("create_time", sa.BigInteger, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )


def _run_id() -> sa.Column[str]:
    key = sa.ForeignKey("runs.id", ondelete="CASCADE")
    return sa.Column("run_id", sa.Text, key, primary_key=True)
