"""A database of every format that there has been still works, with nothing lost."""

import gzip
import json
import sqlite3
from contextlib import closing, contextmanager

import msgspec
import pytest
import sqlalchemy as sa

from bcemo_server.store import tables
from bcemo_server.store.backups import copy_rows
from bcemo_server.store.database import Database, upgrade
from tests.external import RawRun
from tests.simulators import values
from tests.store.make_fixture import FIXTURES, HEADERS, SECRET, facts, group_facts
from tests.support import Api, Server

NAMES = sorted({tables.FORMAT_VERSION, *(path.stem for path in FIXTURES.glob("*.json"))})


def copy_as_it_is(path, url, revision):
    """Gives an empty database that format's tables, and the file's rows."""
    with Database(url).writing() as target, Database(path) as file, file.reading() as source:
        upgrade(target, revision)
        copy_rows(source, target)


@contextmanager
def serving(name, database_url, folder):
    """A server on that fixture, and what was recorded with it."""
    path = folder / "runs.db"
    path.write_bytes(gzip.decompress((FIXTURES / f"{name}.db.gz").read_bytes()))
    if not database_url.startswith("sqlite"):
        copy_as_it_is(path, database_url, name[:4])
    with Server(
        folder, url=database_url, BCEMO_TOKEN="other" if name == "0001" else SECRET
    ) as server:
        yield server, json.loads((FIXTURES / f"{name}.json").read_text())


@pytest.mark.parametrize("name", [name for name in NAMES if name != "0001"])
def test_old_tokens_and_leases_still_hold(name, database_url, tmp_path):
    with serving(name, database_url, tmp_path) as (server, recorded):
        sharing = recorded["sharing"]
        person, worker = (
            RawRun.existing(
                Api(server.address, [("authorization", f"Bearer {secret}")]), sharing["run_id"]
            )
            for secret in sharing["secrets"].values()
        )
        assert not worker.RenewLeases(lease_ids=sharing["leases"], release=True).lost_lease_ids
        while candidates := worker.lease():
            worker.report(candidates)
        run = person.answer(person.GetQuery().query).run
        assert (run.answer_count, run.failure_count, run.latest_failure) == (2, 1, "it broke")


@pytest.mark.parametrize("name", NAMES)
def test_old_runs_keep_their_answers_and_can_be_finished(name, database_url, tmp_path):
    with serving(name, database_url, tmp_path) as (server, recorded):
        sharing = recorded.pop("sharing", {})
        if name >= "0009":  # The first that holds a group.
            group = RawRun.existing(Api(server.address, HEADERS), sharing["group"]["run_id"])
            assert group_facts(group) == sharing["group"]["facts"]
            group.RetractPreference(participant_id="busy", preference_id="p1")
            assert all(group.GetQuery(participant_id=one).query.id for one in ("busy", "absent"))
            assert group.Step(stop_asking=True).run.finish_reason
        for run_id, expected in recorded.items():
            run = RawRun.existing(Api(server.address, HEADERS), run_id)
            assert facts(run) == expected
            if run.ListPreferences().preferences[0].query_id:
                run.RetractPreference(preference_id="p1")  # Rebuilds the learner from the log.
            if run_id == sharing.get("run_id"):
                run.RenewLeases(lease_ids=sharing["leases"], release=True)
            run.Step(stop_asking=True)
            if run.GetRun().run.batch_size:
                run.work()
            assert run.GetRun().run.finish_reason
            assert run.GetRecommendation().HasField("recommendation")


def test_upgrade_wipes_the_labels_that_inherited_answers_held(database_url, tmp_path):
    path = tmp_path / "runs.db"
    path.write_bytes(gzip.decompress((FIXTURES / "0001.db.gz").read_bytes()))
    with closing(sqlite3.connect(path)) as file, file:
        for row, content in file.execute("SELECT rowid, content FROM log").fetchall():
            if origin := (entry := msgspec.msgpack.decode(content[1:])).get("origin"):
                for caption in origin["captions"]:
                    caption[1:3] = "Secret supplier", {"margin": "secret"}
                labelled = content[:1] + msgspec.msgpack.encode(entry)
                file.execute("UPDATE log SET content = ? WHERE rowid = ?", (labelled, row))
    assert b"Secret supplier" in path.read_bytes()
    if not database_url.startswith("sqlite"):
        copy_as_it_is(path, database_url, "0001")
    with Database(database_url) as database:
        database.migrate()
        with database.reading() as connection:
            stored = b"".join(connection.scalars(sa.select(tables.log.c.content)))
    assert b"ecret" not in (database.file.read_bytes() if database.file else stored)


def test_old_evaluations_are_listed_and_their_failure_can_be_retried(database_url, tmp_path):
    with serving("0001-every-state", database_url, tmp_path) as (server, recorded):
        run = RawRun.existing(Api(server.address, HEADERS), recorded["sharing"]["run_id"])
        known, *offered = run.ListEvaluations().evaluations
        assert (known.id, known.objectives) == ("start1", values(0.5, 0.5))
        numbers = [one.result_number for one in offered if one.objectives or one.failure]
        assert numbers == list(range(1, len(numbers) + 1))
        status = run.GetEvaluationStatus().status
        assert (status.done_count, status.failed_count) == (len(numbers) - 1, 1)
        run.UpdateRun(retry_failed=True)
        [failed] = (one for one in offered if one.failure)
        assert failed.variables in [candidate.variables for candidate in run.lease()]
