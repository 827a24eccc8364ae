"""The worker processes. Small-array NumPy holds the GIL, so threads would share one core.

The event loop talks to each over a socket pair. A ProcessPoolExecutor would put two threads in the
way of every call, lose all its workers with one, and leave them running if the server is killed.
"""

import asyncio
import multiprocessing
import pickle
import socket
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple, cast

from bcemo_server.errors import Code, RefusalError
from bcemo_server.transport.worker import FRAME_HEADER, framed, work

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")
_Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

_EXIT_SECONDS = 1


class Pool:
    """Up to `size` workers, each started when it is first needed."""

    def __init__(self, size: int) -> None:
        self._turns = asyncio.Semaphore(size)
        # The latest to finish works next: its caches are warm, and a quiet server needs only one.
        self._idle: list[_Streams] = []
        self._running: set[asyncio.Task[object]] = set()

    async def run(self, job: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        await self._turns.acquire()
        # A running job cannot be stopped, so its worker stays taken even if the caller leaves.
        task = asyncio.create_task(self._exchange(framed((job, arguments))))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        outcome = await asyncio.shield(task)
        if isinstance(outcome, Exception):
            raise outcome
        return cast(Result, outcome)

    async def aclose(self) -> None:
        """Lets the idle workers exit, and kills any that is still busy."""
        for _, writer in self._idle:
            writer.close()
            await writer.wait_closed()
        for process in multiprocessing.active_children():
            process.join(_EXIT_SECONDS)
            process.kill()

    async def _exchange(self, job: bytes) -> object:
        writer = None
        try:
            reader, writer = self._living_idle() or await _start_worker()
            writer.write(job)
            (length,) = FRAME_HEADER.unpack(await reader.readexactly(FRAME_HEADER.size))
            outcome = pickle.loads(await reader.readexactly(length))  # From our own child.
            self._idle.append((reader, writer))
            return outcome
        except (OSError, EOFError):
            if writer:
                writer.close()
            message = "a worker process died; retry with the same request_id"
            return RefusalError(Code.UNAVAILABLE, "WORKER_DIED", message)
        finally:
            self._turns.release()

    def _living_idle(self) -> _Streams | None:
        while self._idle:
            reader, writer = self._idle.pop()
            if not reader.at_eof():
                return reader, writer
            writer.close()
        return None


async def _start_worker() -> _Streams:
    ours, theirs = socket.socketpair()
    with theirs:
        multiprocessing.get_context("forkserver").Process(target=work, args=(theirs,)).start()
    return await asyncio.open_connection(sock=ours, limit=1 << 22)
