"""A real PostgreSQL in a scratch folder, on a free loopback port, that can be crashed."""

import itertools
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg


def programs():
    """The folder of the server's programs, or None. Debian keeps them off the PATH."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    return next((Path(path).resolve().parent for path in found if path), None)


class Cluster:
    """Without `fsync` it is quicker, and survives any crash but the machine's."""

    def __init__(self, fsync=False):
        self._fsync = fsync
        self.password = secrets.token_hex(8)
        self._numbers = itertools.count()
        self._folder = Path(tempfile.mkdtemp(prefix="bcemo-postgresql-"))
        self._user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        (self._folder / "password").write_text(self.password)
        for path in (self._folder, self._folder / "password") if self._user else ():
            shutil.chown(path, self._user)
        with socket.create_server(("127.0.0.1", 0)) as placeholder:
            self._port = placeholder.getsockname()[1]
        login = ["--username=bcemo", "--pwfile=password", "--auth=scram-sha-256"]
        self._run("initdb", *login, "--encoding=UTF8", "--no-locale", "--no-sync")
        self.start()

    def start(self):
        options = f"-p {self._port} -c listen_addresses=127.0.0.1 -c unix_socket_directories="
        self._run("pg_ctl", "start", "--log=log", "-o", f"{options} -c fsync={self._fsync}")

    def crash(self):
        """Stops it with no checkpoint, so that the next start has to recover from its log."""
        self._run("pg_ctl", "stop", "--mode=immediate")

    def new_database(self):
        """The URL of an empty database."""
        name = f"test{next(self._numbers)}"
        server = f"postgresql://bcemo:{self.password}@127.0.0.1:{self._port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if (self._folder / "data" / "postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self._folder)

    def _run(self, program, *arguments):
        command = [programs() / program, *arguments, "--pgdata=data"]
        if self._user:  # subprocess's own `user` would fork this process, with gRPC's threads.
            command = ["setpriv", "--reuid", self._user, *command]
        result = subprocess.run(command, cwd=self._folder, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
