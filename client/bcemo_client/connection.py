"""Calls with deadlines and retries. Every request that this client sends is safe to repeat."""

import logging
import os
import random
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from pathlib import Path
from typing import Any

import grpc
from google.rpc import error_details_pb2, status_pb2

from bcemo.v1.access_service_pb2_grpc import AccessServiceStub
from bcemo.v1.evaluation_service_pb2_grpc import EvaluationServiceStub
from bcemo.v1.landscape_service_pb2_grpc import LandscapeServiceStub
from bcemo.v1.run_service_pb2 import Rejection
from bcemo.v1.run_service_pb2_grpc import RunServiceStub
from bcemo_client import errors
from bcemo_client.addresses import Address, read_address
from bcemo_client.channels import Channel, Options, Stream
from bcemo_client.private_server import PrivateServer

_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 1.0
_OPTIONS = (
    # By default gRPC waits ever longer to reconnect, which would outlast a server's restart.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.lb_policy_name", "round_robin"),  # Over the replicas that an address stands for.
    # A stream has no deadline, so only pings can show that its server has vanished.
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.http2.max_pings_without_data", 0),
)
_ERRORS: dict[grpc.StatusCode, type[errors.BcemoError]] = {
    grpc.StatusCode.INVALID_ARGUMENT: errors.InvalidInputError,
    grpc.StatusCode.NOT_FOUND: errors.NotFoundError,
    grpc.StatusCode.FAILED_PRECONDITION: errors.StateError,
    grpc.StatusCode.ABORTED: errors.StateError,
    grpc.StatusCode.UNAUTHENTICATED: errors.AccessError,
    grpc.StatusCode.PERMISSION_DENIED: errors.AccessError,
    grpc.StatusCode.UNAVAILABLE: errors.UnavailableError,
    grpc.StatusCode.DEADLINE_EXCEEDED: errors.UnavailableError,
    grpc.StatusCode.CANCELLED: errors.UnavailableError,  # By a server that is stopping.
}

log = logging.getLogger("bcemo_client")


class Connection:
    def __init__(
        self,
        channel_type: Callable[[Address, Options], Channel],
        address: str | None,
        token: str | None,
        timeout: float,
        database: str | None,
        ca_file: str | Path | None,
        page: bool,
    ) -> None:
        self._server = None
        if address is None:
            ca_file = None
            self._server = PrivateServer(database, page)
            address, token = self._server.address, self._server.token
        elif database is not None:
            raise ValueError(
                "a database can be chosen only for a private server, without an address"
            )
        token = token or os.environ.get("BCEMO_TOKEN", "").strip()
        if not (token.isascii() and token.isprintable()):
            raise errors.AccessError("a token, such as BCEMO_TOKEN, must be printable ASCII")
        self.token, self.is_private = token, self._server is not None
        self._address = address
        self._timeout = timeout
        self._metadata = (("authorization", f"Bearer {token}"),) if token else ()
        self.reached = reached = read_address(address, ca_file)
        # A proxy that is meant for the internet cannot reach this machine, and must not see tokens.
        proxy = ("grpc.enable_http_proxy", int(not reached.is_local()))
        self._channel = channel_type(reached, (*_OPTIONS, proxy))
        self.access: Any = AccessServiceStub(self._channel.grpc_channel)
        self.runs: Any = RunServiceStub(self._channel.grpc_channel)
        self.evaluations: Any = EvaluationServiceStub(self._channel.grpc_channel)
        self.wait_for_any = self._channel.wait_for_any
        self.landscapes: Any = LandscapeServiceStub(self._channel.grpc_channel)

    async def close(self) -> None:
        await self._channel.close()
        if self._server:
            self._server.close()

    async def call(
        self,
        method: Any,
        request: Any,
        *,
        work_seconds: float = 0,
        is_progressing: Callable[[], Awaitable[bool]] | None = None,
    ) -> Any:
        """Retries until the timeout, which starts anew whenever the call `is_progressing`.

        Each attempt may take `work_seconds` longer, for a call that is known to be large.
        """
        deadline, pause = time.monotonic() + self._timeout, _FIRST_PAUSE
        while True:
            try:
                timeout = max(deadline - time.monotonic(), _FIRST_PAUSE) + work_seconds
                return await self._channel.call(method, request, timeout, self._metadata)
            except grpc.RpcError as failure:
                error = self._error(failure)
            if not isinstance(error, errors.UnavailableError):
                raise error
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

    async def pages(self, method: Any, request: Any) -> AsyncGenerator[Any, None]:
        """The replies to a paged request, each fetched when it is needed."""
        while True:
            yield (page := await self.call(method, request))
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def open(self, method: Any, request: Any, two_way: bool = False) -> Stream:
        return self._channel.open(method, request, two_way, self._metadata)

    async def receive(self, stream: Stream) -> Any:
        """The stream's next reply, or None if it has ended or is worth opening again."""
        try:
            return await stream.receive()
        except grpc.RpcError as failure:
            error = self._error(failure)
        # grpc.aio reports a write to a broken connection as INTERNAL, which our server did not say.
        if not isinstance(error, errors.UnavailableError) and error.reason != "INTERNAL":
            raise error
        await self._channel.sleep(_FIRST_PAUSE)
        return None

    def _error(self, failure: Any) -> errors.BcemoError:
        kind = _ERRORS.get(failure.code(), errors.BcemoError)
        trailers = dict(iter(failure.trailing_metadata() or ()))
        if "grpc-status-details-bin" not in trailers:
            message = f"no reply from the server at {self._address}: {failure.details()}"
            return kind(message, failure.code().name)
        status = status_pb2.Status.FromString(trailers["grpc-status-details-bin"])
        info, bad_request = error_details_pb2.ErrorInfo(), error_details_pb2.BadRequest()
        for detail in status.details:
            detail.Unpack(info)
            detail.Unpack(bad_request)
        if info.reason == "OVERLOADED":  # Its code alone could also mean too large a message.
            kind = errors.UnavailableError
        field = next((violation.field for violation in bad_request.field_violations), "")
        return kind(status.message, info.reason, field)


def rejection_error(rejection: Rejection) -> errors.BcemoError:
    kinds = {code.value[0]: kind for code, kind in _ERRORS.items()}
    kind = kinds.get(rejection.code, errors.BcemoError)
    return kind(rejection.message, rejection.reason, rejection.field)
