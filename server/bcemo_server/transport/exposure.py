"""Where the server may listen."""

import ipaddress
import socket

from bcemo_server.errors import invalid


def check_exposure(host: str, token: str) -> None:
    """Refuses to serve other machines without a token."""
    if not (token.isascii() and token.isprintable()):
        raise invalid("BCEMO_TOKEN", "must be printable ASCII, since it travels in a header")
    try:
        addresses = [str(entry[4][0]) for entry in socket.getaddrinfo(host, None)]
    except (OSError, UnicodeError):
        raise invalid("--host", f'"{host}" is not an address or a known name') from None
    if not token and not all(ipaddress.ip_address(address).is_loopback for address in addresses):
        raise invalid("--host", f"other machines can reach {host}, so BCEMO_TOKEN must be set")
