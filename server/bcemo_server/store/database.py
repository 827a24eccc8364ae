"""Opens the database, keeps its schema current, and gives out transactions."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from bcemo_server.errors import Code, RefusalError, invalid
from bcemo_server.store import schema
from bcemo_server.store.backend import Backend
from bcemo_server.store.postgresql import Postgresql
from bcemo_server.store.sqlite import Sqlite

_BACKENDS: dict[str, Callable[[sa.URL], Backend]] = {
    "sqlite": Sqlite,
    "sqlite+pysqlite": Sqlite,
    "postgres": Postgresql,
    "postgresql": Postgresql,
    "postgresql+psycopg": Postgresql,
}
_REVISION = schema.version.select()


class Database:
    """Its errors leave out bound values, since errors are logged and answers are private."""

    def __init__(self, url: str) -> None:
        try:
            parsed = sa.make_url(url)
        except (sa.exc.ArgumentError, ValueError):
            examples = "sqlite:///runs.db or postgresql://user@host/name"
            raise invalid("database", f"must be a URL, such as {examples}") from None
        if parsed.drivername not in _BACKENDS:
            raise invalid("database", f"must be sqlite or postgresql, not {parsed.drivername}")
        self._backend = _BACKENDS[parsed.drivername](parsed)
        self.name = self._backend.name

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """One snapshot of the database."""
        with self._refusing(), self._backend.reading() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A transaction that is on disk when the block ends.

        On PostgreSQL writers run side by side. One that acts on what it reads must first lock
        that, by updating the row or selecting it FOR UPDATE.
        """
        with self._refusing(), self._backend.writing() as connection:
            yield connection

    def migrate(self) -> None:
        """Creates the database or brings it up to date, in one transaction."""
        with self._refusing(), self._backend.migrating() as connection:
            if (revision := self._revision(connection)) is None:
                schema.metadata.create_all(connection, checkfirst=False)
                connection.execute(schema.version.insert().values(version_num=schema.REVISION))
            elif revision > schema.REVISION:
                message = f"{self.name} was written by a newer bcemo; upgrade this one"
                raise invalid("database", message)
            elif revision < schema.REVISION:
                upgrade(connection, schema.REVISION)

    def check(self) -> None:
        """Raises RefusalError unless the database answers, in the format that this server knows."""
        with self.reading() as connection:
            if (revision := connection.scalar(_REVISION)) != schema.REVISION:
                raise _unavailable(f"its format is now {revision}, not {schema.REVISION}")

    def checkpoint(self) -> None:
        """Empties SQLite's write-ahead log into the main file, so that a copy of that is whole."""
        with self._refusing():
            self._backend.checkpoint()

    def _revision(self, connection: sa.Connection) -> str | None:
        tables = sa.inspect(connection).get_table_names()
        if schema.version.name in tables:
            return str(connection.scalar(_REVISION))
        if tables:
            raise invalid("database", f"{self.name} belongs to another program")
        return None

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.IntegrityError, sa.exc.DataError):
            raise  # Waiting would not mend these.
        except sa.exc.DBAPIError as error:
            cause = " ".join(str(error.orig).split())
            if self._backend.is_full(error.orig):
                message = "the database's disk is full; retry once the operator has made room"
                raise RefusalError(Code.UNAVAILABLE, "DATABASE_FULL", message, "", cause) from error
            raise _unavailable(cause) from error


def upgrade(connection: sa.Connection, revision: str) -> None:
    # Alembic takes as long to import as all the rest, so only an upgrade loads it.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "bcemo_server.store:migrations")
    command.upgrade(config, revision)


def _unavailable(cause: str) -> RefusalError:
    message = "the database is unavailable"
    return RefusalError(Code.UNAVAILABLE, "DATABASE_UNAVAILABLE", message, cause=cause)
