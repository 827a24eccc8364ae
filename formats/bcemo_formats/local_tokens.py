"""The file in which a server started without BCEMO_TOKEN shares the token that it generated.

Only the server's OS user can read it. Each start generates a new token, so a file that a crash has
left behind grants no access.
"""

import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import platformdirs

from bcemo_formats.system.files import create_private


def read_token(address: str) -> str:
    """The token of this user's server at a numeric address like "127.0.0.1:50051", or else ""."""
    with suppress(OSError):
        return _path(address).read_text()
    return ""


@contextmanager
def published(address: str, token: str) -> Iterator[None]:
    """Keeps the token in its file for the duration of the block."""
    path = _path(address)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    create_private(draft := path.with_name(secrets.token_hex()))
    try:
        draft.write_text(token)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    try:
        yield
    finally:
        if read_token(address) == token:  # A newer server on this port may have replaced it.
            with suppress(OSError):  # Windows refuses while a client is reading it.
                path.unlink()


def _path(address: str) -> Path:
    # The host name is included, since machines that share a home folder all have a 127.0.0.1.
    name = quote(f"{socket.gethostname()}-{address}", safe="")
    return platformdirs.user_state_path("bcemo", appauthor=False) / "tokens" / name
