import collections
import csv

import numpy as np
import pytest

from bcemo_client import export
from tests.external import RawRun, external
from tests.simulators import simulate
from tests.surrogates.simulated import problem, solved, value


def test_lucky_draw_is_not_reported_as_fact(client, tmp_path):
    rng, draws = np.random.default_rng(1), []

    def true_cost(design):
        return 0.72 + (design["x"] - 0.4) ** 2 + design["y"]

    def measure(design):
        draws.append(true_cost(design) + rng.normal(0, 0.2))
        return {"cost": draws[-1], "gain": design["x"]}

    run, evaluated = solved(client, problem(noisy=True), measure, 40, lambda o: -o["cost"])
    best = run.best()
    low, high = best.ranges["cost"]
    assert min(draws) < 0.5 < 0.6 < best.objectives["cost"]
    assert low < true_cost(best.variables) < high < low + 0.3
    assert best.estimated
    assert best.measurement_count == evaluated.count(best.variables) > 0
    assert (list(best.ranges), best.objectives["gain"]) == (["cost"], best.variables["x"])
    assert "estimates" in run.recommendation().wording.outlook

    export(run, tmp_path / "ranking.csv")
    first = next(csv.DictReader((tmp_path / "ranking.csv").read_text("utf-8-sig").splitlines()))
    assert first["estimated"].lower() == "true"
    assert float(first["cost, likely from"]) == pytest.approx(low)


def test_repeated_measurements_go_mostly_to_the_close_contenders(client):
    rng, costs = np.random.default_rng(1), {"a": 1.0, "b": 1.15, "c": 3.0, "d": 4.0}
    variables = [{"name": "recipe", "categorical": {"choices": list(costs)}}]

    def measure(design):
        return {"cost": costs[design["recipe"]] + rng.normal(0, 0.2), "gain": 1}

    run, evaluated = solved(client, problem(variables, noisy=True), measure, 30)
    counts = collections.Counter(design["recipe"] for design in evaluated)
    assert run.best().variables["recipe"] == "a"
    assert min(counts["a"], counts["b"]) > 2
    assert counts["a"] + counts["b"] > 2 * (counts["c"] + counts["d"])


def test_noisy_flag_costs_little_where_there_is_no_noise(client):
    run, _ = solved(client, problem(noisy=True), simulate, 20)
    assert value(simulate(run.best().variables)) > 0.115


@pytest.mark.parametrize("strategy", ["STRATEGY_SURROGATE", "STRATEGY_EVOLUTION"])
def test_repeated_starting_measurements_all_count(api, strategy):
    repeats = [{"variables": [0.5, 0.5], "objectives": [cost, 0.1]} for cost in (1, 2, 6)]
    settings = {"max_evaluations": 10, "strategy": strategy}
    run = RawRun(api, external(), settings, starting_solutions=repeats)
    assert [list(solution.objectives) for solution in api.population(run.id)] == [[3, 0.1]]
