"""Reads and writes the members of a group, each in a row of their own.

A member's change is guarded by that member's revision, and adds its difference to the run's roster.
It locks the run's row for that, but leaves the run's revision alone, so it loses to nobody else's
answer and to no search.
"""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import sqlalchemy as sa
from msgspec.structs import replace

from bcemo_server.engine.people.log import Entry
from bcemo_server.engine.people.roster import Roster, Turnout
from bcemo_server.engine.seats import Seat
from bcemo_server.engine.state import Summary
from bcemo_server.errors import Code, ConflictError, RefusalError, quoted
from bcemo_server.identities import Role
from bcemo_server.store import receipts
from bcemo_server.store.database import Database
from bcemo_server.store.encoding import decode, encode
from bcemo_server.store.records import Loaded, LogRow, Member, Outline, Receipt, RunRecord
from bcemo_server.store.runs import members as member_rows
from bcemo_server.store.runs import states
from bcemo_server.store.runs.deleting import DELETED
from bcemo_server.store.runs.listing import matcher
from bcemo_server.store.runs.run_store import not_found, read_record
from bcemo_server.store.tables import member_log, members, runs, tokens

_IDS_AT_ONCE = 500

_RUN, _MEMBER = sa.bindparam("run", type_=sa.Text), sa.bindparam("member", type_=sa.Text)
_row, _entry = members.c, member_log.c
_IS_MEMBER = (_row.run_id == _RUN) & (_row.id == _MEMBER)
_IS_OWN_ENTRY = (_entry.run_id == _RUN) & (_entry.member_id == _MEMBER)
_MEMBERS = sa.select(*(column for column in _row if column.name not in ("voice", "seat"))).where(
    _row.run_id == _RUN
)
_ONE = _MEMBERS.where(_row.id == _MEMBER)
_WITH_SEAT = _ONE.add_columns(_row.seat)
_NAMED = _MEMBERS.where(_row.id.in_(sa.bindparam("ids", expanding=True)))
_MISSING = (
    sa.select(_row.display_name)
    .where(_row.run_id == _RUN, _row.voice_stamp.is_(None))
    .order_by(_row.number)
)
_LOG = sa.select(_entry.content, _entry.create_time).where(_IS_OWN_ENTRY).order_by(_entry.position)
_CHANGE = members.update().where(_IS_MEMBER)
_SWAP = _CHANGE.where(
    _row.revision == sa.bindparam("expected"), _row.number == sa.bindparam("same_number")
)
_ADD_ENTRY = member_log.insert()
_LOCK = (
    sa.select(runs.c.roster, runs.c.summary)
    .where(runs.c.id == _RUN, runs.c.revision != DELETED)
    .with_for_update(key_share=True)  # The weaker lock, which lets others add rows of the run.
)
_SWAP_ROSTER = runs.update().where(runs.c.id == _RUN)
_REVISIONS = (
    sa.select(_row.id, _row.revision + runs.c.revision)
    .join_from(members, runs)
    .where(_row.run_id == _RUN, runs.c.revision != DELETED)
    .where(_row.id.in_(sa.bindparam("ids", expanding=True)))
)


class Seated(NamedTuple):
    """One member and the group's run, as one snapshot had them. The run has no voices."""

    run: Loaded
    member: Member
    seat: Seat | None  # None until they have begun.
    log_rows: tuple[LogRow, ...]
    receipt: Receipt | None


class Locked:
    """A transaction that holds a group's row. Changes to `roster` are stored with it."""

    def __init__(self, connection: sa.Connection, run_id: str, now: int) -> None:
        self._connection, self._run_id, self._now = connection, run_id, now
        if (row := connection.execute(_LOCK, {"run": run_id}).first()) is None:
            raise not_found(run_id)
        self.roster: Roster = decode(row.roster, Roster)
        self.summary: Summary = decode(row.summary, Summary)

    def named(self, ids: Sequence[str]) -> dict[str, Member]:
        return _named(self._connection, self._run_id, ids)

    def member(self, member_id: str) -> Member:
        return _member(_one(self._connection, _ONE, self._run_id, member_id))

    def has_receipt(self, receipt: Receipt | None) -> bool:
        return receipts.find_repeat(self._connection, self._run_id, receipt) is not None

    def add(self, added: Sequence[Member]) -> None:
        if added:
            numbered, self.roster = enrolled(added, self.roster, self._now)
            member_rows.add(self._connection, self._run_id, numbered)
            self._count(Turnout(), Turnout(), is_heard=False)

    def change(self, old: Member, display_name: str, weight: float) -> None:
        if (display_name, weight) == (old.display_name, old.weight):
            return
        row = {"display_name": display_name, "weight": weight, "revision": old.revision + 1}
        if has_voice := bool(old.turnout.answered):
            row["voice_stamp"] = secrets.randbits(63)
        self._connection.execute(_CHANGE, self._key(old) | row)
        self._count(Turnout(), Turnout(), is_heard=has_voice and weight != old.weight)

    def remove(self, member_id: str) -> None:
        old = self.member(member_id)
        own_tokens = sa.and_(
            tokens.c.run_id == _RUN,
            tokens.c.participant_id == _MEMBER,
            tokens.c.role == Role.DECISION_MAKER.value,
        )
        for statement in (
            members.delete().where(_IS_MEMBER),
            member_log.delete().where(_IS_OWN_ENTRY),
            tokens.update().where(own_tokens).values(revoked=True),
        ):
            self._connection.execute(statement, self._key(old))
        # Or the first request of someone who is added under the same id might pass for a repeat.
        receipts.delete_scope(self._connection, self._run_id, receipt_scope(member_id))
        self._count(old.turnout, Turnout(), is_heard=bool(old.turnout.answered))

    def swap(self, old: Member, new: Member, blobs: dict[str, object]) -> None:
        """Raises ConflictError if the member has changed since `old` was read."""
        expected = {"expected": old.revision, "same_number": old.number}
        row = self._key(old) | expected | member_rows.columns(new) | blobs
        if not self._connection.execute(_SWAP, row).rowcount:
            raise ConflictError
        self._count(old.turnout, new.turnout, is_heard="voice" in blobs)

    def _key(self, member: Member) -> dict[str, object]:
        return {"run": self._run_id, "member": member.id}

    def _count(self, old: Turnout, new: Turnout, is_heard: bool) -> None:
        roster = self.roster = replace(
            self.roster,
            turnout=self.roster.turnout.plus(new).plus(old, -1),
            changes=self.roster.changes + 1,
            voice_changes=self.roster.voice_changes + is_heard,
            update_time=self._now,
        )
        row = {"run": self._run_id, "roster": encode(roster), "member_changes": roster.changes}
        self._connection.execute(_SWAP_ROSTER, row)


class GroupStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def record(self, run_id: str, member_id: str) -> tuple[RunRecord, Member]:
        with self._database.reading() as connection:
            record = read_record(connection, run_id)
            return record, _member(_one(connection, _ONE, run_id, member_id))

    def load(
        self, run_id: str, member_id: str, receipt: Receipt | None, earlier: Loaded | None
    ) -> Seated:
        """Of the run it reads only what has changed since `earlier`, and no other member."""
        with self._database.reading() as connection:
            run = states.read(connection, read_record(connection, run_id), earlier)
            row = _one(connection, _WITH_SEAT, run_id, member_id)
            rows = tuple(_log_rows(connection, run_id, member_id)) if row.seat else ()
            repeat = receipts.find_repeat(connection, run_id, receipt)
        if seat := row.seat and decode(row.seat, Seat):
            seat = replace(seat, person=replace(seat.person, log=tuple(r.entry for r in rows)))
        return Seated(run, _member(row), seat, rows, repeat)

    def log(self, run_id: str, member_id: str) -> list[LogRow]:
        with self._database.reading() as connection:
            return _log_rows(connection, run_id, member_id)

    def listed(
        self, run_id: str, start: int, count: int, search: str = "", is_missing: bool = False
    ) -> list[Member]:
        """Those whose number is `start` or more, in the order in which they were added."""
        chosen = _MEMBERS.where(_row.number >= start).order_by(_row.number)
        if is_missing:
            chosen = chosen.where(_row.voice_stamp.is_(None))
        with self._database.reading() as connection:
            if search.strip():
                names = chosen.with_only_columns(_row.id, _row.display_name)
                rows, matches = connection.execute(names, {"run": run_id}).all(), matcher(search)
                chosen = chosen.where(_row.id.in_([i for i, name in rows if matches(name)][:count]))
            return list(map(_member, connection.execute(chosen.limit(count), {"run": run_id})))

    def named(self, run_id: str, ids: Sequence[str]) -> dict[str, Member]:
        with self._database.reading() as connection:
            return _named(connection, run_id, ids)

    def missing_names(self, run_id: str, count: int) -> list[str]:
        """Of the first members whose answers have shown no taste."""
        with self._database.reading() as connection:
            return list(connection.scalars(_MISSING.limit(count), {"run": run_id}))

    def revisions(self, run_id: str, ids: Sequence[str]) -> dict[str, int]:
        """Of these members' own views of the run."""
        with self._database.reading() as connection:
            return dict(_in_batches(connection, _REVISIONS, run_id, ids))

    @contextmanager
    def locked(self, run_id: str, now: int) -> Iterator[Locked]:
        with self._database.writing() as connection:
            yield Locked(connection, run_id, now)

    def commit(self, old: Seated, new: Member, seat: Seat, receipt: Receipt | None) -> None:
        """Raises ConflictError if the member has changed, or the run has been closed."""
        run_id, now, logged = old.run.record.id, new.update_time, len(old.log_rows)
        blobs = _blobs(old.seat, seat)  # Made beforehand, so that no lock is held meanwhile.
        key = {"run_id": run_id, "member_id": new.id, "create_time": now}
        entries = [
            key | {"position": position, "content": encode(entry)}
            for position, entry in enumerate(seat.person.log[logged:], logged)
        ]
        with self._database.writing() as connection:
            group = Locked(connection, run_id, now)
            if group.summary.progress.has_stopped_asking:
                raise ConflictError
            group.swap(old.member, new, blobs)
            if entries:
                connection.execute(_ADD_ENTRY, entries)
            if receipt is not None and old.receipt is None:
                receipts.add(connection, run_id, receipt, now)


def enrolled(added: Sequence[Member], roster: Roster, now: int) -> tuple[list[Member], Roster]:
    """The new members with their numbers, and the roster with them."""
    numbered = enumerate(added, roster.added_count)
    turnout = roster.turnout.plus(Turnout(members=len(added)))
    roster = replace(roster, turnout=turnout, added_count=roster.added_count + len(added))
    return [replace(one, number=number, update_time=now) for number, one in numbered], roster


def receipt_scope(member_id: str) -> str:
    """What a member's request ids are stored behind. The length keeps any two apart."""
    return f"member {len(member_id)} {member_id} "


def no_member(member_id: str) -> RefusalError:
    message = f"the run has no participant {quoted(member_id)}"
    return RefusalError(Code.NOT_FOUND, "PARTICIPANT_NOT_FOUND", message, "participant_id")


def _blobs(old: Seat | None, seat: Seat) -> dict[str, object]:
    person, learner = seat.person, seat.person.learner
    blobs: dict[str, object] = {"seat": encode(replace(seat, person=replace(person, log=())))}
    if old and old.person.learner is learner:
        return blobs
    if learner.value_model:
        taste = member_rows.Taste(learner.reliability(person.history()), learner.thinned())
        return blobs | {"voice": encode(taste), "voice_stamp": secrets.randbits(63)}
    had_voice = old and old.person.learner.value_model
    return blobs | {"voice": None, "voice_stamp": None} if had_voice else blobs


def _one(connection: sa.Connection, select: sa.Executable, run_id: str, member_id: str) -> Any:
    if (row := connection.execute(select, {"run": run_id, "member": member_id}).first()) is None:
        raise no_member(member_id)
    return row


def _named(connection: sa.Connection, run_id: str, ids: Sequence[str]) -> dict[str, Member]:
    return {row.id: _member(row) for row in _in_batches(connection, _NAMED, run_id, ids)}


def _in_batches(
    connection: sa.Connection, select: sa.Executable, run_id: str, ids: Sequence[str]
) -> Iterator[Any]:
    for start in range(0, len(ids), _IDS_AT_ONCE):
        yield from connection.execute(select, {"run": run_id, "ids": ids[start:][:_IDS_AT_ONCE]})


def _log_rows(connection: sa.Connection, run_id: str, member_id: str) -> list[LogRow]:
    rows = connection.execute(_LOG, {"run": run_id, "member": member_id})
    return [LogRow(member_id, decode(content, Entry), time) for content, time in rows]


def _member(row: Any) -> Member:
    outline = decode(row.outline, Outline | None)
    return Member(
        row.id, row.display_name, row.weight, row.number, row.revision, row.update_time, outline
    )
