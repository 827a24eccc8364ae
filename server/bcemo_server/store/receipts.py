"""What each request id of a run was used for. A receipt is written with the change it records."""

import sqlalchemy as sa

from bcemo_server.errors import ConflictError, invalid
from bcemo_server.store.database import Database
from bcemo_server.store.encoding import decode, encode
from bcemo_server.store.records import Receipt
from bcemo_server.store.tables import receipts

# Far longer than any client retries. The receipts of answers and tokens are kept with their run,
# since a run has a limited number of those.
_KEPT_MICROSECONDS = 7 * 86_400 * 10**6
_PRUNED_AT_ONCE = 1000

_row = receipts.c
_IS_IT = (_row.run_id == sa.bindparam("run")) & (_row.request_id == sa.bindparam("key"))
_FIND = sa.select(_row.content).where(_IS_IT)
_ADD = receipts.insert()
_REPLACE = receipts.update().where(_IS_IT)
_DELETE = receipts.delete().where(_IS_IT)
_EXPIRED = (
    sa.select(_row.run_id, _row.request_id)
    .where(_row.expire_time <= sa.bindparam("now"))
    .limit(_PRUNED_AT_ONCE)
)


def find_repeat(connection: sa.Connection, run_id: str, receipt: Receipt | None) -> Receipt | None:
    """The stored receipt, if this one's request has been here before."""
    if receipt is None:
        return None
    content = connection.scalar(_FIND, {"run": run_id, "key": receipt.request_id})
    return None if content is None else checked_repeat(receipt, decode(content, Receipt))


def checked_repeat(receipt: Receipt, stored: Receipt) -> Receipt:
    if receipt.digest != stored.digest:
        message = "was used for a different request; use a new one"
        raise invalid("request_id", message, "REQUEST_ID_REUSED")
    return stored


def add(connection: sa.Connection, run_id: str, receipt: Receipt, now: int) -> None:
    """Raises ConflictError if a repeat of the request came first, or the run has been deleted."""
    key = {"run_id": run_id, "request_id": receipt.request_id}
    try:
        connection.execute(_ADD, key | _columns(receipt, now))
    except sa.exc.IntegrityError:
        raise ConflictError from None


def replace(connection: sa.Connection, run_id: str, receipt: Receipt, now: int) -> None:
    key = {"run": run_id, "key": receipt.request_id}
    connection.execute(_REPLACE, key | _columns(receipt, now))


def delete_scope(connection: sa.Connection, run_id: str, scope: str) -> None:
    """Those whose request id starts so. LIKE would not do, since SQLite's ignores letter case."""
    is_within = sa.func.substr(_row.request_id, 1, len(scope)) == scope
    connection.execute(receipts.delete().where(_row.run_id == run_id, is_within))


def prune(database: Database, now: int) -> bool:
    """Deletes some of the expired receipts, and says whether there may be more."""
    with database.reading() as connection:
        expired = connection.execute(_EXPIRED, {"now": now}).all()
    if expired:
        with database.writing() as connection:
            connection.execute(_DELETE, [{"run": run, "key": key} for run, key in sorted(expired)])
    return len(expired) == _PRUNED_AT_ONCE


def _columns(receipt: Receipt, now: int) -> dict[str, object]:
    is_kept = receipt.preference_id or receipt.token_id
    return {
        "content": encode(receipt),
        "expire_time": None if is_kept else now + _KEPT_MICROSECONDS,
    }
