"""The worker processes. Small-array NumPy holds the GIL, so threads would share one core.

The event loop talks to each over a socket pair. A ProcessPoolExecutor would put two threads in the
way of every call, lose all its workers with one, and leave them running if the server is killed.
"""

import asyncio
import multiprocessing
import pickle
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from multiprocessing.process import BaseProcess

from bcemo_server.transport import metrics
from bcemo_server.transport.worker import FRAME_HEADER, work

_EXIT_SECONDS = 1


@dataclass
class WorkerProcess:
    process: BaseProcess
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    async def exchange(self, job: bytes) -> object:
        self.writer.write(job)
        (length,) = FRAME_HEADER.unpack(await self.reader.readexactly(FRAME_HEADER.size))
        return pickle.loads(await self.reader.readexactly(length))  # From our own child.

    def kill(self) -> None:
        self.process.kill()
        self.writer.close()

    def is_usable(self) -> bool:
        return not (self.reader.at_eof() or self.writer.is_closing())


class Processes:
    """Each is started when it is first needed."""

    def __init__(self, niceness: int = 0) -> None:
        self._niceness = niceness
        # The latest to finish works next: its caches are warm, and a quiet server needs only one.
        self._idle: list[WorkerProcess] = []
        self._busy: set[BaseProcess] = set()

    @asynccontextmanager
    async def one(self) -> AsyncIterator[WorkerProcess]:
        process = self._usable_idle() or await _start(self._niceness)
        self._busy.add(process.process)
        try:
            with metrics.BUSY_WORKERS.track_inprogress():
                yield process
        except BaseException:
            process.kill()
            raise
        finally:
            self._busy.remove(process.process)
        self._idle.append(process)

    async def aclose(self) -> None:
        """Lets the idle workers exit, and kills any that is still busy."""
        for process in iter(self._usable_idle, None):
            process.writer.close()
            await process.writer.wait_closed()
            process.process.join(_EXIT_SECONDS)
        for child in self._busy:
            child.kill()

    def _usable_idle(self) -> WorkerProcess | None:
        while self._idle:
            if (process := self._idle.pop()).is_usable():
                return process
            process.writer.close()
        return None


async def _start(niceness: int) -> WorkerProcess:
    ours, theirs = socket.socketpair()
    with theirs:
        context = multiprocessing.get_context("forkserver")
        process = context.Process(target=work, args=(theirs, niceness))
        process.start()
    return WorkerProcess(process, *await asyncio.open_connection(sock=ours, limit=1 << 22))
