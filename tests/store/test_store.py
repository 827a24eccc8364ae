"""The store's contract."""

import numpy as np
import pytest
import sqlalchemy as sa
from msgspec.structs import replace

from bcemo_server.engine import answering
from bcemo_server.engine.generations import starting
from bcemo_server.engine.settings import Settings
from bcemo_server.errors import Code, ConflictError, RefusalError
from bcemo_server.identities import Grant, Role
from bcemo_server.preferences.answers import Best
from bcemo_server.problems.suites.benchmark import BenchmarkSpec
from bcemo_server.store import tables
from bcemo_server.store.encoding import decode, encode
from bcemo_server.store.records import Receipt, RunRecord
from bcemo_server.store.runs import deleting
from bcemo_server.store.runs.run_store import RunStore
from tests.support import at_once

SPEC = BenchmarkSpec("tnk")
PROBLEM = SPEC.build()


def create(store):
    state = starting.start(PROBLEM, Settings(seed=1, initial_generations=0))
    store.create(RunRecord.new("r", "ada", "", 1, PROBLEM, state), SPEC, PROBLEM, state, None)


@pytest.fixture
def store(database):
    """Holds the run "r", which has a query open."""
    create(runs := RunStore(database))
    return runs


def answered(loaded, place=0):
    person = loaded.state.sole_participant
    return answering.answer_query(loaded.state, person, person.query, Best(place))


def test_state_comes_back_as_it_was_committed(store):
    loaded = store.load("r")
    state = answered(loaded)
    store.commit(loaded, state, PROBLEM, Receipt("a", b"digest", "p1"), now=2)
    again = store.load("r", Receipt("a", b"digest"))
    assert encode(again.state) == encode(state)
    assert (again.receipt.preference_id, again.record.update_time) == ("p1", 2)


def test_load_after_an_earlier_one_gives_the_same_and_rereads_only_what_changed(store):
    first = store.load("r")
    store.commit(first, answered(first), PROBLEM, None, now=2)
    second = store.load("r", earlier=first)
    assert encode(second.state) == encode(store.load("r").state)
    assert second.state.feasibility is first.state.feasibility
    assert store.load("r", earlier=second).state is second.state


@pytest.mark.parametrize("more", [0, 1])
def test_load_forgets_what_a_restored_database_never_held(store, more):
    def answer(place, now):
        loaded = store.load("r")
        state = answered(loaded, place)
        asked_again = replace(state.sole_participant, query=loaded.state.sole_participant.query)
        store.commit(loaded, state.with_participant(asked_again), PROBLEM, None, now)

    answer(0, now=2)
    answer(0, now=3)
    lost = store.load("r")
    store.delete("r")
    create(store)
    for i in range(2 + more):
        answer(1, now=4 + i)
    assert encode(store.load("r", earlier=lost).state) == encode(store.load("r").state)


def test_stale_writer_changes_nothing(store):
    loaded = store.load("r")
    store.commit(loaded, answered(loaded, 0), PROBLEM, None, now=2)
    with pytest.raises(ConflictError):
        store.commit(loaded, answered(loaded, 1), PROBLEM, Receipt("late", b""), now=3)
    again = store.load("r", Receipt("late", b""))
    assert ([row.entry.answer for row in again.log_rows], again.receipt) == ([Best(0)], None)


def test_deleting_a_run_leaves_no_row(store, database):
    loaded = store.load("r")
    store.commit(loaded, answered(loaded), PROBLEM, Receipt("a", b""), now=2)
    store.delete("r")
    with database.reading() as connection:
        of_runs = set(tables.metadata.sorted_tables) - {tables.version}
        assert not any(connection.execute(table.select()).all() for table in of_runs)


def test_of_writers_at_once_exactly_one_wins(store):
    loaded = store.load("r")
    states = [answered(loaded, place % 2) for place in range(6)]
    outcomes = at_once(
        [lambda s=state: store.commit(loaded, s, PROBLEM, None, 2) for state in states],
        ConflictError,
    )
    [winner] = [
        s for s, outcome in zip(states, outcomes, strict=True) if isinstance(outcome, RunRecord)
    ]
    assert encode(store.load("r").state) == encode(winner)


def test_request_id_is_taken_once_even_if_the_state_is_unchanged(store):
    loaded = store.load("r")
    store.commit(loaded, loaded.state, PROBLEM, Receipt("a", b"first"), now=2)
    with pytest.raises(ConflictError):
        store.commit(loaded, answered(loaded), PROBLEM, Receipt("a", b"second"), now=3)
    again = store.load("r", Receipt("a", b"first"))
    assert (again.receipt.digest, again.log_rows) == (b"first", ())


def test_deleted_run_cannot_be_written_or_read(store):
    loaded = store.load("r")
    store.delete("r")
    with pytest.raises(ConflictError):
        store.commit(loaded, answered(loaded), PROBLEM, None, now=2)
    with pytest.raises(RefusalError, match="there is no run"):
        store.load("r")
    assert store.revisions(["r"]) == {}


def test_listing_is_newest_first_and_holds_only_what_the_grant_covers(store):
    def listed(grant, before=None):
        return [record.id for record in store.records(grant, before, 9)]

    loaded, late = store.load("r"), 2**52
    for run_id, owner in (("a", "ada"), ("b", "ada"), ("c", "bob")):
        record = replace(loaded.record, id=run_id, owner=owner, create_time=late)
        store.create(record, SPEC, PROBLEM, loaded.state, None)
    assert listed(Grant("ada")) == ["b", "a", "r"]
    assert listed(Grant("ada"), before=(late, "b")) == ["a", "r"]
    assert listed(Grant("ada", Role.DECISION_MAKER, "a")) == ["a"]


def test_request_id_creates_one_run_for_each_owner(store):
    def create(run_id, owner):
        record = replace(loaded.record, id=run_id, owner=owner)
        store.create(record, SPEC, PROBLEM, loaded.state, Receipt("once", b"digest"))

    loaded = store.load("r")
    create("a", "ada")
    create("b", "bob")
    with pytest.raises(ConflictError):
        create("c", "ada")
    assert [store.created_by(owner, Receipt("once", b"digest")).id for owner in ("ada", "bob")] == [
        "a",
        "b",
    ]


def test_receipts_are_pruned_after_a_week_except_those_of_answers(store):
    receipts = Receipt("step", b""), Receipt("answer", b"", preference_id="p1")
    for receipt in receipts:
        loaded = store.load("r")
        store.commit(loaded, loaded.state, PROBLEM, receipt, now=0)
    for days, kept in ((6, [True, True]), (8, [False, True])):
        assert not store.tidy(now=days * 86_400 * 10**6)
        assert [bool(store.load("r", receipt).receipt) for receipt in receipts] == kept


def test_broken_constraint_is_a_fault_and_not_a_conflict_to_retry(store, database):
    loaded = store.load("r")
    with database.writing() as connection:
        stray = {"run_id": "r", "position": 0, "create_time": 0, "content": b""}
        stray |= {"participant_id": "1"}
        connection.execute(tables.log.insert(), stray)
    with pytest.raises(sa.exc.IntegrityError):
        store.commit(loaded, answered(loaded), PROBLEM, None, now=2)


def test_deletion_in_steps_that_is_cut_short_hides_the_run_and_is_finished_later(
    store, database, monkeypatch
):
    def full(*_):
        raise RefusalError(Code.UNAVAILABLE, "DATABASE_FULL", "full")

    loaded = store.load("r")
    with monkeypatch.context() as patch:
        patch.setattr(deleting, "_delete_at_once", full)
        with pytest.raises(RefusalError, match="full"):
            store.delete("r")
    assert (store.revisions(["r"]), list(store.records(Grant("ada"), None, 9))) == ({}, [])
    with pytest.raises(ConflictError):
        store.commit(loaded, answered(loaded), PROBLEM, None, now=2)
    store.tidy(now=0)
    with database.reading() as connection:
        assert not connection.execute(tables.runs.select()).all()


def test_numpy_scalars_are_stored_as_plain_values():
    stored = encode((np.bool_(True), np.int64(3), np.float64(0.5)))
    assert decode(stored, tuple[bool, int, float]) == (True, 3, 0.5)
