"""Calls with deadlines and retries. Every request that this client sends is safe to repeat."""

import functools
import logging
import random
import threading
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple, cast

import grpc
from google.protobuf.descriptor import MethodDescriptor

from bcemo.v1 import (
    access_service_pb2,
    evaluation_service_pb2,
    group_service_pb2,
    landscape_service_pb2,
    run_service_pb2,
    table_service_pb2,
)
from bcemo.v1.access_service_pb2_grpc import AccessServiceStub
from bcemo.v1.evaluation_service_pb2_grpc import EvaluationServiceStub
from bcemo.v1.group_service_pb2_grpc import GroupServiceStub
from bcemo.v1.landscape_service_pb2_grpc import LandscapeServiceStub
from bcemo.v1.run_service_pb2_grpc import RunServiceStub
from bcemo.v1.table_service_pb2_grpc import TableServiceStub
from bcemo_client.connection.addresses import Address, read_address
from bcemo_client.connection.channels import Channel, Metadata, Stream
from bcemo_client.connection.destination import Destination
from bcemo_client.connection.private_server import LEAST_START_SECONDS, PrivateServer
from bcemo_client.connection.statuses import call_error
from bcemo_client.errors import AccessError, BcemoError, UnavailableError

_log = logging.getLogger("bcemo_client")

_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 1.0  # The range of the exponential backoff, in seconds.
_OPTIONS = (
    # By default gRPC waits ever longer to reconnect, which would outlast a server's restart.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.lb_policy_name", "round_robin"),  # Spreads calls over an address's replicas.
    # A stream has no deadline, so only pings can show that its server has vanished.
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.http2.ping_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
)
_STUBS = (
    AccessServiceStub,
    EvaluationServiceStub,
    GroupServiceStub,
    LandscapeServiceStub,
    RunServiceStub,
    TableServiceStub,
)


class _Dialled(NamedTuple):
    grpc_channel: Any
    stubs: dict[str, Any]  # By method name.


def _methods(module: ModuleType) -> SimpleNamespace:
    """The method descriptors of the module's one service, as attributes."""
    [service] = module.DESCRIPTOR.services_by_name.values()
    return SimpleNamespace(**service.methods_by_name)


class Connection:
    """Makes calls to one server, over a blocking or an asyncio `Channel`.

    Without a given token, every attempt looks up the local server's token anew, since that server
    generates another each time it starts. The token also decides which address is called.
    """

    access = _methods(access_service_pb2)
    evaluations = _methods(evaluation_service_pb2)
    groups = _methods(group_service_pb2)
    landscapes = _methods(landscape_service_pb2)
    runs = _methods(run_service_pb2)
    tables = _methods(table_service_pb2)
    reached: Address  # The address of the latest attempt.

    def __init__(self, channel: Channel, destination: Destination, timeout: float) -> None:
        self._channel, self._timeout = channel, timeout
        self._server, self._given_token, self._ca_file = destination
        self.token = self._given_token  # The token of the latest attempt.
        self._dialled: dict[str, _Dialled] = {}  # By target.
        self._address: Address | None = None  # None until a private server listens.
        self._is_closed = False
        self._lock = threading.Lock()
        self.is_private = isinstance(self._server, PrivateServer)
        self.wait_for = channel.wait_for
        if isinstance(self._server, str):
            self._name, self._address = self._server, read_address(self._server, self._ca_file)

    async def close(self) -> None:
        with self._lock:
            self._is_closed = True
        for dialled in self._dialled.values():
            await self._channel.close(dialled.grpc_channel)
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
        await self._await_private_server()
        deadline, pause = time.monotonic() + self._timeout, _FIRST_PAUSE
        while True:
            try:
                timeout = max(deadline - time.monotonic(), _FIRST_PAUSE) + work_seconds
                stub, metadata = self._route(method)
                with self._translating_errors(metadata):
                    return await self._channel.call(stub, request, timeout, metadata)
            except UnavailableError as failure:
                error = failure
            if time.monotonic() + pause >= deadline:
                timed_out = error.reason == grpc.StatusCode.DEADLINE_EXCEEDED.name
                if not (timed_out and is_progressing and await is_progressing()):
                    raise error
                deadline, pause = time.monotonic() + self._timeout, _FIRST_PAUSE
            if pause < _LONGEST_PAUSE <= 2 * pause:  # Warns once, as the backoff nears its maximum.
                _log.warning("Waiting up to %g s for the server at %s.", self._timeout, self._name)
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
        await self._await_private_server()
        stub, metadata = self._route(method)
        with self._translating_errors():
            return self._channel.open(stub, request, method.client_streaming, metadata)

    async def receive(self, stream: Stream) -> Any:
        """The stream's next reply, or None if it has ended or is worth opening again."""
        try:
            with self._translating_errors(stream.metadata):
                return await stream.receive()
        except BcemoError as error:
            # grpc.aio reports a write to a broken connection as INTERNAL, with no reason of ours.
            if not isinstance(error, UnavailableError) and error.reason != "INTERNAL":
                raise
        await self._channel.sleep(_FIRST_PAUSE)
        return None

    @property
    def has_local_token(self) -> bool:
        """Whether the token is that of a private server, or came from a local server's file."""
        return self.is_private or self.token != self._given_token

    async def _await_private_server(self) -> None:
        if self._address is None and isinstance(self._server, PrivateServer):
            with self._translating_errors():
                timeout = max(self._timeout, LEAST_START_SECONDS)
                self._name = await self.wait_for(functools.partial(self._server.address, timeout))
            self._address = Address(self._name, None)

    def _route(self, method: MethodDescriptor) -> tuple[Any, Metadata]:
        """The stub and the headers for one attempt."""
        address, token = self._address_and_token()
        with self._lock:
            if self._is_closed:
                raise _closed()
            if address.target not in self._dialled:
                self._dialled[address.target] = self._dial(address)
            self.reached, self.token = address, token
        return self._dialled[address.target].stubs[method.name], _headers(token)

    def _address_and_token(self) -> tuple[Address, str]:
        address = cast(Address, self._address)
        return (address, self._given_token) if self._given_token else address.with_local_token()

    def _dial(self, address: Address) -> _Dialled:
        # An HTTP proxy could not reach a loopback address, and must not see a local token.
        proxy = ("grpc.enable_http_proxy", int(not address.is_local()))
        grpc_channel = self._channel.dial(address, (*_OPTIONS, proxy))
        services = (vars(stub(grpc_channel)) for stub in _STUBS)
        return _Dialled(
            grpc_channel, {name: stub for one in services for name, stub in one.items()}
        )

    @contextmanager
    def _translating_errors(self, sent: Metadata = ()) -> Iterator[None]:
        """Converts gRPC's errors to the client's. `sent` is the headers of the attempt."""
        try:
            yield
        except Exception as failure:
            if self._is_closed:  # gRPC raises several kinds of error on a closed channel.
                raise _closed() from None
            if not isinstance(failure, grpc.RpcError):
                raise
            error = call_error(failure, self._name)
            # A refusal is worth retrying if the local token has changed since the attempt.
            if isinstance(error, AccessError) and sent != _headers(self._address_and_token()[1]):
                error = UnavailableError("the server has restarted, with a new token")
            raise error from None


def _headers(token: str) -> Metadata:
    return (("authorization", f"Bearer {token}"),) if token else ()


def _closed() -> BcemoError:
    return BcemoError("the client has been closed", "CLIENT_CLOSED")
