"""The gRPC adapter. Requests and replies stay bytes here; workers parse and build them."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, aclosing, asynccontextmanager
from typing import Any, NoReturn

import grpc
import structlog
from google.protobuf.descriptor import MethodDescriptor
from google.rpc import error_details_pb2, status_pb2
from grpc_health.v1 import health, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from grpc_status import rpc_status

from bcemo_server.errors import RefusalError, invalid
from bcemo_server.service import limits
from bcemo_server.service.calls import SERVICES
from bcemo_server.transport import streams
from bcemo_server.transport.access import authenticate
from bcemo_server.transport.call_log import logged_if_failing
from bcemo_server.transport.caller import Caller
from bcemo_server.transport.capacity import Capacity
from bcemo_server.transport.health import Health
from bcemo_server.transport.options import Options
from bcemo_server.transport.tls import Certificate

_GRACE_SECONDS = 5
_OPTIONS = (
    ("grpc.max_receive_message_length", limits.REQUEST_BYTES),
    # A stream can wait for days, so a vanished peer is noticed only by pinging it.
    ("grpc.keepalive_time_ms", 60_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
    # Past these gRPC cancels calls with no reason given, so `Capacity` must be met first.
    ("grpc.server.max_pending_requests", 1 << 20),
    ("grpc.server.max_pending_requests_hard_limit", 1 << 20),
    ("grpc.so_reuseport", 0),  # Or a second server would silently share the port.
)
# They reveal only the public schema, and probes and tools call them without credentials.
_OPEN_PREFIXES = (f"/{health.SERVICE_NAME}/", f"/{reflection.SERVICE_NAME}/")

Context = grpc.aio.ServicerContext[Any, Any]

log = structlog.get_logger()


@asynccontextmanager
async def serving(caller: Caller, monitor: Health, options: Options) -> AsyncIterator[str]:
    """Serves until the block ends, and then lets calls finish. Gives its address."""
    interceptors = [_TokenCheck(options.token)] if options.token else None
    server = grpc.aio.server(options=_OPTIONS, interceptors=interceptors)
    capacity = Capacity(options.max_calls)
    for service in SERVICES:
        handlers = {method.name: _handler(caller, capacity, method) for method in service.methods}
        server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(service.full_name, handlers)]
        )
    names = [service.full_name for service in SERVICES]
    reflection.enable_server_reflection(
        [*names, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    health_pb2_grpc.add_HealthServicer_to_server(monitor.servicer, server)
    address = _listen(server, options)
    await server.start()
    try:
        yield address
    finally:
        await server.stop(_GRACE_SECONDS)


def _listen(server: grpc.aio.Server, options: Options) -> str:
    host = f"[{options.host}]" if ":" in options.host else options.host
    wanted = f"{host}:{options.port}"
    try:
        if options.tls_certificate and options.tls_key:
            credentials = Certificate(options.tls_certificate, options.tls_key).credentials()
            return f"{host}:{server.add_secure_port(wanted, credentials)}"
        return f"{host}:{server.add_insecure_port(wanted)}"
    except RuntimeError:
        raise invalid("--port", f"cannot listen on {wanted}; is it in use?") from None


def _handler(
    caller: Caller, capacity: Capacity, method: MethodDescriptor
) -> "grpc.RpcMethodHandler[bytes, bytes]":
    @asynccontextmanager
    async def admitted(received: object, context: Context) -> AsyncIterator[None]:
        try:
            with ExitStack() as held:
                with logged_if_failing(method.name):
                    size = len(received) if isinstance(received, bytes) else 0
                    held.enter_context(capacity.taken(size))
                yield
        except RefusalError as refusal:
            await _abort(context, refusal)

    async def reply(payload: bytes, context: Context) -> bytes:
        async with admitted(payload, context):
            return await caller.call(method.name, payload)

    async def stream(received: Any, context: Context) -> None:
        async with (
            admitted(received, context),
            aclosing(streams.STREAMS[method.name](caller, received)) as messages,
        ):
            async for message in messages:
                # This waits for a slow reader, so nothing piles up for it.
                await context.write(message.SerializeToString())

    if method.client_streaming:
        return grpc.stream_stream_rpc_method_handler(stream)
    if method.server_streaming:
        return grpc.unary_stream_rpc_method_handler(stream)
    return grpc.unary_unary_rpc_method_handler(reply)


class _TokenCheck(grpc.aio.ServerInterceptor):
    """Covers every method but the open ones, before any of a request's body is read."""

    def __init__(self, token: str) -> None:
        self._token = token

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> Any:
        method = handler_call_details.method
        if not method.startswith(_OPEN_PREFIXES):
            headers = dict(handler_call_details.invocation_metadata or ())
            try:
                authenticate(str(headers.get("authorization", "")), self._token)
            except RefusalError as refusal:
                name = method.rpartition("/")[2][: limits.NAME_LENGTH]
                log.info("call", method=name, code=refusal.code.name, reason=refusal.reason)
                return _refusing(refusal)
        return await continuation(handler_call_details)


def _refusing(refusal: RefusalError) -> "grpc.RpcMethodHandler[bytes, bytes]":
    async def refuse(_: object, context: Context) -> bytes:
        await _abort(context, refusal)

    return grpc.stream_unary_rpc_method_handler(refuse)


async def _abort(context: Context, refusal: RefusalError) -> NoReturn:
    code = grpc.StatusCode[refusal.code.name]
    status = status_pb2.Status(code=refusal.code.value, message=str(refusal))
    status.details.add().Pack(error_details_pb2.ErrorInfo(reason=refusal.reason, domain="bcemo"))
    if code is grpc.StatusCode.INVALID_ARGUMENT:
        bad_request = error_details_pb2.BadRequest()
        bad_request.field_violations.add(field=refusal.field, description=refusal.message)
        status.details.add().Pack(bad_request)
    await context.abort(code, status.message, rpc_status.to_status(status).trailing_metadata)
