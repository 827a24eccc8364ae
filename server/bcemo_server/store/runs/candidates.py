"""An external run's candidates: their leases and their results.

Nothing here touches the run's own row, so workers never conflict with the person. Rows are locked
in order or skipped, so writers on several servers can neither deadlock nor take the same one.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa
from msgspec import Struct
from msgspec.structs import replace

from bcemo_server.arrays import Floats
from bcemo_server.store import receipts
from bcemo_server.store.database import Database
from bcemo_server.store.encoding import decode, encode
from bcemo_server.store.records import Lease, Receipt, Result
from bcemo_server.store.runs import tallies
from bcemo_server.store.tables import HOLDER_IS_LOCKED_OUT, ON_LAST_LEASE, UNLEASED, candidates


class Terms(Struct, frozen=True):
    """What a worker asks for."""

    count: int  # The most candidates.
    until: int
    token_id: str  # The leases end with this token, if it is a stored one.


_ABANDONED = Result(failure="its lease expired 3 times without a result")

_row = candidates.c
_OF_RUN = _row.run_id == sa.bindparam("run", type_=sa.Text)
_NOW = sa.bindparam("now", type_=sa.BigInteger)
_IN_BATCH = _OF_RUN & (_row.number >= sa.bindparam("start")) & (_row.number < sa.bindparam("stop"))
_IS_OPEN = _row.result.is_(None)
_HAS_EXPIRED = (_row.lease_expiry != UNLEASED) & (_row.lease_expiry <= _NOW)
_IS_ABANDONED = _HAS_EXPIRED & ON_LAST_LEASE
_IS_ON_OFFER = _IS_OPEN & ((_row.lease_expiry <= _NOW) | HOLDER_IS_LOCKED_OUT) & ~_IS_ABANDONED
_IS_NAMED = _OF_RUN & _row.number.in_(sa.bindparam("numbers", expanding=True))
_LOCK_OFFERED = (
    sa.select(_row.number, _row.lease_count, _row.design)
    .where(_IN_BATCH, _IS_ON_OFFER)
    .order_by(_row.number)
    .limit(sa.bindparam("count", type_=sa.Integer))
    .with_for_update(skip_locked=True)
)
_RENEW = (
    candidates.update()
    .where(_IS_NAMED)
    .values(lease_expiry=sa.bindparam("until"), lease_token_id=sa.bindparam("holder"))
)
_LEASE = _RENEW.values(
    first_lease_time=sa.func.coalesce(_row.first_lease_time, _NOW),
    lease_time=_NOW,
    lease_count=_row.lease_count + 1,
    expiry_count=_row.expiry_count + sa.case((_HAS_EXPIRED, 1), else_=0),
)
_DESIGNS = sa.select(_row.design).where(_IS_NAMED).order_by(_row.number)
_LOCK_OPEN = (
    sa.select(_row.number, _row.lease_count, _row.lease_expiry, _row.retry_of)
    .where(_IS_NAMED, _IS_OPEN)
    .order_by(_row.number)
    .with_for_update()
)
_LOCK_ABANDONED = (
    sa.select(_row.number, _row.retry_of)
    .where(_IN_BATCH, _IS_OPEN, _IS_ABANDONED)
    .order_by(_row.number)
    .with_for_update()
)
_RECORD = candidates.update().where(_OF_RUN, _row.number == sa.bindparam("key"))
_AWAITED = sa.select(_row.number).where(_IN_BATCH, _IS_OPEN, ~_IS_ABANDONED).limit(1)
_WITH_ABANDONED = sa.select(_row.run_id).where(_IS_ABANDONED)
_RESULTS = sa.select(_row.design, _row.result).where(_IN_BATCH, ~_IS_OPEN).order_by(_row.number)


class CandidateStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def lease(
        self, run_id: str, batch: range, terms: Terms, now: int, receipt: Receipt | None
    ) -> list[tuple[Lease, Floats]]:
        """Takes some of the batch's candidates, and gives their designs.

        If the receipt's request has taken some before, it gives those again.
        """
        key = _key(run_id, batch, now)
        with self._database.writing() as connection:
            if earlier := receipts.find_repeat(connection, run_id, receipt):
                numbers = {"numbers": [lease.number for lease in earlier.leases]}
                leases, designs = earlier.leases, connection.scalars(_DESIGNS, key | numbers).all()
            else:
                rows = connection.execute(_LOCK_OFFERED, key | {"count": terms.count}).all()
                leases = tuple(Lease(row.number, row.lease_count + 1) for row in rows)
                designs = [row.design for row in rows]
                if rows:
                    taken = {"until": terms.until, "holder": terms.token_id}
                    connection.execute(_LEASE, key | taken | {"numbers": [r.number for r in rows]})
                if rows and receipt:
                    receipts.add(connection, run_id, replace(receipt, leases=leases), now)
        return [(one, decode(design, Floats)) for one, design in zip(leases, designs, strict=True)]

    def renew(
        self, run_id: str, leases: Sequence[Lease], until: int | None, token_id: str
    ) -> set[Lease]:
        """Extends those that still hold, or with None gives them back, and returns them."""
        with self._database.writing() as connection:
            rows = _lock_open(connection, run_id, [lease.number for lease in leases])
            held = {Lease(r.number, r.lease_count) for r in rows if r.lease_expiry != UNLEASED}
            held &= set(leases)
            renewed = {"run": run_id, "numbers": [lease.number for lease in held]}
            connection.execute(_RENEW, renewed | {"until": until or UNLEASED, "holder": token_id})
        return held

    def report(self, run_id: str, results: Mapping[int, Result], now: int) -> set[int]:
        """Records in order the results of candidates that have none, and returns their numbers."""
        with self._database.writing() as connection:
            rows = {row.number: row for row in _lock_open(connection, run_id, list(results))}
            firsts = [
                (rows[number], result) for number, result in results.items() if number in rows
            ]
            _record(connection, run_id, firsts, now)
        return set(rows)

    def is_awaited(self, run_id: str, batch: range, now: int) -> bool:
        """Whether a worker has yet to report on any of the batch."""
        with self._database.reading() as connection:
            return connection.execute(_AWAITED, _key(run_id, batch, now)).first() is not None

    def runs_with_abandoned(self, now: int) -> set[str]:
        """The runs in which a candidate's last lease has expired, and has not been noticed yet."""
        with self._database.reading() as connection:
            return set(connection.scalars(_WITH_ABANDONED, {"now": now}))

    def fail_abandoned(self, run_id: str, batch: range, now: int) -> None:
        """Records a failure for those of the batch whose last lease has expired."""
        with self._database.writing() as connection:
            rows = connection.execute(_LOCK_ABANDONED, _key(run_id, batch, now)).all()
            _record(connection, run_id, [(row, _ABANDONED) for row in rows], now)

    def results(self, run_id: str, batch: range) -> list[tuple[Floats, Result]]:
        """Those of the batch that have a result, in the order in which they were offered."""
        with self._database.reading() as connection:
            rows = connection.execute(_RESULTS, _key(run_id, batch, 0)).all()
        return [(decode(design, Floats), decode(result, Result)) for design, result in rows]


def _key(run_id: str, batch: range, now: int) -> dict[str, object]:
    return {"run": run_id, "start": batch.start, "stop": batch.stop, "now": now}


def _lock_open(connection: sa.Connection, run_id: str, numbers: list[int]) -> Sequence[Any]:
    return connection.execute(_LOCK_OPEN, {"run": run_id, "numbers": numbers}).all()


def _record(
    connection: sa.Connection, run_id: str, results: Sequence[tuple[Any, Result]], now: int
) -> None:
    """Gives each locked row its result, and the next place in the order of results."""
    if not results:
        return
    tally, changes = tallies.read(connection, run_id, lock=True), []
    for row, result in results:
        columns = {"result": encode(result), "position": tally.result_count, "report_time": now}
        changes.append({"run": run_id, "key": row.number, **columns})
        tally = tally.with_result(result.failure, is_retry=row.retry_of is not None)
    connection.execute(_RECORD, changes)
    tallies.write(connection, run_id, tally)
