"""Ctrl-C."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED = 130  # The exit status.


@contextmanager
def interrupt_deferred() -> Iterator[None]:
    """For imports, which may drop a KeyboardInterrupt with a traceback or make it another error."""
    caught: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: caught.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if caught:
            signal.raise_signal(signal.SIGINT)
