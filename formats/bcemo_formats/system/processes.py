"""Starting, limiting and ending processes.

In a virtual environment on Windows, python.exe only starts the real Python as its child. The id of
a `Popen` is then not that of the process that does the work.
"""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

if sys.platform == "win32":
    from bcemo_formats.system import windows
else:
    import resource

# Options of `Popen` that put a child out of reach of the terminal's Ctrl-C.
APART: dict[str, Any]
if sys.platform == "win32":
    APART = {"creationflags": subprocess.CREATE_NO_WINDOW}  # It gets a hidden console of its own.
else:
    APART = {"start_new_session": True}

_CREATE_SUSPENDED = 0x4  # A flag of Windows that `subprocess` does not name.
_LOW_PRIORITY_NICENESS = 15  # About a thirtieth of a core that a normal process wants too.
_WATCH_SECONDS = 0.05  # In which a process can fill a few hundred megabytes.


class ProcessTree:
    """A child that is `APART`, and can be killed with everything that it has started."""

    def __init__(self, command: str | list[str], **options: Any) -> None:
        self.root: subprocess.Popen[bytes]
        if sys.platform == "win32":
            import psutil

            # It is held until it is in the job, or its first child could escape.
            flags = APART["creationflags"] | _CREATE_SUSPENDED
            self.root = subprocess.Popen(command, creationflags=flags, **options)
            try:
                self._job = windows.Job(self.root.pid)
                # Closing the terminal's window leaves this process no time to kill it.
                self._job.end_with_this_process(True)
                psutil.Process(self.root.pid).resume()
            except BaseException:
                self.root.kill()
                raise
        else:
            self.root = subprocess.Popen(command, **APART, **options)

    def wait(self, seconds: float | None) -> int | None:
        """The child's exit status, or None if the time is up and the tree has been killed.

        What a child leaves running when it exits, such as a licence server, goes on.
        """
        try:
            status = self.root.wait(seconds)
        except subprocess.TimeoutExpired:
            self.kill()
            self.root.wait()
            return None
        if sys.platform == "win32":
            self._job.end_with_this_process(False)
        return status

    def kill(self) -> None:
        if sys.platform == "win32":
            self._job.kill()
        else:
            # macOS refuses if the group has only processes that have exited.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.root.pid, signal.SIGKILL)


def describe_exit(status: int) -> str:
    """How a process ended, given its `returncode`."""
    if status < 0:
        return f"died of signal {-status}"
    # Windows reports a crash as a status that people look up in hexadecimal, such as 0xC0000005.
    return f"exited with status {status if status < 1 << 31 else f'0x{status:X}'}"


def kill(pid: int) -> None:
    if sys.platform == "win32":
        os.kill(pid, signal.SIGTERM)  # There, this cannot be caught.
    else:
        os.kill(pid, signal.SIGKILL)


def ask_to_stop(process: "subprocess.Popen[Any]") -> None:
    """For a child that cleans up both at SIGTERM and `when_stdin_ends`. Its input is to be closed.

    That alone is not enough where processes fork, since another child may hold the pipe open.
    """
    if sys.platform != "win32":  # There, it would be killed.
        process.terminate()


def when_stdin_ends(act: Callable[[], object]) -> None:
    """Calls `act` on another thread. A pipe from the parent ends however the parent does."""
    # On Windows, loading NumPy or starting a child hangs while standard input is being read
    # (https://github.com/python/cpython/issues/78961). So the pipe ceases to be standard input.
    pipe, nothing = os.dup(0), os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)

    def watch() -> None:
        while os.read(pipe, 4096):
            pass
        act()

    threading.Thread(target=watch, daemon=True).start()


def lower_priority(pid: int) -> None:
    if sys.platform == "win32":
        import psutil

        with suppress(psutil.Error):
            psutil.Process(pid).nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        with suppress(OSError):
            niceness = os.getpriority(os.PRIO_PROCESS, 0) + _LOW_PRIORITY_NICENESS
            os.setpriority(os.PRIO_PROCESS, pid, niceness)


def limit_this_process(memory_bytes: int, seconds: int) -> None:
    """Its memory and processor time. macOS does not limit memory: see `output_within`."""
    if sys.platform == "win32":
        with suppress(OSError):
            windows.Job(os.getpid()).limit(memory_bytes, seconds)
    else:
        for kind, most in (
            (resource.RLIMIT_CORE, 0),
            (resource.RLIMIT_CPU, seconds),
            (resource.RLIMIT_AS, memory_bytes),
        ):
            with suppress(ValueError, OSError):  # It is lower already, or the system lacks it.
                resource.setrlimit(kind, (most, most))


def output_within(memory_bytes: int, command: list[str], given: bytes, **options: Any) -> bytes:
    """What a child prints for the input `given`: nothing if it fails, or is seen to take more."""
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    outputs: list[bytes] = []
    with subprocess.Popen(command, **pipes, **options) as process:
        talk = threading.Thread(target=lambda: outputs.append(process.communicate(given)[0]))
        talk.start()
        try:
            while talk.is_alive() and _resident_bytes(process.pid) <= memory_bytes:
                talk.join(_WATCH_SECONDS)
        finally:
            process.kill()
            talk.join()
    return b"" if process.returncode else outputs[0]


def _resident_bytes(pid: int) -> int:
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(pid)
        children = process.children() if sys.platform == "win32" else []
        return max(one.memory_info().rss for one in (process, *children))
    return 0
