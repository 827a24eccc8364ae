"""Starts the server's parts, waits for a reason to stop, and stops them in order."""

import asyncio
import os
import signal
import sys
import threading
from contextlib import aclosing, suppress

import structlog

from bcemo_server.transport import grpc_server, worker
from bcemo_server.transport.caller import Caller
from bcemo_server.transport.pool import Pool

log = structlog.get_logger()


async def serve(
    host: str, port: int, database_url: str, token: str, workers: int, exit_with_stdin: bool
) -> None:
    _configure_logs()
    stop = asyncio.Event()
    loop = asyncio.get_running_loop()
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, stop.set)
    if exit_with_stdin:
        threading.Thread(target=_await_end_of_stdin, args=(loop, stop), daemon=True).start()
    async with aclosing(Pool(workers)) as pool:
        await pool.run(worker.migrate, database_url)
        async with grpc_server.serving(Caller(pool, database_url), host, port, token) as address:
            log.info("listening", address=address, database=database_url, token=bool(token))
            print(f"listening on {address}", flush=True)  # For whoever asked for port 0.
            await stop.wait()
            log.info("stopping")
        await pool.run(worker.checkpoint, database_url)
    log.info("stopped")


def _await_end_of_stdin(loop: asyncio.AbstractEventLoop, stop: asyncio.Event) -> None:
    while os.read(sys.stdin.fileno(), 4096):
        pass
    with suppress(RuntimeError):  # The loop has ended already.
        loop.call_soon_threadsafe(stop.set)


def _configure_logs() -> None:
    """Readable lines on a terminal, and JSON anywhere else."""
    renderer: structlog.typing.Processor = structlog.processors.JSONRenderer()
    if sys.stderr.isatty():
        renderer = structlog.dev.ConsoleRenderer(repr_native_str=True)
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.format_exc_info,
            renderer,
        ],
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
