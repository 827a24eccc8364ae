"""Tokens, as hashes. Revoked rows stay, so that --no-auth stays closed to those without one."""

import base64
import hmac
import secrets
from typing import Any, NamedTuple

import sqlalchemy as sa
from msgspec.structs import replace

from bcemo_server.identities import Grant, Role, digest
from bcemo_server.store import receipts
from bcemo_server.store.database import Database
from bcemo_server.store.records import Receipt
from bcemo_server.store.tables import tokens

_BY_DIGEST = sa.select(tokens).where(tokens.c.digest == sa.bindparam("digest"))
_ANY_PRINCIPALS = sa.select(tokens.c.id).where(tokens.c.run_id == "").limit(1)


class Token(NamedTuple):
    grant: Grant
    create_time: int  # Microseconds since 1970, UTC.
    expire_time: int | None
    revoked: bool
    display_name: str = ""

    def has_expired(self, now: int) -> bool:
        return self.expire_time is not None and self.expire_time <= now


class TokenStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def issue(
        self,
        grant: Grant,
        now: int,
        lifetime: int | None,
        receipt: Receipt | None = None,
        minting_key: bytes = b"",
        display_name: str = "",
    ) -> tuple[Token, str]:
        """A new token and its secret or, for a repeat of the receipt's request, the same again.

        The secret is derived from a stored salt and the caller's `minting_key`, which is not
        stored. A caller who repeats the request with another key replaces the secret.
        """
        with self._database.writing() as connection:
            if earlier := receipts.find_repeat(connection, grant.run_id, receipt):
                secret = _secret(minting_key, earlier.token_salt)
                is_it = tokens.c.id == earlier.token_id
                connection.execute(tokens.update().where(is_it), {"digest": digest(secret)})
                return _token(connection.execute(tokens.select().where(is_it)).one()), secret
            token_id, salt = secrets.token_hex(8), secrets.token_bytes(32)
            secret, expiry = (
                _secret(minting_key, salt),
                None if lifetime is None else now + lifetime,
            )
            if receipt:
                receipt = replace(receipt, token_id=token_id, token_salt=salt)
                receipts.add(connection, grant.run_id, receipt, now)
            row = {
                "id": token_id,
                "digest": digest(secret),
                "principal": grant.principal,
                "role": grant.role.value,
                "run_id": grant.run_id,
                "participant_id": grant.participant_id,
                "create_time": now,
                "expire_time": expiry,
                "revoked": False,
                "display_name": display_name,
            }
            connection.execute(tokens.insert(), row)
        return Token(grant._replace(token_id=token_id), now, expiry, False, display_name), secret

    def redeem(self, ticket_id: str, expire_time: int) -> str | None:
        """Makes the ticket a decision maker's token with a new secret, unless it is one already."""
        secret = _secret(b"", secrets.token_bytes(32))
        change = tokens.update().where(tokens.c.id == ticket_id, tokens.c.role == Role.TICKET.value)
        role = Role.DECISION_MAKER.value
        change = change.values(digest=digest(secret), role=role, expire_time=expire_time)
        with self._database.writing() as connection:
            return secret if connection.execute(change).rowcount else None

    def find(self, secret_digest: bytes) -> Token | None:
        with self._database.reading() as connection:
            row = connection.execute(_BY_DIGEST, {"digest": secret_digest}).first()
        return None if row is None else _token(row)

    def has_principals(self) -> bool:
        with self._database.reading() as connection:
            return connection.execute(_ANY_PRINCIPALS).first() is not None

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


def _secret(key: bytes, salt: bytes) -> str:
    random_part = base64.urlsafe_b64encode(hmac.digest(key, salt, "sha256")).decode().rstrip("=")
    return f"bcemo_{random_part}"  # The prefix lets scanners spot a leak.


def _of_run(run_id: str | None) -> sa.ColumnElement[bool]:
    return sa.true() if run_id is None else tokens.c.run_id == run_id


def _token(row: Any) -> Token:
    grant = Grant(
        row.principal, Role(row.role), row.run_id, row.id, participant_id=row.participant_id
    )
    return Token(grant, row.create_time, row.expire_time, row.revoked, row.display_name)
