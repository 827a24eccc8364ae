import itertools
import math
import runpy

import numpy as np
import pytest

from bcemo_client import Failure, Limit, Problem, Settings, SvmRank, Worker, load_problem
from tests.simulators import simulate
from tests.support import ROOT, real
from tests.surrogates.simulated import finish, problem, solved, value

METALS = {"steel": (1, 7.8), "aluminium": (0.35, 2.7), "titanium": (0.55, 4.5)}
PLATES = [2, 3, 5, 8]


def beam(design):
    stiffness, density = METALS[design["metal"]]
    ribs = design["ribs"] if design["ribbed"] else 0
    if design["depth"] / design["plate"] > 60:
        return Failure("the web buckled")
    sag = 1e6 / (stiffness * design["plate"] * design["depth"] ** 2.5 * (1 + 0.2 * ribs))
    mass = density * design["plate"] * design["depth"] * (1 + 0.05 * ribs) / 100
    return {"cost": mass, "gain": -sag, "stress": sag * stiffness * design["depth"] / 10}


def test_mixed_design_with_a_constraint_and_failures_is_nearly_the_best_in_fifty(client):
    variables = [
        {"name": "metal", "categorical": {"choices": list(METALS)}},
        {"name": "plate", "ordinal": {"values": PLATES}},
        real("depth", 20, 200),
        {"name": "ribbed", "binary": {}},
        {"name": "ribs", "integer": {"lower": 1, "upper": 4}, "active_if": "ribbed"},
    ]

    def taste(objectives):
        return objectives["gain"] - objectives["cost"]

    grid = itertools.product(METALS, PLATES, np.linspace(20, 200, 361), (0, 1), range(1, 5))
    outcomes = [beam(dict(zip([v["name"] for v in variables], row, strict=True))) for row in grid]
    best = max(taste(o) for o in outcomes if isinstance(o, dict) and o["stress"] <= 25)
    stated = problem(variables, constraints=[{"name": "stress", "upper": 25}])
    run, evaluated = solved(client, stated, beam, 50, taste)
    found = run.best()
    assert run.info.settings.strategy == "surrogate"
    assert len({tuple(design.values()) for design in evaluated}) == len(evaluated) == 50
    assert found.variables in evaluated
    assert not found.estimated
    assert found.objectives["cost"] == beam(found.variables)["cost"]
    assert taste(found.objectives) > 1.06 * best


@pytest.mark.parametrize("learner", [{}, {"svm_rank": SvmRank(), "strategy": "surrogate"}])
def test_favourite_is_found_in_twenty_evaluations(client, learner):
    run, _ = solved(client, problem(), simulate, 20, **learner)
    assert value(run.best().objectives) > 0.115
    assert run.info.finish_reason == "evaluations_spent"


def test_search_keeps_to_a_limit_and_gives_back_what_it_hid(client):
    run = client.create_run(problem(), Settings(seed=1, max_evaluations=20))
    run.update(limits={"gain": Limit(lower=0.6)})
    finish(run, simulate)
    assert run.best().objectives["gain"] == pytest.approx(0.61, abs=0.01)
    run.update(limits={})
    assert sum(solution.feasible for solution in run.population()) == 20


def test_single_objective_with_a_target_needs_no_question(client):
    objectives = [{"name": "cost", "target": 0.5}]
    stated = Problem({"external": {"variables": [real("x"), real("y")], "objectives": objectives}})
    run, _ = solved(client, stated, lambda design: [math.hypot(*design.values())], 15)
    assert run.best().objectives["cost"] == pytest.approx(0.5, abs=0.003)
    assert run.info.answer_count == 0


def test_small_space_is_tried_once_and_leaves_the_budget_unspent(client):
    variables = [
        {"name": "x", "ordinal": {"values": [0, 0.25, 0.6, 1]}},
        {"name": "y", "binary": {}},
    ]
    run, evaluated = solved(client, problem(variables), simulate, 40)
    assert len(evaluated) == 8
    assert run.best().variables == {"x": 0.25, "y": 0}
    assert run.info.finish_reason != "evaluations_spent"


@pytest.mark.parametrize("scale", [0, 1e-200, 1e200])
def test_constant_and_extreme_objectives_do_no_harm(client, scale):
    def scaled(design):
        return {"cost": scale * (1 + design["y"]), "gain": -((design["x"] - 0.3) ** 2)}

    run, _ = solved(client, problem(), scaled, 14, lambda objectives: objectives["gain"])
    assert run.best().variables["x"] == pytest.approx(0.3, abs=0.05)


def test_raised_budget_goes_on_from_all_that_was_evaluated(client):
    run, first = solved(client, problem(), simulate, 7)
    run.update(max_evaluations=24)
    assert len(first + finish(run, simulate)) == len(run.population()) == 24
    assert value(run.best().objectives) > 0.12


def test_first_predictions_are_credible_and_most_ranges_hold_the_truth(client):
    heat_sink = runpy.run_path(str(ROOT / "examples" / "heat_sink.py"))["simulate"]
    hits = []
    for seed in range(1, 9):
        settings = Settings(seed=seed, max_evaluations=30)
        run = client.create_run(load_problem(ROOT / "examples" / "heat_sink.toml"), settings)
        run.use(Worker(heat_sink))
        for shown in run.next_query().solutions:
            truth = heat_sink(shown.variables)
            assert shown.objectives["mass"] > truth["mass"] / 3
            hits += [low <= truth[name] <= high for name, (low, high) in shown.ranges.items()]
    assert np.mean(hits) > 0.75
