"""Calls with deadlines and retries. Every request that this client sends is safe to repeat."""

import functools
import random
import threading
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from types import ModuleType, SimpleNamespace
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor

from bcemo.v1 import (
    access_service_pb2,
    evaluation_service_pb2,
    landscape_service_pb2,
    run_service_pb2,
)
from bcemo.v1.access_service_pb2_grpc import AccessServiceStub
from bcemo.v1.evaluation_service_pb2_grpc import EvaluationServiceStub
from bcemo.v1.landscape_service_pb2_grpc import LandscapeServiceStub
from bcemo.v1.run_service_pb2_grpc import RunServiceStub
from bcemo_client.addresses import Address, read_address
from bcemo_client.channels import Channel, Stream
from bcemo_client.connecting import Destination
from bcemo_client.errors import BcemoError, UnavailableError
from bcemo_client.logs import log
from bcemo_client.private_server import PrivateServer
from bcemo_client.statuses import call_error

_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 1.0
_LEAST_START_SECONDS = 5
_OPTIONS = (
    # By default gRPC waits ever longer to reconnect, which would outlast a server's restart.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.lb_policy_name", "round_robin"),  # Over the replicas that an address stands for.
    # A stream has no deadline, so only pings can show that its server has vanished.
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.http2.max_pings_without_data", 0),
)
_STUBS = AccessServiceStub, EvaluationServiceStub, LandscapeServiceStub, RunServiceStub


def _methods(module: ModuleType) -> SimpleNamespace:
    [service] = module.DESCRIPTOR.services_by_name.values()
    return SimpleNamespace(**service.methods_by_name)


class Connection:
    access = _methods(access_service_pb2)
    evaluations = _methods(evaluation_service_pb2)
    landscapes = _methods(landscape_service_pb2)
    runs = _methods(run_service_pb2)
    reached: Address  # Of a private server, known after the first call.

    def __init__(self, channel: Channel, destination: Destination, timeout: float) -> None:
        self._channel, self._timeout = channel, timeout
        self._server, self.token, self._ca_file = destination
        self._metadata = (("authorization", f"Bearer {self.token}"),) if self.token else ()
        self._grpc_channel: Any = None
        self._stubs: dict[str, Any] = {}
        self._is_closed = False
        self._lock = threading.Lock()
        self.is_private = isinstance(self._server, PrivateServer)
        self.wait_for = channel.wait_for
        if isinstance(self._server, str):
            self._dial(self._server)

    async def close(self) -> None:
        with self._lock:
            self._is_closed = True
        if self._grpc_channel:
            await self._channel.close(self._grpc_channel)
        if isinstance(self._server, PrivateServer):
            await self.wait_for(self._server.close)

    async def call(
        self,
        method: MethodDescriptor,
        request: Any,
        *,
        work_seconds: float = 0,
        is_progressing: Callable[[], Awaitable[bool]] | None = None,
    ) -> Any:
        """Retries until the timeout, which starts anew whenever the call `is_progressing`.

        Each attempt may take `work_seconds` longer, for a call that is known to be large.
        """
        stub = await self._stub(method)
        deadline, pause = time.monotonic() + self._timeout, _FIRST_PAUSE
        while True:
            try:
                timeout = max(deadline - time.monotonic(), _FIRST_PAUSE) + work_seconds
                with self._own_errors():
                    return await self._channel.call(stub, request, timeout, self._metadata)
            except UnavailableError as failure:
                error = failure
            if time.monotonic() + pause >= deadline:
                timed_out = error.reason == grpc.StatusCode.DEADLINE_EXCEEDED.name
                if not (timed_out and is_progressing and await is_progressing()):
                    raise error
                deadline, pause = time.monotonic() + self._timeout, _FIRST_PAUSE
            if pause < _LONGEST_PAUSE <= 2 * pause:  # Once, when it is no longer a blip.
                log.warning(
                    "Waiting up to %g s for the server at %s.", self._timeout, self._address
                )
            await self._channel.sleep(pause * random.uniform(0.5, 1))
            pause = min(2 * pause, _LONGEST_PAUSE)

    async def pages(self, method: MethodDescriptor, request: Any) -> AsyncGenerator[Any, None]:
        """The replies to a paged request, each fetched when it is needed."""
        while True:
            yield (page := await self.call(method, request))
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    async def open(self, method: MethodDescriptor, request: Any) -> Stream:
        stub = await self._stub(method)
        with self._own_errors():
            return self._channel.open(stub, request, method.client_streaming, self._metadata)

    async def receive(self, stream: Stream) -> Any:
        """The stream's next reply, or None if it has ended or is worth opening again."""
        try:
            with self._own_errors():
                return await stream.receive()
        except BcemoError as error:
            # grpc.aio reports a write to a broken connection as INTERNAL, with no reason of ours.
            if not isinstance(error, UnavailableError) and error.reason != "INTERNAL":
                raise
        await self._channel.sleep(_FIRST_PAUSE)
        return None

    async def _stub(self, method: MethodDescriptor) -> Any:
        if not self._stubs and isinstance(self._server, PrivateServer):
            with self._own_errors():
                timeout = max(self._timeout, _LEAST_START_SECONDS)
                self._dial(await self.wait_for(functools.partial(self._server.address, timeout)))
        return self._stubs[method.name]

    def _dial(self, address: str) -> None:
        with self._lock:
            if self._is_closed:
                raise _closed()
            if self._stubs:  # Several first calls may have waited for the server together.
                return
            self._address, self.reached = address, read_address(address, self._ca_file)
            # A proxy that is meant for the internet cannot reach this machine, or see its tokens.
            proxy = ("grpc.enable_http_proxy", int(not self.reached.is_local()))
            self._grpc_channel = self._channel.dial(self.reached, (*_OPTIONS, proxy))
            services = (vars(stub(self._grpc_channel)) for stub in _STUBS)
            self._stubs = {name: stub for service in services for name, stub in service.items()}

    @contextmanager
    def _own_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as failure:
            if self._is_closed:  # gRPC has several ways to say so.
                raise _closed() from None
            if isinstance(failure, grpc.RpcError):
                raise call_error(failure, self._address) from None
            raise


def _closed() -> BcemoError:
    return BcemoError("the client has been closed", "CLIENT_CLOSED")
