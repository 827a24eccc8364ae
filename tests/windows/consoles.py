"""Our commands as a person runs them, each in a console of its own."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

EXAMPLES = Path(__file__).parents[2] / "examples"
PATIENCE_SECONDS = 180  # Under Wine, a first start compiles every library.

_PRESS_CTRL_C = """
import sys, win32api, win32console
win32console.FreeConsole()
win32console.AttachConsole(int(sys.argv[1]))
win32api.SetConsoleCtrlHandler(None, True)
win32api.GenerateConsoleCtrlEvent(0, 0)
"""


class Console(subprocess.Popen):
    def __init__(self, program, *arguments, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        super().__init__(
            [Path(sys.executable).with_name(f"{program}.exe"), *map(str, arguments)],
            encoding="utf-8",
            creationflags=subprocess.CREATE_NO_WINDOW,
            **pipes | options,
        )

    def press_ctrl_c(self):
        """Every process of the console gets it, as from the keyboard."""
        command = [sys.executable, "-c", _PRESS_CTRL_C, str(self.pid)]
        subprocess.run(command, creationflags=subprocess.CREATE_NO_WINDOW, timeout=60)

    def descendants(self):
        return psutil.Process(self.pid).children(recursive=True)

    def __exit__(self, *details):
        self.kill()
        super().__exit__(*details)


def finished(program, *arguments, typed="", status=0):
    """What it printed."""
    with Console(program, *arguments) as console:
        output, errors = console.communicate(typed, PATIENCE_SECONDS)
    assert (console.returncode, "Traceback" in errors) == (status, False), errors
    return output + errors


def eventually(condition, seconds=PATIENCE_SECONDS):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.1)


def assert_all_end(processes):
    assert processes
    _, alive = psutil.wait_procs(processes, 30)
    for process in alive:
        with suppress(psutil.Error):
            process.kill()
    assert not alive
