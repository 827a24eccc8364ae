"""Reads and writes runs. Every change is one transaction, guarded by the run's revision."""

from collections.abc import Callable, Generator, Sequence
from typing import Any

import sqlalchemy as sa
from msgspec.structs import replace

from bcemo_server.engine.people.log import Query
from bcemo_server.engine.people.roster import Roster
from bcemo_server.engine.results.standings import Page
from bcemo_server.engine.state import RunState, Summary
from bcemo_server.errors import Code, ConflictError, RefusalError, quoted
from bcemo_server.identities import Grant
from bcemo_server.problems.captions import PackedCaptions
from bcemo_server.problems.kinds import ProblemSpec
from bcemo_server.problems.problem import Problem
from bcemo_server.problems.schema import ProblemSchema
from bcemo_server.store import receipts
from bcemo_server.store.database import Database
from bcemo_server.store.encoding import decode, encode
from bcemo_server.store.records import Given, Loaded, LogRow, Member, Receipt, RunRecord
from bcemo_server.store.runs import deleting, listing, members, offering, states
from bcemo_server.store.runs.candidates import CandidateStore
from bcemo_server.store.runs.evaluations import EvaluationStore
from bcemo_server.store.runs.pictures import PictureStore, StoredPicture, add_pictures, size_of
from bcemo_server.store.tables import parts, problems, runs
from bcemo_server.store.tokens import TokenStore

_IDS_AT_ONCE = 1000
_RECORDS_AT_ONCE = 50
# SQLite never delays a commit up to this size, since a person may be waiting for it.
_UNPACED_BYTES = 16_000_000

# Built once, since building a statement costs more than running it.
_RUN, _KEY = sa.bindparam("run", type_=sa.Text), sa.bindparam("key", type_=sa.Text)
_RECORDS = sa.select(runs, problems.c.outline).join_from(runs, problems)
_RECORD = _RECORDS.where(runs.c.id == _RUN)
_CREATED_BY = _RECORDS.where(
    runs.c.owner == sa.bindparam("owner"), runs.c.create_request_id == _KEY
)
_OWNER = sa.select(runs.c.owner).where(runs.c.id == _RUN, runs.c.revision != deleting.DELETED)
_REVISIONS = sa.select(runs.c.id, runs.c.revision + runs.c.member_changes).where(
    runs.c.revision != deleting.DELETED
)
_IS_GROUP = _OWNER.add_columns(runs.c.roster.is_not(None).label("is_group"))
_SPEC = sa.select(problems.c.spec).where(problems.c.run_id == _RUN)
_WITH_FIRST_PAGE = (
    _RECORD.add_columns(parts.c.content)
    .join_from(runs, parts)
    .where(parts.c.name == states.FIRST_PAGE_PART)
)
_SWAP_RUN = runs.update().where(runs.c.id == _RUN, runs.c.revision == sa.bindparam("expected"))
_SWAP_UNCLAIMED = _SWAP_RUN.where(runs.c.claim_expiry <= sa.bindparam("now"))
_SWAP_PROBLEM = problems.update().where(problems.c.run_id == _RUN)
_CLAIM = runs.update().where(runs.c.id == _RUN)


class RunStore:
    def __init__(self, database: Database) -> None:
        self.database = self._database = database
        self.candidates = CandidateStore(database)
        self.evaluations = EvaluationStore(database)
        self.pictures = PictureStore(database)
        self.tokens = TokenStore(database)

    def create(
        self,
        record: RunRecord,
        spec: ProblemSpec,
        problem: Problem,
        state: RunState,
        receipt: Receipt | None,
        given: Sequence[Given] = (),
        pictures: Sequence[StoredPicture] = (),
        group: Sequence[Member] = (),
    ) -> None:
        """Raises ConflictError if the receipt's request id has created a run already."""
        run = {
            "id": record.id,
            "owner": record.owner,
            "create_request_id": receipt and receipt.request_id,
            "create_digest": receipt and receipt.digest,
            "create_time": record.create_time,
            "roster": record.roster and encode(record.roster),
            **_changing_columns(record),
        }
        stated = {"run_id": record.id, "outline": encode(record.schema), "spec": encode(spec)}
        state_parts = states.changed_parts(record.id, None, state, problem)
        byte_count = len(stated["spec"]) + states.byte_count(state_parts, state)
        with self._database.writing(byte_count + size_of(pictures)) as connection:
            try:
                connection.execute(runs.insert(), run)
            except sa.exc.IntegrityError:
                raise ConflictError from None
            connection.execute(problems.insert(), stated)
            add_pictures(connection, record.id, pictures)
            members.add(connection, record.id, group)
            states.add_parts(connection, state_parts)
            states.append(connection, record.id, None, state, record.create_time)
            if record.schema.external:
                offering.add_starting(connection, record.id, given)

    def created_by(self, owner: str, receipt: Receipt) -> RunRecord | None:
        """The run that the receipt's request has created, if it has been here before."""
        key = {"owner": owner, "key": receipt.request_id}
        with self._database.reading() as connection:
            if (row := connection.execute(_CREATED_BY, key).first()) is None:
                return None
        receipts.checked_repeat(receipt, Receipt(receipt.request_id, row.create_digest))
        return _record(row)

    def owner(self, run_id: str) -> str:
        with self._database.reading() as connection:
            return str(_row(connection, _OWNER, run_id).owner)

    def is_group(self, run_id: str) -> bool:
        with self._database.reading() as connection:
            return bool(_row(connection, _IS_GROUP, run_id).is_group)

    def record(self, run_id: str) -> RunRecord:
        with self._database.reading() as connection:
            return read_record(connection, run_id)

    def first_page(self, run_id: str) -> tuple[RunRecord, Page]:
        with self._database.reading() as connection:
            row = _row(connection, _WITH_FIRST_PAGE, run_id)
        return _record(row), decode(row.content, Page)

    def records(
        self,
        grant: Grant,
        before: tuple[int, str] | None,
        count: int,
        wanted: listing.Filter = listing.EVERY_RUN,
    ) -> Generator[RunRecord, None, None]:
        """Up to `count` of the grant's runs, newest first, past the (create_time, id) `before`."""
        chosen = listing.newest_first(_RECORDS, grant, before).limit(count)
        # In batches, since a page of large runs is cut short long before `count`.
        chosen = chosen.execution_options(yield_per=_RECORDS_AT_ONCE)
        with self._database.reading() as connection:
            if wanted != listing.EVERY_RUN:
                ids = listing.matching_ids(connection, grant, before, count, wanted)
                chosen = chosen.where(runs.c.id.in_(ids))
            with connection.execute(chosen) as rows:
                yield from map(_record, rows)

    def spec(self, run_id: str) -> ProblemSpec:
        with self._database.reading() as connection:
            spec: ProblemSpec = decode(_row(connection, _SPEC, run_id).spec, ProblemSpec)
        return spec

    def log(self, run_id: str, participant_id: str) -> list[LogRow]:
        with self._database.reading() as connection:
            rows = states.log_rows(connection, run_id, 0)
        return [row for row in rows if row.participant_id == participant_id]

    def revisions(self, run_ids: Sequence[str]) -> dict[str, int]:
        """The revision of each of these runs that exists."""
        found: dict[str, int] = {}
        with self._database.reading() as connection:
            for start in range(0, len(run_ids), _IDS_AT_ONCE):
                chosen = runs.c.id.in_(run_ids[start : start + _IDS_AT_ONCE])
                rows = connection.execute(_REVISIONS.where(chosen))
                found.update((run_id, revision) for run_id, revision in rows)
        return found

    def load(
        self, run_id: str, receipt: Receipt | None = None, earlier: Loaded | None = None
    ) -> Loaded:
        """Given an `earlier` load, it reads only what has changed since."""
        with self._database.reading() as connection:
            loaded = states.read(connection, read_record(connection, run_id), earlier)
            loaded = members.with_voices(connection, loaded, earlier)
            return replace(loaded, receipt=receipts.find_repeat(connection, run_id, receipt))

    def commit(
        self,
        old: Loaded,
        state: RunState,
        problem: Problem,
        receipt: Receipt | None,
        now: int,
        yields: bool = False,
        new_spec: ProblemSpec | None = None,
        also: Callable[[sa.Connection], None] | None = None,
    ) -> RunRecord:
        """Stores `state` with its new log entries and `receipt`, or raises ConflictError.

        A search's commit `yields`: it also fails while a person's change holds a claim on the run,
        so that the person wins the retry. A `new_spec` is that of `problem`, which has changed.
        `also` does more in the same transaction.
        """
        if state is old.state and receipt == old.receipt:
            return old.record
        record = old.record if state is old.state else old.record.updated(now, problem, state)
        run = {"run": record.id, "expected": old.state.progress.revision}
        swap, run = (_SWAP_UNCLAIMED, run | {"now": now}) if yields else (_SWAP_RUN, run)
        changed_parts = states.changed_parts(record.id, old.state, state, problem)
        stated = {"outline": encode(record.schema), "spec": encode(new_spec)} if new_spec else {}
        byte_count = states.byte_count(changed_parts, state) + len(stated.get("spec", b""))
        with self._database.writing(byte_count * (byte_count > _UNPACED_BYTES)) as connection:
            if not connection.execute(swap, run | _changing_columns(record)).rowcount:
                raise ConflictError
            if stated:
                connection.execute(_SWAP_PROBLEM, {"run": record.id, **stated})
            states.swap_parts(connection, changed_parts)
            states.append(connection, record.id, old.state, state, now)
            if receipt is not None and receipt != old.receipt:
                write = receipts.replace if old.receipt else receipts.add
                write(connection, record.id, receipt, now)
            if also:
                also(connection)
        return record

    def claim(self, run_id: str, until: int) -> None:
        """Makes searches' commits fail until that time, or until a person's change is committed."""
        with self._database.writing() as connection:
            connection.execute(_CLAIM, {"run": run_id, "claim_expiry": until})

    def delete(self, run_id: str) -> None:
        with self._database.reading() as connection:
            _row(connection, _OWNER, run_id)
        deleting.delete_run(self._database, run_id)

    def tidy(self, now: int) -> bool:
        """Removes some of what is no longer needed, and says whether there may be more."""
        deleting.finish_deletions(self._database)
        return receipts.prune(self._database, now)


def read_record(connection: sa.Connection, run_id: str) -> RunRecord:
    return _record(_row(connection, _RECORD, run_id))


def _changing_columns(record: RunRecord) -> dict[str, Any]:
    return {
        "display_name": record.display_name,
        "labels": encode(record.labels) if record.labels else None,
        "update_time": record.update_time,
        "revision": record.summary.progress.revision,
        "claim_expiry": 0,
        "summary": encode(record.summary),
        "query": encode(record.query),
        "query_notes": encode(record.query_captions),
    }


def _row(connection: sa.Connection, select: sa.Executable, run_id: str) -> Any:
    if (row := connection.execute(select, {"run": run_id}).first()) is None:
        raise not_found(run_id)
    return row


def _record(row: Any) -> RunRecord:
    return RunRecord(
        row.id,
        row.owner,
        row.display_name,
        row.create_time,
        row.update_time,
        decode(row.outline, ProblemSchema),
        decode(row.summary, Summary),
        decode(row.query, Query | None),
        decode(row.query_notes, PackedCaptions),
        labels=listing.stored_labels(row.labels),
    ).with_roster(row.roster and decode(row.roster, Roster))


def not_found(run_id: str) -> RefusalError:
    return RefusalError(Code.NOT_FOUND, "RUN_NOT_FOUND", f"there is no run {quoted(run_id)}")
