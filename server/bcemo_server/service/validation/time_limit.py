"""Stops the reading of an upload that takes too long. It works only on a process's main thread."""

from collections.abc import Iterator
from contextlib import contextmanager

from bcemo_formats.system.signals import alarm
from bcemo_server.errors import invalid


class _OutOfTime(BaseException):
    """Not an Exception, so that no library on the way can catch it and carry on."""


@contextmanager
def time_limit(field: str, seconds: float) -> Iterator[None]:
    def stop(*_: object) -> None:
        raise _OutOfTime

    try:
        with alarm(seconds, stop):
            yield
    except _OutOfTime:
        advice = "save only the rows and columns that are needed, as .csv"
        message = f"took over {seconds:g} seconds to read; {advice}"
        raise invalid(field, message, "LIMIT_EXCEEDED") from None
