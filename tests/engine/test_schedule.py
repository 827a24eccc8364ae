import numpy as np
import pytest

from bcemo_server.engine import schedule
from bcemo_server.engine.people.log import Withdrawal
from bcemo_server.engine.population import archive
from bcemo_server.engine.results import learning
from bcemo_server.engine.results.standings import Standings
from bcemo_server.engine.state import FinishReason, LearningStatus
from bcemo_server.preferences.answers import Best, Skip
from bcemo_server.preferences.bayesian import BayesianSettings
from bcemo_server.problems.formula import FormulaSpec
from bcemo_server.problems.schema import Objective, ProblemSchema
from bcemo_server.problems.tables.table import TableSpec
from bcemo_server.store.encoding import encode
from tests.engine.driving import LESS, ROWS, Run, X


def test_run_goes_through_its_three_phases():
    run = Run(max_queries=2)
    assert run.search(7).place() == ("searching", "initial_search", 7)
    assert run.search().place() == ("asking", "training", 20)
    assert run.answer(Skip()).place() == ("searching", "training", 20)
    assert run.search().place() == ("asking", "training", 25)
    assert run.answer(Skip()).place() == ("searching", "final_search", 25)
    assert run.search().place() == ("finished", "final_search", 35)
    assert run.state.summary().finish_reason is FinishReason.QUERIES_SPENT


def test_table_asks_at_once_and_never_searches():
    run = Run(ROWS, max_queries=2)
    assert run.place() == run.answer().place() == ("asking", "training", 0)
    assert run.answer().place() == ("finished", "final_search", 0)
    assert run.ranked_x()[0] == 0


def test_stopping_withdraws_the_open_query_and_a_second_stop_changes_nothing():
    run = Run().search()
    shown = run.person.query.solutions
    run.state = schedule.stop_asking(run.state)
    assert run.person.log == (Withdrawal(shown),)
    assert run.search().place() == ("finished", "final_search", 30)
    assert schedule.stop_asking(run.state) is run.state


def test_pause_with_nothing_to_ask_spends_a_query():
    one_optimum = FormulaSpec(ProblemSchema((X,), (LESS,)), ()).build()
    summary = Run(one_optimum, max_queries=3).search().state.summary()
    assert (summary.spent_query_count, summary.answer_count) == (3, 0)
    assert summary.progress.generation == 20 + 2 * 5 + 10


def test_queries_end_early_once_the_learner_is_settled():
    run = Run(max_queries=25, learner=BayesianSettings()).finish()
    assert run.state.summary().finish_reason is FinishReason.LEARNER_SETTLED
    assert run.person.counts.spent < 25
    assert run.ranked_x()[0] == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("budget", [20, 33, 470])
def test_budget_of_evaluations_is_spent_exactly(budget):
    summary = Run(max_evaluations=budget).finish().state.summary()
    assert summary.progress.evaluation_count == budget
    assert summary.finish_reason is FinishReason.EVALUATIONS_SPENT


def test_same_seed_and_answers_give_the_same_state_and_another_seed_does_not():
    first, second, other = (encode(Run(seed=seed).answer().search().state) for seed in (1, 1, 2))
    assert first == second != other


def test_transition_leaves_the_state_that_it_was_given_as_it_was():
    run = Run().search()
    before, content = run.state, encode(run.state)
    run.answer().retract(0).finish()
    assert encode(before) == content


def test_table_whose_front_is_sampled_settles_on_the_row_that_it_recommends():
    rows = np.random.default_rng(0).dirichlet(np.ones(4), 12_000)
    objectives = tuple(Objective(name, False) for name in "abcd")
    table = TableSpec(objectives, rows, (), np.arange(len(rows)) + 1).build()
    run = Run(table, max_queries=25, learner=BayesianSettings())
    while query := run.person.query:
        run.answer(Best(int((query.solutions.objectives @ [4, 1, 3, 2]).argmin())))
        assert archive.best_front(run.state).holds(Standings.of(run.state).leader())
    assert learning.assess(run.state).status is LearningStatus.SETTLED
