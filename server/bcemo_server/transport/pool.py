"""Shares the worker processes out, so that no kind of work can hold up a person's turn.

Three kinds each have `size` places: new jobs, the later slices of long searches, and jobs that
have turned out to be long. The system divides the cores among those that are taken, and gives less
to a search that has gone on for long.
"""

import asyncio
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple, cast

from bcemo_server.errors import Code, RefusalError, overloaded
from bcemo_server.transport import metrics
from bcemo_server.transport.processes import Processes
from bcemo_server.transport.waiting import until_either
from bcemo_server.transport.worker import framed

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

_LASTING_NICENESS = 10


class Pool:
    def __init__(self, size: int, longest_wait: float = 5, long_job: float = 1) -> None:
        self._longest_wait, self._long_job = longest_wait, long_job  # Seconds.
        self._new, self._continued, self._long = (asyncio.Semaphore(size) for _ in range(3))
        # A process that has lowered its priority cannot raise it again, so these are kept apart.
        self._processes, self._yielding = Processes(), Processes(_LASTING_NICENESS)
        self._running: set[asyncio.Task[object]] = set()

    async def run(
        self,
        job: Callable[[*Arguments], Result],
        *arguments: *Arguments,
        continued: bool = False,
        lasting: bool = False,
        stoppable: bool = False,
    ) -> Result:
        """A job goes on if its caller leaves, so that its work is kept, unless it is `stoppable`.

        A stoppable job is also refused if it proves long while the places for those are taken.
        A `lasting` one belongs to a long search, and yields its core to the others.
        """
        place = self._continued if continued else self._new
        await self._wait_for(place)
        abandoned = asyncio.Event() if stoppable else None
        processes = self._yielding if lasting else self._processes
        supervision = self._supervise(framed((job, arguments)), processes, place, abandoned)
        task = asyncio.create_task(supervision)
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        try:
            outcome = await asyncio.shield(task)
        finally:
            if abandoned:
                abandoned.set()
        if isinstance(outcome, Exception):
            raise outcome
        return cast(Result, outcome)

    async def aclose(self) -> None:
        await self._processes.aclose()
        await self._yielding.aclose()

    async def _wait_for(self, place: asyncio.Semaphore) -> None:
        try:
            with metrics.WAITING.track_inprogress(), metrics.WAIT_SECONDS.time():
                async with asyncio.timeout(self._longest_wait):
                    await place.acquire()
        except TimeoutError:
            raise overloaded(f"no worker came free in {self._longest_wait:g} s") from None

    async def _supervise(
        self,
        job: bytes,
        processes: Processes,
        place: asyncio.Semaphore,
        abandoned: asyncio.Event | None,
    ) -> object:
        try:
            async with processes.one() as process:
                reply = asyncio.create_task(process.exchange(job))
                await asyncio.wait([reply], timeout=self._long_job)
                if not reply.done() and not self._long.locked():
                    await self._long.acquire()
                    place.release()
                    place = self._long
                    if abandoned:
                        await until_either(reply, abandoned.wait())
                        if not reply.done():
                            process.kill()  # Safe at any moment: each change is one transaction.
                elif not reply.done() and abandoned:
                    process.kill()
                    await asyncio.gather(reply, return_exceptions=True)
                    return overloaded("it is busy with other large calls")
                return await reply
        except (OSError, EOFError):
            message = "a worker process died; retry with the same request_id"
            return RefusalError(Code.UNAVAILABLE, "WORKER_DIED", message)
        finally:
            place.release()
