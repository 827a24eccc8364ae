"""Plain HTTP for monitors: /metrics, and /healthz for probes that cannot speak gRPC or its TLS."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import prometheus_client

from bcemo_server.errors import invalid
from bcemo_server.transport.health import Health

_REPLY_SECONDS = 5


@contextmanager
def monitoring(host: str, port: int | None, health: Health) -> Iterator[int | None]:
    """Serves in a thread, if there is a `port`. Gives the port that it listens on."""
    if port is None:
        yield None
        return
    try:
        server, _ = prometheus_client.start_http_server(port, host)
    except OSError as error:
        raise invalid("--metrics-port", f"cannot listen on {port}: {error.strerror}") from None
    server.set_app(_application(health, asyncio.get_running_loop()))
    with server:
        try:
            yield server.server_port
        finally:
            server.shutdown()


def _application(health: Health, loop: asyncio.AbstractEventLoop) -> WSGIApplication:
    metrics: WSGIApplication = prometheus_client.make_wsgi_app()

    def is_serving() -> bool:
        try:  # Asked through the event loop, so that a stuck one is noticed.
            reply = asyncio.run_coroutine_threadsafe(health.is_serving(), loop)
            return reply.result(_REPLY_SECONDS)
        except TimeoutError:
            return False

    def application(request: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if request["PATH_INFO"] == "/metrics":
            return metrics(request, start_response)
        status = "404 Not Found"
        if request["PATH_INFO"] == "/healthz":
            status = "200 OK" if is_serving() else "503 Service Unavailable"
        start_response(status, [("Content-Type", "text/plain")])
        return [f"{status}\n".encode()]

    return application
