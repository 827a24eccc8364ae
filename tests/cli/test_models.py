"""Arrays, orderings, shown definitions and the search status, in Python and in the command."""

import csv
import json
import re
import sys

import pytest
from openpyxl import load_workbook

from bcemo_client import Problem, Settings, Worker, export, load_problem
from tests.cli.commands import bcemo
from tests.support import CRASHWORTHINESS, ROOT

PLANNING = ROOT / "examples" / "planning"
SHORT = Settings(seed=1, initial_generations=3, final_generations=1, population_size=12)
NAMES = [f"item {i}" for i in range(60)]
VARIABLES = [
    {"name": "w", "labels": ["a", "b", "=c"], "real": {"lower": 0, "upper": 1}},
    {"name": "tour", "labels": ["x", "y", "z"], "permutation": {}},
    {"name": "size", "ordinal": {"values": [2.5, 8]}},
    {"name": "fan", "binary": {}},
    {"name": "speed", "integer": {"lower": 10, "upper": 50, "step": 20}, "active_if": "fan == 1"},
]
BEST = {"w": [0, 1e-7, 1], "tour": ["z", "x", "y"], "size": 8, "fan": 0, "on": [1] * 60}
# Its starting solution is the one best design, so that what is shown is known.
KNOWN = {
    "formula": {
        "variables": [*VARIABLES, {"name": "on", "labels": NAMES, "binary": {}}],
        "definitions": [
            {"name": "area", "unit": "m2", "show": True, "formula": "size^2"},
            {"name": "twice", "show": True, "labels": ["a", "b", "c"], "formula": "2 * w"},
        ],
        "objectives": [
            {
                "name": "miss",
                "direction": "min",
                "formula": "sum(abs(w - aim)) + sum(abs(tour - order)) - size + fan - sum(on)",
            }
        ],
        "constraints": [{"name": "cap", "formula": "on", "upper": 1}],
        "data": {"aim": BEST["w"], "order": [2, 0, 1]},
    },
    "starting_solutions": [{"variables": BEST}],
}
CLASH = {
    "formula": {
        "variables": VARIABLES[:1],
        "objectives": [{"name": "f", "direction": "min", "formula": "w[0]"}],
        "constraints": [
            {"name": "much", "formula": "sum(w) >= 2"},
            {"name": "little", "formula": "sum(w) <= 1"},
        ],
    }
}


@pytest.fixture(scope="module")
def known(client):
    run = client.create_run(Problem(KNOWN), SHORT)
    run.finish()
    return run


def test_solution_has_arrays_by_element_whole_and_by_label(known):
    best = known.best()
    assert [best.variables[name] for name in ("w[2]", "tour[0]", "size")] == [1, 2, 8]
    assert (best.arrays["w"], best.arrays["tour"]) == (BEST["w"], [2, 0, 1])
    assert best.labelled["tour"] == BEST["tour"]
    assert best.labelled["twice"] == {"a": 0, "b": 2e-7, "c": 2}
    assert (best.definitions["area"], best.inactive) == (64, ("speed",))


def test_earlier_solution_starts_a_run_whose_labels_are_in_another_order(known):
    w, tour, *others = KNOWN["formula"]["variables"]
    reordered = [w | {"labels": w["labels"][::-1]}, tour | {"labels": ["z", "y", "x"]}, *others]
    problem = Problem({"formula": {"variables": reordered}, "starting_solutions": [known.best()]})
    assert problem.request.starting_solutions[0].variables[:6] == [1, 1e-7, 0, 0, 2, 1]


def test_command_shows_arrays_in_short_and_on_request_in_full(known, server):
    shown = " ".join(bcemo("show", known.id, "--server", server.address).stdout.split())
    for part in ("w =c: 1, b: 1e-07 tour z → x → y", "area 64 m2", "speed not used", "cap[...] 1"):
        assert part in shown
    assert "item 39 and 20 more" in shown
    assert "item 58, item 59" in bcemo("show", known.id, "--all", "--server", server.address).stdout


def test_every_export_heads_elements_by_label(known, api, tmp_path):
    for suffix in ("csv", "xlsx", "json"):
        export(known, tmp_path / f"out.{suffix}")
    content = (tmp_path / "out.csv").read_bytes()
    assert api.ExportRanking(run_id=known.id).csv.encode() == content
    row = next(csv.DictReader(content.decode("utf-8-sig").splitlines()))
    wanted = {"w[=c]": "1.0", "tour[0]": "z", "area (m2)": "64.0", "twice[c]": "2.0", "speed": ""}
    assert {heading: row[heading] for heading in wanted} == wanted
    headings, first, *_ = load_workbook(tmp_path / "out.xlsx")["Ranking"].values
    assert (list(headings), first[headings.index("tour[0]")]) == (list(row), "z")
    document = json.loads((tmp_path / "out.json").read_text())
    assert document["recommendation"]["labelled"]["tour"] == BEST["tour"]


def external_run(client):
    objectives = [{"name": "f", "direction": "min"}]
    problem = Problem({"external": {"variables": VARIABLES, "objectives": objectives}})
    return client.create_run(problem, Settings(seed=1, max_evaluations=12))


def test_function_gets_arrays_whole_and_can_tell_what_is_inactive(client):
    seen = set()

    def simulate(w, tour, size, fan, speed):
        assert (len(w), sorted(tour), size in (2.5, 8)) == (3, [0, 1, 2], True)
        return speed

    def evaluate(design):
        seen.add((design["fan"], design.inactive))
        return simulate(**design)

    assert external_run(client).work(Worker(evaluate)).failure_count == 0
    assert seen == {(0, ("speed",)), (1, ())}


def test_program_learns_what_is_inactive_and_a_spent_budget_must_be_raised(
    client, server, tmp_path
):
    (program := tmp_path / "simulate.py").write_text(
        "import json, os\nd = json.loads(input())\n"
        "assert json.loads(os.environ['BCEMO_INACTIVE']) == ['speed'] * (1 - d['fan'])\n"
        "print(json.dumps({'f': sum(d['w']) + d['tour'][0]}))"
    )
    run = external_run(client)
    resume = "resume", run.id, "--server", server.address
    result = bcemo(*resume, "--command", f"{sys.executable} -S {program}")
    assert run.refresh().failure_count == 0
    assert re.search("raise the budget: .* --max-evaluations 24", result.stdout)
    assert "raise --max-evaluations" in bcemo(*resume, "--search-more").stderr


def test_question_shows_each_option_s_stops_and_definitions(client, server):
    run = client.create_run(load_problem(PLANNING / "delivery_round.toml"), SHORT)
    stops = " → ".join(run.next_query().solutions[0].labelled["tour"])
    result = bcemo("resume", run.id, "--server", server.address, typed="d\nq\n")
    question, details = " ".join(result.stdout.split()).split("Your answer")[:2]
    assert f"1 {stops}" in question
    assert "last_delivery (min)" in question
    assert stops in details


def test_long_lists_of_names_start_with_those_in_which_the_options_differ(client, server):
    objectives = [{"name": d, "direction": d, "formula": "sum(on[-2:])"} for d in ("min", "max")]
    on = {"name": "on", "labels": NAMES, "binary": {}}
    starts = [{"variables": {"on": [1] * 58 + last}} for last in ([0, 0], [0, 1], [1, 1])]
    model = {"variables": [on], "objectives": objectives}
    model["constraints"] = [{"name": "fixed", "formula": "on[:-2] >= 1"}]
    run = client.create_run(Problem({"formula": model, "starting_solutions": starts}), SHORT)
    assert (
        "item 59, item 0,"
        in bcemo("resume", run.id, "--server", server.address, typed="q\n").stdout
    )


def test_unfinished_search_says_so_and_can_go_on(client, server):
    run = client.create_run(load_problem(CRASHWORTHINESS), SHORT)
    resume = "resume", run.id, "--server", server.address
    printed = bcemo(*resume, typed="1\nf\n").stdout
    assert (run.refresh().search_status, printed.count("Search: still")) == ("still_improving", 1)
    assert "counting only the solutions found" in " ".join(printed.split())
    assert f"bcemo {' '.join(resume)} --search-more" in printed
    before = run.info.generation
    assert bcemo(*resume, "--search-more").returncode == 0
    assert run.refresh().generation > before


def test_table_has_no_search_status(server):
    options = "--minimize", "price", "--server", server.address
    printed = bcemo("run", ROOT / "examples" / "vans.csv", *options).stdout
    assert "Recommended" in printed
    assert "earch" not in printed


def test_impossible_model_names_the_constraints_that_clash(server, tmp_path):
    (path := tmp_path / "clash.json").write_text(json.dumps(CLASH))
    result = bcemo("run", path, "--server", server.address)
    assert result.returncode == 1
    assert re.search("proven impossible.*much, little", result.stderr)
    assert "--search-more" not in result.stdout
