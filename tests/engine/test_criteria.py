import numpy as np
import pytest

from bcemo_server.engine.results.recommendation import advice
from bcemo_server.engine.results.standings import Standings
from bcemo_server.engine.settings import Limit
from bcemo_server.problems import criteria
from tests.engine.driving import LINE, Run


def test_costs_are_lower_for_what_is_better():
    costs = criteria.Criteria(LINE.schema).costs(np.array([[1.0, 2.0], [np.nan, np.nan]]))
    np.testing.assert_array_equal(costs, [[1, -2], [np.nan, np.nan]])


def test_criterion_need_not_be_invertible_since_raw_values_are_kept(monkeypatch):
    class NearAHalf:
        def costs(self, values):
            return np.abs(values - 0.5)

    usual = criteria.criterion_of
    monkeypatch.setattr(criteria, "criterion_of", lambda o: usual(o) if o.maximize else NearAHalf())
    run = Run().update(limits=(Limit(0, 0.6, 0.9),)).search()
    solutions = run.state.population.solutions
    np.testing.assert_array_equal(solutions.raw_objectives[:, 0], solutions.variables[:, 0])
    best_and_worst = advice(run.state, run.person, Standings.of(run.state)).ranges
    assert best_and_worst == pytest.approx(np.array([[0.6, 0.9], [0.9, 0.6]]), abs=0.02)
