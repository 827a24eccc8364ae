"""Chooses the server and credentials for a client. It imports no gRPC, so that it runs first."""

import os
from pathlib import Path
from typing import NamedTuple

from bcemo_client.connection.private_server import PrivateServer
from bcemo_client.errors import AccessError, InvalidInputError
from bcemo_formats.requirements import SERVER


class Destination(NamedTuple):
    server: str | PrivateServer
    token: str  # If it is empty, each attempt looks for the token of the user's local server.
    ca_file: str | Path | None


def choose_destination(
    address: str | None,
    token: str | None,
    database: str | None,
    ca_file: str | Path | None,
    page: bool,
) -> Destination:
    """Checks the arguments of `connect`, and starts a private server if there is no address."""
    if address is None:
        SERVER.check()
        server = PrivateServer(database, page)
        return Destination(server, server.token, None)
    if database is not None:
        raise InvalidInputError("a database is only for a private server, without an address")
    token = token or os.environ.get("BCEMO_TOKEN", "").strip()
    if not (token.isascii() and token.isprintable()):
        raise AccessError("a token, such as BCEMO_TOKEN, must be printable ASCII")
    return Destination(address, token, ca_file)
