"""Changes to rows are atomic, safe to repeat, and seen by every server."""

import csv
import re
from base64 import b64encode

import pytest

from bcemo_client import InvalidInputError, Problem, load_problem, load_table
from tests.cli.commands import bcemo
from tests.criteria.diamonds import COLUMNS, EDITED, OBJECTIVES, RINGS, SHEET, diamonds
from tests.http_api import Http
from tests.support import Api, RefusedError, Server, at_once, server_command, table

NEW = {"label": "Hana", "objectives": [700, 2, 61]}


def labels(api, run_id):
    """From the ranking's stored first page, and from an export, which needs the table itself."""
    lines = api.ExportRanking(run_id=run_id).csv.splitlines()[1:]
    found = [solution.label for solution in api.population(run_id)]
    assert found == [line.split(",")[6] for line in lines]
    return set(found)


@pytest.mark.parametrize(
    ("request_fields", "field", "words"),
    [
        ({"remove_ids": ["row-99"]}, None, 'no row with the id "row-99"'),
        ({"remove_ids": ["row-1"], "correct": [{"id": "row-1"}]}, "correct[0].id", "repeats"),
        (
            {"correct": [{"id": "row-1", "objectives": {"prise": 1}}]},
            "correct[0].objectives",
            "mean",
        ),
        (
            {"correct": [{"id": "row-1", "objectives": {"cut": 7}}]},
            'correct[0].objectives["cut"]',
            "grade",
        ),
        ({"add": [NEW, NEW | {"id": "row-2"}]}, "add[1].id", "already"),
        ({"add": [NEW, NEW | {"row_number": 8}]}, "add[1].row_number", "already"),
        ({"add": [NEW, {"objectives": [1]}]}, "add[1].objectives", "needs 3"),
        ({"add": [NEW | {"picture": {"content": "AAAA"}}]}, "add[0].picture", "PNG"),
        (
            {"add": [], "remove_ids": [f"row-{i}" for i in range(1, 8)]},
            "remove_ids",
            "without a row",
        ),
        (diamonds(), "table", "cannot be combined"),
        ({"add": [], **table([[1, 2, 3]])}, "table.objectives", "must be the run's"),
        (
            {"add": [], **diamonds(objectives=[OBJECTIVES[0] | {"unit": "EUR"}, *OBJECTIVES[1:]])},
            "table.objectives[0]",
            'in "EUR" where lower is better, but in the run a number in "\\$"',
        ),
    ],
)
def test_refused_change_names_its_cause_and_changes_nothing(api, request_fields, field, words):
    run_id = api.create(diamonds())
    before = api.GetPopulation(run_id=run_id)
    with pytest.raises(RefusedError, match=words) as refusal:
        api.UpdateRows(run_id=run_id, **{"add": [NEW]} | request_fields)
    assert field is None or refusal.value.fields == [field]
    assert api.GetPopulation(run_id=run_id) == before


def test_only_a_table_has_rows_and_their_ids_differ(api):
    with pytest.raises(RefusedError, match="not a table"):
        api.UpdateRows(run_id=api.create(), add=[NEW])
    problem = table([[1], [2]])
    problem["table"]["rows"][0]["id"] = "row-2"
    with pytest.raises(RefusedError, match="repeats"):
        api.create(problem)


def test_rows_are_listed_in_pages_and_found_over_http(server, api):
    run_id = api.create(diamonds(keep_gaps=False))
    first = api.ListRows(run_id=run_id, page_size=4)
    api.UpdateRows(run_id=run_id, remove_ids=["row-2"])
    rest = api.ListRows(run_id=run_id, page_token=first.next_page_token)
    assert [row.row_number for row in (*first.rows, *rest.rows)] == list(range(1, 8))
    Http(server).call(
        "UpdateRows", runId=run_id, correct=[{"id": "row-3", "objectives": {"price": "NaN"}}]
    )
    [row] = Http(server).call("ListRows", runId=run_id, search="cLE")["rows"]
    assert (row["id"], row["objectives"]) == ("row-3", ["NaN", 1, 63])


def test_two_servers_agree_and_a_repeat_adds_nothing(tmp_path, database_url):
    (folder := tmp_path / "other").mkdir()
    with Server(tmp_path, url=database_url) as first, Server(folder, url=database_url) as second:
        one, other = apis = Api(first.address), Api(second.address)
        run_id = one.create(diamonds())
        assert labels(one, run_id) == labels(other, run_id)  # Both now hold the table.
        change = {"run_id": run_id, "request_id": "a", "add": [NEW], "remove_ids": ["row-2"]}
        calls = [lambda api=api: api.UpdateRows(**change) for api in apis * 2]
        calls += [
            lambda i=i: apis[i % 2].UpdateRows(run_id=run_id, add=[NEW | {"label": f"{i}"}])
            for i in range(4)
        ]
        replies = at_once(calls)
        assert all(reply.changes == replies[0].changes for reply in replies[:4])
        expected = {"Ada", "Cleo", "Dora", "Edie", "Fay", "Gia", "Hana", *"0123"}
        assert labels(one, run_id) == labels(other, run_id) == expected
        assert other.GetRun(run_id=run_id).run.evaluation_count == len(expected)


def test_backup_holds_the_rows_as_they_were(own_server, tmp_path):
    api, copy = Api(own_server.address), tmp_path / "copy.db"
    run_id = api.create(diamonds())
    api.UpdateRows(run_id=run_id, add=[NEW])
    saved = labels(api, run_id)
    assert server_command("backup", "--database", own_server.url, copy).returncode == 0
    api.UpdateRows(run_id=run_id, remove_ids=["row-8"])
    (folder := tmp_path / "restored").mkdir()
    assert (
        server_command("restore", "--database", f"sqlite:///{folder}/runs.db", copy).returncode == 0
    )
    with Server(folder) as restored:
        assert labels(Api(restored.address), run_id) == saved


def test_picture_is_added_kept_and_taken_away(client):
    run = client.create_run(Problem(table([[2]])))
    run.update_rows(add=[{"id": "a", "f1": 1, "picture": "<svg><circle r='1'/></svg>"}])
    run.update_rows(correct={"a": {"f1": 0}})
    assert b"circle" in run.picture(run.best()).content
    assert run.update_rows(correct={"a": {"picture": ""}}).changes[0].description == "picture"
    assert run.picture(run.best()) is None


def test_command_adds_corrects_lists_and_removes(client, server):
    run = client.create_run(load_problem(RINGS))

    def rows(verb, *words):
        result = bcemo("rows", verb, run.id, *words, "--server", server.address)
        return " ".join((result.stdout + result.stderr).split())

    cells = "price=$100", "cut=very good", "depth=", "certified=yes"
    assert "added Hana (row 8)" in rows("add", "--label", "Hana", "--id", "H1", *cells)
    assert "Cleo (row 3): price 500 to 480.5" in rows("correct", "cleo", "Price=480.5")
    assert "2 rows removed" in rows("remove", "2", "Dora")
    assert re.search(r"8 H1 Hana 100 Very Good unknown yes$", rows("list"))
    assert [row.id for row in run.rows()] == ["row-1", "row-3", "row-5", "row-6", "row-7", "H1"]
    assert 'needs a value for "cut"' in rows("add", "price=1")
    assert 'did you mean "price"' in rows("correct", "H1", "prise=1")
    assert "unclear as a number" in rows("correct", "H1", "price=1,200")
    assert 'no row "Zoe"' in rows("remove", "Zoe")


def test_command_reads_the_edited_sheet_as_before_and_asks_first(client, server, tmp_path):
    (path := tmp_path / "rings.csv").write_text(SHEET)
    run = client.create_run(load_table(path, **COLUMNS))
    (query := run.next_query()).choose(query.solutions[0])
    sync = ["rows", "sync", run.id, path, "--server", server.address]
    assert bcemo(*sync).stdout.startswith("No row has changed.")
    path.write_text(EDITED)
    declined = bcemo(*sync, typed="n\n")
    assert [" ".join(line.split()) for line in declined.stdout.splitlines()[:3]] == [
        "added Edie (row 2)",
        "corrected Cleo (row 3): price 500 to 480",
        "removed Dora (row 5)",
    ]
    assert (declined.returncode, len(run.rows("Dora"))) == (1, 1)
    assert "1 row added, 1 row corrected, 1 row removed." in bcemo(*sync, typed="y\n").stdout
    assert {row.label: row.row_number for row in run.rows()} == {"Edie": 2, "Cleo": 3, "Ada": 5}
    assert (run.refresh().answer_count, run.info.exclusions[0].first_rows) == (1, {4: "Fay"})
    assert "added      Fay" in bcemo(*sync, "--yes", "--where", "price < 1000").stdout


def test_server_reads_the_edited_sheet_too_and_rows_keep_their_own_ids(api, client, tmp_path):
    (path := tmp_path / "rings.csv").write_text(SHEET)
    run = client.create_run(load_table(path, id="sku", keep=[], skip=3, **COLUMNS))
    content = b64encode(SHEET.replace("Ada", "Adela").encode()).decode()
    reply = api.UpdateRows(run_id=run.id, table_file={"name": "new.csv", "content": content})
    assert [(c.id, c.description) for c in reply.changes] == [("A1", 'was called "Ada"')]
    assert "skips rows 3" in reply.notes[0]
    path.write_text(SHEET.replace("D4", "C3"))
    with pytest.raises(InvalidInputError, match='rows 4 and 5 have the same "sku", "C3"'):
        run.replace_rows(path)


@pytest.mark.parametrize("cells", ['"61,4","63,0"', '"61,4 %","63 %"', "1.234 g,2 kg"])
def test_target_means_the_same_when_the_sheet_is_read_again(client, tmp_path, cells):
    (path := tmp_path / "a.csv").write_text("depth\n" + "\n".join(next(csv.reader([cells]))))
    run = client.create_run(load_table(path, target={"depth": 61.125}, decimal=",", separator=";"))
    assert run.replace_rows(path).explanation == "No row has changed."
