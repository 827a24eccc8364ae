"""Tables with an extreme row, from the bounds to whole runs."""

import numpy as np
import pytest

from bcemo_server.arrays import column_bounds
from bcemo_server.engine.results.recommendation import advice
from bcemo_server.engine.results.standings import Standings
from bcemo_server.preferences.answers import Best
from bcemo_server.preferences.bayesian import BayesianSettings
from bcemo_server.preferences.outliers import ordinary_bounds
from bcemo_server.problems.schema import Objective
from bcemo_server.problems.tables.table import TableSpec
from tests.engine.driving import Run

OBJECTIVES = Objective("price", False), Objective("faults", False), Objective("wait", False)
WEIGHTS = np.array([1, 22, 8])


def suppliers(count):
    """Invented. The last is a little better than any other, at hundreds of times the price."""
    rng = np.random.default_rng(count)
    prices, waits = rng.uniform(200, 1000, count - 1), rng.uniform(4, 30, count - 1)
    faults = 10 + 40 * np.square(1 - prices / 1000) + 0.2 * (30 - waits)
    return np.r_[np.c_[prices, faults, waits], [[250_000, faults.min() - 1.5, 25]]]


def started(rows):
    table = TableSpec(OBJECTIVES, rows, (), np.arange(len(rows)) + 1).build()
    return Run(table, max_queries=25, learner=BayesianSettings())


def recommended(run):
    return run.state.population.solutions.objectives[Standings.of(run.state).rows(0, 1)[0]]


def finished(rows, weights):
    run = started(rows)
    while query := run.person.query:
        run.answer(Best(int((query.solutions.objectives @ weights).argmin())))
    return run


@pytest.mark.parametrize("count", [3, 4, 10, 1000])
@pytest.mark.parametrize("factor", [1, -1, 1e-200, 1e302])
def test_one_extreme_value_does_not_count_at_either_end_in_any_unit(count, factor):
    values = factor * np.append(np.linspace(200, 1000, count - 1), 250_000)[:, None]
    np.testing.assert_array_equal(ordinary_bounds(values), column_bounds(values[:-1]))


@pytest.mark.parametrize("count", [1, 2, 3, 5, 30, 500])
def test_evenly_drawn_values_nearly_always_keep_their_range(count):
    values = np.random.default_rng(0).random((count, 300))
    assert (ordinary_bounds(values) == column_bounds(values)).all(axis=0).mean() > 0.93


def test_rare_grades_are_not_extreme():
    grades = np.array([[0] * 99 + [1], [5] * 97 + [4, 3, 1], [7] * 100], float).T
    np.testing.assert_array_equal(ordinary_bounds(grades), column_bounds(grades))


@pytest.mark.parametrize("count", [5, 12, 25, 120])
def test_extreme_row_changes_neither_the_result_nor_the_importance_of_price(count):
    rows = suppliers(count)
    run, costs = finished(rows, WEIGHTS), rows[:-1] @ WEIGHTS
    assert (recommended(run) @ WEIGHTS - costs.min()) / np.ptp(costs) < 0.01
    swings = WEIGHTS * np.ptp(rows[:-1], axis=0)
    insight = advice(run.state, run.person, Standings.of(run.state)).insight
    assert insight.importances[0] == pytest.approx(swings[0] / swings.sum(), abs=0.2)


@pytest.mark.parametrize("count", [5, 25, 120])
def test_someone_who_wants_the_extreme_row_gets_it(count):
    rows = suppliers(count)
    assert recommended(finished(rows, np.array([0, 1, 0]))).tolist() == rows[-1].tolist()


def test_price_still_counts_in_the_balanced_choice_before_any_answer():
    rows = suppliers(25)
    assert recommended(started(rows))[0] < np.quantile(rows[:, 0], 0.8)


def test_what_only_an_extreme_price_buys_is_outside_the_ordinary_range():
    rows = suppliers(20)
    assert ordinary_bounds(rows).tolist() == column_bounds(rows[:-1]).tolist()
