import pytest

from bcemo.v1 import run_pb2
from tests.statements.people import OFFICES, THRIFTY, Run, linear
from tests.support import QUICK, TRADE_OFF, table

TASTE = linear([-1, -2])


@pytest.mark.parametrize(("problem", "name"), [(OFFICES, "rent"), (TRADE_OFF, "f1")])
def test_lifting_an_impossible_limit_reopens_a_run_that_it_finished(api, problem, name):
    run = Run(api, problem, **QUICK | {"max_queries": 25})
    run.GetQuery()
    run.limit(**{name: {"upper": -5}})
    assert run.GetQuery().run.finish_reason == run_pb2.FINISH_REASON_NO_FEASIBLE_SOLUTION
    assert run.limit(**{name: {"upper": -4}}).state == run_pb2.RUN_STATE_FINISHED
    run.limit()
    reply = run.GetQuery()
    assert reply.query.id
    assert reply.run.remaining_query_count == 25


def test_undo_after_stopping_brings_no_more_questions(api):
    run = Run(api, TRADE_OFF, **QUICK)
    run.answer(TASTE, most=2)
    run.Step(stop_asking=True, generations=0)
    run.RetractPreference(preference_id="p2")
    assert (run.answer(TASTE), run.info.answer_count, run.reason) == (0, 1, "STOPPED_ASKING")


def test_asking_for_more_after_the_end_asks_just_those_and_keeps_the_budget(api):
    run = Run(api, OFFICES)
    run.Step(stop_asking=True)
    info = run.UpdateRun(more_queries=3).run
    assert (info.settings.max_queries, info.remaining_query_count) == (25, 3)
    assert run.answer(linear(THRIFTY)) == 3
    run.UpdateRun(target_loss=0.001)
    assert run.answer(linear(THRIFTY)) > 0


def test_asking_for_more_midway_takes_no_question_away(api):
    plain, eager = Run(api, OFFICES), Run(api, OFFICES)
    assert eager.UpdateRun(more_queries=1).run.settings.max_queries == 25
    assert eager.answer(linear(THRIFTY)) == plain.answer(linear(THRIFTY)) > 1


@pytest.mark.parametrize("size", [3, 4, 6])
def test_small_table_asks_every_open_comparison_and_then_says_that_none_is_left(api, size):
    run = Run(api, table([[i, (size - i) ** 2 / size] for i in range(size)]))
    run.answer(TASTE)
    run.UpdateRun(more_queries=20)
    assert run.answer(TASTE) > 0
    assert run.info.nothing_to_ask


def test_further_question_about_a_small_table_is_numbered_after_those_answered(api):
    run = Run(api, table([[0, 9], [3, 3], [9, 0]]))
    answered = run.answer(TASTE)
    info = run.UpdateRun(more_queries=3).run
    assert (info.spent_query_count, info.settings.max_queries) == (answered, 25)


def test_limits_that_clash_are_all_named_and_an_innocent_one_is_not(api):
    run = Run(api, OFFICES)
    clashing = {"rent": {"upper": 14_000}, "commute": {"upper": 18}}
    assert run.limit(**clashing, energy={"upper": 500}).unmet_limits == ["rent", "commute"]
