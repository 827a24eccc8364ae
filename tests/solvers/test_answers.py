"""Ordinary models with default settings, against answers that are worked out apart."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from bcemo_client import Limit, Settings, SimulatedDecisionMaker, SvmRank, load_problem
from tests.solvers.models import model, order, reals, wholes

CASES = Path(__file__).parent / "cases"


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def solved(client, problem, weights, **settings):
    """The run, and its recommendation's weighted sum of the objectives."""
    run = client.create_run(problem, Settings(seed=1, **settings))

    def value(objectives):
        return np.dot(weights, list(objectives.values()))

    return run, value(SimulatedDecisionMaker(value).solve(run).objectives)


@pytest.mark.parametrize(
    ("name", "weights", "best", "tolerance"),
    [
        ("equal-variables", [-1, -1], -4, 0.02),
        ("twelve-shares", [1, -0.6], 4.635, 0.02),
        ("three-of-twelve", [1, -0.6], 2.96, 0.02),
        ("whole-balance", [-1, 2], -39, 0.7),  # Half a percent of the range, as the learner allows.
    ],
)
def test_small_case_reaches_its_known_optimum(client, name, weights, best, tolerance):
    _, value = solved(client, load_problem(CASES / f"{name}.toml"), weights)
    assert value == pytest.approx(best, abs=tolerance)


def test_support_vector_ranking_shares_the_search(client):
    problem = load_problem(CASES / "twelve-shares.toml")
    assert solved(client, problem, [1, -0.6], svm_rank=SvmRank())[1] > 4.55


def test_assignment_is_proven_and_equals_the_hungarian_methods(client, rng):
    costs = rng.integers(1, 99, (8, 8))
    rows = [f"sum(reshape(x, 8, 8), {axis}) == 1" for axis in (0, 1)]
    run, value = solved(client, model([wholes("x", 64)], ["c @ x"], rows, c=costs.ravel()), [-1])
    assert -value == costs[linear_sum_assignment(costs)].sum()
    assert run.info.search_status == "proven_best"


def test_supply_that_just_meets_demand_gives_a_plan_in_round_numbers(client):
    rows = ["sum(reshape(x, 2, 2), 1) <= [0.1, 0.2]", "sum(reshape(x, 2, 2), 0) >= [0.15, 0.15]"]
    problem = model([reals("x", 4)], ["x @ [1, 2, 4, 1]", "x @ [2, 1, 1, 3]"], rows)
    run, _ = solved(client, problem, [-5, -1])
    assert list(run.best().variables.values()) == [0.1, 0, 0.05, 0.15]


def test_round_trip_equals_the_shortest_of_all(client, rng):
    km = rng.integers(1, 99, (9, 9))
    tours = np.array([(0, *rest) for rest in itertools.permutations(range(1, 9))])
    problem = model([order("t", 9)], ["sum(km[t, roll(t, -1)])"], ["t[0] == 0"], km=km)
    run, value = solved(client, problem, [-1], max_queries=0)
    assert -value == km[tours, np.roll(tours, -1, axis=1)].sum(axis=1).min()
    assert all(sorted(s.variables.values()) == list(range(9)) for s in run.population())


def test_narrow_valley_is_followed_to_its_bottom(client, rng):
    turn = np.linalg.qr(rng.normal(size=(8, 8)))[0] * np.logspace(0, 3, 8)[:, None]
    bowls = ["sum((turn @ (x - 1))^2)", "sum((turn @ (x - shifted))^2)"]
    problem = model([reals("x", 8, -5, 5)], bowls, turn=turn, shifted=1 + turn[0])
    assert solved(client, problem, [-1, -1])[1] == pytest.approx(-0.5, abs=0.005)


def test_variables_of_very_different_sizes_are_all_found(client):
    sizes = [1e-3, 1, 1e5]
    problem = model([reals("x", 3, 0, 1e6)], ["1 + sum(log(x / sizes)^2)"], sizes=sizes)
    run, _ = solved(client, problem, [-1], max_queries=0)
    assert list(run.best().variables.values()) == pytest.approx(sizes, rel=0.01)


def test_solvers_keep_to_a_limit(client):
    problem = model([reals("x", 30)], ["a @ x", "x @ x"], ["sum(x) == 1"], a=np.arange(30))
    run = client.create_run(problem, Settings(seed=1))
    run.update(limits={"f1": Limit(upper=0.05)})
    best = SimulatedDecisionMaker(lambda z: -z["f0"] - z["f1"]).solve(run)
    # By Lagrange's rule the shares fall in a straight line, and here 27 of them are above 0.
    slope = np.sqrt((0.05 - 1 / 27) / (27 * np.arange(27).var()))
    assert best.objectives["f1"] <= 0.05
    assert best.objectives["f0"] == pytest.approx(13 - 27 * slope * np.arange(27).var(), abs=0.03)


BALANCE = "sum(x) - x @ x / 50 - 6"


@pytest.mark.parametrize(
    "constraints",
    [
        [f"abs({BALANCE}) <= 1e-6"],
        [f"{BALANCE} <= 0", f"{BALANCE} >= 0"],
        [f"{BALANCE} <= 1e-6 and {BALANCE} >= -1e-6"],
        [f"if(on, {BALANCE}, 0) == 0"],
    ],
    ids=["abs", "two sides", "and", "switched"],
)
def test_equality_is_met_however_it_is_written(client, constraints):
    variables = [reals("x", 4, 0, 9), wholes("on")]
    problem = model(variables, ["x @ x + 99*(1 - on)", "sum(x^4) + 99*(1 - on)"], constraints)
    run = client.create_run(
        problem, Settings(seed=1, initial_generations=20, final_generations=0, max_queries=0)
    )
    even = (4 - np.sqrt(16 - 4 * 0.08 * 6)) / (2 * 0.08)  # Both objectives want equal amounts.
    assert run.next_query() is None
    assert run.best().arrays["x"] == pytest.approx([even] * 4, abs=0.02)


def test_jobs_that_may_not_overlap_get_their_best_order(client, rng):
    hours, weights = rng.integers(1, 20, (2, 6))
    first, second = np.triu_indices(6, 1)
    apart = "s[i] + p[i] <= s[j] or s[j] + p[j] <= s[i]"
    problem = model(
        [reals("s", 6, 0, 200)], ["w @ (s + p)"], [apart], p=hours, w=weights, i=first, j=second
    )
    run = client.create_run(
        problem, Settings(seed=1, initial_generations=4, final_generations=2, max_queries=0)
    )
    assert run.next_query() is None
    best = np.argsort(hours / weights)  # Smith's rule.
    assert run.best().objectives["f0"] == pytest.approx(weights[best] @ hours[best].cumsum())
