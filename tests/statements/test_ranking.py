import numpy as np
import pytest

from tests.statements.people import Run, linear
from tests.support import QUICK, TRADE_OFF, dominates, refusal_of, table

# The second row is nearly as good as the first, which dominates it.
SHADOWED = [[3, 3], [3.2, 3.1], [0, 10], [10, 0], [1, 8], [8, 1]]
EVEN = linear([-1, -1])


@pytest.mark.parametrize(("learner", "place"), [({}, 1), ({"svm_rank": {}}, 5)])
def test_dominated_row_ranks_by_its_value_but_svm_rank_keeps_the_papers_order(api, learner, place):
    run = Run(api, table(SHADOWED), **learner)
    run.answer(EVEN)
    assert [list(s.objectives) for s in run.ranking()].index(SHADOWED[1]) == place


def test_large_table_is_in_the_order_of_value_across_its_pages(api):
    rows = np.random.default_rng(0).random((6000, 3))
    run = Run(api, table(rows.tolist()))
    run.answer(linear([-1, -2, -3]), most=3)
    page = run.GetPopulation()
    rest = run.GetPopulation(page_token=page.next_page_token, page_size=5000)
    ranking = [*page.solutions, *rest.solutions]
    assert len({solution.id for solution in ranking}) == len(rows)
    values = np.array([score.value for score in run.scores([s.objectives for s in ranking])])
    np.testing.assert_allclose([s.value for s in ranking], np.sort(values)[::-1], atol=1e-4)
    assert np.diff(values).max() < 1e-4


def test_rounding_never_puts_a_solution_above_one_that_dominates_it(api):
    rows = np.random.default_rng(0).random((150, 2)) * 1e-7 + 3
    run = Run(api, table([*SHADOWED, *rows.tolist()]))
    run.answer(EVEN, most=2)
    costs = [list(solution.objectives) for solution in run.ranking()]
    assert not any(dominates(b, a) for i, a in enumerate(costs) for b in costs[i:])


@pytest.mark.parametrize("problem", [table(SHADOWED), TRADE_OFF])
def test_score_runs_from_100_down_and_only_feasible_solutions_have_one(api, problem):
    run = Run(api, problem, **QUICK)
    assert not run.best().HasField("score")
    run.answer(EVEN)
    scores = [solution.score for solution in run.ranking()]
    assert scores == sorted(scores, reverse=True)
    assert (scores[0], scores[-1]) == (100, pytest.approx(0, abs=1))
    run.limit(f1={"lower": 0.3})
    assert all(s.HasField("score") == s.feasible for s in run.ranking())
    assert run.best().score == 100


@pytest.mark.parametrize("has_clear_winner", [False, True])
def test_questions_find_the_shortlist_even_behind_a_row_that_dominates_all(api, has_clear_winner):
    found = 0
    for seed in range(3):
        rng = np.random.default_rng(seed)
        rows = np.vstack([rng.random((60, 3)), np.zeros((int(has_clear_winner), 3))])
        weights = -rng.dirichlet(np.ones(3))
        run = Run(api, table(rows.tolist()), seed, shortlist_size=6)
        assert run.answer(linear(weights)) > 2
        shortlist = run.advice().shortlist
        assert [entry.solution for entry in shortlist] == run.ranking()[:6]
        assert all(0 < entry.chance <= 1 for entry in shortlist)
        sixth = np.sort(rows @ weights)[-6]
        found += sum(np.dot(e.solution.objectives, weights) > sixth - 1e-9 for e in shortlist)
        for asked in run.ListPreferences().preferences:
            shown = [solution.objectives for solution in asked.solutions]
            assert not any(dominates(a, b) for a in shown for b in shown)
    assert found >= 15


@pytest.mark.parametrize("learner", [{}, {"svm_rank": {}}])
@pytest.mark.parametrize("problem", [table(SHADOWED), TRADE_OFF])
def test_shortlist_may_be_longer_than_the_ranking(api, problem, learner):
    run = Run(api, problem, **QUICK | learner | {"shortlist_size": 100, "population_size": 20})
    run.answer(EVEN)
    assert len(run.advice().shortlist) == len(run.ranking())
    assert refusal_of(lambda: Run(api, problem, shortlist_size=0))[0] == "INVALID_ARGUMENT"
