"""Targets in formula and simulator problems, against optima that are worked out apart."""

import itertools

import numpy as np
import pytest
from scipy.optimize import linprog

from bcemo_client import Limit, Problem, Settings, SimulatedDecisionMaker, Worker
from bcemo_server.engine.results.standings import Standings
from bcemo_server.preferences.answers import Best
from tests.engine.driving import Run
from tests.solvers.models import built, model, reals, wholes


def aiming(problem, **targets):
    for objective in problem.request.problem.formula.objectives:
        if objective.name in targets:
            objective.ClearField("direction")
            objective.target = targets[objective.name]
    return problem


def finished(problem, pick, **settings):
    settings = {"initial_generations": 8, "final_generations": 80, "max_queries": 3} | settings
    run = Run(built(problem), population_size=6, **settings)  # So the solvers must do the finding.
    while query := run.search().person.query:
        run.answer(Best(int(pick(query.solutions.objectives))))
    return run.state, Standings.of(run.state).leader()


FORMULAS = {
    "g[1] @ x": lambda g, x: x @ g[1],
    "max(g[1] * x) + g[2] @ x / 2": lambda g, x: (x * g[1]).max(axis=1) + x @ g[2] / 2,
    "min(g[1] @ x, g[2] @ x)": lambda g, x: np.minimum(x @ g[1], x @ g[2]),
}


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("target", [-20, 57.3, 110])
def test_proven_best_has_the_highest_learned_value_of_all_designs(formula, target):
    rng = np.random.default_rng(2)
    g, sizes = rng.integers(1, 60, (3, 12)), rng.integers(1, 40, 12)
    problem = model(
        [wholes("x", 12)], ["-g[0] @ x", formula], ["sizes @ x <= 130"], g=g, sizes=sizes
    )
    state, best = finished(aiming(problem, f1=target), lambda costs: (costs @ [1, 3]).argmin())
    designs = np.array(list(itertools.product((0.0, 1.0), repeat=12)))
    designs = designs[designs @ sizes <= 130]
    raw = FORMULAS[formula](g, designs)
    costs, values = np.column_stack((-designs @ g[0], abs(raw - target))), state.value_model.values
    assert state.progress.effort.is_proven
    assert values(best.objectives) >= values(costs).max() - 1e-3


@pytest.mark.parametrize("scale", [1e-6, 1, 1e7])
@pytest.mark.parametrize(("target", "nearest"), [(3.3, 3.3), (0.2, 1), (11, 8)])
def test_lone_target_is_met_exactly_or_as_nearly_as_can_be(client, scale, target, nearest):
    problem = model([reals("x", 4)], [f"x @ [1, 2, 4, 8] * {scale}"], ["sum(x) == 1"])
    run = client.create_run(aiming(problem, f0=target * scale), Settings(seed=1))
    assert run.finish().objectives["f0"] == pytest.approx(nearest * scale, rel=1e-9)
    assert run.info.search_status == "proven_best"


@pytest.mark.parametrize("limit", [None, Limit(lower=19)])
def test_blend_is_the_cheapest_that_has_its_protein(client, limit):
    price, protein = [2, 3, 5, 9, 4], [8, 14, 22, 40, 11]
    problem = model(
        [reals("x", 5, 0, 0.6)], ["c @ x", "p @ x"], ["sum(x) == 1"], c=price, p=protein
    )
    run = client.create_run(aiming(problem, f1=18), Settings(seed=1))
    if limit:
        run.update(limits={"f1": limit})
    best = SimulatedDecisionMaker(lambda z: -z["f0"] - 2 * abs(z["f1"] - 18)).solve(run).objectives
    wanted = 19 if limit else 18
    cheapest = linprog(price, A_eq=[[1] * 5, protein], b_eq=[1, wanted], bounds=(0, 0.6)).fun
    assert list(best.values()) == pytest.approx([cheapest, wanted], rel=1e-7)
    assert limit or run.info.search_status == "proven_best"  # The limit leaves no taste to learn.


def test_curved_model_lands_on_two_targets_at_once():
    # On the sphere and the plane, the sum of squares about (1, 0, 0, 0) has one least value.
    formulas = ["sum((x - [1, 0, 0, 0])^2)", "x @ x", "sum(x)"]
    problem = aiming(model([reals("x", 4, -1, 1)], formulas), f1=0.5, f2=1.2)
    _, best = finished(
        problem,
        lambda costs: (costs @ [1, 30, 30]).argmin(),
        max_queries=20,
        initial_generations=40,
    )
    first = 0.3 + np.sqrt(0.75 * (0.5 - 0.36))
    assert best.raw_objectives[0] == pytest.approx([0.5 - 2 * first + 1, 0.5, 1.2], abs=2e-3)


def test_simulator_reports_the_value_and_the_search_seeks_the_target(client):
    objectives = [{"name": "pitch", "unit": "Hz", "target": 440}]
    problem = Problem(
        {"external": {"variables": [reals("length", None, 0.2, 1)], "objectives": objectives}}
    )
    run = client.create_run(problem, Settings(seed=1, max_evaluations=200))
    run.work(Worker(lambda design: {"pitch": 171.5 / design["length"]}))
    assert run.best().objectives["pitch"] == pytest.approx(440, abs=1)
