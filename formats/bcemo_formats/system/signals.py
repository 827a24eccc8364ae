"""Ctrl-C and its like, and alarms. On Windows, no signal ends a wait for a lock or a socket."""

import _thread
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

# The longest that the main thread should wait at a time, so that it notices Ctrl-C on Windows.
WAKE_SECONDS = 0.25

# Besides Ctrl-C: how a supervisor asks a process to stop, and what it is sent if its terminal goes.
if sys.platform == "win32":
    STOP = HANG_UP = signal.SIGBREAK
else:
    STOP, HANG_UP = signal.SIGTERM, signal.SIGHUP


def wait_for(event: threading.Event, seconds: float) -> bool:
    """As `event.wait`, but Ctrl-C ends it on every system."""
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0 and not event.wait(min(left, WAKE_SECONDS)):
        pass
    return event.is_set()


@contextmanager
def alarm(seconds: float, ring: Callable[..., None]) -> Iterator[None]:
    """Calls `ring` as a signal's handler if the block takes longer. Only for the main thread."""
    if sys.platform == "win32":
        number = signal.SIGTERM  # Windows itself never sends it.
        timer = threading.Timer(seconds, _thread.interrupt_main, [number])
        start, cancel = timer.start, timer.cancel
    else:
        # Unlike a thread's timer, this rings while a regular expression holds the interpreter.
        number = signal.SIGALRM
        start = partial(signal.setitimer, signal.ITIMER_REAL, seconds)
        cancel = partial(signal.setitimer, signal.ITIMER_REAL, 0)
    earlier = signal.signal(number, ring)
    try:
        start()
        yield
    finally:
        cancel()
        signal.signal(number, earlier)
