import pytest

from bcemo_server.engine import updates
from bcemo_server.engine.settings import Limit
from bcemo_server.engine.state import FinishReason
from bcemo_server.preferences.bayesian import BayesianSettings
from tests.engine.driving import Run

IMPOSSIBLE = (Limit(0, None, -5),)


def test_update_that_changes_nothing_is_no_revision():
    run = Run().search()
    before = run.state
    assert run.update(max_queries=6).state is before


def test_final_search_can_be_lengthened_and_cut_short():
    run = Run(max_queries=0).search()
    assert run.update(final_generations=5).place() == ("finished", "final_search", 30)
    assert run.update(final_generations=100).search(40).place() == ("searching", "final_search", 70)
    assert run.update(final_generations=0).place() == ("finished", "final_search", 70)
    assert run.update(final_generations=100).search().place() == ("finished", "final_search", 120)


def test_lowering_max_queries_withdraws_the_open_query_and_ends_the_queries():
    run = Run().answer().search().update(max_queries=1)
    assert run.place() == ("searching", "final_search", 25)


def test_asking_for_more_reopens_a_settled_run_for_just_that_many():
    run = Run(max_queries=25, learner=BayesianSettings()).finish()
    spent = run.person.counts.spent
    summary = run.update(updates.ask_more, max_queries=spent + 2).finish().state.summary()
    assert (summary.answer_count, summary.finish_reason) == (spent + 2, FinishReason.QUERIES_SPENT)


@pytest.mark.parametrize("objective", [0, 1], ids=["minimised", "maximised"])
def test_limit_binds_queries_and_the_result_in_the_users_own_sign(objective):
    run = Run().search().update(limits=(Limit(objective, 0.6, 0.8),)).search()
    assert all(0.6 <= x <= 0.8 for x in run.person.query.solutions.variables[:, 0])
    assert run.finish().ranked_x()[0] == pytest.approx(0.6, abs=0.01)


def test_limit_that_the_open_query_meets_leaves_it_open():
    run = Run().search()
    query = run.person.query
    assert run.update(limits=(Limit(1, -1, None),)).person.query is query


@pytest.mark.parametrize("generations", [0, 7, 28])
def test_lifting_an_impossible_limit_refunds_the_queries_that_it_cost(generations):
    run = Run(final_generations=50).search().update(limits=IMPOSSIBLE).search(generations)
    assert run.state.summary().unmet_limits == (0,)
    assert run.person.counts.spent == generations // 5
    assert run.update(limits=()).person.counts.spent == 0
    assert run.search().place()[0] == "asking"


def test_asking_for_more_while_lifting_a_limit_counts_from_after_the_refund():
    run = Run().answer().update(limits=IMPOSSIBLE).search()
    assert run.person.counts.spent == 6
    assert run.update(updates.ask_more, limits=(), max_queries=6 + 2).person.counts.owed == 2
    assert run.finish().state.summary().answer_count == 3
