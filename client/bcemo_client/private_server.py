"""A server of one's own, as a child process."""

import os
import secrets
import subprocess
import sys
import tempfile

from bcemo_client.errors import UnavailableError

_GREETING = "listening on "
_FOR_SHARED_SERVERS = "BCEMO_TLS_", "BCEMO_METRICS_PORT", "BCEMO_PUBLIC_URL", "BCEMO_ALLOW_ORIGIN"


class PrivateServer:
    """Listens on a free loopback port behind a random token.

    It stops when its standard input closes, which happens however this process ends.
    """

    def __init__(self, database: str | None = None, page: bool = False) -> None:
        self.token = secrets.token_urlsafe(32)
        # -P keeps a numpy.py in the user's folder from standing in for the real one.
        command = [sys.executable, "-P", "-m", "bcemo_server", "--exit-with-stdin"]
        command += ["--host", "127.0.0.1", "--port", "0"]
        command += ["--http", "--http-port", "0"] if page else ["--no-http"]
        command += ["--database", database] if database else []
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(_FOR_SHARED_SERVERS)}
        with tempfile.TemporaryFile("w+") as log:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env={**inherited, "BCEMO_TOKEN": self.token},
                start_new_session=True,  # Ctrl-C is for the client to handle.
            )
            greeting = self._process.stdout.readline() if self._process.stdout else ""
            if not greeting.startswith(_GREETING):
                self.close()
                log.seek(0)
                cause = log.read().strip().removeprefix("Error: ")
                raise UnavailableError(f"the private server did not start: {cause}")
        self.address = greeting.removeprefix(_GREETING).strip()

    def close(self) -> None:
        with self._process:  # Closes its pipes and waits for it.
            self._process.terminate()  # A forked child of ours could be holding its input open.
