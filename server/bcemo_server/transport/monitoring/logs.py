"""The server's log: its format, and a limit on entries that repeat."""

import logging
import sys
import time
from contextlib import suppress
from dataclasses import dataclass

import structlog
from cachetools import LRUCache
from structlog.typing import EventDict

_WINDOW_SECONDS, _MOST_REPEATS = 10, 20
# Refusals that anyone can provoke, or that an outage gives to every caller at once.
_FLOODING_CODES = "UNAUTHENTICATED", "RESOURCE_EXHAUSTED", "UNAVAILABLE", "INTERNAL"


def configure_logs() -> None:
    """Readable lines on a terminal, and JSON anywhere else."""
    renderer: structlog.typing.Processor = structlog.processors.JSONRenderer()
    if sys.stderr.isatty():
        renderer = structlog.dev.ConsoleRenderer(repr_native_str=True)
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            _RateLimit(),
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.format_exc_info,
            renderer,
        ],
        logger_factory=_StandardError,
        cache_logger_on_first_use=True,
    )
    for library in ("asyncio", "uvicorn"):
        logging.getLogger(library).addHandler(_LibraryFaults(logging.ERROR))


@dataclass
class _Window:
    end: float
    count: int = 0


class _RateLimit:
    """Drops repeats of a fault or a refusal. The next that is written says how many were."""

    def __init__(self) -> None:
        self._windows: LRUCache[tuple[object, ...], _Window] = LRUCache(1000)

    def __call__(self, _logger: object, _method: str, entry: EventDict) -> EventDict:
        if entry["level"] == "info" and entry.get("code") not in _FLOODING_CODES:
            return entry
        key, now = tuple(map(entry.get, ("event", "reason", "principal"))), time.monotonic()
        window = self._windows.get(key)
        if window is None or now >= window.end:
            if window and window.count > _MOST_REPEATS:
                entry["repeats_dropped"] = window.count - _MOST_REPEATS
            window = self._windows[key] = _Window(now + _WINDOW_SECONDS)
        window.count += 1
        if window.count > _MOST_REPEATS:
            raise structlog.DropEvent
        return entry


class _LibraryFaults(logging.Handler):
    """Takes what asyncio and uvicorn report into the same log."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and not isinstance(record.exc_info[1], Exception):
            return  # A call cancelled at shutdown. uvicorn has logged how many there were.
        event, cause = f"{record.name.partition('.')[0]} fault", record.getMessage().strip()
        structlog.get_logger().error(event, cause=cause, exc_info=record.exc_info)


class _StandardError:
    def __init__(self) -> None:
        # Unbuffered, so that a line is one write. Unlike `os.write`, it suits Windows' console.
        self._file = open(sys.stderr.fileno(), "wb", buffering=0, closefd=False)  # noqa: SIM115

    def info(self, line: str) -> None:
        with suppress(OSError):  # A log on a full disk must not fail a call that has succeeded.
            self._file.write(f"{line}\n".encode())

    warning = error = exception = info
