"""Bounds what the calls in progress can hold in memory."""

from collections.abc import Iterator
from contextlib import contextmanager

from bcemo_server.errors import overloaded
from bcemo_server.service import limits

_SMALL_REQUEST_BYTES = 64 * 1024


class Capacity:
    def __init__(self, most_calls: int) -> None:
        self._most_calls = most_calls
        self._calls = self._bytes = 0

    @contextmanager
    def taken(self, request_bytes: int) -> Iterator[None]:
        if self._calls >= self._most_calls:
            raise overloaded(f"{self._calls:,} calls and streams are open")
        is_large = request_bytes > _SMALL_REQUEST_BYTES  # Uploads must not lock answers out.
        if is_large and self._bytes + request_bytes > limits.OPEN_REQUEST_BYTES:
            raise overloaded("it is holding other large requests")
        self._calls += 1
        self._bytes += request_bytes
        try:
            yield
        finally:
            self._calls -= 1
            self._bytes -= request_bytes
