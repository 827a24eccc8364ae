"""Opens the database, keeps its schema current, and gives out transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from bcemo_server.errors import Code, RefusalError, invalid
from bcemo_server.store import schema

_LOCK_WAIT_SECONDS = 30


class Database:
    def __init__(self, url: str) -> None:
        self._path = _sqlite_path(url)
        # Bound values are left out of errors, since errors are logged and answers are private.
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(self._path)),
            connect_args={"timeout": _LOCK_WAIT_SECONDS},
            hide_parameters=True,
        )
        sa.event.listen(self._engine, "connect", _configure)

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """One snapshot of the database."""
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A transaction that is on disk when the block ends."""
        # Taking the write lock at once makes writers queue, where upgrading to it could fail.
        with self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    def migrate(self) -> None:
        """Creates the database or brings it up to date, in one transaction."""
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self._path.exists():
                self._path.touch(mode=0o600)  # SQLite gives its side files the same mode.
        except OSError as error:
            raise invalid("database", f"cannot create {self._path}: {error.strerror}") from None
        with self.writing() as connection:
            if (revision := self._revision(connection)) != schema.REVISION:
                self._upgrade(connection, revision)
        # Last, so that a file that was refused is left as it was. The file remembers this mode.
        with self._transaction("PRAGMA journal_mode=WAL"):
            pass

    def checkpoint(self) -> None:
        """Empties the write-ahead log into the main file, so that a copy of that file is whole."""
        with self._transaction("PRAGMA wal_checkpoint(TRUNCATE)"):
            pass

    def _revision(self, connection: sa.Connection) -> str | None:
        tables = sa.inspect(connection).get_table_names()
        if "bcemo_version" in tables:
            return str(connection.scalar(sa.text("SELECT version_num FROM bcemo_version")))
        if tables:
            raise invalid("database", f"{self._path} belongs to another program")
        return None

    def _upgrade(self, connection: sa.Connection, revision: str | None) -> None:
        if revision is not None and revision > schema.REVISION:
            raise invalid(
                "database", f"{self._path} was written by a newer bcemo; upgrade this one"
            )
        # Alembic takes as long to import as all the rest, so an ordinary start does without it.
        from alembic import command
        from alembic.config import Config

        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "bcemo_server.store:migrations")
        command.upgrade(config, "head")

    @contextmanager
    def _transaction(self, opening: str) -> Iterator[sa.Connection]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(opening).close()
                yield connection
        except sa.exc.IntegrityError:
            raise
        except sa.exc.DatabaseError as error:
            message = f"the database is unavailable ({error.orig})"
            raise RefusalError(Code.UNAVAILABLE, "DATABASE_UNAVAILABLE", message) from error


def _sqlite_path(url: str) -> Path:
    try:
        parsed = sa.make_url(url)
    except sa.exc.ArgumentError:
        raise invalid("database", "must be a URL, such as sqlite:///runs.db") from None
    if parsed.drivername not in ("sqlite", "sqlite+pysqlite"):
        raise invalid("database", f"only SQLite is supported, not {parsed.drivername}")
    if parsed.database in (None, "", ":memory:") or parsed.query:
        raise invalid("database", "must name a file and nothing more, such as sqlite:///runs.db")
    return Path(str(parsed.database)).expanduser()


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # The driver's own transactions leave out reads and DDL.
    connection.execute("PRAGMA synchronous=FULL")
    connection.execute("PRAGMA foreign_keys=ON")
