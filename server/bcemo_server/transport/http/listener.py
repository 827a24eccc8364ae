"""An HTTP port's socket, which limits its connections and closes those that stay silent.

It works below TLS and uvicorn, since neither sees a connection until the client has spoken.
"""

import asyncio
import math
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import structlog

from bcemo_server.errors import invalid
from bcemo_server.transport import event_loop
from bcemo_server.transport.options import SILENT_SECONDS, Options

_UNSENT_BYTES = 32 * 1024

log = structlog.get_logger()

Ends = tuple[tuple[str, int], tuple[str, int]]  # The client's address, and ours.


class Connection(socket.socket):
    deadline = math.inf
    idle_since = math.inf  # While it has no request.
    on_close: Callable[[], object]

    def allow(self, seconds: float) -> None:
        """It is ended after that long, unless this is called again."""
        self.deadline, self.idle_since = time.monotonic() + seconds, math.inf

    def idle_for(self, seconds: float) -> None:
        """As `allow`, but it may be ended sooner to make room for another."""
        self.allow(seconds)
        self.idle_since = time.monotonic()

    def end(self) -> None:
        """Its transport then meets the end of the stream, and closes it."""
        self.on_close()
        event_loop.shut(self)

    def close(self) -> None:
        self.on_close()
        super().close()


class Listener(socket.socket):
    def __init__(self, host: str, port: int, most_connections: int) -> None:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        bound = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
        super().__init__(fileno=bound.detach())
        # Connections inherit this. Without it, a reply's body waits 40 ms behind its headers.
        self.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # With megabytes queued in the kernel, a slow reader would look like a stalled one.
        if unsent_limit := getattr(socket, "TCP_NOTSENT_LOWAT", None):
            self.setsockopt(socket.IPPROTO_TCP, unsent_limit, _UNSENT_BYTES)
        self.port: int = self.getsockname()[1]
        self.most_connections = most_connections
        self.connections: dict[Ends, Connection] = {}
        self._has_ended_one = False

    def accept(self) -> tuple[socket.socket, Any]:
        if self._has_ended_one:
            self._has_ended_one = False
            raise BlockingIOError  # asyncio tries again, after it has closed what was ended.
        plain, address = super().accept()
        if len(self.connections) >= self.most_connections and not self._make_room():
            plain.close()
            raise ConnectionAbortedError
        connection = Connection(fileno=plain.detach())
        ends = address[:2], connection.getsockname()[:2]
        self.connections[ends] = connection
        connection.on_close = lambda: self._forget(ends, connection)
        connection.idle_for(SILENT_SECONDS)
        return connection, address

    async def enforce_deadlines(self) -> None:
        while True:
            await asyncio.sleep(1)
            now = time.monotonic()
            for connection in [c for c in self.connections.values() if c.deadline < now]:
                connection.end()

    def _make_room(self) -> bool:
        """Ends the connection that has been idle longest, if any is idle."""
        log.warning("too many connections", port=self.port, limit=self.most_connections)
        idlest = min(self.connections.values(), key=lambda connection: connection.idle_since)
        self._has_ended_one = idlest.idle_since < math.inf
        if self._has_ended_one:
            idlest.end()
        return self._has_ended_one

    def _forget(self, ends: Ends, connection: Connection) -> None:
        if self.connections.get(ends) is connection:
            del self.connections[ends]


def listen(options: Options, flag: str, ports: list[int], most_connections: int) -> Listener:
    """On the first of `ports` that is free."""
    for port in ports:
        with suppress(OSError):
            return Listener(options.host, port, most_connections)
    raise invalid(flag, f"cannot listen on {options.address(ports[-1])}; is it in use?")
