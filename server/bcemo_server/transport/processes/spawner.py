"""Starts each job process as a new Python, where forking will not do.

Its imports take a second or more, so one spare is always started ahead of need. Each is given one
end of a socket pair, and exits when its standard input ends, which happens however the server ends.
"""

import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from bcemo_formats.system.processes import when_stdin_ends
from bcemo_formats.system.signals import STOP
from bcemo_server.transport.processes.loading import load_jobs


class Spawner:
    def __init__(self, environment: Callable[[], dict[str, str]]) -> None:
        self._environment = environment
        self._started: list[subprocess.Popen[bytes]] = []
        self._spare: socket.socket | None = None  # The channel to the last of those.

    def prepare(self) -> socket.socket:
        """Returns at once, while the spare does its imports. One that has died is replaced."""
        if self._spare and self._started[-1].poll() is not None:
            self._spare.close()
            self._spare = None
        self._spare = self._spare or self._spawn()
        return self._spare

    def start_one(self) -> socket.socket:
        """The channel to a new job process, which closes if that cannot be started."""
        channel, self._spare = self.prepare(), None
        self.prepare()
        return channel

    def _spawn(self) -> socket.socket:
        for exited in [process for process in self._started if process.poll() is not None]:
            with exited:  # Closes its pipe.
                self._started.remove(exited)
        ours, theirs = socket.socketpair()
        if ours.family == socket.AF_INET:  # As on Windows. A job's last bytes must not wait.
            for end in (ours, theirs):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._started.append(_start(theirs, self._environment()))
        return ours


_COMMAND = [sys.executable, "-P", "-m", __name__]

# Each has a process group of its own, since Ctrl-C is for the server, which then stops the rest.
if sys.platform == "win32":
    # A socket is shared there with one process, by its id. In a virtual environment the child
    # that does the work is not the one that we start, so it tells us its id.

    def _start(channel: socket.socket, environment: dict[str, str]) -> "subprocess.Popen[bytes]":
        def share() -> None:
            assert process.stdin
            assert process.stdout
            with channel, suppress(OSError, ValueError):  # It has died, and the channel says so.
                shared = channel.share(int(process.stdout.readline()))
                os.write(process.stdin.fileno(), shared.hex().encode())

        process = subprocess.Popen(
            _COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,
        )
        threading.Thread(target=share, daemon=True).start()
        return process

    def _own_channel() -> socket.socket:
        with suppress(OSError):
            os.write(1, b"%d\n" % os.getpid())
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Nobody reads the pipe any more.
        if not (shared := os.read(0, 4096)):
            os._exit(0)  # The server has gone already.
        return socket.fromshare(bytes.fromhex(shared.decode()))

else:

    def _start(channel: socket.socket, environment: dict[str, str]) -> "subprocess.Popen[bytes]":
        with channel:
            return subprocess.Popen(
                [*_COMMAND, str(channel.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                env=environment,
                pass_fds=[channel.fileno()],
                process_group=0,
            )

    def _own_channel() -> socket.socket:
        return socket.socket(fileno=int(sys.argv[1]))


def _serve() -> None:
    # A supervisor may signal every process, but the server needs job processes to stop cleanly.
    for number in (signal.SIGINT, STOP):
        signal.signal(number, signal.SIG_IGN)
    channel = _own_channel()
    when_stdin_ends(lambda: os._exit(0))
    work = load_jobs()
    work(channel)
    os._exit(0)  # The server waits for this, and tidying up the libraries would take long.


if __name__ == "__main__":
    _serve()
