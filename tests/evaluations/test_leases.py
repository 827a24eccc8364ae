import copy
import math
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from bcemo.v1 import run_pb2 as pb
from bcemo.v1.run_service_pb2 import WatchRunRequest
from bcemo_server.store.encoding import encode
from bcemo_server.store.records import Result
from tests.external import SHORT, RawRun, external
from tests.simulators import values
from tests.support import Api, Conversation, RefusedError, Server, refusal_of

INSTANT = "0.000001s"
WAITING = pb.RUN_STATE_AWAITING_EVALUATIONS


@pytest.fixture
def run(api):
    return RawRun(api)


def ids(candidates):
    return [candidate.id for candidate in candidates]


def test_run_waits_for_its_first_batch_and_other_calls_change_nothing(run):
    assert (run.created.state, run.created.batch_size, run.created.external) == (WAITING, 6, True)
    assert run.Step().run == run.GetQuery().run == run.created
    assert not run.GetQuery().HasField("query")
    assert not run.GetPopulation().solutions
    assert not run.GetRecommendation().HasField("recommendation")
    assert run.report(run.lease(5)).run == run.created
    advanced = run.report(run.lease()).run
    assert (advanced.state, advanced.generation, advanced.evaluation_count) == (WAITING, 0, 6)
    for solution in run.GetPopulation().solutions:
        assert solution.objectives == values(*solution.variables)


def test_worker_that_dies_reports_late_twice_or_in_reverse_leaves_the_same_run(api, run):
    run.finish()
    unruly = RawRun(api)
    while (reply := unruly.GetQuery()).run.state != pb.RUN_STATE_FINISHED:
        if reply.HasField("query"):
            unruly.answer(reply.query)
            continue
        lost = unruly.lease(lease_duration=INSTANT)
        assert ids(unruly.lease()) == ids(lost)
        for candidate in reversed(lost):
            assert not unruly.report([candidate]).ignored_candidate_ids
            other = {"candidate_id": candidate.id, "objectives": [-9, 9]}
            assert unruly.SubmitEvaluations(results=[other]).ignored_candidate_ids == [candidate.id]
    assert unruly.outcome() == run.outcome()


def test_first_of_two_results_in_one_call_wins(run):
    first, *others = run.lease()
    results = [{"candidate_id": first.id, "objectives": [cost, 5]} for cost in (-1, -2)]
    assert run.SubmitEvaluations(results=results).ignored_candidate_ids == [first.id]
    run.report(others)
    assert run.GetPopulation().solutions[0].objectives == [-1, 5]


def test_workers_on_two_servers_never_share_a_candidate(api, database_url, tmp_path):
    settings = SHORT | {"population_size": 40, "max_queries": 0}
    alone = RawRun(api, settings=settings)
    alone.finish()
    with (
        Server(tmp_path, url=database_url) as first,
        Server(tmp_path, url=database_url) as second,
        ThreadPoolExecutor(6) as threads,
    ):
        shared = RawRun(Api(first.address), settings=settings)
        for _ in range(2):
            assert ids(lost := shared.lease(2, lease_duration=INSTANT)) == ["c1", "c2"]
        assert not shared.RenewLeases(lease_ids=[lost[0].lease_id], release=True).lost_lease_ids

        def work(address):
            worker = copy.copy(shared)
            worker.api = Api(address)
            while candidates := worker.lease(2, wait="50s"):
                assert len(candidates) <= 2
                assert not worker.report(candidates).ignored_candidate_ids

        list(threads.map(work, [first.address, second.address] * 3))
        assert sorted(shared.evaluated) == sorted(alone.evaluated)
        assert shared.outcome() == alone.outcome()


def test_third_expired_lease_is_a_failure_and_a_release_is_no_expiry(run):
    poison, *others = run.lease()
    run.report(others)
    for _ in range(4):
        run.RenewLeases(lease_ids=[poison.lease_id], release=True)
        [poison] = run.lease()
    run.RenewLeases(lease_ids=[poison.lease_id], lease_duration=INSTANT)
    for _ in range(2):
        assert ids(run.lease(lease_duration=INSTANT)) == [poison.id]
    reply = run.LeaseEvaluations(max_count=99)
    assert poison.id not in ids(reply.candidates) != []
    assert (reply.run.evaluation_count, reply.run.failure_count) == (6, 1)
    assert "expired 3 times" in reply.run.latest_failure
    assert run.report([poison]).ignored_candidate_ids == [poison.id]


def test_renewal_keeps_a_candidate_unless_it_has_gone_elsewhere(run):
    taken, kept = run.lease(2, lease_duration="600s")
    both = [taken.lease_id, kept.lease_id]
    run.RenewLeases(lease_ids=both, lease_duration=INSTANT)
    assert ids(run.lease(1)) == [taken.id]
    assert run.RenewLeases(lease_ids=both).lost_lease_ids == [taken.lease_id]
    run.RenewLeases(lease_ids=[taken.lease_id], release=True)
    assert not {taken.id, kept.id} & set(ids(run.lease()))


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        ({"objectives": ["NaN", 1], "constraints": [0]}, '"cost" was nan'),
        ({"objectives": [0, "Infinity"], "constraints": [0]}, '"gain" was inf'),
        ({"objectives": [0, 9], "constraints": ["-Infinity"]}, '"heat" was -inf'),
        ({"failure": "no mesh\0" + "!" * 5000}, "no mesh"),
    ],
)
def test_failed_design_is_never_shown_and_the_run_goes_on(api, result, cause):
    run = RawRun(api, external(constraints=[{"name": "heat", "upper": 1}]))
    bad, *good = run.lease()
    results = [{"candidate_id": c.id, "objectives": [1, 1], "constraints": [0]} for c in good]
    after = run.SubmitEvaluations(results=[{"candidate_id": bad.id, **result}, *results]).run
    assert (after.state, after.evaluation_count, after.failure_count) == (WAITING, 6, 1)
    assert after.latest_failure.startswith(cause)
    assert len(after.latest_failure) <= 1000
    assert sorted(s.variables[:] for s in run.GetPopulation().solutions) == sorted(
        c.variables[:] for c in good
    )


def test_run_whose_first_designs_all_fail_finishes_until_its_budget_is_raised(api):
    run, tried = RawRun(api, settings=SHORT | {"max_evaluations": 90}), set()
    for budget in (91, 92):
        batch = run.lease()
        tried |= {tuple(candidate.variables) for candidate in batch}
        results = [{"candidate_id": c.id, "failure": "no licence"} for c in batch]
        ended = run.SubmitEvaluations(results=results).run
        assert ended.finish_reason == pb.FINISH_REASON_ALL_EVALUATIONS_FAILED
        assert (ended.latest_failure, run.lease(wait="600s")) == ("no licence", [])
        run.UpdateRun(max_evaluations=budget)
    assert len(tried) == 6
    finished = run.finish()
    assert (finished.evaluation_count, finished.answer_count > 0) == (92, True)


def test_no_design_is_offered_twice_though_the_population_forgets_it(api):
    grid = [{"name": name, "integer": {"lower": 0, "upper": 4}} for name in "xy"]
    run = RawRun(api, external(grid), SHORT | {"initial_generations": 40, "max_queries": 0})
    assert run.finish().evaluation_count == len(run.evaluated) == len(set(run.evaluated)) > 6


def test_long_poll_ends_with_an_expiry_an_answer_or_its_time(run):
    held = run.lease(lease_duration="0.2s")
    assert ids(run.lease(wait="50s")) == ids(held)
    assert run.lease(wait="0.05s") == []
    run.report(held)
    query = run.work().query
    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(run.lease, wait="50s")
        assert run.lease(wait="0.05s") == []
        run.answer(query)
        assert waiting.result()


def test_results_outlive_the_server_and_a_later_call_completes_its_work(own_server):
    run = RawRun(Api(own_server.address))
    first, late, last = (batch := run.lease())[:4], batch[4], batch[5]
    run.report(first)
    own_server.kill(with_workers=True)
    # As if the server had died between recording the last result and advancing the run.
    with closing(sqlite3.connect(own_server.database)) as database, database:
        result = encode(Result(failure="last"))
        database.execute("UPDATE candidates SET result = ? WHERE number = 5", [result])
    own_server.start()
    run.api = Api(own_server.address)
    assert run.lease() == []
    with closing(sqlite3.connect(own_server.database)) as database, database:
        database.execute("UPDATE candidates SET result = ? WHERE number = 4", [result])
    advanced = run.Step().run
    assert (advanced.evaluation_count, advanced.failure_count) == (6, 2)
    assert run.report([late, last]).ignored_candidate_ids == [late.id, last.id]


def test_streams_stay_open_while_workers_evaluate(api, run):
    request = WatchRunRequest(run_id=run.id, after_revision=run.created.revision)
    watch = api.stream("WatchRun")(request, timeout=60)
    with Conversation(api, run_id=run.id) as talk:
        kind, event = talk.receive()
        assert (kind, event.run.state) == ("population", WAITING)
        query = run.work().query
        while kind == "population":
            kind, event = talk.receive()
        assert event.query == query
        run.finish()
        while kind != "end":
            last, (kind, event) = event, talk.receive()
    assert last.run.state == pb.RUN_STATE_FINISHED
    assert next(watch).run.evaluation_count > 0
    watch.cancel()


def test_retracting_asks_again_without_losing_the_open_batch(run):
    query = run.work().query
    answer = run.answer(query)
    batch = run.lease()
    run.RetractPreference(preference_id=answer.preference_id)
    again = run.GetQuery()
    assert again.query.solutions == query.solutions
    assert run.report(batch).run.state == pb.RUN_STATE_AWAITING_PREFERENCE
    run.answer(again.query)
    assert run.Step().run.evaluation_count == again.run.evaluation_count + len(batch)


def test_limits_and_a_stop_before_any_result_take_effect_after_the_batch(api):
    run = RawRun(api, settings=SHORT | {"final_generations": 0})
    run.UpdateRun(limits={"items": [{"objective": "gain", "lower": 0.4}]})
    assert run.Step(stop_asking=True).run.state == WAITING
    finished = run.finish()
    assert (finished.evaluation_count, finished.answer_count) == (6, 0)
    population = run.GetPopulation().solutions
    assert [s.feasible for s in population] == [s.objectives[1] >= 0.4 for s in population]
    assert len({s.feasible for s in population}) == 2


@pytest.mark.parametrize(
    ("method", "fields", "field"),
    [
        ("LeaseEvaluations", {"max_count": -1}, "max_count"),
        ("LeaseEvaluations", {"lease_duration": "0s"}, "lease_duration"),
        ("LeaseEvaluations", {"lease_duration": "-1s"}, "lease_duration.seconds"),
        ("LeaseEvaluations", {"wait": "3601s"}, "wait.seconds"),
        ("RenewLeases", {"lease_ids": ["c1"]}, "lease_ids[0]"),
        *(
            ("SubmitEvaluations", {"results": [{"candidate_id": "c1", "failure": "!"}, bad]}, field)
            for bad, field in [
                ({"candidate_id": "c7", "failure": "!"}, "results[1].candidate_id"),
                ({"candidate_id": "c0", "failure": "!"}, "results[1].candidate_id"),
                ({"candidate_id": "c2"}, "results[1].objectives"),
                (
                    {"candidate_id": "c2", "objectives": [1, math.pi], "constraints": [1]},
                    "results[1].constraints",
                ),
            ]
        ),
    ],
)
def test_bad_request_is_refused_by_field_and_changes_nothing(run, method, fields, field):
    with pytest.raises(RefusedError) as refusal:
        getattr(run, method)(**fields)
    assert (refusal.value.code, refusal.value.fields) == ("INVALID_ARGUMENT", [field])
    assert len(run.lease()) == 6


def test_only_an_external_run_has_candidates(api):
    refused = refusal_of(lambda: api.LeaseEvaluations(run_id=api.create()))
    assert refused == ("FAILED_PRECONDITION", "NOT_EXTERNAL")
