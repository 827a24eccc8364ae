import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import TRADE_OFF, Api, RefusedError, Server, eventually


def at_once(calls):
    """Each call's reply, or the code of its refusal."""
    barrier = threading.Barrier(len(calls))

    def attempt(call):
        barrier.wait()
        try:
            return call()
        except RefusedError as refusal:
            return refusal.code

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(attempt, calls))


@pytest.fixture(scope="module")
def apis(server):
    """Two servers on one file, as when two `bcemo run`s overlap: only the database orders them."""
    with Server(server.database.parent) as second:
        yield [Api(server.address), Api(second.address)]


def test_two_long_steps_at_once_are_both_applied(api):
    run_id = api.create(initial_generations=100_000)
    at_once([lambda: api.Step(run_id=run_id, generations=1500)] * 2)
    assert api.GetRun(run_id=run_id).run.generation == 3000


def test_32_writers_beside_a_reader_are_each_applied_once(apis):
    run_id = apis[0].create(initial_generations=1000)
    writers = [lambda api=api: api.Step(run_id=run_id, generations=1) for api in apis * 16]
    *steps, readings = at_once(
        [*writers, lambda: [len(apis[0].population(run_id)) for _ in range(30)]]
    )
    assert sorted(step.run.generation for step in steps) == list(range(1, 33))
    assert readings == [100] * 30


def test_of_different_answers_at_once_exactly_one_is_recorded(apis):
    run_id = apis[0].create()
    query = apis[0].GetQuery(run_id=run_id).query
    outcomes = at_once(
        [
            lambda api=api, chosen=chosen: api.answer(run_id, query, best_id=chosen.id)
            for api, chosen in zip(apis * 2, query.solutions, strict=False)
        ]
    )
    assert outcomes.count("FAILED_PRECONDITION") == 3
    assert apis[1].GetRun(run_id=run_id).run.answer_count == 1


def test_one_request_sent_many_times_at_once_takes_effect_once(apis):
    created = at_once(
        [lambda api=api: api.CreateRun(request_id="twin", problem=TRADE_OFF) for api in apis * 4]
    )
    [run_id] = {reply.run.id for reply in created}
    steps = at_once(
        [lambda api=api: api.Step(run_id=run_id, request_id="s", generations=9) for api in apis * 4]
    )
    assert {step.run.generation for step in steps} == {9}


def test_long_searches_hold_up_neither_other_runs_nor_their_own_stop(api):
    slow = [api.create(initial_generations=1_000_000) for _ in range(3)]
    with ThreadPoolExecutor() as pool:
        searches = [pool.submit(api.Step, run_id=run_id) for run_id in slow]
        eventually(lambda: all(api.GetRun(run_id=run_id).run.generation for run_id in slow))
        assert api.GetQuery(run_id=api.create()).query.solutions
        for run_id in slow:
            api.Step(run_id=run_id, stop_asking=True)
        assert all(search.result().run.generation < 1_000_000 for search in searches)
