"""The `bcemo` command: as a program, on a terminal, and in this process, which is far quicker."""

import os
import subprocess
import termios
from contextlib import suppress

from click.testing import CliRunner
from pexpect.fdpexpect import fdspawn

from bcemo_client.cli.commands import group
from tests.support import BIN, eventually, process_state


def bcemo(*arguments, typed=""):
    """Runs the command in this process. It cannot test signals, or warnings (pytest takes them)."""
    words, environment = list(map(str, arguments)), {"COLUMNS": "80"}
    result = CliRunner().invoke(group.bcemo, words, typed, environment, catch_exceptions=False)
    return subprocess.CompletedProcess(words, result.exit_code, result.stdout, result.stderr)


def program(*arguments, **options):
    command = [BIN / "bcemo", *map(str, arguments)]
    result = subprocess.run(
        command, input="", capture_output=True, text=True, timeout=120, **options
    )
    assert "Traceback" not in result.stderr
    return result


class Terminal(fdspawn):
    """pexpect's own `spawn` forks this process, and gRPC's threads can then abort the child."""

    def __init__(self, *arguments, program=BIN / "bcemo"):
        ours, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (24, 80))
        # Under nohup the command would inherit deafness to the hang-up that `close` relies on.
        self._process = subprocess.Popen(
            ["setsid", "--ctty", "env", "--default-signal", program, *map(str, arguments)],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            env=os.environ | {"TERM": "xterm", "NO_COLOR": "1"},
        )
        os.close(theirs)
        super().__init__(ours, encoding="utf-8", timeout=60, use_poll=True)
        self.pid, self.kill = self._process.pid, self._process.send_signal

    def sendintr(self):
        self.send("\x03")

    def wait(self):
        return self._process.wait(60)

    def close(self):
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(10 * self.flag_eof)  # Its output ends just before it does.
        super().close()  # This hangs up on a command that is still running.
        self.exitstatus = self.wait()


def signal_at_prompt(session, number):
    """Python's readline misses a signal that comes between its prompt and its wait for a key."""
    eventually(lambda: process_state(session.pid) == "S")
    session.kill(number)
