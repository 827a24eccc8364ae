"""The commands that drive a user's simulator, run as real processes."""

import json
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack

import pytest

from bcemo_client import Problem, Settings, Worker
from bcemo_client.workers.programs import Program
from tests.cli import commands
from tests.external import SHORT, external
from tests.support import BIN, ROOT, eventually, is_running

# Prints the design as its own result, which makes every design a trade-off.
MIRROR = "sed -e s/x/cost/ -e s/y/gain/"


@pytest.fixture
def bcemo(server):
    def command(*arguments):
        # With --command, it sets signal handlers.
        way = commands.program if "--command" in arguments else commands.bcemo
        return way(*arguments, "--server", server.address)

    return command


@pytest.fixture
def start_worker(server):
    with ExitStack() as stack:

        def start(run, command, *options):
            words = [BIN / "bcemo", "worker", run.id, "--server", server.address, *options]
            process = subprocess.Popen([*words, "--command", command], stdout=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start


def stuck_simulator(pid_file):
    """The simulator ends with its worker, or after a minute."""
    wait = "for i in $(seq 600); do kill -0 $PPID || exit; sleep 0.1; done"
    return shlex.join(
        ["sh", "-c", f"echo $$ > {pid_file}.new; mv {pid_file}.new {pid_file}; {wait}"]
    )


def solve(run):
    shown = []
    for query in run.queries():
        shown.append(query.solutions)
        query.choose(min(query.solutions, key=lambda s: s.objectives["cost"]))
    return shown, run.population(), run.info.revision, run.info.failure_count


def test_eight_workers_with_one_killed_equal_one_worker(client, start_worker, tmp_path):
    settings = Settings(**SHORT | {"population_size": 16})
    alone, shared = (client.create_run(Problem(external()), settings) for _ in range(2))
    doomed = start_worker(shared, stuck_simulator(tmp_path / "pid"), "--lease", "1")
    eventually((tmp_path / "pid").exists)
    others = [start_worker(shared, MIRROR) for _ in range(7)]
    doomed.kill()
    alone.use(Worker(Program(MIRROR)))
    expected = solve(alone)
    assert expected[0]
    assert solve(shared) == expected
    assert [worker.wait(60) for worker in others] == [0] * 7


def test_stopped_worker_ends_its_program_and_gives_the_design_back(client, start_worker, tmp_path):
    run = client.create_run(Problem(external()), Settings(**SHORT))
    worker = start_worker(run, stuck_simulator(tmp_path / "pid"))
    eventually((tmp_path / "pid").exists)
    worker.terminate()
    worker.wait(30)
    assert not is_running(int((tmp_path / "pid").read_text()))
    assert len(run.lease(99)) == 6


def test_designs_are_leased_and_reported_by_hand(client, bcemo):
    run = client.create_run(Problem(external()), Settings(max_evaluations=2))
    first, second = map(json.loads, bcemo("lease", run.id, "--count", "9").stdout.splitlines())
    assert 'no value for "gain"' in bcemo("report", run.id, first["id"], "cost=1").stderr
    assert "is recorded" in bcemo("report", run.id, first["id"], "cost=1", "Gain=-2.5").stdout
    assert "is finished" in bcemo("report", run.id, second["id"], "--failure", "it broke").stdout
    best = run.best()
    assert (best.variables, best.objectives) == (first["variables"], {"cost": 1, "gain": -2.5})


def test_run_command_drives_a_simulator_and_a_later_run_takes_its_answers(client, bcemo):
    file, simulator = ROOT / "examples" / "heat_sink.toml", ROOT / "examples" / "heat_sink.py"
    command = ["--command", shlex.join([sys.executable, "-S", str(simulator)]), "--jobs", "2"]
    command += ["--simulate", "mass=1,temperature=1"]
    first = bcemo("run", file, *command, "--seed", "1", "--max-evaluations", "16")
    assert "and 16 evaluations" in first.stdout, first.stderr
    run_id = re.search(r"Run (\w+),", first.stdout)[1]
    assert (
        "and 20 evaluations" in bcemo("resume", run_id, *command, "--max-evaluations", "20").stdout
    )
    later = bcemo("run", file, *command, "--max-evaluations", "1", "--answers-from", run_id)
    count = client.get_run(run_id).info.answer_count
    assert count
    assert f"From {count} answer" in later.stdout
    assert re.search(r"fins +12\b", later.stdout)


def test_example_finds_a_good_heat_sink_within_its_budget():
    example = ROOT / "examples" / "design_a_heat_sink.py"
    printed = subprocess.run([sys.executable, example], capture_output=True, text=True, check=True)
    assert printed.stdout.startswith("60 simulations")
    # The best possible is 573, and the design in production has 693.
    assert int(re.search(r"Penalty (\d+)", printed.stdout)[1]) < 600
