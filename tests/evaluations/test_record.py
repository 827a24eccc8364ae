"""Every evaluation can be read back, with all that came with it."""

import copy
import csv
import io
import json
import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from python_calamine import load_workbook

from bcemo_client import Failure, Problem, Settings, Worker, export, export_evaluations
from bcemo_client.workers.programs import Program
from tests.external import SHORT, RawRun, external
from tests.http_api import Http
from tests.simulators import simulate
from tests.support import Api, Server, refusal_of

UNASKED = Settings(seed=1, max_evaluations=24, max_queries=0, strategy="evolution")
KNOWN = [
    {"label": "=in use", "variables": [0.5, 0.5], "objectives": [cost, 0.4]} for cost in (0.3, 0.32)
] + [
    {"variables": [1, 1], "failure": "it melted", "attributes": {"log": "/logs/old"}},
    {"label": "a hunch", "variables": [0.25, 0]},
]


def train(design):
    if design["y"] > 0.7:
        return Failure("diverged", {"log": "/logs/run"})
    return simulate(design) | {"model": Path(f"/models/{design['x']}"), "folds": np.arange(2)}


@pytest.fixture(scope="module")
def run(client):
    run = client.create_run(Problem(external()), UNASKED, starting_solutions=KNOWN)
    run.work(Worker(train))
    return run


def exported_csv(api, run_id):
    pages = [api.ExportEvaluations(run_id=run_id)]
    while token := pages[-1].next_page_token:
        pages.append(api.ExportEvaluations(run_id=run_id, page_token=token))
    return [page.csv for page in pages]


def test_list_has_every_starting_solution_and_result_with_what_came_with_it(run):
    first, again, melted, hunch, *_ = everything = run.evaluations()
    assert [(e.id, e.label, e.objectives["cost"]) for e in (first, again)] == [
        ("start1", "=in use", 0.3),
        ("start2", "=in use", 0.32),
    ]
    assert (melted.state, melted.failure, melted.attributes) == (
        "failed",
        "it melted",
        {"log": "/logs/old"},
    )
    assert (hunch.id, hunch.label, hunch.variables) == ("c1", "a hunch", {"x": 0.25, "y": 0})
    evaluated = everything[3:]
    assert sorted(e.result_number for e in evaluated) == list(range(1, 25))
    for one in evaluated:
        assert one.lease_time <= one.report_time == one.lease_time + one.duration
        if one.variables["y"] > 0.7:
            assert (one.failure, one.attributes) == ("diverged", {"log": "/logs/run"})
        else:
            assert one.objectives == simulate(one.variables)
            assert one.attributes == {"folds": "[0, 1]", "model": f"/models/{one.variables['x']}"}


def test_ranking_and_recommendation_carry_the_attributes(api, run):
    by_id = {one.solution_id: one for one in reversed(run.evaluations())}
    for solution in (*run.population(), run.recommendation().solution):
        assert solution.attributes == by_id[solution.id].attributes
    rows = csv.DictReader(io.StringIO(api.ExportRanking(run_id=run.id).csv))
    assert [row["model"] for row in rows] == [
        solution.attributes.get("model", "") for solution in run.population()
    ]


def test_guest_sees_designs_and_values_but_none_of_the_owners_notes(tmp_path):
    with Server(tmp_path, BCEMO_TOKEN="secret") as server:
        owner = RawRun(
            Api(server.address, [("authorization", "Bearer secret")]),
            starting_solutions=KNOWN,
        )
        private = {"objectives": [0, 1], "attributes": {"model": "/models/a"}}
        results = [{"candidate_id": c.id, **private} for c in owner.lease()]
        owner.SubmitEvaluations(results=results)
        owner.SubmitEvaluations(
            results=[{"candidate_id": owner.lease(1)[0].id, "failure": "/logs"}]
        )
        secret = owner.CreateRunToken(role="ROLE_DECISION_MAKER").secret
        api = Api(server.address, [("authorization", f"Bearer {secret}")])
        guest = RawRun.existing(api, owner.id)
        for method in (
            *("ListEvaluations", "ExportEvaluations", "GetEvaluationStatus"),
            *("GetPopulation", "ExportRanking", "GetRecommendation"),
        ):
            shown, hidden = (str(getattr(one, method)()) for one in (owner, guest))
            notes = ("/models", "/logs", "in use", "melted")
            assert [any(note in reply for note in notes) for reply in (shown, hidden)] == [1, 0]
        listed = [
            [e.objectives for e in one.ListEvaluations().evaluations] for one in (owner, guest)
        ]
        assert listed[0] == listed[1]
        assert refusal_of(lambda: guest.UpdateRun(retry_failed=True))[0] == "PERMISSION_DENIED"


def test_pages_hold_the_same_list_over_grpc_and_http(api, server, run):
    ids, token = [], ""
    for _ in range(7):
        page = api.ListEvaluations(run_id=run.id, page_size=4, page_token=token)
        ids, token = ids + [one.id for one in page.evaluations], page.next_page_token
    assert (ids, token) == ([one.id for one in run.evaluations()], "")
    reply = Http(server).call("ListEvaluations", runId=run.id)
    assert [one["id"] for one in reply["evaluations"]] == ids


def test_exports_agree_with_each_other_and_keep_text_as_text(api, run, tmp_path):
    names = [path.name for path in export(run, tmp_path / "all.csv")]
    assert names == ["all.csv", "all-answers.csv", "all-evaluations.csv"]
    text = (tmp_path / "all-evaluations.csv").read_bytes().decode()
    assert text == "".join(exported_csv(api, run.id))
    assert text == export_evaluations(run, tmp_path / "only.csv").read_bytes().decode()
    rows, frame = list(csv.DictReader(io.StringIO(text))), run.evaluations().to_dataframe()
    assert (len(rows), rows[0]["label"]) == (27, "'=in use")
    np.testing.assert_equal(frame["cost"].to_numpy(), [float(r["cost"] or "nan") for r in rows])
    assert frame.loc["c1", "reported"] >= frame.loc["c1", "leased"]
    [book] = export(run, tmp_path / "all.xlsx")
    sheet = (
        load_workbook(book).get_sheet_by_name("Evaluations", load_merged_cells=False).to_python()
    )
    assert [cells[0] for cells in sheet[1:]] == list(frame.index)
    [document] = export(run, tmp_path / "all.json")
    assert [one["id"] for one in json.loads(document.read_text())["evaluations"]] == list(
        frame.index
    )


def test_long_csv_comes_in_pages_with_the_same_columns(api):
    known = [
        {"variables": [i / 999, 0], "objectives": [i, i], "attributes": {f"note {i}": "x"}}
        for i in range(1000)
    ]
    pages = exported_csv(api, RawRun(api, starting_solutions=known).id)
    rows = list(csv.DictReader(io.StringIO("".join(pages))))
    assert (len(pages), [float(row["cost"]) for row in rows]) == (3, list(range(1000)))
    assert (rows[199]["note 199"], rows[999]["other attributes"]) == ("x", '{"note 999": "x"}')


def test_oversized_attributes_are_cut_and_the_result_is_kept(api, client):
    run = client.create_run(Problem(external()), Settings(**SHORT))
    program, sent = run.lease(2)
    output = json.dumps({"Cost": 1, "gain": 2, "mesh": {"cells": 9}, "ok": True, "none": None})
    run.report({program.id: Program(f"echo '{output}'")(program.variables)})
    many = {f"{i:03}" + "n" * 200: "\0" * 2000 for i in range(99)}
    result = {"candidate_id": sent.id, "objectives": [1, 2], "attributes": many}
    api.SubmitEvaluations(run_id=run.id, results=[result])
    printed, cut, *_ = run.evaluations()
    assert printed.attributes == {"mesh": '{"cells": 9}', "ok": "true"}
    assert list(cut.attributes.values()) == ["\0" * 999 + "…"] * 9
    assert cut.objectives == {"cost": 1, "gain": 2}


def test_a_success_stands_for_a_design_that_also_failed_once(client):
    known = [{"variables": [0, 0], "objectives": values} for values in ([math.nan, 0], [-1, 9])]
    run = client.create_run(Problem(external()), UNASKED, starting_solutions=known)
    assert [one.state for one in run.evaluations()[:2]] == ["failed", "done"]
    assert run.best().objectives == {"cost": -1, "gain": 9}


def test_one_runs_evaluations_start_another(client, run):
    later = client.create_run(Problem(external()), UNASKED, starting_solutions=run.evaluations())
    before, after = (
        [(e.variables, e.objectives, e.failure, e.attributes) for e in one.evaluations()[:27]]
        for one in (run, later)
    )
    assert after == before


def test_results_on_two_servers_take_each_place_once(database_url, tmp_path):
    with (
        Server(tmp_path, url=database_url) as first,
        Server(tmp_path, url=database_url) as second,
        ThreadPoolExecutor(6) as threads,
    ):
        run = RawRun(Api(first.address), settings=SHORT | {"population_size": 60})
        candidates = run.lease()

        def report(start):
            worker = copy.copy(run)
            worker.api = Api((first, second)[start % 2].address)
            for candidate in candidates[start::6]:
                worker.report([candidate])

        list(threads.map(report, range(6)))
        numbers = [one.result_number for one in run.ListEvaluations().evaluations[:60]]
        assert sorted(numbers) == list(range(1, 61))
        assert all(numbers[start::6] == sorted(numbers[start::6]) for start in range(6))
        run.SubmitEvaluations(
            results=[{"candidate_id": c.id, "failure": "!"} for c in run.lease(10)]
        )
        assert run.UpdateRun(retry_failed=True).run.failure_count == 0
        assert run.GetEvaluationStatus().status.retried_count == 10
        run.DeleteRun()
