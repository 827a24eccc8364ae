"""The two ways to reach a server: blocking, and on an asyncio loop.

All of the client's logic is written once, as coroutines over a `Channel`. Those of the blocking
channel never suspend, so `blocking.py` runs them to the end with no loop or thread.
"""

import asyncio
import queue
import time
from collections.abc import AsyncIterator, Callable
from typing import Any, Protocol, TypeVar

import grpc

from bcemo_client.connection.addresses import Address

Options = tuple[tuple[str, int | str], ...]
Metadata = tuple[tuple[str, str], ...]
Result = TypeVar("Result")


class Stream(Protocol):
    metadata: Metadata  # The headers that it was opened with.

    def send(self, request: Any) -> None:
        """Queues a request. Any failure is raised by `receive`."""

    async def receive(self) -> Any:
        """The next reply, or None after the last. Raises grpc.RpcError."""

    def cancel(self) -> None: ...


class Channel(Protocol):
    def dial(self, address: Address, options: Options) -> Any:
        """Creates the gRPC channel on which stubs are built."""

    async def call(self, stub: Any, request: Any, timeout: float, metadata: Metadata) -> Any: ...

    def open(self, stub: Any, request: Any, two_way: bool, metadata: Metadata) -> Stream:
        """Starts a stream with its first request. Only a `two_way` one takes more."""

    async def sleep(self, seconds: float) -> None: ...

    async def wait_for(self, blocking: Callable[[], Result]) -> Result:
        """Calls a blocking function, on another thread if there is an event loop to keep free."""

    async def close(self, grpc_channel: Any) -> None: ...


def _dial(library: Any, address: Address, options: Options) -> Any:
    if address.tls is None:
        return library.insecure_channel(address.target, options)
    return library.secure_channel(address.target, address.tls, options)


class BlockingChannel:
    def dial(self, address: Address, options: Options) -> Any:
        return _dial(grpc, address, options)

    async def call(self, stub: Any, request: Any, timeout: float, metadata: Metadata) -> Any:
        return stub(request, timeout=timeout, metadata=metadata)

    def open(self, stub: Any, request: Any, two_way: bool, metadata: Metadata) -> Stream:
        return _BlockingStream(stub, request, two_way, metadata)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def wait_for(self, blocking: Callable[[], Result]) -> Result:
        return blocking()

    async def close(self, grpc_channel: Any) -> None:
        grpc_channel.close()


class _BlockingStream:
    def __init__(self, stub: Any, request: Any, two_way: bool, metadata: Metadata) -> None:
        self._outbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.metadata = metadata
        self.send(request)
        self._call = stub(iter(self._outbox.get, None) if two_way else request, metadata=metadata)

    def send(self, request: Any) -> None:
        self._outbox.put(request)

    async def receive(self) -> Any:
        return next(self._call, None)

    def cancel(self) -> None:
        self._call.cancel()
        self._outbox.put(None)  # Ends the thread in which gRPC waits for requests.


class AsyncChannel:
    def dial(self, address: Address, options: Options) -> Any:
        return _dial(grpc.aio, address, options)

    async def call(self, stub: Any, request: Any, timeout: float, metadata: Metadata) -> Any:
        return await stub(request, timeout=timeout, metadata=metadata)

    def open(self, stub: Any, request: Any, two_way: bool, metadata: Metadata) -> Stream:
        return _AsyncStream(stub, request, two_way, metadata)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def wait_for(self, blocking: Callable[[], Result]) -> Result:
        return await asyncio.to_thread(blocking)

    async def close(self, grpc_channel: Any) -> None:
        await grpc_channel.close()


class _AsyncStream:
    def __init__(self, stub: Any, request: Any, two_way: bool, metadata: Metadata) -> None:
        self._outbox: asyncio.Queue[Any] = asyncio.Queue()
        self.metadata = metadata
        self.send(request)
        self._call = stub(self._requests() if two_way else request, metadata=metadata)

    def send(self, request: Any) -> None:
        self._outbox.put_nowait(request)

    async def receive(self) -> Any:
        reply = await self._call.read()
        return None if reply is grpc.aio.EOF else reply

    def cancel(self) -> None:
        self._call.cancel()
        self._outbox.put_nowait(None)  # If the server ended the call, gRPC's task would wait on.

    async def _requests(self) -> AsyncIterator[Any]:
        while (request := await self._outbox.get()) is not None:
            yield request
