"""Whole runs against outside truth: brute force, known fronts and pymoo."""

import itertools
import runpy
import tomllib

import moocore
import numpy as np
import pytest
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.optimize import minimize
from pymoo.problems import get_problem

from bcemo_client import Problem, Settings, SimulatedDecisionMaker, Worker, load_problem
from tests.support import CRASHWORTHINESS, KINDS, ROOT, formula, real, table


def solve(client, problem, value, **settings):
    run = client.create_run(Problem(problem), Settings(**settings))
    return SimulatedDecisionMaker(value).solve(run)


def objective_matrix(solutions):
    return np.array([list(solution.objectives.values()) for solution in solutions])


@pytest.mark.parametrize(
    ("name", "sizes", "reference"),
    [
        ("zdt1", {"n_var": 10}, [1.1, 1.1]),
        ("dtlz7", {"n_var": 10, "n_obj": 3}, [1.1, 1.1, 6.6]),
        ("c2dtlz2", {"n_var": 12, "n_obj": 3}, [1.1, 1.1, 1.1]),
    ],
)
def test_hypervolume_keeps_up_with_pymoo(client, name, sizes, reference):
    problem = Problem({"benchmark": {"name": name, "variable_count": sizes["n_var"]}})
    ours, theirs = [], []
    for seed in range(3):
        settings = Settings(seed=seed, initial_generations=60, final_generations=0, max_queries=0)
        run = client.create_run(problem, settings)
        budget = ("n_eval", run.step().evaluation_count)
        ours.append(objective_matrix(s for s in run.population() if s.feasible))
        theirs.append(minimize(get_problem(name, **sizes), NSGA2(100), budget, seed=seed).F)
    ours, theirs = (
        np.median([moocore.hypervolume(f, ref=reference) for f in side]) for side in (ours, theirs)
    )
    assert ours > 0.98 * theirs


def test_knapsack_ends_at_the_brute_force_favourite(client):
    rng = np.random.default_rng(3)
    weights, profits = rng.integers(1, 100, 16), rng.integers(1, 100, (16, 3))
    packings = np.array(list(itertools.product([0, 1], repeat=16)))
    reachable = packings[packings @ weights <= 350] @ profits
    items = [{"weights": [w], "profits": p} for w, p in zip(weights, profits, strict=True)]
    for seed, taste in enumerate(rng.dirichlet(np.ones(3), 3)):
        best = solve(
            client,
            {"knapsack": {"items": items, "capacities": [350]}},
            lambda z, taste=taste: taste @ list(z.values()),
            seed=seed,
            max_queries=3,
            query_size=10,
        )
        assert taste @ list(best.objectives.values()) == pytest.approx((reachable @ taste).max())
        assert weights @ list(best.variables.values()) == best.constraints["weight_1"] <= 350


def test_crashworthiness_fronts_reach_the_published_extremes(client):
    found = []
    for seed in range(12):  # The least intrusion lies in a corner that one run in four finds.
        run = client.create_run(load_problem(CRASHWORTHINESS), Settings(seed=seed, max_queries=0))
        run.step()
        found += run.population()
    lowest = objective_matrix(found).min(axis=0)
    np.testing.assert_allclose(lowest, [1661.708, 6.1428, 0.0394], rtol=1e-4)


def test_mixed_variables_reach_the_known_optimum(client):
    variables = [
        real("x", -5, 5),
        {"name": "n", "integer": {"lower": -1000, "upper": 1000}},
        {"name": "on", "binary": {}},
        {"name": "kind", "categorical": {"choices": list("abcdefgh")}},
    ]
    problem = formula(
        variables,
        ["(x - 1.5)^2 + abs(n - 337) + (1 - on) + (kind != 'f')"],
        constraints=[{"name": "cap", "formula": "x", "upper": 1}],
    )
    best = solve(client, problem, lambda z: -sum(z.values()), seed=1)
    assert best.variables == {"x": pytest.approx(1, abs=1e-3), "n": 337, "on": 1, "kind": "f"}


def test_ten_objectives_are_steered(client):
    weights = np.arange(1, 11)
    problem = {"benchmark": {"name": "dtlz2", "objective_count": 10}}
    best = solve(client, problem, lambda z: -weights @ list(z.values()), seed=1, query_size=10)
    # The front is the unit sphere, so the optimum is the corner with the least weight. The next
    # best corner gives 2.
    assert weights @ list(best.objectives.values()) == pytest.approx(1, abs=1e-4)


def test_taste_that_no_weighted_sum_can_express_is_learned(client):
    angles = np.linspace(0, np.pi / 2, 41)
    rows = np.column_stack([np.cos(angles), np.sin(angles)]).tolist()
    best = solve(client, table(rows), lambda z: -max(z.values()), seed=1, query_size=8)
    assert abs(best.row_number - 21) <= 1


def test_one_wrong_answer_is_outvoted(client):
    run = client.create_run(Problem(formula([real("x")], ["x", "1 - x"])), Settings(seed=2))
    first = run.next_query()
    first.choose(max(first.solutions, key=lambda solution: solution.objectives["f1"]))
    assert SimulatedDecisionMaker(lambda z: -z["f1"]).solve(run).variables["x"] < 0.05


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.*ml")), ids=lambda p: p.name)
def test_example_has_a_feasible_trade_off(client, path):
    run = client.create_run(load_problem(path), Settings(seed=1))
    if run.info.external:
        assert run.lease(1)
        run = client.create_run(load_problem(path), Settings(seed=1))  # With no lease to wait for.
        run.use(Worker(runpy.run_path(str(path.with_suffix(".py")))["simulate"]))
    shown = run.next_query().solutions
    assert len(shown) == run.info.settings.query_size
    signs = [-1 if objective.maximize else 1 for objective in run.info.objectives]
    assert moocore.is_nondominated(objective_matrix(shown) * signs).all()

    kinds = {*KINDS, "external"}
    [problem] = (part for name, part in tomllib.loads(path.read_text()).items() if name in kinds)
    for solution in (*shown, run.finish()):
        assert solution.feasible
        for bounds in problem.get("constraints", []):
            value = solution.constraints[bounds["name"]]
            assert bounds.get("lower", -np.inf) <= value <= bounds.get("upper", np.inf)
