"""Bounds what the calls in progress can hold in memory."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from bcemo_server.errors import overloaded
from bcemo_server.service import limits

_SMALL_REQUEST_BYTES = 64 * 1024


class Capacity:
    def __init__(self, most_calls: int) -> None:
        self._most_calls = most_calls
        self._calls = self._bytes = 0
        self._shared: Counter[str] = Counter()  # By the run that the token is for, if any.

    @contextmanager
    def taken(self, request_bytes: int, shared_run: str) -> Iterator[None]:
        if self._calls >= self._most_calls:
            raise overloaded(f"{self._calls:,} calls and streams are open")
        # A run's tokens are handed to outsiders, who must not crowd everyone else out.
        if shared_run and self._shared[shared_run] >= math.ceil(self._most_calls / 10):
            raise overloaded("this run's tokens have their tenth of the open calls and streams")
        is_large = request_bytes > _SMALL_REQUEST_BYTES  # Uploads must not lock answers out.
        if is_large and self._bytes + request_bytes > limits.OPEN_REQUEST_BYTES:
            raise overloaded("it is holding other large requests")
        self._calls += 1
        self._bytes += request_bytes
        self._shared[shared_run] += 1
        try:
            yield
        finally:
            self._calls -= 1
            self._bytes -= request_bytes
            self._shared[shared_run] -= 1
            if not self._shared[shared_run]:
                del self._shared[shared_run]
