"""The tables as the latest migration leaves them. Blobs, but for digests, are from `encoding`."""

import sqlalchemy as sa

FORMAT_VERSION = "0009"

metadata = sa.MetaData()

# Alembic's own table, so that a new database can be made without Alembic.
version = sa.Table(
    "bcemo_version", metadata, sa.Column("version_num", sa.String(32), primary_key=True)
)


def _run_id() -> sa.Column[str]:
    return sa.Column("run_id", sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)


runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("owner", sa.Text, nullable=False),  # Empty while it is being deleted in steps.
    sa.Column("display_name", sa.Text, nullable=False),
    sa.Column("create_request_id", sa.Text),
    sa.Column("create_digest", sa.LargeBinary),
    sa.Column("create_time", sa.BigInteger, nullable=False),  # Microseconds since 1970, UTC.
    sa.Column("update_time", sa.BigInteger, nullable=False),
    sa.Column("revision", sa.BigInteger, nullable=False),
    # Until this time searches commit nothing, so that a person's slower change can win.
    sa.Column("claim_expiry", sa.BigInteger, nullable=False),
    sa.Column("summary", sa.LargeBinary, nullable=False),
    # The open query again, with its captions, so that GetQuery has to read only this row.
    sa.Column("query", sa.LargeBinary, nullable=False),
    sa.Column("query_notes", sa.LargeBinary, nullable=False),  # Its `PackedCaptions`.
    # A group's `Roster`, and its count of changes again. Only `GroupStore` writes these.
    sa.Column("roster", sa.LargeBinary),
    sa.Column("member_changes", sa.BigInteger, nullable=False, server_default="0"),
    sa.Column("labels", sa.LargeBinary),  # Null if there are none.
    sa.Index("runs_by_create_request", "owner", "create_request_id", unique=True),
    sa.Index("runs_by_create_time", "owner", "create_time", "id"),
)

# Written once, but for a table whose rows are changed.
problems = sa.Table(
    "problems",
    metadata,
    _run_id(),
    sa.Column("outline", sa.LargeBinary, nullable=False),  # The `ProblemSchema`.
    sa.Column("spec", sa.LargeBinary, nullable=False),
)

# The large parts of a run's state, a row each, so that only those that changed are written or read.
# One more holds the first page of the ranking, so that reading it needs none of the others.
parts = sa.Table(
    "parts",
    metadata,
    _run_id(),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("stamp", sa.BigInteger, nullable=False),  # Random, and new with each content.
    sa.Column("content", sa.LargeBinary, nullable=False),
)

# Append-only.
log = sa.Table(
    "log",
    metadata,
    _run_id(),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("create_time", sa.BigInteger, nullable=False),
    sa.Column("content", sa.LargeBinary, nullable=False),
    sa.Column("participant_id", sa.Text, nullable=False),
)

# The members of a group. The large columns come last, so that SQLite reads the others quickly.
members = sa.Table(
    "members",
    metadata,
    _run_id(),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("number", sa.BigInteger, nullable=False),  # In the order of adding.
    sa.Column("display_name", sa.Text, nullable=False),
    sa.Column("weight", sa.Double, nullable=False),
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.Column("update_time", sa.BigInteger, nullable=False),
    sa.Column("voice_stamp", sa.BigInteger),  # Random, and new with each voice, name or weight.
    sa.Column("outline", sa.LargeBinary, nullable=False),
    sa.Column("voice", sa.LargeBinary),  # Null while their answers have shown no taste.
    sa.Column("seat", sa.LargeBinary),  # Without its log. Null until they have begun.
    sa.Index("members_by_number", "run_id", "number", unique=True),
)

# Append-only, until its member is removed.
member_log = sa.Table(
    "member_log",
    metadata,
    _run_id(),
    sa.Column("member_id", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("create_time", sa.BigInteger, nullable=False),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

receipts = sa.Table(
    "receipts",
    metadata,
    _run_id(),
    sa.Column("request_id", sa.Text, primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
    sa.Column("expire_time", sa.BigInteger),  # Null if it is kept as long as the run.
    sa.Index("receipts_by_expiry", "expire_time"),
)

# A candidate fails when its third lease expires. The condition is literal text, since SQLite uses
# a partial index only for a query that repeats it.
ON_LAST_LEASE = sa.text("expiry_count >= 2 AND result IS NULL")

CANDIDATE_BYTES = (
    500  # A row and its index entries cost about as much to write as a blob this long.
)

UNLEASED = 0  # The lease_expiry of a candidate that nobody has taken, or that was given back.

# The designs of an external run. Leases and reports change nothing else but the run's tally.
candidates = sa.Table(
    "candidates",
    metadata,
    _run_id(),
    sa.Column("number", sa.BigInteger, primary_key=True),
    sa.Column("digest", sa.LargeBinary, nullable=False),  # Of the design.
    sa.Column("design", sa.LargeBinary, nullable=False),
    sa.Column("lease_expiry", sa.BigInteger, nullable=False),
    sa.Column("lease_count", sa.BigInteger, nullable=False),
    sa.Column("expiry_count", sa.BigInteger, nullable=False),  # Not counting the latest lease.
    sa.Column("result", sa.LargeBinary),
    sa.Column("lease_token_id", sa.Text),  # Of the latest lease's holder, if that has an id.
    sa.Column("position", sa.BigInteger),  # In the order of results. Set with the result.
    sa.Column("first_lease_time", sa.BigInteger),
    sa.Column("lease_time", sa.BigInteger),  # When the latest lease began.
    sa.Column("report_time", sa.BigInteger),
    sa.Column("retry_number", sa.BigInteger),  # Of the candidate that tries this failed one again.
    sa.Column("retry_of", sa.BigInteger),  # The same link, from its other end.
    sa.Column("label", sa.Text),  # A starting solution's.
    sa.Index("candidates_by_design", "run_id", "digest"),
    sa.Index("candidates_by_position", "run_id", "position", unique=True),
    sa.Index(
        "candidates_on_last_lease",
        "lease_expiry",
        sqlite_where=ON_LAST_LEASE,
        postgresql_where=ON_LAST_LEASE,
    ),
)

# An external run's `Tally`.
tallies = sa.Table(
    "tallies", metadata, _run_id(), sa.Column("content", sa.LargeBinary, nullable=False)
)

# Each is written once. A solution's caption names it by its id.
pictures = sa.Table(
    "pictures",
    metadata,
    _run_id(),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("media_type", sa.Text, nullable=False),
    sa.Column("content", sa.LargeBinary, nullable=False),  # The image's file as it is.
)

# A run's tokens outlive it, so `run_id` is no foreign key.
tokens = sa.Table(
    "tokens",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("digest", sa.LargeBinary, nullable=False),  # Of the secret.
    sa.Column("principal", sa.Text, nullable=False),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("run_id", sa.Text, nullable=False),  # Empty for an owner.
    sa.Column("create_time", sa.BigInteger, nullable=False),
    sa.Column("expire_time", sa.BigInteger),
    sa.Column("revoked", sa.Boolean, nullable=False),
    sa.Column("participant_id", sa.Text, nullable=False),
    sa.Column("display_name", sa.Text, nullable=False),
    sa.Index("tokens_by_digest", "digest", unique=True),
    sa.Index("tokens_by_run", "run_id", "create_time", "id"),
)

# Looked up at each lease, so that no revocation can miss a lease that is being taken meanwhile.
HOLDER_IS_LOCKED_OUT = sa.exists().where(
    tokens.c.id == candidates.c.lease_token_id,
    tokens.c.revoked | (tokens.c.expire_time <= sa.bindparam("now", type_=sa.BigInteger)),
)
