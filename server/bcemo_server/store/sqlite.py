"""A database in one private file."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.pool import ConnectionPoolEntry

from bcemo_server.errors import invalid
from bcemo_server.store.backend import LOCK_WAIT_SECONDS, Transaction


class Sqlite:
    def __init__(self, url: sa.URL) -> None:
        if url.database in (None, "", ":memory:") or url.query:
            rule = "must name a file and nothing more, such as sqlite:///runs.db"
            raise invalid("database", rule)
        self._path = Path(str(url.database)).expanduser().absolute()
        self.name = str(self._path)
        self._engine = sa.create_engine(url, creator=self._connect, hide_parameters=True)
        sa.event.listen(self._engine, "checkout", self._check_file)

    def reading(self) -> Transaction:
        return self._transaction("BEGIN")

    def writing(self) -> Transaction:
        # Taking the write lock at once makes writers queue, where upgrading to it could fail.
        return self._transaction("BEGIN IMMEDIATE")

    @contextmanager
    def migrating(self) -> Iterator[sa.Connection]:
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self._path.exists():
                self._path.touch(mode=0o600)  # SQLite gives its side files the same mode.
        except OSError as error:
            raise invalid("database", f"cannot create {self._path}: {error.strerror}") from None
        with self.writing() as connection:
            yield connection
        self._use_write_ahead_log()  # Last, so that a file that was refused is left as it was.

    def checkpoint(self) -> None:
        with self._transaction("PRAGMA wal_checkpoint(TRUNCATE)"):
            pass

    def is_full(self, error: BaseException | None) -> bool:
        return _code(error) == sqlite3.SQLITE_FULL

    def _use_write_ahead_log(self) -> None:
        """The file remembers this mode. SQLite does not wait for the lock that the change needs."""
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while True:
            try:
                with self._transaction("PRAGMA journal_mode=WAL"):
                    return
            except sa.exc.OperationalError as error:
                if _code(error.orig) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
            time.sleep(0.01)

    @contextmanager
    def _transaction(self, opening: str) -> Iterator[sa.Connection]:
        with self._engine.begin() as connection:
            connection.exec_driver_sql(opening).close()
            yield connection

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            f"{self._path.as_uri()}?mode=rw",  # A lost file is not replaced by an empty one.
            uri=True,
            timeout=LOCK_WAIT_SECONDS,
            isolation_level=None,  # The driver's own transactions leave out reads and DDL.
            check_same_thread=False,
        )
        connection.execute("PRAGMA synchronous=FULL")
        connection.execute("PRAGMA foreign_keys=ON")
        return connection

    def _check_file(self, _connection: object, entry: ConnectionPoolEntry, _proxy: object) -> None:
        """An open connection would go on writing to a deleted file, and lose what it wrote."""
        try:
            inode = self._path.stat().st_ino
        except OSError:
            inode = None
        if inode is None or entry.info.setdefault("inode", inode) != inode:
            raise sa.exc.DisconnectionError  # The pool then connects anew.


def _code(error: BaseException | None) -> int | None:
    return getattr(error, "sqlite_errorcode", None)
