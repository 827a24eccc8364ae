"""A database that any number of servers share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from bcemo_server.errors import invalid
from bcemo_server.store.backend import LOCK_WAIT_SECONDS, Transaction

_MIGRATION_LOCK = int.from_bytes(b"bcemo")
_DISK_FULL = "53100"
# Left to itself, libpq waits many minutes for a host that has vanished. The URL may override these.
_CONNECTION_DEFAULTS = {
    "application_name": "bcemo",
    "client_encoding": "utf8",
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "2",
    "tcp_user_timeout": "20000",
    "target_session_attrs": "read-write",
}
_SESSION_SETTINGS = (
    f"SET lock_timeout = '{LOCK_WAIT_SECONDS}s'",
    # Frees the locks of a replica that has frozen, before those who wait for them give up.
    f"SET idle_in_transaction_session_timeout = '{LOCK_WAIT_SECONDS - 5}s'",
    # Every other value waits for the disk already.
    "SELECT set_config('synchronous_commit', 'on', false)"
    " WHERE current_setting('synchronous_commit') = 'off'",
)


class Postgresql:
    def __init__(self, url: sa.URL) -> None:
        self.name = url.set(query={}).render_as_string(hide_password=True)
        url = url.set(drivername="postgresql+psycopg", query={**_CONNECTION_DEFAULTS, **url.query})
        try:
            # At this level an UPDATE that waited for a row tests its condition again.
            self._engine = sa.create_engine(
                url, isolation_level="READ COMMITTED", pool_pre_ping=True, hide_parameters=True
            )
        except sa.exc.ArgumentError as error:
            raise invalid("database", f"{self.name} has a wrong parameter: {error}") from None
        except ImportError:
            advice = 'install bcemo with its extra, as in pip install ".[postgresql]"'
            raise invalid("database", f"PostgreSQL needs psycopg; {advice}") from None
        sa.event.listen(self._engine, "connect", _configure)
        self._snapshots = self._engine.execution_options(isolation_level="REPEATABLE READ")

    def reading(self) -> Transaction:
        return self._snapshots.begin()

    def writing(self) -> Transaction:
        return self._engine.begin()

    @contextmanager
    def migrating(self) -> Iterator[sa.Connection]:
        with self.writing() as connection:
            connection.exec_driver_sql("SET LOCAL lock_timeout = 0")  # A migration may be long.
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
            if (encoding := connection.scalar(sa.text("SHOW server_encoding"))) != "UTF8":
                raise invalid("database", f"{self.name} must be encoded in UTF8, not {encoding}")
            yield connection

    def checkpoint(self) -> None:
        """PostgreSQL sees to its own files."""

    def is_full(self, error: BaseException | None) -> bool:
        return getattr(error, "sqlstate", None) == _DISK_FULL


def _configure(connection: Any, _: object) -> None:
    for statement in _SESSION_SETTINGS:
        connection.execute(statement)
    connection.commit()
