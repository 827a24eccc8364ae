"""The HTTP port's socket."""

import socket
from contextlib import suppress

from bcemo_server.errors import invalid
from bcemo_server.transport.options import USUAL_HTTP_PORT, Options


def http_listener(options: Options) -> socket.socket:
    if options.http_port is None:
        with suppress(OSError):  # Many programs want it, and gRPC must not fail for that.
            return _listening(options.host, USUAL_HTTP_PORT)
    try:
        return _listening(options.host, options.http_port or 0)
    except OSError:
        wanted = options.address(options.http_port or 0)
        raise invalid("--http-port", f"cannot listen on {wanted}; is it in use?") from None


def _listening(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    # Connections inherit this. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
