"""Tells streams when their run has changed, whichever server changed it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from bcemo_server.errors import Code, RefusalError
from bcemo_server.identities import Watched
from bcemo_server.transport.processes.jobs import JobError

# How soon a change that another server made is noticed. This server's own are noticed at once.
_SWEEP_SECONDS = 0.5

Revisions = Callable[[list[Watched]], Awaitable[dict[Watched, int]]]


class Changes:
    """One task reads the revisions of all watched runs, and only while something is watched."""

    def __init__(self, read_revisions: Revisions) -> None:
        self._read_revisions = read_revisions
        self._waiters: dict[Watched, dict[asyncio.Event, int]] = {}
        self._due: set[Watched] = set()
        self._has_due = asyncio.Event()
        self._checking: asyncio.Task[None] | None = None
        self._closed = False

    async def after(self, view: Watched, revision: int) -> None:
        """Returns once the run is past `revision`, is gone, or can no longer be watched."""
        if self._closed:
            return
        waiters, changed = self._waiters.setdefault(view, {}), asyncio.Event()
        waiters[changed] = revision
        try:
            self.check_soon(view)  # It may have changed since the caller read it.
            if self._checking is None or self._checking.done():
                self._checking = asyncio.create_task(self._check())
            await changed.wait()
        finally:
            del waiters[changed]
            if not waiters:
                del self._waiters[view]

    def check_soon(self, view: Watched) -> None:
        if view in self._waiters:
            self._due.add(view)
            self._has_due.set()

    def close(self) -> None:
        self._closed = True
        self._wake(list(self._waiters), {})

    async def _check(self) -> None:
        loop = asyncio.get_running_loop()
        next_sweep = loop.time() + _SWEEP_SECONDS
        while self._waiters:
            with suppress(TimeoutError):
                async with asyncio.timeout_at(next_sweep):
                    await self._has_due.wait()
            if loop.time() >= next_sweep:
                self._due.update(self._waiters)
                next_sweep = loop.time() + _SWEEP_SECONDS
            views, self._due = list(self._due), set()
            self._has_due.clear()
            if views:
                await self._look_at(views)

    async def _look_at(self, views: list[Watched]) -> None:
        try:
            self._wake(views, await self._read_revisions(views))
        except (RefusalError, JobError) as error:
            # Each stream is woken, so that it reads its own run and reports the error to its
            # client. Under overload that would only add work, so they wait for the next sweep.
            if not (isinstance(error, RefusalError) and error.code is Code.RESOURCE_EXHAUSTED):
                self._wake(views, {})

    def _wake(self, views: list[Watched], revisions: dict[Watched, int]) -> None:
        for view in views:
            for changed, seen in self._waiters.get(view, {}).items():
                if view not in revisions or revisions[view] > seen:
                    changed.set()
