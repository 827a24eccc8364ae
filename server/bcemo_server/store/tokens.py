"""Tokens, kept as hashes. No row is ever deleted, so a server that was closed stays closed."""

import secrets
from typing import Any, NamedTuple

import sqlalchemy as sa

from bcemo_server.store.database import Database
from bcemo_server.store.grants import Grant, Role, digest
from bcemo_server.store.schema import tokens

_BY_DIGEST = sa.select(tokens).where(tokens.c.digest == sa.bindparam("digest"))
_ANY = sa.select(tokens.c.id).limit(1)


class Token(NamedTuple):
    grant: Grant
    create_time: int  # Microseconds since 1970, UTC.
    expire_time: int | None
    revoked: bool

    def has_expired(self, now: int) -> bool:
        return self.expire_time is not None and self.expire_time <= now


class TokenStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def issue(self, grant: Grant, now: int, lifetime: int | None) -> tuple[Token, str]:
        """A new token, and its secret."""
        secret = f"bcemo_{secrets.token_urlsafe(32)}"  # The prefix lets scanners spot a leak.
        row = {
            "id": secrets.token_hex(8),
            "digest": digest(secret),
            "principal": grant.principal,
            "role": grant.role.value,
            "run_id": grant.run_id,
            "create_time": now,
            "expire_time": None if lifetime is None else now + lifetime,
            "revoked": False,
        }
        with self._database.writing() as connection:
            return _token(connection.execute(tokens.insert().returning(tokens), row).one()), secret

    def find(self, secret_digest: bytes) -> Token | None:
        with self._database.reading() as connection:
            row = connection.execute(_BY_DIGEST, {"digest": secret_digest}).first()
        return None if row is None else _token(row)

    def has_issued_any(self) -> bool:
        with self._database.reading() as connection:
            return connection.execute(_ANY).first() is not None

    def listed(self, run_id: str | None, start: int = 0, count: int | None = None) -> list[Token]:
        """A run's tokens, or with None all tokens, oldest first."""
        chosen = sa.select(tokens).where(_of_run(run_id)).offset(start).limit(count)
        with self._database.reading() as connection:
            rows = connection.execute(chosen.order_by(tokens.c.create_time, tokens.c.id))
            return list(map(_token, rows))

    def revoke(self, token_id: str, run_id: str | None) -> bool:
        """Whether there is such a token: of that run, or with None of any."""
        change = tokens.update().where(tokens.c.id == token_id, _of_run(run_id))
        with self._database.writing() as connection:
            return bool(connection.execute(change.values(revoked=True)).rowcount)


def _of_run(run_id: str | None) -> sa.ColumnElement[bool]:
    return sa.true() if run_id is None else tokens.c.run_id == run_id


def _token(row: Any) -> Token:
    grant = Grant(row.principal, Role(row.role), row.run_id, row.id)
    return Token(grant, row.create_time, row.expire_time, row.revoked)
