"""A database of every format that there has been still works, with nothing lost."""

import gzip
import json
import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa

from bcemo_server.store import schema
from bcemo_server.store.database import Database, upgrade
from tests.external import RawRun
from tests.store.make_fixture import FIXTURES, HEADERS, facts
from tests.support import Api, Server

REVISIONS = sorted({schema.REVISION, *(path.stem for path in FIXTURES.glob("*.json"))})


def copy_rows(path, url, revision):
    """Gives an empty database that format's tables, and the file's rows."""
    with Database(url).writing() as target, closing(sqlite3.connect(path)) as source:
        upgrade(target, revision)
        source.row_factory = sqlite3.Row
        (tables := sa.MetaData()).reflect(target, only=lambda name, _: name != "bcemo_version")
        for table in tables.sorted_tables:
            rows = source.execute(f"SELECT * FROM {table.name}")
            target.execute(table.insert(), list(map(dict, rows)))


@pytest.mark.parametrize("revision", REVISIONS)
def test_old_runs_keep_their_answers_and_can_be_finished(revision, database_url, tmp_path):
    path = tmp_path / "runs.db"
    path.write_bytes(gzip.decompress((FIXTURES / f"{revision}.db.gz").read_bytes()))
    if not database_url.startswith("sqlite"):
        copy_rows(path, database_url, revision)
    with Server(tmp_path, url=database_url) as server:
        for run_id, expected in json.loads((FIXTURES / f"{revision}.json").read_text()).items():
            run = RawRun.existing(Api(server.address, HEADERS), run_id)
            assert facts(run) == expected
            if run.ListPreferences().preferences[0].query_id:
                run.RetractPreference(preference_id="p1")  # Rebuilds the learner from the log.
            run.Step(stop_asking=True)
            if run.GetRun().run.batch_size:
                run.work()
            assert run.GetRun().run.finish_reason
            assert run.GetRecommendation().HasField("recommendation")
