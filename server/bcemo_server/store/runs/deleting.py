"""Deletes a run, on a full disk too."""

import functools

import sqlalchemy as sa

from bcemo_server.store.database import Database
from bcemo_server.store.tables import (
    CANDIDATE_BYTES,
    candidates,
    log,
    member_log,
    members,
    parts,
    pictures,
    problems,
    receipts,
    runs,
)

# The revision of a run that is being deleted in steps. No commit expects it.
DELETED = -1
_ROWS_AT_ONCE = 200  # Few enough for a transaction to fit into the space that is kept back.
_LARGE_AT_ONCE = 2
_RUN = sa.bindparam("run", type_=sa.Text)
_SIZES = sa.select(
    *(
        sa.select(sa.func.sum(size)).where(table.c.run_id == _RUN).scalar_subquery()
        for table, size in (
            (problems, sa.func.length(problems.c.spec)),
            (parts, sa.func.length(parts.c.content)),
            (members, sa.func.length(members.c.seat)),
            (pictures, sa.func.length(pictures.c.content)),
            (candidates, sa.func.length(candidates.c.design) + CANDIDATE_BYTES),
        )
    )
)
_DELETE = runs.delete().where(runs.c.id == _RUN)


def delete_run(database: Database, run_id: str) -> None:
    database.even_if_full(
        functools.partial(_delete_at_once, database, run_id),
        functools.partial(_delete_in_steps, database, run_id),
    )


def finish_deletions(database: Database) -> None:
    """Of the runs whose deletion in steps was cut short."""
    with database.reading() as connection:
        run_ids = connection.scalars(sa.select(runs.c.id).where(runs.c.owner == "")).all()
    for run_id in run_ids:
        delete_run(database, run_id)


def _delete_at_once(database: Database, run_id: str) -> None:
    with database.reading() as connection:
        byte_count = sum(filter(None, connection.execute(_SIZES, {"run": run_id}).one()))
    with database.writing(byte_count) as connection:
        connection.execute(_DELETE, {"run": run_id})


def _delete_in_steps(database: Database, run_id: str) -> None:
    """The first step hides the run from every reader, so that nobody sees half of it."""
    with database.writing() as connection:
        hidden = {"owner": "", "create_request_id": None, "revision": DELETED}
        connection.execute(runs.update().where(runs.c.id == run_id), hidden)
        connection.execute(problems.delete().where(problems.c.run_id == run_id))
    large = pictures.c.id, members.c.id, member_log.c.member_id
    for key in (candidates.c.number, receipts.c.request_id, log.c.position, *large):
        of_run = key.table.c.run_id == run_id
        count = most = _LARGE_AT_ONCE if any(key is other for other in large) else _ROWS_AT_ONCE
        some = sa.select(key).where(of_run).limit(most)
        while count >= most:  # A member has many entries.
            with database.writing() as connection:
                count = connection.execute(
                    sa.delete(key.table).where(of_run, key.in_(some))
                ).rowcount
    _delete_at_once(database, run_id)
