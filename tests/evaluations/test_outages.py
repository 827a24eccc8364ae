"""A simulator that keeps failing pauses its run, and what it lost can be retried."""

import asyncio
import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from bcemo.v1 import run_pb2 as pb
from bcemo_client import PausedError, Problem, Settings, Worker, aio
from tests.external import SHORT, RawRun, external
from tests.simulators import simulate
from tests.support import Api, eventually, refusal_of

LONG = SHORT | {"initial_generations": 50, "max_evaluations": 60, "max_queries": 0}
STRATEGIES = "evolution", "surrogate"
QUALITY = {"steel": 1, "wood": 2, "glass": 3, "carbon": 4}


class Flaky:
    """A simulator that breaks at its nth call, until it is mended."""

    def __init__(self, function, breaks_at):
        self.function, self.breaks_at, self.calls = function, breaks_at, 0

    def __call__(self, design):
        self.calls += 1
        if self.breaks_at is not None and self.calls >= self.breaks_at:
            raise ConnectionError("no licence server")
        return self.function(design)

    def mend(self):
        self.breaks_at = None


def fail(run, candidates):
    return run.SubmitEvaluations(
        results=[{"candidate_id": c.id, "failure": "!"} for c in candidates]
    )


def fail_until_paused(run):
    count = 0
    while candidates := run.lease(1):
        fail(run, candidates)
        count += 1
    assert run.GetRun().run.paused
    return count


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("mended", ["retry", "raise the budget"])
def test_best_of_four_choices_is_recommended_after_an_outage(client, mended, strategy):
    variables = [
        {"name": "material", "categorical": {"choices": list(QUALITY)}},
        {"name": "size", "integer": {"lower": 1, "upper": 5}},
    ]
    is_down = True

    def build(design):
        if is_down and design != {"material": "wood", "size": 1}:
            raise ConnectionError("no licence server")
        return {"cost": design["size"], "gain": QUALITY[design["material"]]}

    known = [{"variables": {"material": "wood", "size": 1}}]
    settings = Settings(seed=1, max_evaluations=100, strategy=strategy)
    run = client.create_run(Problem(external(variables)), settings, starting_solutions=known)
    run.use(Worker(build))
    with pytest.raises(PausedError, match=r"10 evaluations in a row.*no licence server"):
        list(run.queries())
    assert run.evaluation_status().failed_count == 10
    is_down = False
    run.retry_failed() if mended == "retry" else run.update(max_evaluations=101)
    for query in run.queries():
        query.choose(max(query.solutions, key=lambda s: s.objectives["gain"]))
    assert run.best().variables == {"material": "carbon", "size": 1}
    by_id = {one.id: one for one in run.evaluations()}
    failed = [one for one in by_id.values() if one.state == "failed"]
    assert len(failed) == 10
    for one in failed:
        again = by_id[one.retried_as]
        assert (again.state, again.variables, again.retry_of) == ("done", one.variables, one.id)
    assert (run.info.failure_count, run.info.evaluation_count) == (0, len(by_id) - 10)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_finished_run_retries_its_few_failures_and_then_asks(client, strategy):
    variables = [{"name": "material", "categorical": {"choices": list(QUALITY)}}]
    simulator = Flaky(lambda d: [QUALITY[d["material"]]] * 2, breaks_at=2)
    settings = Settings(seed=1, max_evaluations=100, strategy=strategy)
    run = client.create_run(Problem(external(variables)), settings)
    run.use(Worker(simulator))
    assert (list(run.queries()), run.info.failure_count) == ([], 3)
    simulator.mend()
    run.retry_failed()
    for query in run.queries():
        query.choose(max(query.solutions, key=lambda s: s.objectives["gain"]))
    assert (run.best().variables, run.info.evaluation_count) == ({"material": "carbon"}, 4)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("breaks_at", [1, 5, 16])
def test_retried_designs_spend_the_budget_once(client, breaks_at, strategy):
    simulator = Flaky(simulate, breaks_at)
    run = client.create_run(
        Problem(external()), Settings(seed=1, max_evaluations=18, max_queries=0, strategy=strategy)
    )
    for _ in range(2):  # The first retry comes too soon.
        try:
            run.work(Worker(simulator))
        except PausedError:
            assert run.info.paused
        run.retry_failed()
    simulator.mend()
    info = run.work(Worker(simulator))
    assert (info.evaluation_count, info.failure_count, info.paused) == (18, 0, False)
    assert sum(one.state == "done" for one in run.evaluations()) == 18


def test_pause_counts_in_the_order_of_results_and_stops_only_leases(api):
    run = RawRun(api, settings=LONG | {"population_size": 30})
    candidates = run.lease(25)[::-1]
    fail(run, candidates[:3])
    run.report(candidates[3:4])
    assert not fail(run, candidates[4:13]).run.paused
    paused = fail(run, candidates[13:14]).run
    assert (paused.paused, paused.failures_in_a_row, paused.latest_failure) == (True, 10, "!")
    assert (paused.state, run.lease()) == (pb.RUN_STATE_AWAITING_EVALUATIONS, [])
    assert not run.report(candidates[14:]).ignored_candidate_ids
    assert not run.UpdateRun(resume=True).run.paused
    assert len(run.lease()) == 5


def test_going_on_triples_the_patience_and_a_retry_restores_it(api):
    run = RawRun(api, settings=LONG)
    run.report(run.lease(1))
    assert fail_until_paused(run) == 10
    run.UpdateRun(resume=True)
    assert fail_until_paused(run) == 20
    for _ in range(2):
        run.UpdateRun(retry_failed=True, request_id="once")
    assert run.GetEvaluationStatus().status.retried_count == 30
    assert fail_until_paused(run) == 10


def test_pause_outlives_the_server(killable_server):
    run = RawRun(Api(killable_server.address), settings=LONG | {"population_size": 12})
    fail(run, run.lease(10))
    killable_server.kill(with_workers=True)
    killable_server.start()
    run.api = Api(killable_server.address)
    assert run.lease() == []
    run.UpdateRun(retry_failed=True)
    assert len(run.lease()) == 12


def test_simulator_that_fails_on_most_designs_is_stopped_at_most_once(api):
    """Its failures are quick, so each batch reports them all before any success."""
    run = RawRun(api, settings=LONG | {"population_size": 40, "max_evaluations": 600})
    rng, pauses = random.Random(1), 0
    while candidates := run.lease():
        good = [candidate for candidate in candidates if rng.random() > 0.6]
        is_paused = fail(run, [c for c in candidates if c not in good]).run.paused
        run.report(good)
        pauses += is_paused
        run.UpdateRun(resume=True)
    info = run.GetRun().run
    assert (pauses, info.evaluation_count, info.many_failures) == (1, 600, True)
    # Most of its designs fail again, in a row, and that is no outage either.
    run.UpdateRun(retry_failed=True)
    first, *others = run.lease()
    run.report([first])
    assert not fail(run, others[1:]).run.paused


def test_pausing_can_be_turned_off(api):
    run = RawRun(api, settings=LONG | {"population_size": 30, "pause_after_failures": 0})
    assert not fail(run, run.lease(29)).run.paused


def test_waiting_worker_goes_on_after_the_retry(client, caplog):
    simulator = Flaky(simulate, breaks_at=3)
    run = client.create_run(Problem(external()), Settings(**LONG))
    with ThreadPoolExecutor(1) as thread:
        worker = Worker(simulator, waits_while_paused=True)
        working = thread.submit(client.get_run(run.id).work, worker)
        eventually(lambda: "the run is paused" in caplog.text)
        with pytest.raises(PausedError):
            next(run.interact())
        simulator.mend()
        run.retry_failed()
        assert (working.result(60).evaluation_count, simulator.calls) == (60, 70)


def test_asyncio_client_pauses_and_retries(server):
    async def solve():
        async with aio.connect(server.address) as client:
            run = await client.create_run(Problem(external()), Settings(**LONG))
            run.use(Worker(simulator := Flaky(simulate, breaks_at=2)))
            with pytest.raises(PausedError):
                await run.next_query()
            simulator.mend()
            await run.retry_failed()
            await run.next_query()
            return await run.evaluations(), await run.evaluation_status()

    evaluations, status = asyncio.run(solve())
    assert (len(evaluations), status.done_count, status.retried_count) == (70, 60, 10)


def test_retry_is_refused_where_it_could_not_work(api):
    run = RawRun(api)
    fail(run, run.lease(1))
    both = refusal_of(lambda: run.UpdateRun(retry_failed=True, resume=True))
    assert both[0] == "INVALID_ARGUMENT"
    cut = refusal_of(lambda: run.UpdateRun(retry_failed=True, max_evaluations=3))
    assert cut == ("FAILED_PRECONDITION", "EVALUATIONS_SPENT")
    local = refusal_of(lambda: api.UpdateRun(run_id=api.create(), retry_failed=True))
    assert local == ("FAILED_PRECONDITION", "NOT_EXTERNAL")


def test_best_so_far_counts_what_is_in_and_records_what_comes_late(api):
    run = RawRun(api, settings=LONG)
    assert refusal_of(lambda: run.Step(stop_searching=True))[1] == "NO_RESULT_YET"
    run.report(run.lease())
    best, failing, late, *rest = run.lease()
    run.SubmitEvaluations(results=[{"candidate_id": best.id, "objectives": [-1, 9]}])
    fail(run, [failing])
    done = run.Step(stop_searching=True).run
    assert (done.state, done.evaluation_count, done.failure_count) == (pb.RUN_STATE_FINISHED, 8, 1)
    assert run.GetRecommendation().recommendation.solution.objectives == [-1, 9]
    assert not run.report([late]).ignored_candidate_ids
    assert run.ListEvaluations().evaluations[8].objectives
    limited = run.UpdateRun(limits={"items": [{"objective": "gain", "lower": 0}]}).run
    assert (limited.state, run.lease()) == (pb.RUN_STATE_FINISHED, [])
    run.UpdateRun(search_more=True)
    run.report(rest)
    ids = [solution.id for solution in run.GetPopulation().solutions]
    assert (run.GetRun().run.evaluation_count, len(set(ids))) == (12, len(ids))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_finish_spends_the_rest_unless_told_to_take_the_best_so_far(client, strategy):
    settings = Settings(seed=1, max_evaluations=20, strategy=strategy)
    counts = []
    for best_so_far in (True, False):
        run = client.create_run(Problem(external()), settings)
        run.use(Worker(simulate))
        query = run.next_query()
        query.choose(query.solutions[0])
        before = run.info.evaluation_count
        assert run.finish(best_so_far=best_so_far).feasible
        counts.append(run.info.evaluation_count)
    assert counts == [before, 20] != [20, 20]


def test_worker_completes_a_running_design_after_the_run_has_finished(client):
    run = client.create_run(Problem(external()), Settings(**LONG))
    calls, release = itertools.count(), threading.Event()

    def slow_at_first(design):
        if not next(calls):
            release.wait(60)
        return simulate(design)

    with ThreadPoolExecutor(1) as thread:
        seen = []
        worker = Worker(slow_at_first, concurrency=2)
        working = thread.submit(client.get_run(run.id).work, worker, seen.append)
        eventually(lambda: run.evaluation_status().done_count == 5)
        run.finish(best_so_far=True)
        eventually(lambda: seen[-1].state == "finished")
        release.set()
        working.result(60)
    assert [one.state for one in run.evaluations()] == ["done"] * 6
    assert run.refresh().evaluation_count == 5
