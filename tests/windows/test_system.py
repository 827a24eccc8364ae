"""The parts that Windows does in its own way."""

import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from bcemo_client import Failure, InvalidInputError
from bcemo_client.files import files_in
from bcemo_client.workers.programs import Program
from bcemo_formats.system import files, processes, terminals
from bcemo_server.errors import RefusalError
from bcemo_server.service.validation.time_limit import time_limit
from tests.windows.consoles import Console, assert_all_end, eventually


def python(tmp_path, code, arguments="", timeout=None):
    (script := tmp_path / "my simulator.py").write_text(code)
    return Program(f'"{sys.executable}" "{script}" {arguments}', timeout)


def test_arguments_keep_their_backslashes_and_apostrophes(tmp_path):
    code = "import json, sys; print(json.dumps({'words': sys.argv[1:]}))"
    outcome = python(tmp_path, code, r"""C:\new\O'Brien "two words" *""")({})
    assert outcome == {"words": [r"C:\new\O'Brien", "two words", "*"]}


def test_batch_file_is_found_without_its_suffix_and_takes_names_as_text(tmp_path, monkeypatch):
    class Design(dict):
        inactive = ("a & echo x > ran & rem",)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "simulate.bat").write_text('@echo {"inactive": %BCEMO_INACTIVE%}\n')
    assert Program("simulate")(Design()) == {"inactive": list(Design.inactive)}
    # A quote in a name would end the batch file's own quotes.
    Design.inactive = ('" & echo x > ran & rem "',)
    assert Program("simulate")(Design()) == {"inactive": list(Design.inactive)}
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("command", ["", "no-such-simulator --fast", '"C:\\unclosed'])
def test_command_that_cannot_run_is_refused_at_once(command):
    with pytest.raises(InvalidInputError):
        Program(command)


def test_output_may_be_in_the_code_page_and_a_crash_is_named(tmp_path):
    code = "import os; print('20 \\xb0C\\nis too hot', flush=True); os._exit(-0x3FFFFFFB)"
    reason = "the program exited with status 0xC0000005: 20 °C\nis too hot"
    assert python(tmp_path, code)({}) == Failure(reason)


def test_killing_reaches_a_process_whose_parent_has_exited(tmp_path):
    sleeper = "import os, time; print(os.getpid(), flush=True); time.sleep(600)"
    starter = "import subprocess, sys\n"
    starter += f"subprocess.Popen([sys.executable, '-c', {sleeper!r}], stdout=sys.stdout)"
    tree = processes.ProcessTree([sys.executable, "-c", starter], stdout=subprocess.PIPE)
    with tree.root:
        orphan = psutil.Process(int(tree.root.stdout.readline()))
        tree.root.wait()
        tree.kill()
    assert_all_end([orphan])


@pytest.mark.parametrize(("seconds", "survives"), [(600, False), (0, True)])
def test_worker_that_is_killed_takes_only_its_unfinished_programs_along(seconds, survives):
    sleeper = "import os, time; print(os.getpid(), flush=True); time.sleep(600)"
    program = "import subprocess, sys, time\n"
    program += f"subprocess.Popen([sys.executable, '-c', {sleeper!r}], stdout=sys.stdout)\n"
    program += f"time.sleep({seconds})"
    worker = "import sys; from bcemo_formats.system.processes import ProcessTree\n"
    worker += f"ProcessTree([sys.executable, '-c', {program!r}], stdout=sys.stdout).wait(None)"
    with Console("python", "-c", worker) as console:
        left = psutil.Process(int(console.stdout.readline()))
        if survives:
            console.wait(60)
    if survives:
        assert psutil.wait_procs([left], 0.5)[1]
        left.kill()
    assert_all_end([left])


@pytest.mark.parametrize("name", ["\\\\.\\NUL", "NUL", "\\??\\NUL"])
def test_cell_cannot_name_a_device_in_the_way_that_it_would_another_machine(name):
    with pytest.raises(InvalidInputError, match="another machine"):
        files_in(Path())(name)


def test_timeout_holds_for_a_program_that_never_reads_a_large_design(tmp_path):
    program = python(tmp_path, "import time; time.sleep(600)", timeout=0.5)
    assert program({"x": [0.5] * 100_000}) == Failure("the program took more than 0.5 s")


def test_job_processes_end_when_their_server_is_killed():
    code = "from bcemo_server.transport.processes.starting import starter; import time\n"
    code += "channel = starter.prepare(); print(bool(channel.recv(1)), flush=True); time.sleep(600)"
    with Console("python", "-c", code) as server:
        assert server.stdout.readline() == "True\n"
        started = server.descendants()
    assert_all_end(started)


def test_priority_is_lowered():
    with Console("python", "-c", "input()") as process:
        processes.lower_priority(process.pid)
        assert psutil.Process(process.pid).nice() == psutil.BELOW_NORMAL_PRIORITY_CLASS


def test_lock_is_shared_or_exclusive_until_it_is_closed(tmp_path):
    with (tmp_path / "lock").open("w") as writer:
        with (tmp_path / "lock").open() as first, (tmp_path / "lock").open() as second:
            files.lock_shared(first.fileno())
            files.lock_shared(second.fileno())
            with pytest.raises(BlockingIOError):
                files.lock_exclusive(writer.fileno())
        files.lock_exclusive(writer.fileno())


def test_reading_is_stopped_at_its_time_limit():
    with pytest.raises(RefusalError, match="seconds to read"), time_limit("content", 0.01):
        eventually(lambda: False)


def test_child_that_takes_too_much_memory_is_killed():
    code = "import time; held = b'x' * (300 << 20); time.sleep(600)"
    assert processes.output_within(200 << 20, [sys.executable, "-c", code], b"") == b""


def test_suggested_command_suits_both_shells():
    words = ["0a1b", "--server", "[::1]:50051", 'x" & %PATH% $(calc)']
    assert terminals.write_command(words) == '0a1b --server "[::1]:50051" "x? & ?PATH? ?(calc)"'
    assert terminals.write_command(["Zoë", "R&D Łódź", "“"]) == 'Zoë "R&D Łódź" "?"'
