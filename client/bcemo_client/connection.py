"""Calls with deadlines and retries. Every request that this client sends is safe to repeat."""

import random
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import grpc
from google.rpc import error_details_pb2
from grpc_status import rpc_status

from bcemo.v1.landscape_service_pb2_grpc import LandscapeServiceStub
from bcemo.v1.run_service_pb2_grpc import RunServiceStub
from bcemo_client import errors

Request = TypeVar("Request")
Response = TypeVar("Response")

_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 1.0
_OPTIONS = (
    # By default gRPC waits ever longer to reconnect, which would outlast a server's restart.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
)
_ERRORS: dict[grpc.StatusCode, type[errors.BcemoError]] = {
    grpc.StatusCode.INVALID_ARGUMENT: errors.InvalidInputError,
    grpc.StatusCode.NOT_FOUND: errors.NotFoundError,
    grpc.StatusCode.FAILED_PRECONDITION: errors.StateError,
    grpc.StatusCode.ABORTED: errors.StateError,
    grpc.StatusCode.UNAUTHENTICATED: errors.AccessError,
    grpc.StatusCode.UNAVAILABLE: errors.UnavailableError,
    grpc.StatusCode.DEADLINE_EXCEEDED: errors.UnavailableError,
    grpc.StatusCode.CANCELLED: errors.UnavailableError,  # By a server that is stopping.
}


class Connection:
    def __init__(self, address: str, token: str | None, timeout: float) -> None:
        self.address = address
        self._timeout = timeout
        self._metadata = (("authorization", f"Bearer {token}"),) if token else ()
        # A proxy that is meant for the internet cannot reach this machine, and must not see tokens.
        is_local = address.startswith(("127.", "localhost:", "[::1]:"))
        options = (*_OPTIONS, ("grpc.enable_http_proxy", int(not is_local)))
        self._channel = grpc.insecure_channel(address, options)
        self.runs = RunServiceStub(self._channel)
        self.landscapes = LandscapeServiceStub(self._channel)

    def close(self) -> None:
        self._channel.close()

    def call(
        self,
        method: "grpc.UnaryUnaryMultiCallable[Request, Response]",
        request: Request,
        is_progressing: Callable[[], bool] = lambda: False,
    ) -> Response:
        """Retries until the timeout, which starts anew whenever the call `is_progressing`."""
        deadline, pause = time.monotonic() + self._timeout, _FIRST_PAUSE
        while True:
            try:
                timeout = max(deadline - time.monotonic(), _FIRST_PAUSE)
                return method(request, timeout=timeout, metadata=self._metadata)
            except grpc.RpcError as failure:
                error = self._error(failure)
                if not isinstance(error, errors.UnavailableError):
                    raise error from None
                if time.monotonic() + pause >= deadline:
                    timed_out = failure.code() is grpc.StatusCode.DEADLINE_EXCEEDED
                    if not (timed_out and is_progressing()):
                        raise error from None
                    deadline = time.monotonic() + self._timeout
            time.sleep(pause * random.uniform(0.5, 1))
            pause = min(2 * pause, _LONGEST_PAUSE)

    def pages(self, method: Any, request: Any) -> Iterator[Any]:
        """The replies to a paged request, each fetched when it is needed."""
        while True:
            yield (page := self.call(method, request))
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def _error(self, failure: Any) -> errors.BcemoError:
        kind = _ERRORS.get(failure.code(), errors.BcemoError)
        status = rpc_status.from_call(failure)
        if status is None:
            message = f"no reply from the server at {self.address}: {failure.details()}"
            return kind(message, failure.code().name)
        info, bad_request = error_details_pb2.ErrorInfo(), error_details_pb2.BadRequest()
        for detail in status.details:
            detail.Unpack(info)
            detail.Unpack(bad_request)
        field = next((violation.field for violation in bad_request.field_violations), "")
        return kind(status.message, info.reason, field)
