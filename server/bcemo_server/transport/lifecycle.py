"""Starts the server's parts, waits for a reason to stop, and stops them in order."""

import asyncio
from contextlib import AsyncExitStack, aclosing, suppress
from dataclasses import replace

import structlog

from bcemo.v1.access_service_pb2 import GetAccessResponse
from bcemo_formats.system.processes import when_stdin_ends
from bcemo_server.errors import RefusalError
from bcemo_server.transport import event_loop, grpc_server, open_files
from bcemo_server.transport.calls.caller import Caller
from bcemo_server.transport.calls.gate import Gate
from bcemo_server.transport.http.listener import Listener, listen
from bcemo_server.transport.monitoring.health import Health
from bcemo_server.transport.monitoring.logs import configure_logs
from bcemo_server.transport.options import MONITOR_CONNECTIONS, USUAL_HTTP_PORT, Options
from bcemo_server.transport.processes import jobs
from bcemo_server.transport.processes.pool import Pool
from bcemo_server.transport.processes.slots import Share
from bcemo_server.transport.tls import Certificate
from bcemo_server.transport.waiting import until_either

# The first is soon, since a private server may not live long. The pause lets other writers in.
_FIRST_TIDY_SECONDS, _TIDY_PAUSE_SECONDS, _TIDY_SECONDS = 2, 0.1, 3600

log = structlog.get_logger()


async def serve(options: Options) -> None:
    configure_logs()
    stop = _stop_request(options.exit_with_stdin)
    async with aclosing(Pool(options.workers)) as pool, AsyncExitStack() as parts:
        migration = asyncio.create_task(pool.run(jobs.migrate, options.database))
        await until_either(migration, stop.wait())  # Another server may be migrating.
        if not migration.done():
            migration.cancel()
            return
        database = migration.result()
        parts.push_async_callback(_leave_database_whole, pool, options.database)
        connections = open_files.connections_per_port(options)
        listener = (
            parts.enter_context(_http_listener(options, connections)) if options.http else None
        )
        http_port = listener.port if listener else 0
        page = GetAccessResponse(
            public_url=options.public_url or "",
            http_port=http_port,
            temporary=options.exit_with_stdin,
            grpc_tls=bool(options.tls_certificate),
        )
        caller = await parts.enter_async_context(aclosing(Caller(pool, options.database, page)))
        checker = await parts.enter_async_context(aclosing(Pool(1)))  # Apart, so never queued.
        health = Health(lambda: checker.run(jobs.check, options.database), pool.check)
        metrics_port = await _serve_monitors(parts, health, options)
        gate = Gate(caller, options.token, options.max_calls)
        if listener:
            await _serve_http(parts, gate, listener, options, stop)
        address = await parts.enter_async_context(
            grpc_server.serving(gate, health, options, connections)
        )
        page.grpc_port = int(address.rpartition(":")[2])
        parts.callback(caller.drain)
        parts.callback(asyncio.create_task(_keep_tidy(pool, options.database)).cancel)
        await parts.enter_async_context(health.watched())
        log.info(
            "listening",
            address=address,
            http_port=http_port,
            metrics_port=metrics_port,
            database=database,
            connections_per_port=connections,
            token=bool(options.token),
            tls=bool(options.tls_certificate),
        )
        print(_greeting(address, http_port, options), flush=True)  # Clients read the ports here.
        await stop.wait()
        log.info("stopping")
    log.info("stopped")


def _http_listener(options: Options, most_connections: int) -> Listener:
    # Many programs want the usual port, and gRPC must not fail for that.
    ports = [USUAL_HTTP_PORT, 0] if options.http_port is None else [options.http_port]
    return listen(
        options, "--http-port", ports, open_files.http_connections(options, most_connections)
    )


async def _serve_http(
    parts: AsyncExitStack, gate: Gate, listener: Listener, options: Options, stop: asyncio.Event
) -> None:
    # Imported only now, since most private servers have no HTTP port.
    from bcemo_server.transport.http.application import Application
    from bcemo_server.transport.http.server import serving

    tls = None
    if options.tls_certificate and options.tls_key:
        tls = Certificate(options.tls_certificate, options.tls_key).ssl_context()
    application = Application(gate, options, listener.most_connections)
    await parts.enter_async_context(serving(application, listener, stop, tls))


async def _serve_monitors(parts: AsyncExitStack, health: Health, options: Options) -> int | None:
    """Gives the port, if there is one. It goes on answering while the others drain."""
    if options.metrics_port is None:
        return None
    from bcemo_server.transport.http.server import serving
    from bcemo_server.transport.monitoring.endpoints import monitoring_application

    listener = listen(options, "--metrics-port", [options.metrics_port], MONITOR_CONNECTIONS)
    parts.enter_context(listener)
    await parts.enter_async_context(
        serving(monitoring_application(health), listener, asyncio.Event())
    )
    return listener.port


def _greeting(address: str, http_port: int, options: Options) -> str:
    lines = [f"listening on {address}"]
    if http_port:
        scheme = "https" if options.tls_certificate else "http"
        place = replace(options, host=options.certified_host or options.host).address(http_port)
        fragment = f"#token={options.token}" if options.is_token_local else ""
        lines.append(f"page and JSON API at {scheme}://{place}/{fragment}")
    return "\n".join(lines)


async def _keep_tidy(pool: Pool, database_url: str) -> None:
    await asyncio.sleep(_FIRST_TIDY_SECONDS)
    while True:
        has_more = False
        try:
            has_more = await pool.run(jobs.tidy, database_url, share=Share("", "tidying"))
        except (RefusalError, jobs.JobError) as error:
            log.info("tidying put off", cause=getattr(error, "cause", "") or str(error))
        await asyncio.sleep(_TIDY_PAUSE_SECONDS if has_more else _TIDY_SECONDS)


async def _leave_database_whole(pool: Pool, database_url: str) -> None:
    """A job that is still running would keep the checkpoint out, or write after it."""
    await pool.stop_jobs()
    try:
        if not await pool.run(jobs.checkpoint, database_url):
            log.warning("no checkpoint", cause="another process is reading the database")
    except RefusalError as refusal:
        log.error("no checkpoint", cause=refusal.cause or refusal.message)
        raise SystemExit(1) from None


def _stop_request(exit_with_stdin: bool) -> asyncio.Event:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()

    def stop_from_thread() -> None:
        with suppress(RuntimeError):  # The loop has ended already.
            loop.call_soon_threadsafe(stop.set)

    event_loop.on_stop_signal(stop.set)
    if exit_with_stdin:
        when_stdin_ends(stop_from_thread)
    return stop
