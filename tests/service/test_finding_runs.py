"""Names of runs and of tokens."""

import threading

import pytest

from bcemo_client import InvalidInputError, Problem, Settings, connect
from tests.cli.commands import bcemo
from tests.http_api import Http
from tests.support import TRADE_OFF, Server, eventually, table

ROWS = Problem(table([[0, 1], [1, 0]]))


def test_search_finds_every_word_in_any_case_across_pages(database_url, tmp_path):
    names = ["Büro Süd", "100% wool", "SÜDLICHES BÜRO", "Vans", "büro Nord", "Süd-Büro 2"]
    with (
        Server(tmp_path, url=database_url, http=True, BCEMO_TOKEN="t") as server,
        connect(server.address, token="t") as client,
    ):
        runs = [client.create_run(ROWS, display_name=name) for name in names]
        found, request = [], {"search": "süd büro", "pageSize": 1, "pageToken": ""}
        while not found or request["pageToken"]:
            page = Http(server, "t").call("ListRuns", **request)
            found += [run["displayName"] for run in page["runs"]]
            request["pageToken"] = page.get("nextPageToken")
        assert found == ["Süd-Büro 2", "SÜDLICHES BÜRO", "Büro Süd"]
        assert [run.id for run in client.list_runs("%")] == [runs[1].id]
        assert [run.id for run in client.list_runs(runs[3].id)] == [runs[3].id]

        secret = runs[0].create_token("decision_maker", display_name="Ada").secret
        assert [token.display_name for token in runs[0].tokens()] == ["Ada"]
        with connect(server.address, token=secret) as guest:
            assert [run.id for run in guest.list_runs("büro")] == [runs[0].id]
            with pytest.raises(Exception, match="may not change display_name"):
                guest.get_run(runs[0].id).rename("Mine")


def test_new_name_leaves_the_question_open(client, server):
    run = client.create_run(ROWS, display_name="Before")
    query = run.next_query()
    assert bcemo("rename", run.id, "Quokka fleet", "--server", server.address).returncode == 0
    assert run.id in bcemo("list", "QUOKKA", "--server", server.address).stdout
    assert (run.next_query().id, run.info.display_name) == (query.id, "Quokka fleet")
    with pytest.raises(InvalidInputError, match="display_name"):
        run.rename("x" * 201)


def test_new_name_survives_a_search_that_is_under_way(client):
    run = client.create_run(Problem(TRADE_OFF), Settings(initial_generations=10**6))
    (searching := threading.Thread(target=client.get_run(run.id).step, args=(1500,))).start()
    eventually(lambda: run.refresh().generation)
    run.rename("Kept")
    searching.join()
    assert run.refresh().display_name == "Kept"
