"""Adds an external run's candidates, within the transaction of the change that proposes them."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import sqlalchemy as sa

from bcemo_server.arrays import Floats, row_keys
from bcemo_server.engine.state import Progress, Proposal
from bcemo_server.store.encoding import encode
from bcemo_server.store.records import Given
from bcemo_server.store.runs import tallies
from bcemo_server.store.tables import UNLEASED, candidates

_row = candidates.c
_OF_RUN = _row.run_id == sa.bindparam("run", type_=sa.Text)
_CHANGE = candidates.update().where(_OF_RUN, _row.number == sa.bindparam("key"))
_LABEL = candidates.update().where(_OF_RUN, _row.digest == sa.bindparam("key"), _row.number >= 0)
_LABELS = sa.select(_row.number, _row.label).where(_OF_RUN, _row.label.is_not(None))


def add_candidates(connection: sa.Connection, run_id: str, proposal: Proposal, end: int) -> None:
    """Numbers the designs up to `end`."""
    rows = _rows(run_id, proposal.designs, end)
    if proposal.retried:
        labels = dict(connection.execute(_LABELS, {"run": run_id}).tuples().all())
        for row, failed in zip(rows, proposal.retried, strict=True):
            row.update(retry_of=failed, label=labels.get(failed))
        links = [{"run": run_id, "key": r["retry_of"], "retry_number": r["number"]} for r in rows]
        connection.execute(_CHANGE, sorted(links, key=lambda link: link["key"]))
    if rows:
        connection.execute(candidates.insert(), rows)


def add_starting(connection: sa.Connection, run_id: str, given: Sequence[Given]) -> None:
    """For a new run, whose first candidates have been added.

    Each starting solution with a result gets a row, numbered below 0, even if it repeats a design.
    One without a result is among the candidates, and only gives that its label.
    """
    if known := [one for one in given if one.result]:
        rows = _rows(run_id, np.array([one.design for one in known]), 0)
        for row, one in zip(rows, known, strict=True):
            row.update(position=row["number"], result=encode(one.result), label=one.label or None)
        connection.execute(candidates.insert(), rows)
    if named := [one for one in reversed(given) if one.label and not one.result]:
        pairs = zip(digests(np.array([one.design for one in named])), named, strict=True)
        connection.execute(_LABEL, [{"run": run_id, "key": k, "label": g.label} for k, g in pairs])
    tallies.add(connection, run_id, tallies.Tally(starting_count=len(known)))


def settle_streak(connection: sa.Connection, run_id: str, old: Progress, new: Progress) -> None:
    """Tells the tally if the owner has retried the failures, or has gone on without them."""
    is_retry = new.retried_count > old.retried_count
    if is_retry or (old.is_paused and not new.is_paused):
        tally = tallies.read(connection, run_id, lock=True)
        tally = tally.after_retry() if is_retry else tally.accepting_streak()
        tallies.write(connection, run_id, tally)


def digests(designs: Floats) -> list[bytes]:
    return [hashlib.blake2b(key, digest_size=16).digest() for key in row_keys(designs + 0.0)]


def _rows(run_id: str, designs: Floats, end: int) -> list[dict[str, Any]]:
    numbers = range(end - len(designs), end)
    unleased = {"run_id": run_id, "lease_expiry": UNLEASED, "lease_count": 0, "expiry_count": 0}
    return [
        unleased | {"number": number, "digest": digest, "design": encode(design)}
        for number, digest, design in zip(numbers, digests(designs), designs, strict=True)
    ]
