"""Reads an external run's record of evaluations: its candidates, with all that is known of them."""

from collections.abc import Generator
from typing import Any

import sqlalchemy as sa

from bcemo_server.arrays import Floats
from bcemo_server.store.database import Database
from bcemo_server.store.encoding import decode
from bcemo_server.store.records import Evaluation, Result
from bcemo_server.store.runs import tallies
from bcemo_server.store.runs.offering import digests
from bcemo_server.store.tables import HOLDER_IS_LOCKED_OUT, candidates

_ROWS_AT_ONCE = 500

_row = candidates.c
_FROM = sa.bindparam("start", type_=sa.BigInteger)
_ALL = sa.select(candidates, HOLDER_IS_LOCKED_OUT.label("is_locked_out")).where(
    _row.run_id == sa.bindparam("run", type_=sa.Text)
)
_BY_NUMBER = _ALL.where(_row.number >= _FROM).order_by(_row.number)
_BY_POSITION = _ALL.where(_row.position >= _FROM).order_by(_row.position)
_OPEN = _ALL.where(_row.position.is_(None)).order_by(_row.number)
_RESULTS_OF = (
    sa.select(_row.digest, _row.result)
    .where(_row.run_id == sa.bindparam("run", type_=sa.Text), _row.result.is_not(None))
    .where(_row.retry_number.is_(None), _row.digest.in_(sa.bindparam("digests", expanding=True)))
)


class EvaluationStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def tally(self, run_id: str) -> tallies.Tally:
        with self._database.reading() as connection:
            return tallies.read(connection, run_id)

    def as_offered(self, run_id: str, number: int, now: int) -> Generator[Evaluation, None, None]:
        """From that number on. Close it, unless it is read to its end."""
        return self._read(_BY_NUMBER, {"run": run_id, "start": number, "now": now})

    def as_reported(self, run_id: str, position: int) -> Generator[Evaluation, None, None]:
        """Those with a result, from that place on. Starting solutions have places below 0."""
        return self._read(_BY_POSITION, {"run": run_id, "start": position, "now": 0})

    def unreported(self, run_id: str, now: int) -> tuple[tallies.Tally, list[Evaluation]]:
        """Those without a result, and the tally of the same moment."""
        with self._database.reading() as connection:
            rows = connection.execute(_OPEN, {"run": run_id, "now": now}).all()
            return tallies.read(connection, run_id), list(map(_evaluation, rows))

    def recall(self, run_id: str, designs: Floats) -> list[Result | None]:
        """Each design's first success or, if it has none, a failure that has not been retried."""
        keys, found = digests(designs), dict[bytes, Result]()
        in_order = _RESULTS_OF.order_by(_row.position)
        with self._database.reading() as connection:
            for digest, content in connection.execute(in_order, {"run": run_id, "digests": keys}):
                if digest not in found or found[digest].failure:
                    found[digest] = decode(content, Result)
        return [found.get(key) for key in keys]

    def _read(
        self, select: sa.Select[Any], key: dict[str, object]
    ) -> Generator[Evaluation, None, None]:
        batched = select.execution_options(yield_per=_ROWS_AT_ONCE)
        with self._database.reading() as connection, connection.execute(batched, key) as rows:
            yield from map(_evaluation, rows)


def _evaluation(row: Any) -> Evaluation:
    return Evaluation(
        number=row.number,
        design=decode(row.design, Floats),
        result=None if row.result is None else decode(row.result, Result),
        position=row.position,
        label=row.label or "",
        first_lease_time=row.first_lease_time,
        lease_time=row.lease_time,
        lease_expiry=0 if row.is_locked_out else row.lease_expiry,
        report_time=row.report_time,
        retry_of=row.retry_of,
        retry_number=row.retry_number,
    )
