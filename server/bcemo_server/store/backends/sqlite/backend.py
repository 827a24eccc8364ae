"""Transactions on a SQLite file that several processes share."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import cast

import sqlalchemy as sa
from sqlalchemy.pool import ConnectionPoolEntry

from bcemo_formats.system.files import create_private, lock_shared, prepare_journals
from bcemo_server.errors import database_unavailable, invalid
from bcemo_server.store.backends.protocol import LOCK_WAIT_SECONDS, Transaction
from bcemo_server.store.backends.sqlite.files import Files
from bcemo_server.store.backends.sqlite.foreign_log import (
    commit_count,
    count_commit,
    has_foreign_log,
)
from bcemo_server.store.backends.sqlite.write_lock import WriteLock

_CHECKPOINT_WAIT_MILLISECONDS = 500  # For readers. No other process can write meanwhile.
_PRAGMAS = (
    "synchronous = EXTRA",  # As FULL, but a rollback journal's deletion is synced too.
    "fullfsync = ON",  # On macOS a plain fsync leaves the data in the drive's cache.
    "foreign_keys = ON",
    f"journal_size_limit = {16 << 20}",  # Or one large commit would keep its space for good.
)
_OUTAGES = {
    *(sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL, sqlite3.SQLITE_NOMEM),
    *(sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR),
    *(sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB),
}


def file_of(text: str) -> Path:
    with suppress(ValueError):
        url = sa.make_url(text)
        if url.database not in (None, "", ":memory:") and not (url.query or url.host):
            return Path(str(url.database)).expanduser().resolve()
    raise invalid("database", "must name a file and nothing more, such as sqlite:///runs.db")


class Sqlite:
    def __init__(self, path: Path) -> None:
        self._files = files = Files(path)
        self.name = str(files.main)
        self._write_lock = WriteLock(files)
        if has_foreign_log(files):
            self._confirm_foreign_log()
        self._users: int | None = None  # The descriptor that holds our shared lock.
        self._is_short_of_room = False
        url = sa.URL.create("sqlite", database=self.name)
        self._engine = sa.create_engine(url, creator=self._connect, hide_parameters=True)
        sa.event.listen(self._engine, "checkout", self._check_file)

    def reading(self) -> Transaction:
        return self._transaction("BEGIN")

    @contextmanager
    def writing(self, byte_count: int = 0) -> Iterator[sa.Connection]:
        # Taking SQLite's own lock at once makes writers queue, where upgrading to it could fail.
        with self._write_lock.held(byte_count), self._transaction("BEGIN IMMEDIATE") as connection:
            prepare_journals(self._files.main)  # SQLite may have removed and remade one.
            driver = _driver(connection)
            # What is deleted is overwritten, unless there is no room to log that.
            overwriting = "FAST" if self._is_short_of_room else "ON"
            driver.execute(f"PRAGMA secure_delete = {overwriting}").close()
            count, change_count = commit_count(driver), driver.total_changes
            yield connection
            if driver.total_changes != change_count:
                count_commit(driver, count)

    @contextmanager
    def migrating(self) -> Iterator[sa.Connection]:
        files = self._files
        try:
            files.main.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not files.main.exists():
                with suppress(FileExistsError):  # Another server is starting too.
                    create_private(files.main)
        except OSError as error:
            raise invalid("database", f"cannot create {files.main}: {error.strerror}") from None
        with self._write_lock.held():
            was_stopped_cleanly = not files.has_log()
            with self.writing() as connection:
                count = commit_count(_driver(connection))
                yield connection
                if was_stopped_cleanly:
                    count_commit(_driver(connection), count)
            self._choose_journal()  # Only now, so that a file that was refused is left as it was.
            if was_stopped_cleanly:
                self.checkpoint()  # The file now differs from any copy made during the stop.
            files.fill_reserve()

    @contextmanager
    def making_room(self) -> Iterator[None]:
        with self._write_lock.held():
            self._files.release_reserve()
            self._is_short_of_room = True
            try:
                yield
            finally:
                self._is_short_of_room = False
                self._files.fill_reserve()

    def checkpoint(self) -> bool:
        # The read opens the log. Right after a change of mode, the checkpoint fails without it.
        opening = "SELECT count(*) FROM sqlite_master"
        with self._write_lock.held(), self._transaction(opening) as connection:
            run = connection.exec_driver_sql
            run(f"PRAGMA busy_timeout = {_CHECKPOINT_WAIT_MILLISECONDS}").close()
            try:
                _, logged_pages, copied_pages = run("PRAGMA wal_checkpoint(TRUNCATE)").one()
            finally:
                run(f"PRAGMA busy_timeout = {1000 * LOCK_WAIT_SECONDS}").close()
        return bool(logged_pages == copied_pages)

    def close(self) -> None:
        self._engine.dispose()
        if self._users is not None:
            os.close(self._users)
            self._users = None

    def is_full(self, error: BaseException | None) -> bool:
        return _code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)

    def is_outage(self, error: BaseException | None) -> bool:
        return _code(error) & 0xFF in _OUTAGES  # The higher bits only refine the code.

    def _confirm_foreign_log(self) -> None:
        """Raises RefusalError if the log still does not fit while nobody can write."""
        with self._write_lock.held():
            if has_foreign_log(self._files):
                raise database_unavailable(
                    f"{self.name} has been replaced, and its -wal file belongs to the former one. "
                    "Put the backup in place with `bcemo-server restore FILE`"
                )

    def _choose_journal(self) -> None:
        """The file remembers the mode. SQLite does not wait for the lock that a change needs."""
        # A write-ahead log needs shared memory, which machines that share a folder do not have.
        mode = "WAL" if self._files.is_on_local_disk() else "DELETE"
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while True:
            try:
                with self._transaction(f"PRAGMA journal_mode = {mode}"):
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
        connection = self._files.connect(LOCK_WAIT_SECONDS)
        if self._users is None:
            with suppress(OSError):  # A folder that is read-only can still be backed up.
                self._users = self._files.open("users")
                lock_shared(self._users)
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        return connection

    def _check_file(self, _connection: object, entry: ConnectionPoolEntry, _proxy: object) -> None:
        """An open connection would go on writing to a deleted file, and lose what it wrote."""
        try:
            inode = self._files.main.stat().st_ino
        except OSError:
            inode = None
        if inode is None or entry.info.setdefault("inode", inode) != inode:
            raise sa.exc.DisconnectionError  # The pool then connects anew.


def _driver(connection: sa.Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.driver_connection)


def _code(error: BaseException | None) -> int:
    return getattr(error, "sqlite_errorcode", 0)
