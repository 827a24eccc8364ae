"""The worker processes. Small-array NumPy holds the GIL, so threads would share one core."""

import asyncio
import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar, TypeVarTuple

from bcemo_server.errors import Code, RefusalError
from bcemo_server.transport import worker

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


class _Worker:
    """One process, started on first use and replaced if it dies."""

    def __init__(self) -> None:
        self.executor = self._executor()

    def restart(self) -> None:
        self.executor.shutdown(wait=False)
        self.executor = self._executor()

    @staticmethod
    def _executor() -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, multiprocessing.get_context("forkserver"), worker.prepare)


class Pool:
    def __init__(self, size: int) -> None:
        self._workers = [_Worker() for _ in range(size)]
        # The latest to finish works next: its caches are warm, and a quiet server needs only one.
        self._idle = self._workers.copy()
        self._turns = asyncio.Semaphore(size)

    async def run(self, job: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        await self._turns.acquire()
        # A running job cannot be stopped, so its worker stays taken even if the caller leaves.
        task = asyncio.ensure_future(self._run_on(self._idle.pop(), job, *arguments))
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return await asyncio.shield(task)

    def close(self) -> None:
        for process in self._workers:
            process.executor.shutdown()

    async def _run_on(
        self, process: _Worker, job: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result:
        try:
            return await asyncio.get_running_loop().run_in_executor(
                process.executor, job, *arguments
            )
        except BrokenProcessPool:
            process.restart()
            message = "a worker process died; retry with the same request_id"
            raise RefusalError(Code.UNAVAILABLE, "WORKER_DIED", message) from None
        finally:
            self._idle.append(process)
            self._turns.release()
