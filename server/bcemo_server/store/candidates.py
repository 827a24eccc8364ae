"""An external run's candidates: their leases and their results.

Nothing here touches the run's own row, so workers never conflict with the person. Rows are locked
in order or skipped, so writers on several servers can neither deadlock nor take the same one.
"""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa
from msgspec import Struct

from bcemo_server.arrays import Floats, row_keys
from bcemo_server.engine.state import Proposal
from bcemo_server.store.database import Database
from bcemo_server.store.encoding import decode, encode
from bcemo_server.store.schema import candidates

_MOST_EXPIRIES = 3
_FREE = 0  # The expiry of a candidate that nobody has taken, or that was given back.


class Result(Struct, frozen=True):
    values: tuple[float, ...] = ()  # Minimised objectives, then constraints; none if it failed.
    failure: str = ""


class Lease(NamedTuple):
    number: int  # Of the candidate.
    turn: int  # How often the candidate has been leased, this time included.


_ABANDONED = encode(Result(failure=f"its lease expired {_MOST_EXPIRIES} times without a result"))

_row = candidates.c
_OF_RUN = _row.run_id == sa.bindparam("run", type_=sa.Text)
_NOW = sa.bindparam("now", type_=sa.BigInteger)
_IN_BATCH = _OF_RUN & (_row.number >= sa.bindparam("start")) & (_row.number < sa.bindparam("stop"))
_IS_OPEN = _row.result.is_(None)
_HAS_EXPIRED = (_row.lease_expiry != _FREE) & (_row.lease_expiry <= _NOW)
_IS_ABANDONED = _HAS_EXPIRED & (_row.expiry_count >= _MOST_EXPIRIES - 1)
_IS_ON_OFFER = _IS_OPEN & (_row.lease_expiry <= _NOW) & ~_IS_ABANDONED
# A plain subquery may be run more than once, and would then take more than its limit.
_CHOSEN = (
    sa.select(_row.number)
    .where(_IN_BATCH, _IS_ON_OFFER)
    .order_by(_row.number)
    .limit(sa.bindparam("count", type_=sa.Integer))
    .with_for_update(skip_locked=True)
    .cte("chosen")
)
_LEASE = (
    candidates.update()
    .where(_OF_RUN, _row.number.in_(sa.select(_CHOSEN.c.number)))
    .values(
        lease_expiry=sa.bindparam("until"),
        lease_count=_row.lease_count + 1,
        expiry_count=_row.expiry_count + sa.case((_HAS_EXPIRED, 1), else_=0),
    )
    .returning(_row.number, _row.lease_count, _row.design)
)
_LOCK_OPEN = (
    sa.select(_row.number, _row.lease_count, _row.lease_expiry)
    .where(_OF_RUN, _IS_OPEN, _row.number.in_(sa.bindparam("numbers", expanding=True)))
    .order_by(_row.number)
    .with_for_update()
)
_LOCK_ABANDONED = (
    sa.select(_row.number)
    .where(_IN_BATCH, _IS_OPEN, _IS_ABANDONED)
    .order_by(_row.number)
    .with_for_update()
)
_CHANGE = candidates.update().where(_OF_RUN, _row.number == sa.bindparam("key"))
_AWAITED = sa.select(_row.number).where(_IN_BATCH, _IS_OPEN, ~_IS_ABANDONED).limit(1)

_BATCH = sa.select(_row.design, _row.result).where(_IN_BATCH).order_by(_row.number)
_RECALL = sa.select(_row.digest, _row.result).where(
    _OF_RUN, ~_IS_OPEN, _row.digest.in_(sa.bindparam("digests", expanding=True))
)


class CandidateStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def lease(
        self, run_id: str, batch: range, count: int, now: int, until: int
    ) -> list[tuple[Lease, Floats]]:
        """Takes up to `count` of the batch's candidates, and gives their designs."""
        wanted = _key(run_id, batch, now) | {"count": count, "until": until}
        with self._database.writing() as connection:
            rows = sorted(map(tuple, connection.execute(_LEASE, wanted)))
        return [(Lease(number, turn), decode(design, Floats)) for number, turn, design in rows]

    def renew(self, run_id: str, leases: Sequence[Lease], until: int | None) -> set[Lease]:
        """Extends those that still hold, or with None gives them back, and returns them."""
        with self._database.writing() as connection:
            rows = _lock_open(connection, run_id, [lease.number for lease in leases])
            held = {Lease(n, turn) for n, turn, expiry in rows if expiry != _FREE} & set(leases)
            expiries = {lease.number: until or _FREE for lease in held}
            _change(connection, run_id, "lease_expiry", expiries)
        return held

    def report(self, run_id: str, results: Mapping[int, Result]) -> set[int]:
        """Records the results of candidates that have none, and returns their numbers."""
        with self._database.writing() as connection:
            rows = _lock_open(connection, run_id, list(results))
            firsts = {row.number: encode(results[row.number]) for row in rows}
            _change(connection, run_id, "result", firsts)
        return set(firsts)

    def is_awaited(self, run_id: str, batch: range, now: int) -> bool:
        """Whether a worker has yet to report on any of the batch."""
        with self._database.reading() as connection:
            return connection.execute(_AWAITED, _key(run_id, batch, now)).first() is not None

    def results(self, run_id: str, batch: range, now: int) -> list[tuple[Floats, Result]] | None:
        """The batch in order, if it is complete once its abandoned candidates have failed."""
        key = _key(run_id, batch, now)
        with self._database.writing() as connection:
            abandoned = connection.scalars(_LOCK_ABANDONED, key).all()
            _change(connection, run_id, "result", dict.fromkeys(abandoned, _ABANDONED))
            rows = connection.execute(_BATCH, key).all()
        if len(rows) < len(batch) or any(row.result is None for row in rows):
            return None
        return [(decode(design, Floats), decode(result, Result)) for design, result in rows]

    def recall(self, run_id: str, designs: Floats) -> list[Result | None]:
        """The recorded result of each design that has one."""
        digests = _digests(designs)
        with self._database.reading() as connection:
            rows = connection.execute(_RECALL, {"run": run_id, "digests": digests}).all()
        found = {digest: decode(result, Result) for digest, result in rows}
        return [found.get(digest) for digest in digests]


def add_candidates(connection: sa.Connection, run_id: str, proposal: Proposal, end: int) -> None:
    """Numbers the designs up to `end`. Known solutions come before the first, and so below 0."""
    known = proposal.known
    designs = np.concatenate((known.variables, proposal.designs))
    values = np.hstack((known.objectives, known.constraints)).tolist()
    results = [encode(Result(tuple(row))) for row in values] + [None] * len(proposal.designs)
    numbers = range(end - len(designs), end)
    rows = [
        {"run_id": run_id, "number": n, "digest": digest, "design": encode(design), "result": found}
        for n, digest, design, found in zip(
            numbers, _digests(designs), designs, results, strict=True
        )
    ]
    unleased = {"lease_expiry": _FREE, "lease_count": 0, "expiry_count": 0}
    connection.execute(candidates.insert(), [row | unleased for row in rows])


def _digests(designs: Floats) -> list[bytes]:
    return [hashlib.blake2b(key, digest_size=16).digest() for key in row_keys(designs + 0.0)]


def _key(run_id: str, batch: range, now: int) -> dict[str, object]:
    return {"run": run_id, "start": batch.start, "stop": batch.stop, "now": now}


def _lock_open(connection: sa.Connection, run_id: str, numbers: list[int]) -> Sequence[Any]:
    return connection.execute(_LOCK_OPEN, {"run": run_id, "numbers": numbers}).all()


def _change(
    connection: sa.Connection, run_id: str, column: str, by_number: Mapping[int, object]
) -> None:
    if by_number:
        changes = [{"run": run_id, "key": n, column: value} for n, value in by_number.items()]
        connection.execute(_CHANGE, changes)
