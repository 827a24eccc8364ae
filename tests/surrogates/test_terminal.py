"""`bcemo resume --command` keeps evaluating while its person thinks."""

import shlex
from contextlib import closing

from bcemo_client import Problem, Settings
from tests.cli.commands import Terminal, program
from tests.external import external

MIRROR = "sed 's/x/cost/; s/y/gain/'"


def resuming(run, server, script):
    command = shlex.join(["sh", "-c", script])
    return "resume", run.id, "--server", server.address, "--command", command, "--jobs", "2"


def test_hung_program_holds_up_no_question_and_quitting_is_no_failure(client, server, tmp_path):
    run = client.create_run(Problem(external()), Settings(seed=1, max_evaluations=32))
    first_hangs = f"mkdir {tmp_path}/first && sleep 600; {MIRROR}"
    with closing(Terminal(*resuming(run, server, first_hangs))) as terminal:
        terminal.expect("Question 1 of")
        terminal.expect("not yet evaluated")
        # Of the 24 that were left when the question came, a third is spent without its answer.
        next(info for info in run.watch() if info.evaluation_count >= 15)
        terminal.sendline("q")
        terminal.expect("To go on: bcemo resume")
    status = run.evaluation_status()
    assert (status.failed_count, status.running_count) == (0, 0)
    assert status.done_count < 20


def test_fault_of_a_worker_in_the_background_ends_the_command(client, server):
    run = client.create_run(Problem(external()), Settings(max_evaluations=32))
    stopped = program(*resuming(run, server, "sed 's/x/cost/'"), "--simulate", "cost=1,gain=1")
    assert stopped.returncode == 1
    assert "gain" in stopped.stderr
    assert len(run.lease(2)) == 2
