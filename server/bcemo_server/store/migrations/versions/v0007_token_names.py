"""A token can have a name."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("tokens", sa.Column("display_name", sa.Text, nullable=False, server_default=""))
