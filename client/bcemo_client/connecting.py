"""`connect`. It imports little, so that a private server starts while the client is imported."""

from pathlib import Path
from typing import TYPE_CHECKING

from bcemo_client.arguments import checked
from bcemo_client.connection.destination import choose_destination

if TYPE_CHECKING:
    from bcemo_client.blocking import Client


@checked
def connect(
    address: str | None = None,
    *,
    token: str | None = None,
    timeout: float = 30.0,
    database: str | None = None,
    ca_file: str | Path | None = None,
    page: bool = False,
) -> "Client":
    """A client of the server at `address` ("host:port"), with `token` or else BCEMO_TOKEN.

    No token is needed for a `bcemo-server` that you started on this machine without BCEMO_TOKEN.

    "grpcs://host:port" uses TLS, trusting `ca_file`, BCEMO_CA_FILE or else public authorities.

    Without an address it starts a private server, on `database` or else the user's default one,
    and stops it on `close()`. With `page`, that server also serves the decision maker's page.
    Connecting is lazy: the first call waits for the server, and fails if there is none.
    A call is retried for `timeout` seconds; a search may take longer as long as it makes progress.
    """
    destination = choose_destination(address, token, database, ca_file, page)
    from bcemo_client.blocking import Client

    return Client(destination, timeout)
