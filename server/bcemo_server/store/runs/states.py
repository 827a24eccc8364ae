"""A run's state as rows: its parts, its log, and the candidates that it proposes."""

import secrets
from typing import Any

import sqlalchemy as sa
from cachetools import LRUCache
from msgspec import Struct

from bcemo_server.engine.people.log import Entry, Query
from bcemo_server.engine.people.participant import Participant, QueryCounts
from bcemo_server.engine.people.roster import Group
from bcemo_server.engine.results.standings import Standings
from bcemo_server.engine.state import RunState
from bcemo_server.preferences.kinds import StoredLearner
from bcemo_server.problems.problem import Problem
from bcemo_server.search.feasibility import Feasibility
from bcemo_server.search.population import Population, Solutions
from bcemo_server.store.encoding import decode, encode
from bcemo_server.store.records import Loaded, LogRow, Part, RunRecord
from bcemo_server.store.runs.offering import add_candidates, settle_streak
from bcemo_server.store.tables import CANDIDATE_BYTES, log, parts
from bcemo_server.surrogates.history import History

PartRows = list[dict[str, Any]]


class _ParticipantPart(Struct, frozen=True):
    """The rest of a participant is stored apart, since it is large and changes less often."""

    counts: QueryCounts
    query: Query | None


FIRST_PAGE_PART = "first_page"
_RANKED_BY = "population", "archive", "learner"
# A participant's two parts are named as in "learner/ID".
_PART_TYPES: dict[str, Any] = {
    "population": Population,
    "archive": Solutions,
    "feasibility": Feasibility,
    "history": History,
    "participant": _ParticipantPart,
    "learner": StoredLearner,
}

# By stamp, the learners that this process wrote last. The search that follows an answer so finds
# the value model that the answer's call has prepared, which a decoded copy would lack.
_written_learners: LRUCache[int, Part] = LRUCache(maxsize=8)

_RUN, _PART = sa.bindparam("run", type_=sa.Text), sa.bindparam("part", type_=sa.Text)
_ADD_PART = parts.insert().values(run_id=_RUN, name=_PART)
_SWAP_PART = parts.update().where(parts.c.run_id == _RUN, parts.c.name == _PART)
_STAMPS = sa.select(parts.c.name, parts.c.stamp).where(
    parts.c.run_id == _RUN, parts.c.name != FIRST_PAGE_PART
)
_CONTENTS = sa.select(parts.c.name, parts.c.stamp, parts.c.content).where(
    parts.c.run_id == _RUN, parts.c.name.in_(sa.bindparam("names", expanding=True))
)
_ADD_ENTRY = log.insert()
_LOG = (
    sa.select(log.c.participant_id, log.c.content, log.c.create_time)
    .where(log.c.run_id == _RUN, log.c.position >= sa.bindparam("start"))
    .order_by(log.c.position)
)


def read(connection: sa.Connection, record: RunRecord, earlier: Loaded | None) -> Loaded:
    """Takes from an `earlier` load whatever is still the same.

    Revisions alone cannot tell, since they repeat once a database is restored from a copy.
    """
    if earlier and earlier.record.version == record.version:
        return earlier
    found = _read_parts(connection, record.id, earlier.parts if earlier else {})
    rows = _read_log(connection, record.id, earlier.log_rows if earlier else ())
    ids = [name.partition("/")[2] for name in found if name.startswith("participant/")]
    state = RunState(
        record.summary.settings,
        record.summary.progress,
        found["population"].value,
        found["archive"].value,
        found["feasibility"].value,
        {name: _participant(name, found, rows) for name in ids},
        history=found["history"].value if "history" in found else None,
        group=Group(record.roster) if record.roster else None,
    )
    return Loaded(record, state, found, rows)


def _participant(name: str, found: dict[str, Part], rows: tuple[LogRow, ...]) -> Participant:
    own, learner = found[f"participant/{name}"].value, found[f"learner/{name}"].value
    entries = tuple(row.entry for row in rows if row.participant_id == name)
    return Participant(name, learner, own.counts, own.query, entries)


def _read_parts(
    connection: sa.Connection, run_id: str, earlier: dict[str, Part]
) -> dict[str, Part]:
    stamps = connection.execute(_STAMPS, {"run": run_id}).all()
    found = {n: earlier[n] for n, stamp in stamps if n in earlier and earlier[n].stamp == stamp}
    found |= {n: _written_learners[stamp] for n, stamp in stamps if stamp in _written_learners}
    if names := [name for name, _ in stamps if name not in found]:
        for name, stamp, content in connection.execute(_CONTENTS, {"run": run_id, "names": names}):
            found[name] = Part(stamp, decode(content, _PART_TYPES[name.partition("/")[0]]))
    return found


def _read_log(
    connection: sa.Connection, run_id: str, earlier: tuple[LogRow, ...]
) -> tuple[LogRow, ...]:
    """The last of the `earlier` rows is read again. If its time differs, so may all the others."""
    kept = earlier[:-1]
    rows = log_rows(connection, run_id, len(kept))
    if kept and not (rows and rows[0].create_time == earlier[-1].create_time):
        return _read_log(connection, run_id, ())
    return (*kept, *rows)


def log_rows(connection: sa.Connection, run_id: str, start: int) -> list[LogRow]:
    rows = connection.execute(_LOG, {"run": run_id, "start": start})
    return [LogRow(name, decode(content, Entry), time) for name, content, time in rows]


def changed_parts(run_id: str, old: RunState | None, state: RunState, problem: Problem) -> PartRows:
    """The rows to write. They are made beforehand, so that no lock is held meanwhile."""
    changed: dict[str, object] = {
        name: getattr(state, name)
        for name in ("population", "archive", "feasibility", "history")
        if getattr(state, name) is not getattr(old, name, None)
    }
    for name, person in state.participants.items():
        before = old.participants[name] if old else None
        if not (before and person.counts is before.counts and person.query is before.query):
            changed[f"participant/{name}"] = _ParticipantPart(person.counts, person.query)
        if not (before and person.learner is before.learner):
            changed[f"learner/{name}"] = person.learner
    is_ranked_on_reading = old and state.group  # Since its members change the ranking too.
    if not is_ranked_on_reading and any(name.startswith(_RANKED_BY) for name in changed):
        changed[FIRST_PAGE_PART] = Standings.of(state).first_page(problem)
    stamped = {name: Part(secrets.randbits(63), value) for name, value in changed.items()}
    _written_learners.update({p.stamp: p for n, p in stamped.items() if n.startswith("learner/")})
    return [
        {"run": run_id, "part": name, "stamp": stamp, "content": encode(value)}
        for name, (stamp, value) in stamped.items()
    ]


def byte_count(rows: PartRows, state: RunState) -> int:
    """The rough size of these parts and of new candidates, by which SQLite paces large writes."""
    designs = state.proposal.designs if state.proposal else ()
    candidates = sum(design.nbytes + CANDIDATE_BYTES for design in designs)
    return sum(len(row["content"]) for row in rows) + candidates


def add_parts(connection: sa.Connection, rows: PartRows) -> None:
    connection.execute(_ADD_PART, rows)


def swap_parts(connection: sa.Connection, rows: PartRows) -> None:
    if rows:
        connection.execute(_SWAP_PART, rows)


def append(
    connection: sa.Connection, run_id: str, old: RunState | None, state: RunState, now: int
) -> None:
    """Adds the log entries and the candidates that `old` lacks."""
    logged = {name: len(person.log) for name, person in old.participants.items()} if old else {}
    entries = [
        {"run_id": run_id, "participant_id": name, "create_time": now, "content": encode(entry)}
        for name, person in state.participants.items()
        for entry in person.log[logged.get(name, 0) :]
    ]
    if entries:
        numbered = enumerate(entries, sum(logged.values()))
        connection.execute(_ADD_ENTRY, [entry | {"position": i} for i, entry in numbered])
    if state.proposal:
        add_candidates(connection, run_id, state.proposal, state.progress.proposed_count)
    if old:
        settle_streak(connection, run_id, old.progress, state.progress)
