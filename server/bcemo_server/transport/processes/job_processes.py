"""The job processes. Small-array NumPy holds the GIL, so threads would share one core.

The event loop talks to each over a socket pair. A ProcessPoolExecutor would put two threads in the
way of every call, lose all its processes when one dies, and leave them running after a kill.
"""

import asyncio
import pickle
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

from bcemo_formats.system.processes import kill, lower_priority
from bcemo_server.transport.monitoring import metrics
from bcemo_server.transport.processes.jobs import FRAME_HEADER
from bcemo_server.transport.processes.starting import starter

_EXIT_SECONDS = 2
_CHUNK_BYTES = 1 << 18


@dataclass(eq=False)
class JobProcess:
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    pid: int
    has_low_priority: bool = False

    @asynccontextmanager
    async def doing(self, job: bytes) -> AsyncIterator[asyncio.Task[object]]:
        """Gives the task that waits for the job's outcome, until the block ends."""
        reply = asyncio.create_task(self._exchange(job))
        try:
            yield reply
        finally:
            if reply.cancel():
                await asyncio.wait([reply])

    async def _exchange(self, job: bytes) -> object:
        # In pieces, since copying a large job at once would hold up the event loop.
        for start in range(0, len(job), _CHUNK_BYTES):
            self.writer.write(memoryview(job)[start : start + _CHUNK_BYTES])
            await self.writer.drain()
        return await _receive(self.reader)

    def lower_priority(self) -> None:
        """This is permanent: only a privileged user could raise it again."""
        if not self.has_low_priority:
            self.has_low_priority = True
            lower_priority(self.pid)

    async def stop(self, at_once: bool) -> None:
        """Waits until it has exited, and so holds no lock on the database."""
        with suppress(OSError):  # A timeout too.
            if at_once and self.is_usable():  # Otherwise its number may be another's by now.
                kill(self.pid)
            self.writer.write_eof()
            async with asyncio.timeout(_EXIT_SECONDS):
                await self.reader.read()
        self.writer.close()

    def is_usable(self) -> bool:
        return not (self.reader.at_eof() or self.writer.is_closing())


class Processes:
    """Each is started when it is first needed."""

    def __init__(self, most: int) -> None:
        self._most = most
        # The latest to finish works next: its caches are warm, and a quiet server needs only one.
        self._idle: list[JobProcess] = []
        self._busy_count = 0
        self.has_failed_to_start = False  # At the latest attempt.

    @asynccontextmanager
    async def one(self, low_priority: bool) -> AsyncIterator[JobProcess]:
        """It is killed if the block fails, which is safe since each change is one transaction."""
        self._busy_count += 1
        try:
            process = self._take_idle(low_priority) or await self._start(low_priority)
            try:
                with metrics.BUSY_WORKERS.track_inprogress():
                    yield process
            except BaseException:
                await process.stop(at_once=True)
                raise
            self._idle.append(process)
        finally:
            self._busy_count -= 1

    async def aclose(self) -> None:
        """Lets the idle ones exit in turn, so that the last can remove SQLite's log."""
        while self._idle:
            await self._idle.pop().stop(at_once=False)

    def _take_idle(self, low_priority: bool) -> JobProcess | None:
        for process in self._idle[::-1]:
            if process.has_low_priority == low_priority:
                self._idle.remove(process)
                if process.is_usable():
                    return process
                process.writer.close()
        return None

    async def _start(self, low_priority: bool) -> JobProcess:
        if self._idle and len(self._idle) + self._busy_count > self._most:
            self._idle.pop(0).writer.close()
        try:
            reader, writer = await asyncio.open_connection(sock=starter.start_one(), limit=1 << 22)
            process = JobProcess(reader, writer, await _receive(reader))
        except (OSError, EOFError):
            self.has_failed_to_start = True
            raise
        self.has_failed_to_start = False
        if low_priority:
            process.lower_priority()
        return process


async def _receive(reader: asyncio.StreamReader) -> Any:
    (length,) = FRAME_HEADER.unpack(await reader.readexactly(FRAME_HEADER.size))
    return pickle.loads(await reader.readexactly(length))  # From our own child.
