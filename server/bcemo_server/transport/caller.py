"""Carries a unary call through the workers, slice by slice."""

import asyncio
import copy
import functools
import random
from collections.abc import Awaitable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, nullcontext, suppress
from typing import Self, TypeVar
from weakref import WeakValueDictionary

from google.protobuf.message import Message

from bcemo.v1.access_service_pb2 import GetAccessResponse
from bcemo.v1.evaluation_service_pb2 import LeaseEvaluationsRequest
from bcemo.v1.run_service_pb2 import StepRequest
from bcemo_server.errors import Code, RefusalError
from bcemo_server.service.calls import Unfinished, parse_request, peek_run_id
from bcemo_server.service.permissions import Credential
from bcemo_server.store.grants import Grant
from bcemo_server.transport import worker
from bcemo_server.transport.call_log import Entry, logged
from bcemo_server.transport.changes import Changes
from bcemo_server.transport.long_poll import lease_when_offered
from bcemo_server.transport.pool import Pool

Result = TypeVar("Result")

_RECHECK_SECONDS = 5, 60
_LASTING_SLICES = 20  # About two seconds: more than a person's turn takes.
_CHANGING = frozenset(
    {"GetQuery", "SubmitPreference", "Step", "UpdateRun", "RetractPreference", "DeleteRun"}
    | {"LeaseEvaluations", "SubmitEvaluations"}
)
# These may be long, and keep nothing until they end.
_UNSLICED = frozenset({"CreateRun", "ReadProblemFile", "AnalyzeLandscape", "EvaluateLandscape"})


class Caller:
    def __init__(self, pool: Pool, database_url: str, page: GetAccessResponse) -> None:
        self._pool = pool
        self._page = page.SerializeToString()
        self._database_url = database_url
        self._locks: WeakValueDictionary[tuple[str, ...], asyncio.Lock] = WeakValueDictionary()
        self._draining = asyncio.Event()
        self._credential = Credential()  # Nobody's.
        self._grant = Grant("")
        self.changes = Changes(lambda run_ids: pool.run(worker.revisions, database_url, run_ids))

    def on_behalf_of(self, credential: Credential, grant: Grant) -> Self:
        """Shares everything with this caller but whom it acts for."""
        other = copy.copy(self)
        other._credential, other._grant = credential, grant
        return other

    async def identify(self, credential: Credential) -> Grant:
        return await self._pool.run(worker.identify, self._database_url, credential)

    async def wait_for_change(self, run_id: str, revision: int) -> None:
        """As `changes.after`, but it also returns once the caller's token has stopped working."""
        while True:
            with suppress(TimeoutError):
                # At random, so that streams that opened together are not checked together.
                async with asyncio.timeout(random.uniform(*_RECHECK_SECONDS)):
                    return await self.changes.after(run_id, revision)
            try:
                await self.identify(self._credential)
            except RefusalError as refusal:
                if refusal.code is Code.UNAUTHENTICATED:
                    return None

    def drain(self) -> None:
        """Ends streams, and long searches after their current slice; their callers can retry."""
        self._draining.set()
        self.changes.close()

    async def call(self, method: str, payload: bytes) -> bytes:
        """The serialised reply to a client's call. Every failure is a RefusalError, fit to show."""
        with logged(method) as entry:
            return (await self.perform(method, payload, entry)).payload

    async def perform(
        self, method: str, payload: bytes, entry: Entry | None = None
    ) -> worker.Reply:
        """The same without a log entry of its own, for the calls that make up a stream."""
        entry, request = entry or Entry(), None
        entry.run_id = peek_run_id(method, payload)
        if method in ("Step", "LeaseEvaluations"):
            request = parse_request(method, payload)
        if isinstance(request, LeaseEvaluationsRequest):
            attempt = functools.partial(self._slices, method, payload, entry.run_id)
            return await lease_when_offered(request, attempt, self.changes)
        async with self._lock("whole", entry.run_id, _counts_generations(request)):
            reply = await self._slices(method, payload, entry.run_id)
        entry.run_id = entry.run_id or reply.run_id
        if method == "GetAccess":  # Serialised messages merge when they are joined.
            return reply._replace(payload=reply.payload + self._page)
        return reply

    async def _slices(self, method: str, payload: bytes, run_id: str) -> worker.Reply:
        resumed: Unfinished | None = None
        continuations = 0
        while True:
            lasting = continuations >= _LASTING_SLICES
            outcome = await self._slice(method, payload, run_id, resumed, lasting)
            if isinstance(outcome, worker.Reply):
                return outcome
            resumed, continuations = outcome, continuations + (outcome is not None)

    async def _slice(
        self, method: str, payload: bytes, run_id: str, resumed: Unfinished | None, lasting: bool
    ) -> worker.Reply | Unfinished | None:
        changes_run = method in _CHANGING
        async with AsyncExitStack() as turn:
            # The revision guard keeps a run right; taking turns only spares work that would lose.
            await turn.enter_async_context(self._lock("slice", run_id, changes_run))
            if self._draining.is_set():
                message = "the server is shutting down; retry with the same request_id"
                raise RefusalError(Code.UNAVAILABLE, "SHUTTING_DOWN", message)
            job = self._pool.run(
                worker.call,
                *(self._database_url, self._credential, method, payload, resumed),
                continued=resumed is not None,
                lasting=lasting,
                stoppable=method in _UNSLICED,
            )
            if not changes_run:
                return await job
            turn.callback(self.changes.suspect, run_id)
            # The job outlives a caller who leaves, and retries must not pile up beside it.
            return await asyncio.shield(_holding(turn.pop_all(), job))

    def _lock(self, purpose: str, run_id: str, needed: bool) -> AbstractAsyncContextManager[None]:
        # An outsider who had to wait for a run's lock would learn that the run exists.
        if not needed or self._grant.run_id not in ("", run_id):
            return nullcontext()
        return self._locks.setdefault((purpose, self._grant.principal, run_id), asyncio.Lock())


async def _holding(turn: AsyncExitStack, job: Awaitable[Result]) -> Result:
    async with turn:
        return await job


def _counts_generations(request: Message | None) -> bool:
    """Such Steps take turns, so that on one server each ends where it would have ended alone."""
    return isinstance(request, StepRequest) and request.generations > 0 and not request.stop_asking
