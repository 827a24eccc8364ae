import numpy as np
import pytest

from bcemo_server.engine.results.standings import Standings
from bcemo_server.problems.schema import Objective
from bcemo_server.problems.tables.table import TableSpec
from tests.engine import driving
from tests.statements.people import OFFICES, THRIFTY, Run, linear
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


@pytest.mark.parametrize("kind", ["uniform", "grades", "chain", "same"])
def test_screening_leaves_out_no_row_that_belongs(kind, monkeypatch):
    rng = np.random.default_rng(0)
    costs = {
        "uniform": rng.random((9000, 6)),
        "grades": np.column_stack((rng.lognormal(size=9000), rng.integers(4, size=(9000, 2)))),
        "chain": rng.random((9000, 1)).round(2).repeat(2, axis=1),
        "same": np.ones((9000, 2)),
    }[kind]
    costs = np.vstack((costs, 2 * np.eye(costs.shape[1]) - 1))  # So that there is a question.
    objectives = tuple(Objective(f"f{i}", False) for i in range(costs.shape[1]))
    problem = TableSpec(objectives, costs, (), np.arange(len(costs))).build()
    state = driving.Run(problem, generations_per_query=0, initial_generations=0).answer().state
    standings = Standings.of(state)
    pages = [standings.rows(start, start + 1000) for start in range(0, len(costs), 1000)]
    rows = np.concatenate(pages)
    assert sorted(rows) == list(range(len(costs)))
    monkeypatch.setattr("bcemo_server.engine.results.standings._FEWEST_SCREENED", np.inf)
    unscreened = Standings(state.population, state.value_model).rows(0, len(costs))
    ranked = state.population.solutions.objectives
    # Rounding depends on the block, and so may swap near ties.
    assert (ranked[rows] != ranked[unscreened]).any(axis=1).mean() < 0.01


def test_scores_fall_down_the_ranking_when_an_aspiration_lifts_a_poor_row(api):
    run = Run(api, OFFICES)
    run.answer(linear(THRIFTY))
    run.aspire(run.named("Ring Road One").objectives)  # Campus East is better on all counts.
    ranking = run.ranking()
    assert [solution.label for solution in ranking[:2]] == ["Campus East", "Ring Road One"]
    assert [s.score for s in ranking] == sorted((s.score for s in ranking), reverse=True)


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
    assert len(run.advice().shortlist) == len(
        api.GetPopulation(run_id=run.id, without_twins=True).solutions
    )
    assert refusal_of(lambda: Run(api, problem, shortlist_size=0))[0] == "INVALID_ARGUMENT"
