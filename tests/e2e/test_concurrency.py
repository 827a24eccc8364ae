from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import grpc
import pytest

from bcemo.v1.run_service_pb2 import WatchRunRequest
from tests.support import TRADE_OFF, Api, Server, at_once, eventually


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def apis(request, tmp_path_factory):
    """Two replicas that start together on an empty database, which alone orders their calls."""
    folder = tmp_path_factory.mktemp("replicas")
    is_shared = request.param == "postgresql"
    url = request.getfixturevalue("postgresql").new_database() if is_shared else None
    with ExitStack() as stack:
        replicas = at_once([lambda: stack.enter_context(Server(folder, url=url))] * 2)
        yield [Api(replica.address) for replica in replicas]


def test_watcher_sees_a_change_and_a_deletion_made_on_another_replica(apis):
    run_id = apis[0].create()
    runs = apis[1].stream("WatchRun")(WatchRunRequest(run_id=run_id), timeout=60)
    assert next(runs).run.generation == 0
    stepped = apis[0].Step(run_id=run_id, generations=1).run
    assert next(runs).run == stepped
    apis[0].DeleteRun(run_id=run_id)
    with pytest.raises(grpc.RpcError, match="NOT_FOUND"):
        next(runs)


@pytest.mark.parametrize("request_ids", [("", ""), ("a", "b"), ("same", "same")])
def test_two_long_steps_on_two_replicas_are_each_applied_once(apis, request_ids):
    run_id = apis[0].create(initial_generations=100_000)
    steps = zip(apis, request_ids, strict=True)
    at_once(
        [partial(api.Step, run_id=run_id, request_id=name, generations=700) for api, name in steps]
    )
    assert apis[0].GetRun(run_id=run_id).run.generation == (700 if "same" in request_ids else 1400)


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
    assert [getattr(outcome, "code", "OK") for outcome in outcomes].count(
        "FAILED_PRECONDITION"
    ) == 3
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


def slow_to_rebuild(api, answer_count):
    """A run in an endless final search."""
    run_id = api.create(
        max_queries=answer_count, final_generations=10**6, bayesian={"target_loss": 0}
    )
    for _ in range(answer_count):
        query = api.GetQuery(run_id=run_id).query
        api.answer(run_id, query, best_id=query.solutions[0].id)
    return run_id


def test_slow_change_gets_past_a_long_search_on_another_replica(apis):
    run_id = slow_to_rebuild(apis[0], 12)
    start = apis[0].GetRun(run_id=run_id).run.generation
    with ThreadPoolExecutor() as pool:
        search = pool.submit(apis[0].Step, run_id=run_id)
        eventually(lambda: apis[1].GetRun(run_id=run_id).run.generation > start)
        apis[1].RetractPreference(run_id=run_id, preference_id="p1", timeout=30)
        assert search.result().run.answer_count == 11  # The refunded query ends the search.
