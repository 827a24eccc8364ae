"""The process that job processes are forked from, since forking beside gRPC's threads is unsafe.

For each it is sent one end of a socket pair, over its standard input. multiprocessing's own fork
server needs a socket file in TMPDIR, whose path may be too long or be cleaned away.
"""

import os
import signal
import socket
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress

from bcemo_server.transport.processes.loading import load_jobs

assert sys.platform != "win32"  # So that type checkers skip the rest there.


class ForkServer:
    def __init__(self, environment: Callable[[], dict[str, str]]) -> None:
        self._environment = environment
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def prepare(self) -> socket.socket:
        """Returns at once, while the process does its imports. One that has died is replaced."""
        if self._running and self._running[0].poll() is not None:
            self._running[1].close()
            self._running = None
        if self._running is None:
            ours, theirs = socket.socketpair()
            with theirs:
                process = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    env=self._environment(),
                    process_group=0,  # Ctrl-C is for the server, which then stops the rest.
                )
            self._running = process, ours
        return self._running[1]

    def start_one(self) -> socket.socket:
        """The channel to a new job process, which closes if that cannot be started."""
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self.prepare(), [b"+"], [theirs.fileno()])
        return ours


def _serve() -> None:
    # A supervisor may signal every process, but the server needs job processes to stop cleanly.
    # SIGCHLD is ignored so that the kernel reaps those that exit.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGCHLD):
        signal.signal(number, signal.SIG_IGN)
    work = load_jobs()
    requests = socket.socket(fileno=sys.stdin.fileno())
    while descriptors := socket.recv_fds(requests, 1, 1)[1]:
        with socket.socket(fileno=descriptors[0]) as channel, suppress(OSError):
            if os.fork() == 0:
                try:
                    # Drops the inherited socket, which would stay open if the fork server died.
                    os.dup2(os.open(os.devnull, os.O_RDONLY), requests.fileno())
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    work(channel)
                except BaseException:
                    traceback.print_exc()
                finally:
                    os._exit(0)
    os.killpg(0, signal.SIGKILL)  # The server has gone, and no job may outlive it.


if __name__ == "__main__":
    _serve()
