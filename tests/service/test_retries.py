import uuid

import pytest

from tests.support import TRADE_OFF, eventually, refusal_of


def test_repeated_create_gives_the_same_run_as_it_is_now(api):
    request = {"request_id": str(uuid.uuid4()), "problem": TRADE_OFF}
    run = api.Step(run_id=api.CreateRun(**request).run.id, generations=3).run
    assert api.CreateRun(**request).run == run
    different = refusal_of(lambda: api.CreateRun(**request, display_name="other"))
    assert different == ("INVALID_ARGUMENT", "REQUEST_ID_REUSED")


@pytest.mark.parametrize("request_id", ["first", "another", ""])
def test_repeated_answer_is_recorded_once(api, request_id):
    run_id = api.create()
    query = api.GetQuery(run_id=run_id).query
    a, b = (solution.id for solution in query.solutions[:2])
    first = api.answer(run_id, query, "first", best_id=a)
    later = api.GetQuery(run_id=run_id).run
    again = api.answer(run_id, query, request_id, best_id=a)
    assert (again.preference_id, again.run) == (first.preference_id, later)
    assert refusal_of(lambda: api.answer(run_id, query, request_id, best_id=b)) == (
        ("INVALID_ARGUMENT", "REQUEST_ID_REUSED")
        if request_id
        else ("FAILED_PRECONDITION", "QUERY_ALREADY_ANSWERED")
    )


def test_withdrawn_query_cannot_be_answered(api):
    run_id = api.create()
    query = api.GetQuery(run_id=run_id).query
    api.Step(run_id=run_id, stop_asking=True, generations=0)
    refusal = refusal_of(lambda: api.answer(run_id, query, skip={}))
    assert refusal == ("FAILED_PRECONDITION", "QUERY_NOT_OPEN")


def test_repeated_step_does_not_search_again(api):
    run_id = api.create()
    steps = [api.Step(run_id=run_id, request_id=name, generations=4) for name in "aaba"]
    assert [step.run.generation for step in steps] == [4, 4, 8, 8]


@pytest.mark.parametrize("limit", [None, 500])
def test_late_repeat_of_a_step_does_not_pass_an_answered_query(api, limit):
    run_id = api.create()
    api.Step(run_id=run_id, request_id="a", generations=limit)
    api.answer(run_id, api.GetQuery(run_id=run_id).query, skip={})
    assert api.Step(run_id=run_id, request_id="a", generations=limit).run.generation == 20


def test_cancelled_step_stops_and_its_retry_ends_at_the_first_target(api):
    run_id = api.create(initial_generations=100_000)
    step = {"run_id": run_id, "request_id": "a", "generations": 10_000}
    assert refusal_of(lambda: api.Step(**step, timeout=0.2))[0] == "DEADLINE_EXCEEDED"
    eventually(lambda: api.GetRun(run_id=run_id).run.generation)
    # This waits for any counted Step that is still running.
    assert api.Step(run_id=run_id, generations=1).run.generation < 10_000
    assert api.Step(**step).run.generation == 10_000


def test_retry_of_an_interrupted_step_does_not_pass_an_answered_query(api):
    run_id = api.create(initial_generations=8000)
    refusal_of(lambda: api.Step(run_id=run_id, request_id="a", timeout=0.2))
    eventually(lambda: api.GetRun(run_id=run_id).run.generation)
    api.answer(run_id, api.GetQuery(run_id=run_id).query, skip={})
    assert api.Step(run_id=run_id, request_id="a").run.generation == 8000
