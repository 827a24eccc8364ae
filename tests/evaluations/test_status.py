"""What the server, and then the terminal, tell of a run's workers."""

import shlex
import subprocess
from contextlib import closing

import numpy as np
import pytest

from bcemo.v1 import evaluation_service_pb2 as pb
from bcemo_client import Failure, Problem, Settings, Worker
from tests.cli.commands import Terminal, bcemo, program
from tests.external import SHORT, RawRun, external, let_pass
from tests.simulators import simulate
from tests.support import BIN

LONG = SHORT | {"initial_generations": 50, "max_evaluations": 60, "population_size": 12}


@pytest.mark.parametrize(
    "settings", [LONG, {"max_evaluations": 60}], ids=["evolution", "surrogate"]
)
def test_no_worker_a_slow_one_and_a_dead_one_are_told_apart(api, server, settings):
    run = RawRun(api, settings=settings)

    def standing():
        status = run.GetEvaluationStatus().status
        counts = status.done_count, status.failed_count, status.running_count, status.lost_count
        return pb.Activity.Name(status.activity).removeprefix("ACTIVITY_"), *counts

    assert standing() == ("NO_WORKER", 0, 0, 0, 0)
    good, bad, _ = run.lease(3, lease_duration="3600s")
    let_pass(server, run.id, 600)
    assert standing() == ("WORKING", 0, 0, 3, 0)
    run.report([good])
    run.SubmitEvaluations(results=[{"candidate_id": bad.id, "failure": "!"}])
    assert standing() == ("WORKING", 1, 1, 1, 0)
    let_pass(server, run.id, 2400)
    assert standing() == ("SLOW", 1, 1, 1, 0)
    status = run.GetEvaluationStatus().status
    assert "run for 50 minutes, where 10 minutes is typical" in status.detail
    assert 2400 <= status.since_last_result.seconds < 2460
    let_pass(server, run.id, 601)
    assert standing() == ("WORKER_LOST", 1, 1, 0, 1)
    run.RenewLeases(lease_ids=[run.lease(1)[0].lease_id], release=True)
    assert standing() == ("NO_WORKER", 1, 1, 0, 0)
    run.Step(stop_searching=True)
    assert standing() == ("NOT_NEEDED", 1, 1, 0, 0)


def test_progress_is_the_running_best_of_the_feasible_results(client):
    problem = Problem(external(constraints=[{"name": "heat", "upper": 0.7}]))
    known = [{"variables": [0, 0], "objectives": [0.5, 0.1], "constraints": [0]}]
    run = client.create_run(problem, Settings(**LONG), starting_solutions=known)
    for _ in range(4):  # Asking on the way must not change the answer.
        designs = {one.id: one.variables for one in reversed(run.lease(99))}
        run.report(
            {
                name: Failure("!") if d["x"] < 0.1 else simulate(d) | {"heat": d["x"]}
                for name, d in designs.items()
            }
        )
        status = run.evaluation_status()
    usable = sorted(
        (e for e in run.evaluations() if e.feasible), key=lambda e: e.result_number or 0
    )
    assert max(one.constraints["heat"] for one in usable) <= 0.7
    for name, best in (("cost", np.minimum), ("gain", np.maximum)):
        steps = {}
        for one, value in zip(
            usable, best.accumulate([e.objectives[name] for e in usable]), strict=True
        ):
            steps.setdefault(value, one.result_number or 0)
        assert status.best_so_far[name] == {number: value for value, number in steps.items()}
        assert len(steps) > 2


def test_terminal_shows_each_wait_and_offers_a_retry(client, server):
    run = client.create_run(Problem(external()), Settings(**LONG))
    with closing(Terminal("resume", run.id, "--server", server.address)) as terminal:
        terminal.expect("No worker is running")
        terminal.expect(f"To start one: bcemo worker {run.id} --server")
        good, *others = run.lease(12)
        run.report({good.id: [0.25, 1], others[0].id: Failure("no licence\x1b[2J")})
        terminal.expect("1 done, 1 failed, 10 running, of at most 60. Last result")
        terminal.expect("best so far 0.25")
        run.report({one.id: Failure("no licence") for one in others[1:10]})
        terminal.expect("Paused: 10 designs in a row failed")
        terminal.expect_exact("Your choice (r/g/b/q): ")
        terminal.sendline("r")
        terminal.expect("1 done, 0 failed, 1 running")
        terminal.sendintr()
        terminal.expect("To go on: bcemo resume")


def test_commands_carry_a_run_through_an_outage(client, server, tmp_path):
    run = client.create_run(Problem(external()), Settings(**LONG | {"max_evaluations": 14}))
    (down := tmp_path / "down").touch()
    mirror = """sed 's/x/cost/; s/y/gain/; s/}/, "model": "m.pkl"}/'"""
    script = f"test -e {down} && echo no licence && exit 3; {mirror}"
    where = run.id, "--server", server.address
    options = "--command", shlex.join(["sh", "-c", script]), "--simulate", "cost=1,gain=1"
    stopped = program("resume", *where, *options)
    assert stopped.returncode == 1
    assert "10 evaluations in a row failed; the latest: the program exited" in stopped.stderr
    assert f"bcemo retry {shlex.join(where)}" in stopped.stderr
    assert "the run is paused" in bcemo("lease", *where).stderr
    assert bcemo("evaluations", *where, "--failed").stdout.count("licence") == 11
    down.unlink()
    assert "10 failed designs are on offer again" in bcemo("retry", *where).stdout
    result = program("resume", *where, *options).stdout
    assert "and 14 evaluations" in result
    assert "m.pkl" in result
    bcemo("evaluations", *where, "--output", tmp_path / "all.csv")
    assert len((tmp_path / "all.csv").read_text().splitlines()) == 1 + 24


def test_question_mentions_many_failures_and_finishing_offers_the_best_so_far(client, server):
    run = client.create_run(Problem(external()), Settings(**LONG | {"initial_generations": 0}))
    outcomes = enumerate(run.lease(12))
    run.report({one.id: Failure("!") if i % 2 else [i, i] for i, one in outcomes})
    shown = bcemo("resume", run.id, "--server", server.address, typed="f\nx\nb\n").stdout
    assert "6 of 12 evaluations have failed" in shown
    assert "spend up to 48 more evaluations" in shown
    assert "Recommended solution" in shown
    assert (run.refresh().state, run.info.evaluation_count) == ("finished", 12)


def test_finishing_is_a_choice_under_the_surrogate_strategy_too(client, server):
    run = client.create_run(Problem(external()), Settings(seed=1, max_evaluations=20))
    run.use(Worker(simulate))
    before = run.next_query().info.evaluation_count
    shown = bcemo("resume", run.id, "--server", server.address, typed="f\nb\n").stdout
    assert f"spend up to {20 - before} more evaluations" in shown
    assert (run.refresh().state, run.info.evaluation_count) == ("finished", before)


def test_script_that_finishes_still_spends_the_rest(client, server):
    run = client.create_run(Problem(external()), Settings(**SHORT))
    run.use(Worker(simulate))
    before = run.next_query().info.evaluation_count
    command = "--command", "sed -e s/x/cost/ -e s/y/gain/", "--server", server.address
    subprocess.run([BIN / "bcemo", "resume", run.id, *command], input=b"f\n", check=True)
    assert run.refresh().evaluation_count > before
