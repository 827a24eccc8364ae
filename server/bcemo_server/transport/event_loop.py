"""The server's event loop.

Windows' usual loop accepts connections without asking the listening socket, which could then not
limit them. So there the loop is built on `select`, and makes up here for what that lacks.
"""

import asyncio
import selectors
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from weakref import WeakSet

from bcemo_formats.system.signals import STOP, WAKE_SECONDS

_shut: WeakSet[socket.socket] = WeakSet()


def new_loop() -> asyncio.AbstractEventLoop:
    return asyncio.SelectorEventLoop(_WindowsSelector() if sys.platform == "win32" else None)


def on_stop_signal(act: Callable[[], None]) -> None:
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, STOP):
        if sys.platform == "win32":
            signal.signal(number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(act))
        else:
            loop.add_signal_handler(number, act)


def shut(connection: socket.socket) -> None:
    """Ends it both ways, so that its transport closes it, whatever the other end does."""
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    if sys.platform == "win32":
        _shut.add(connection)


class _WindowsSelector(selectors.SelectSelector):
    """It wakes for signals, and for sockets that we have shut, neither of which Windows reports."""

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        numbers = {connection.fileno() for connection in _shut} - {-1}  # Which is a closed one's.
        shut = [key for number in numbers if (key := self.get_map().get(number))]
        seconds = WAKE_SECONDS if timeout is None else min(timeout, WAKE_SECONDS)
        ready = [event for event in super().select(0 if shut else seconds) if event[0] not in shut]
        return ready + [(key, key.events) for key in shut]
