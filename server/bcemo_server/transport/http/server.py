"""Runs uvicorn in the server's own event loop."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import structlog
import uvicorn

from bcemo_server.transport.gate import Gate
from bcemo_server.transport.http.application import Application
from bcemo_server.transport.http.sites import Sites
from bcemo_server.transport.options import GRACE_SECONDS, Options
from bcemo_server.transport.pool import Pool
from bcemo_server.transport.tls import Certificate

_IDLE_SECONDS = 75  # Longer than common proxies keep a connection, so that they close it first.

log = structlog.get_logger()


@asynccontextmanager
async def serving(
    gate: Gate, pool: Pool, listener: socket.socket, options: Options, stop: asyncio.Event
) -> AsyncIterator[None]:
    """Serves until `stop` is set, so that its calls and gRPC's have the same seconds to finish."""
    tls = None
    if options.tls_certificate and options.tls_key:
        tls = Certificate(options.tls_certificate, options.tls_key).ssl_context()
    config = uvicorn.Config(
        Application(gate, pool, Sites(options)),
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_IDLE_SECONDS,
        timeout_graceful_shutdown=GRACE_SECONDS,
        ssl_context_factory=(lambda *_: tls) if tls else None,
    )
    logging.getLogger("uvicorn").addHandler(_Faults(logging.ERROR))
    running = asyncio.create_task(_Server(config, stop).serve([listener]))
    try:
        yield
    finally:
        stop.set()
        await running


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, stop: asyncio.Event) -> None:
        super().__init__(config)
        self._stop = stop

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or self._stop.is_set()

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # They are the whole server's.


class _Faults(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError):
            return  # A call that outlasted the stop; one entry has counted them all.
        log.error("http fault", cause=record.getMessage().strip(), exc_info=record.exc_info)
