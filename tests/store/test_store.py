import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bcemo_server.engine import answers, evolution
from bcemo_server.engine.settings import Settings
from bcemo_server.errors import RefusalError
from bcemo_server.preferences.answers import Best
from bcemo_server.problems.benchmark import BenchmarkSpec
from bcemo_server.store import schema
from bcemo_server.store.database import Database
from bcemo_server.store.encoding import encode
from bcemo_server.store.records import ConflictError, Receipt, RunRecord
from bcemo_server.store.runs import RunStore


@pytest.fixture
def path(tmp_path):
    return tmp_path / "private" / "runs.db"


@pytest.fixture
def database(path):
    opened = Database(f"sqlite:///{path}")
    opened.migrate()
    return opened


@pytest.fixture
def store(database):
    """Holds the run "r", which has a query open."""
    spec = BenchmarkSpec("tnk")
    problem = spec.build()
    state = evolution.start(problem, Settings(seed=1, initial_generations=0))
    record = RunRecord("r", "", 1, 1, problem.outline, state.summary(), state.query)
    runs = RunStore(database)
    runs.create(record, spec, state, None)
    return runs


def answered(loaded, place=0):
    return answers.answer_query(loaded.state, loaded.state.query, Best(place))


def test_migrations_produce_the_declared_schema(database):
    with database.reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "bcemo_version"})
        assert context.get_current_revision() == schema.REVISION
        assert compare_metadata(context, schema.metadata) == []


def test_database_is_private_and_syncs_every_commit(database, path):
    with database.reading() as connection:
        pragmas = [
            connection.exec_driver_sql(f"PRAGMA {name}").scalar()
            for name in ("journal_mode", "synchronous")
        ]
    assert pragmas == ["wal", 2]
    assert {file.stat().st_mode & 0o077 for file in [path.parent, *path.parent.iterdir()]} == {0}


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (
            "CREATE TABLE bcemo_version(version_num); INSERT INTO bcemo_version VALUES ('9999')",
            "newer",
        ),
        ("CREATE TABLE runs(id)", "another program"),
    ],
)
def test_unknown_database_is_refused_untouched(tmp_path, script, cause):
    path = tmp_path / "other.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    before = path.read_bytes()
    with pytest.raises(RefusalError, match=cause):
        Database(f"sqlite:///{path}").migrate()
    assert path.read_bytes() == before


def test_state_comes_back_as_it_was_committed(store):
    loaded = store.load("r")
    state = answered(loaded)
    store.commit(loaded, state, Receipt("a", b"digest", "p1"), now=2)
    again = store.load("r", "a")
    assert encode(again.state) == encode(state)
    assert (again.receipt.preference_id, again.record.update_time) == ("p1", 2)


def test_stale_writer_changes_nothing(store):
    loaded = store.load("r")
    store.commit(loaded, answered(loaded, 0), None, now=2)
    with pytest.raises(ConflictError):
        store.commit(loaded, answered(loaded, 1), Receipt("late", b""), now=3)
    again = store.load("r", "late")
    assert ([entry.answer for entry in again.state.log], again.receipt) == ([Best(0)], None)


def test_deleting_a_run_leaves_no_row(store, database):
    loaded = store.load("r")
    store.commit(loaded, answered(loaded), Receipt("a", b""), now=2)
    store.delete("r")
    with database.reading() as connection:
        assert not any(
            connection.execute(table.select()).all() for table in schema.metadata.sorted_tables
        )
