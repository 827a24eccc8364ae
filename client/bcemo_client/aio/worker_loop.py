"""A worker's loop: lease, evaluate, renew and report."""

import functools
import logging
import time
from collections.abc import Awaitable, Callable, Iterable
from concurrent import futures
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from threading import Event
from typing import TypeVar

from bcemo.v1.evaluation_service_pb2 import EvaluationResult
from bcemo_client.aio import evaluations
from bcemo_client.aio.handle import Handle, OnProgress, new_request_id
from bcemo_client.errors import BcemoError, UnavailableError
from bcemo_client.models.simulators.candidates import Candidate, Outcome, result_message
from bcemo_client.printing import printable
from bcemo_client.workers.worker import Worker

Reply = TypeVar("Reply")

_log = logging.getLogger("bcemo_client")

_LONG_POLL_SECONDS = 20  # How long an idle worker's lease request waits for candidates.
# The wait while the loop must also notice a new query, a candidate whose lease has expired or,
# on Windows, Ctrl-C.
_SHORT_POLL_SECONDS = 0.5
_RENEWALS_PER_LEASE = 3  # So that one late renewal does not lose the lease.


class WorkerLoop:
    """Works until the run finishes or, with `until_query`, until it needs an answer.

    Once `stop` is set, it gives back the designs that are under way and returns.
    """

    def __init__(
        self, handle: Handle, worker: Worker, until_query: bool, stop: Event | None = None
    ) -> None:
        self._handle = handle.of_group()
        # A group's participant can be asked as soon as the initial search is over.
        self._until_training = until_query and bool(handle.participant_id)
        self._worker = worker
        self._until_query, self._stop = until_query, stop
        self._capacity = worker.concurrency or (evaluations.MOST_AT_ONCE if worker.executor else 1)
        self._jobs: dict[Future[list[Outcome]], list[Candidate]] = {}
        self._renewal_time = 0.0
        self._was_paused = False

    async def work(self, on_progress: OnProgress | None) -> None:
        executor = self._worker.executor or ThreadPoolExecutor(self._capacity)
        has_begun = False  # The first lease also brings the run's state up to date.
        try:
            while not (self._stop and self._stop.is_set()):
                if len(self._jobs) < self._capacity and not (has_begun and self._should_stop()):
                    await self._lease_and_start(executor)
                has_begun = True
                if on_progress:
                    on_progress(self._handle.info)
                if self._handle.info.state == "finished":
                    await self._release_unstarted()
                if self._jobs:
                    await self._await_jobs()
                elif self._should_stop():
                    return
                self._heed_pause()
        except UnavailableError:
            self._cancel(list(self._jobs))  # The server is down, so the leases cannot be released.
            raise
        finally:
            unfinished = self._cancel(list(self._jobs))
            if executor is not self._worker.executor:
                executor.shutdown(wait=False)
            if unfinished:
                with suppress(BcemoError):  # If releasing fails, the leases expire.
                    await evaluations.renew(self._handle, unfinished, None)

    def _should_stop(self) -> bool:
        state = self._handle.info.state
        if self._until_training and self._handle.info.phase != "initial_search":
            return True
        return state == "finished" or (self._until_query and state == "awaiting_preference")

    def _heed_pause(self) -> None:
        """Leaves with PausedError once its own jobs are done, unless it is to wait."""
        info = self._handle.info
        if self._until_query or not self._worker.waits_while_paused:
            if not self._jobs:
                evaluations.check_not_paused(self._handle)
        elif info.paused and not self._was_paused:
            advice = "Its owner can end the pause with `bcemo retry`."
            _log.warning("Waiting: %s. %s", printable(info.pause_reason()), advice)
        elif self._was_paused and not info.paused and info.state != "finished":
            _log.warning("Run %s goes on.", info.id)
        self._was_paused = info.paused

    async def _release_unstarted(self) -> None:
        """Jobs that have started go on, since a finished run still records their results."""
        if unstarted := self._cancel([job for job in self._jobs if job.cancel()]):
            await self._despite_outage(lambda: evaluations.renew(self._handle, unstarted, None))

    async def _lease_and_start(self, executor: Executor) -> None:
        size, seconds = self._worker.batch_size or 1, self._worker.lease_seconds
        count = (self._capacity - len(self._jobs)) * size
        poll = _SHORT_POLL_SECONDS if self._until_query or self._stop else _LONG_POLL_SECONDS
        is_newly_paused = self._handle.info.paused and not self._was_paused
        wait = 0 if self._jobs or self._should_stop() or is_newly_paused else poll
        leased = await self._despite_outage(
            functools.partial(
                evaluations.lease, self._handle, count, seconds, wait, new_request_id()
            )
        )
        if not self._jobs:
            self._plan_renewal()
        for start in range(0, len(leased), size):
            batch = leased[start : start + size]
            designs = [candidate.variables for candidate in batch]
            self._jobs[executor.submit(self._worker.job(), designs)] = batch

    async def _await_jobs(self) -> None:
        """Waits until a job ends or a renewal is due, and then reports and renews."""
        seconds = min(max(self._renewal_time - time.monotonic(), 0), _SHORT_POLL_SECONDS)
        first_to_end = functools.partial(futures.wait, list(self._jobs), seconds, FIRST_COMPLETED)
        await self._handle.connection.wait_for(first_to_end)
        await self._report([job for job in self._jobs if job.done()])
        if self._jobs and time.monotonic() >= self._renewal_time:
            await self._renew()

    async def _report(self, jobs: list[Future[list[Outcome]]]) -> None:
        """Submits the good results first, then raises any executor error or malformed outcome."""
        results: list[EvaluationResult] = []
        faults: list[Exception] = []
        for job in jobs:
            try:
                for candidate, outcome in zip(self._jobs[job], job.result(), strict=True):
                    results.append(result_message(candidate.id, outcome, self._handle.info))
                del self._jobs[job]
            except BcemoError as fault:
                faults.append(fault)
            except Exception as fault:
                faults.append(fault)
                # The lease is left to expire, not released. The server counts expiries, so a
                # design that always kills its process is eventually marked as failed.
                del self._jobs[job]
        for result in results:
            if result.failure:
                _log.warning("Candidate %s failed: %r", result.candidate_id, result.failure)
        if results:
            await self._despite_outage(lambda: evaluations.submit(self._handle, results))
        if faults:
            raise faults[0]

    async def _renew(self) -> None:
        self._plan_renewal()
        held = [candidate for batch in self._jobs.values() for candidate in batch]
        seconds = self._worker.lease_seconds
        lost = await self._despite_outage(lambda: evaluations.renew(self._handle, held, seconds))
        for job, batch in list(self._jobs.items()):
            if all(candidate.lease_id in lost for candidate in batch) and job.cancel():
                del self._jobs[job]

    def _plan_renewal(self) -> None:
        self._renewal_time = time.monotonic() + self._worker.lease_seconds / _RENEWALS_PER_LEASE

    def _cancel(self, jobs: Iterable[Future[list[Outcome]]]) -> list[Candidate]:
        candidates = []
        for job in jobs:
            job.cancel()
            candidates += self._jobs.pop(job)
        return candidates

    async def _despite_outage(self, call: Callable[[], Awaitable[Reply]]) -> Reply:
        """Retries past the connection's timeout, since a result may have cost hours."""
        deadline = time.monotonic() + self._worker.outage_seconds
        while True:
            try:
                return await call()
            except UnavailableError:
                if time.monotonic() >= deadline:
                    raise
