"""The owner's own labels on a run."""

import asyncio

import pytest

from bcemo_client import AccessError, InvalidInputError, Problem, aio, connect, load_problem
from tests.cli.commands import bcemo
from tests.http_api import Http
from tests.support import Api, Conversation, Server, table

TABLE = table([[0, 1], [1, 0]])
ROWS = Problem(TABLE)
FILE = """
[labels]
team = "Wallaby"
ticket = 4711
urgent = true

[benchmark]
name = "zdt1"
"""


def ids(runs):
    return [run.id for run in runs]


def test_labels_are_kept_found_and_hidden_from_guests(database_url, tmp_path):
    with (
        Server(tmp_path, url=database_url, http=True, BCEMO_TOKEN="t") as server,
        connect(server.address, token="t") as client,
    ):
        given = [{"team": "Süd", "ticket": n} for n in (1, 12)] + [{"team": "Nord"}, None]
        first, second, third, _ = (client.create_run(ROWS, labels=labels) for labels in given)
        query = first.next_query()
        first.update_labels({"client": "Acme", "ticket": None, "absent": None, "note": ""})
        assert first.next_query().id == query.id
        query.choose(query.solutions[0])
        assert first.refresh().labels == {"client": "Acme", "note": "", "team": "Süd"}

        found, request = [], {"labels": {"team": "Süd"}, "pageSize": 1, "pageToken": ""}
        while not found or request["pageToken"]:
            page = Http(server, "t").call("ListRuns", **request)
            found += [run["id"] for run in page["runs"]]
            request["pageToken"] = page.get("nextPageToken")
        assert found == ids([second, first])
        assert ids(client.list_runs(labels={"team": "Süd", "ticket": 12})) == [second.id]
        assert ids(client.list_runs(labels={"ticket": 1})) == []
        assert ids(client.list_runs(labels={"note": ""})) == [first.id]
        assert ids(client.list_runs("TEAM=nord")) == [third.id]

        secret = second.create_token("decision_maker").secret
        with connect(server.address, token=secret) as guest:
            assert [run.info.labels for run in guest.list_runs()] == [{}]
            assert ids(guest.list_runs("süd")) == ids(guest.list_runs(labels=given[1])) == []
            assert next(guest.get_run(second.id).watch()).labels == {}
            with pytest.raises(AccessError, match="may not change labels"):
                guest.get_run(second.id).update_labels({"team": "mine"})
        api = Api(server.address, [("authorization", f"Bearer {secret}")])
        with Conversation(api, run_id=second.id) as conversation:
            assert not conversation.receive()[1].run.labels
        assert second.refresh().labels == {"team": "Süd", "ticket": "12"}

        group = client.create_run(ROWS, participants=["finance"], labels={"team": "all"})
        person = group.participant("finance")
        group.update_labels({"round": 2})
        (query := person.next_query()).choose(query.solutions[0])
        assert group.refresh().labels == {"round": "2", "team": "all"}
        with connect(server.address, token=person.create_token("decision_maker").secret) as guest:
            assert [run.info.labels for run in guest.list_runs()] == [{}]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({f"k{i}": "" for i in range(32)}, "33 entries; the limit is 32"),
        ({"a": "x" * 201}, r'labels\["a"\]: 201 characters; the limit is 200'),
        ({"x" * 201: "a"}, "201 characters"),
        ({"a=b": "c"}, 'cannot use the key "a=b"'),
        ({" a": "c"}, "cannot use the key"),
        ({"": "c"}, "cannot use the key"),
        ({"a": ["b"]}, "labels.a: must be text or a number, not a list"),
    ],
)
def test_bad_labels_change_nothing(client, labels, message):
    run = client.create_run(ROWS, labels={"kept": "yes"})
    with pytest.raises(InvalidInputError, match=message):
        run.update_labels(labels)
    assert run.refresh().labels == {"kept": "yes"}


def test_a_problem_files_labels_are_joined_by_the_callers(server, tmp_path):
    (path := tmp_path / "problem.toml").write_text(FILE)

    async def created():
        async with aio.connect(server.address) as client:
            return (await client.create_run(load_problem(path), labels={"ticket": "9"})).info

    assert asyncio.run(created()).labels == {"team": "Wallaby", "ticket": "9", "urgent": "true"}


def test_the_command_sets_shows_and_filters_by_labels(server, client, tmp_path):
    (path := tmp_path / "vans.csv").write_text("name,price,range\nA,1,1\nB,2,2\n")
    at, chosen = ("--server", server.address), ("--minimize", "price", "--maximize", "range")
    output = bcemo("run", path, *chosen, *at, "--simulate", "price=1", "--run-label", "depot=[b]=1")
    assert "Labels: depot=[b]=1" in output.stdout
    [run] = client.list_runs(labels={"depot": "[b]=1"})
    assert bcemo("label", run.id, "year=2027", "--remove", "depot", *at).stdout == "year=2027\n"
    listed = bcemo("list", "--run-label", "year=2027", *at).stdout
    assert (listed.count("year=2027"), listed.count(run.id), listed.count("finished")) == (1, 1, 1)
    assert "as in team=design" in bcemo("label", run.id, "year", *at).stderr
