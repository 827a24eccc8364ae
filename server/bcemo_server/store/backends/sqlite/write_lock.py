"""Lets one process write at a time, and keeps large writes from crowding out people's answers."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from bcemo_formats.system.files import lock_exclusive
from bcemo_server.errors import database_unavailable
from bcemo_server.store.backends.protocol import LOCK_WAIT_SECONDS
from bcemo_server.store.backends.sqlite.files import Files

_POLL_SECONDS = 0.002
_LARGE_BYTES = 4_000_000  # Takes about as long to write as a person's turn takes in all.
_NOTICEABLE_WAIT_SECONDS = 0.1
# Once a small write has been held up, large ones get a twenty-fifth of the time for ten minutes.
_PACING_SECONDS, _REST_PER_SECOND_WRITTEN = 600, 24
_LONGEST_DELAY_SECONDS, _REST_POLL_SECONDS = 20, 0.1  # Within a client's usual timeout.


class WriteLock:
    """SQLite's own lock ends before the checkpoint that may follow a commit.

    Before 3.51.3, a commit that overlaps another process's checkpoint can corrupt the file (the
    WAL-reset bug, https://sqlite.org/wal.html#walresetbug). This lock covers both.
    """

    def __init__(self, files: Files) -> None:
        self._files = files
        self._thread = threading.local()

    @contextmanager
    def held(self, byte_count: int = 0) -> Iterator[None]:
        """It may be taken again inside. `byte_count` is roughly how much will be written."""
        if getattr(self._thread, "holds_it", False):
            yield
            return
        asked, is_large = time.time(), byte_count >= _LARGE_BYTES
        descriptor = self._locked()
        while is_large and time.time() < min(*self._pacing(), asked + _LONGEST_DELAY_SECONDS):
            os.close(descriptor)
            time.sleep(_REST_POLL_SECONDS)
            descriptor = self._locked()
        taken, self._thread.holds_it = time.time(), True
        try:
            yield
        finally:
            if is_large:
                rest = _REST_PER_SECOND_WRITTEN * (time.time() - taken)
                self._set_pacing(self._pacing()[0], time.time() + rest)
            elif taken - asked > _NOTICEABLE_WAIT_SECONDS:
                self._set_pacing(taken + _PACING_SECONDS, self._pacing()[1])
            self._thread.holds_it = False
            os.close(descriptor)

    def _locked(self) -> int:
        """A descriptor that holds the lock until it is closed. It polls, to be able to give up."""
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        try:
            with ExitStack() as on_failure:
                descriptor = self._files.open("lock")
                on_failure.callback(os.close, descriptor)
                while time.monotonic() < deadline:
                    with suppress(BlockingIOError):
                        lock_exclusive(descriptor)
                        on_failure.pop_all()
                        return descriptor
                    time.sleep(_POLL_SECONDS)
        except OSError as error:
            raise database_unavailable(str(error)) from None
        raise database_unavailable(f"another writer has held it for {LOCK_WAIT_SECONDS} s")

    def _pacing(self) -> tuple[float, float]:
        """Until when large writes are paced, and when the next may begin."""
        with suppress(OSError, ValueError):
            paced_until, next_start = map(float, self._files.read("pacing").split())
            return paced_until, next_start
        return 0, 0

    def _set_pacing(self, paced_until: float, next_start: float) -> None:
        with suppress(OSError):
            self._files.write("pacing", f"{paced_until} {next_start}")
