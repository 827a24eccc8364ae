"""A run's state as rows: its large parts, its log, and the candidates that it proposes."""

import sqlalchemy as sa
from msgspec.structs import fields

from bcemo_server.engine.log import Entry
from bcemo_server.engine.standings import Standings
from bcemo_server.engine.state import RunState
from bcemo_server.problems.problem import Problem
from bcemo_server.store.candidates import add_candidates
from bcemo_server.store.encoding import decode, encode
from bcemo_server.store.records import RunRecord
from bcemo_server.store.schema import log, parts

PartRows = list[dict[str, object]]

FIRST_PAGE_PART = "first_page"
_PART_TYPES = {
    field.name: field.type
    for field in fields(RunState)
    if field.name in ("population", "archive", "feasibility", "learner")
}

_RUN, _PART = sa.bindparam("run", type_=sa.Text), sa.bindparam("part", type_=sa.Text)
_ADD_PART = parts.insert().values(run_id=_RUN, name=_PART)
_SWAP_PART = parts.update().where(parts.c.run_id == _RUN, parts.c.name == _PART)
_NEWER_PARTS = sa.select(parts.c.name, parts.c.content).where(
    parts.c.run_id == _RUN,
    parts.c.name != FIRST_PAGE_PART,
    parts.c.revision > sa.bindparam("known"),
)
_ADD_ENTRY = log.insert()
_LOG = (
    sa.select(log.c.content, log.c.create_time)
    .where(log.c.run_id == _RUN, log.c.position >= sa.bindparam("start"))
    .order_by(log.c.position)
)


def read(connection: sa.Connection, record: RunRecord, earlier: RunState | None) -> RunState:
    """Takes from an `earlier` state of the run whatever has not changed since."""
    settings, progress = record.summary.settings, record.summary.progress
    known, entries, found = 0, list[Entry](), {}
    # A database that was restored from a copy may be behind.
    if earlier is not None and earlier.progress.revision <= progress.revision:
        known, entries = earlier.progress.revision, list(earlier.log)
        found = {name: getattr(earlier, name) for name in _PART_TYPES}
    if known < progress.revision:
        newer = connection.execute(_NEWER_PARTS, {"run": record.id, "known": known})
        found |= {name: decode(content, _PART_TYPES[name]) for name, content in newer}
        entries += [entry for entry, _ in timed_log(connection, record.id, len(entries))]
    return RunState(settings, progress, query=record.query, log=tuple(entries), **found)


def timed_log(connection: sa.Connection, run_id: str, start: int) -> list[tuple[Entry, int]]:
    rows = connection.execute(_LOG, {"run": run_id, "start": start})
    return [(decode(content, Entry), time) for content, time in rows]


def changed_parts(run_id: str, old: RunState | None, state: RunState, problem: Problem) -> PartRows:
    """Apart from writing them, so that no lock is held while the population is ranked."""
    changed = {
        name: getattr(state, name)
        for name in _PART_TYPES
        if old is None or getattr(state, name) is not getattr(old, name)
    }
    if "population" in changed or "learner" in changed:
        changed[FIRST_PAGE_PART] = Standings(state.population, state.learner).first_page(problem)
    return [
        {"run": run_id, "part": name, "revision": state.progress.revision, "content": encode(part)}
        for name, part in changed.items()
    ]


def add_parts(connection: sa.Connection, rows: PartRows) -> None:
    connection.execute(_ADD_PART, rows)


def swap_parts(connection: sa.Connection, rows: PartRows) -> None:
    if rows:
        connection.execute(_SWAP_PART, rows)


def append(connection: sa.Connection, run_id: str, state: RunState, logged: int, now: int) -> None:
    """Adds the log entries after the first `logged`, and any new candidates."""
    entries = [
        {"run_id": run_id, "position": i, "create_time": now, "content": encode(entry)}
        for i, entry in enumerate(state.log[logged:], logged)
    ]
    if entries:
        connection.execute(_ADD_ENTRY, entries)
    if state.proposal:
        add_candidates(connection, run_id, state.proposal, state.progress.proposed_count)
