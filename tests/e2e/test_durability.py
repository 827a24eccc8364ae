import os
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from bcemo_client import connect
from benchmarks import crashes
from tests.support import TRADE_OFF, Api, RefusedError, descendants, eventually, is_running

KILLS = int(os.environ.get("KILLS", 4))
DTLZ7 = {"benchmark": {"name": "dtlz7"}}


def test_runs_killed_at_random_points_equal_their_unbroken_twins(client, own_server):
    rng, done, broken = random.Random(0), threading.Event(), []

    def play():
        with connect(own_server.address, timeout=120) as retrying:
            while not done.is_set():
                broken.append(crashes.transcript(retrying, seed=len(broken)))
            return len(list(retrying.list_runs()))

    def logged():
        return own_server.log_path.read_text().count("\n")

    with ThreadPoolExecutor() as pool:
        playing = pool.submit(play)
        try:
            for kill in range(KILLS):  # After some calls, since a time could pass in imports.
                target = logged() + rng.randint(2, 14)
                eventually(lambda target=target: logged() >= target or playing.done())
                time.sleep(rng.uniform(0, 0.05))
                own_server.kill(with_workers=kill % 2)
                own_server.start()
        finally:
            done.set()
        assert playing.result() == len(broken) > 0
    assert broken == [crashes.transcript(client, seed) for seed in range(len(broken))]


def test_runs_survive_killed_replicas_and_a_crash_of_their_database(postgresql, client):
    counts = crashes.survive(postgresql, twins=client, kills=2, clients=2)
    assert counts["Answers, each recorded once"] >= 2 * crashes.ANSWERS


def test_acknowledged_calls_survive_a_kill_and_slicing_changes_nothing(api, killable_server):
    def play(caller, slices, between):
        run_id = caller.create(DTLZ7, svm_rank={})  # The other tests have the other learner.
        for generations in slices:
            caller.Step(run_id=run_id, generations=generations)
            caller = between()
        query = caller.GetQuery(run_id=run_id).query
        caller.answer(run_id, query, best_id=query.solutions[0].id)
        caller = between()
        return query, caller.GetQuery(run_id=run_id).query, caller.GetPopulation(run_id=run_id)

    def restart():
        killable_server.kill(with_workers=True)
        killable_server.start()
        return Api(killable_server.address)

    assert play(Api(killable_server.address), [10, 10], restart) == play(api, [20], lambda: api)


def test_step_killed_midway_is_finished_by_its_retry_and_leaves_no_worker(killable_server):
    api = Api(killable_server.address)
    run_id = api.create(TRADE_OFF, initial_generations=100_000)
    step = {"run_id": run_id, "request_id": "once", "generations": 3000}
    with ThreadPoolExecutor() as pool:
        first_try = pool.submit(api.Step, **step)
        eventually(lambda: api.GetRun(run_id=run_id).run.generation)
        workers = descendants(killable_server.process.pid)
        killable_server.kill()
        with pytest.raises(RefusedError):
            first_try.result()
    eventually(lambda: not any(map(is_running, workers)))
    killable_server.start()
    assert Api(killable_server.address).Step(**step).run.generation == 3000
