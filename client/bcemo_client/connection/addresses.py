"""Where a server is, and how to reach it."""

import os
import re
import ssl
from pathlib import Path
from typing import NamedTuple

import grpc

from bcemo_client.errors import InvalidInputError
from bcemo_formats.local_tokens import read_token

_TLS_SCHEME = "grpcs://"
_SCHEME = re.compile(r"^(ipv[46]:|dns:(//[^/]*/)?)")


class Address(NamedTuple):
    target: str  # In gRPC's name syntax.
    tls: grpc.ChannelCredentials | None

    def is_local(self) -> bool:
        return _SCHEME.sub("", self.target).lower().startswith(("127.", "localhost:", "[::1]:"))

    def with_local_token(self) -> tuple["Address", str]:
        """The address to call, and the token of this user's local server there or else "".

        A token goes only to the numeric address that it was made for. "localhost" resolves to both
        127.0.0.1 and ::1, and another user could be listening on the other one.
        """
        if not self.is_local():
            return self, ""
        place = _SCHEME.sub("", self.target)
        host, _, port = place.rpartition(":")
        for numeric in ("127.0.0.1", "[::1]") if host.lower() == "localhost" else (host,):
            if token := read_token(f"{numeric}:{port}"):
                # With TLS the name is kept, since the certificate verifies the server by name.
                return self if self.tls else Address(f"{numeric}:{port}", None), token
        return self, ""

    def page(self, port: int) -> str:
        """The URL of the page on `port` of this host, or of the first host of several."""
        first = _SCHEME.sub("", self.target).partition(",")[0]
        return f"{'https' if self.tls else 'http'}://{re.sub(r':[0-9]+$', '', first)}:{port}/"


def read_address(text: str, ca_file: str | Path | None) -> Address:
    if text.lower().startswith(("http://", "https://")):
        advice = "give the host and the gRPC port, as in 127.0.0.1:50051"
        raise InvalidInputError(f"a server's address does not begin with http; {advice}")
    if not text.startswith(_TLS_SCHEME):
        if ca_file:  # Whoever gave one expects their token to be encrypted.
            raise InvalidInputError(f"a ca_file is for TLS; write {_TLS_SCHEME}{text}")
        return Address(text, None)
    ca_file = ca_file or os.environ.get("BCEMO_CA_FILE")
    roots = _certificates(Path(ca_file)) if ca_file else None
    return Address(text.removeprefix(_TLS_SCHEME), grpc.ssl_channel_credentials(roots))


def _certificates(path: Path) -> bytes:
    try:
        ssl.create_default_context(cafile=path)
        return path.read_bytes()
    except OSError as error:
        raise InvalidInputError(f"cannot read PEM certificates from {path}: {error}") from None
