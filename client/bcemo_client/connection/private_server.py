"""A private server: a child process that serves only this client."""

import os
import secrets
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress

from bcemo_client.errors import UnavailableError
from bcemo_formats.system.processes import APART, ask_to_stop
from bcemo_formats.system.signals import wait_for
from bcemo_formats.system.terminals import decode_output

# It gets this long to start, however short a call's timeout. Windows and macOS scan each library
# for malware when it is first loaded.
LEAST_START_SECONDS = 5 if sys.platform == "linux" else 120

_GREETING = "listening on "  # How the server's first line of output begins.
# Prefixes of the environment variables that a private server must not inherit.
_FOR_SHARED_SERVERS = (
    "BCEMO_TLS_",
    "BCEMO_METRICS_PORT",
    "BCEMO_PUBLIC_URL",
    "BCEMO_ALLOW_ORIGIN",
    "BCEMO_NO_AUTH",
)


class PrivateServer:
    """Starts in the background, and listens on a free loopback port behind a random token.

    It stops when its standard input closes, which happens however this process ends.
    """

    def __init__(self, database: str | None, page: bool) -> None:
        self.token = secrets.token_urlsafe(32)
        # -P keeps a file such as numpy.py in the working directory from shadowing a package.
        command = [sys.executable, "-P", "-m", "bcemo_server", "--exit-with-stdin"]
        command += ["--host", "127.0.0.1", "--port", "0"]
        command += ["--http", "--http-port", "0"] if page else ["--no-http"]
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(_FOR_SHARED_SERVERS)}
        # Secrets go in the environment, since every user of the machine can read arguments.
        private = {"BCEMO_TOKEN": self.token} | ({"BCEMO_DATABASE": database} if database else {})
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._greeting, self._owner = "", os.getpid()
        self._reading, self._has_answered = threading.Lock(), threading.Event()
        self._reader = threading.Thread(target=self._read_greeting, daemon=True)
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
            env=inherited | private,
            **APART,  # Ctrl-C is for the client to handle.
        )

    def address(self, timeout: float) -> str:
        """Waits until the server listens, and returns its host:port."""
        with self._reading:
            if self._reader.ident is None:  # A thread, since Windows cannot poll a pipe.
                self._reader.start()
            if not wait_for(self._has_answered, timeout):
                late = f"the private server has not started in {timeout:g} s"
                raise UnavailableError(f"{late}; is its database locked?")
            if not self._greeting.startswith(_GREETING):
                self._log.seek(0)
                cause = decode_output(self._log.read()).strip().removeprefix("Error: ")
                raise UnavailableError(f"the private server did not start: {cause}")
        return self._greeting.removeprefix(_GREETING).strip()

    def close(self) -> None:
        if os.getpid() != self._owner:  # A forked child must not stop its parent's server.
            return
        with self._log, self._process:  # Closes its pipes and waits for it.
            if self._greeting:
                ask_to_stop(self._process)
            elif self._process.returncode is None:  # It has served no call, so it needs no drain.
                self._process.kill()

    def _read_greeting(self) -> None:
        with suppress(ValueError):  # It has been closed.
            self._greeting = self._process.stdout.readline() if self._process.stdout else ""
        self._has_answered.set()
