"""Starts the server's parts, waits for a reason to stop, and stops them in order."""

import asyncio
import os
import signal
import sys
import threading
from contextlib import AsyncExitStack, aclosing, suppress

import structlog

from bcemo.v1.access_service_pb2 import GetAccessResponse
from bcemo_server.errors import RefusalError
from bcemo_server.transport import grpc_server, worker
from bcemo_server.transport.call_log import configure_logs
from bcemo_server.transport.caller import Caller
from bcemo_server.transport.gate import Gate
from bcemo_server.transport.health import Health
from bcemo_server.transport.http.listener import http_listener
from bcemo_server.transport.monitoring import monitoring
from bcemo_server.transport.options import Options
from bcemo_server.transport.pool import Pool
from bcemo_server.transport.waiting import until_either

log = structlog.get_logger()


async def serve(options: Options) -> None:
    configure_logs()
    stop = _stop_request(options.exit_with_stdin)
    async with aclosing(Pool(options.workers)) as pool, AsyncExitStack() as parts:
        migration = asyncio.create_task(pool.run(worker.migrate, options.database))
        await until_either(migration, stop.wait())  # It may wait long for another's lock.
        if not migration.done():
            migration.cancel()
            return
        database = migration.result()
        parts.push_async_callback(_checkpoint, pool, options.database)
        listener = parts.enter_context(http_listener(options)) if options.http else None
        http_port = listener.getsockname()[1] if listener else 0
        page = GetAccessResponse(public_url=options.public_url or "", http_port=http_port)
        caller = Caller(pool, options.database, page)
        checker = await parts.enter_async_context(aclosing(Pool(1)))  # Load cannot delay it.
        health = Health(lambda: checker.run(worker.check, options.database))
        metrics_port = parts.enter_context(monitoring(options.host, options.metrics_port, health))
        gate = Gate(caller, options.token, options.max_calls)
        if listener:
            from bcemo_server.transport.http import server  # Most private servers start without it.

            await parts.enter_async_context(server.serving(gate, pool, listener, options, stop))
        address = await parts.enter_async_context(grpc_server.serving(gate, health, options))
        parts.callback(caller.drain)
        await parts.enter_async_context(health.watched())
        log.info(
            "listening",
            address=address,
            http_port=http_port,
            metrics_port=metrics_port,
            database=database,
            token=bool(options.token),
            tls=bool(options.tls_certificate),
        )
        print(_greeting(address, http_port, options), flush=True)  # For whoever asked for port 0.
        await stop.wait()
        log.info("stopping")
    log.info("stopped")


def _greeting(address: str, http_port: int, options: Options) -> str:
    lines = [f"listening on {address}"]
    if http_port:
        scheme = "https" if options.tls_certificate else "http"
        lines.append(f"page and JSON API at {scheme}://{options.address(http_port)}/")
    return "\n".join(lines)


async def _checkpoint(pool: Pool, database_url: str) -> None:
    try:
        await pool.run(worker.checkpoint, database_url)
    except RefusalError as refusal:
        log.warning("no checkpoint", cause=refusal.cause or refusal.message)


def _stop_request(exit_with_stdin: bool) -> asyncio.Event:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, stop.set)
    if exit_with_stdin:
        threading.Thread(target=_await_end_of_stdin, args=(loop, stop), daemon=True).start()
    return stop


def _await_end_of_stdin(loop: asyncio.AbstractEventLoop, stop: asyncio.Event) -> None:
    while os.read(sys.stdin.fileno(), 4096):
        pass
    with suppress(RuntimeError):  # The loop has ended already.
        loop.call_soon_threadsafe(stop.set)
