"""Carries a unary call through the job processes, slice by slice."""

import asyncio
import copy
import functools
import random
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import Self

from google.protobuf.message import Message

from bcemo.v1.access_service_pb2 import GetAccessResponse
from bcemo.v1.evaluation_service_pb2 import LeaseEvaluationsRequest
from bcemo.v1.run_service_pb2 import StepRequest
from bcemo_server.errors import Code, ConflictError, RefusalError
from bcemo_server.identities import DEFAULT_PARTICIPANT_ID, Grant, Watched
from bcemo_server.service.access.permissions import Credential
from bcemo_server.service.calls import Continuation, parse_request, peek_participant_id, peek_run_id
from bcemo_server.service.methods import TRAITS
from bcemo_server.service.validation import quotas
from bcemo_server.transport.calls.changes import Changes
from bcemo_server.transport.calls.long_poll import lease_when_offered
from bcemo_server.transport.calls.run_queues import RunQueue, RunQueues
from bcemo_server.transport.monitoring.call_log import Entry, logged
from bcemo_server.transport.processes import jobs
from bcemo_server.transport.processes.pool import Pool
from bcemo_server.transport.processes.slots import Share

_RECHECK_SECONDS = 5, 60  # The least and most time between checks of an idle stream's token.
_LASTING_SECONDS = 2  # A search that has taken longer is no person's turn, and yields its core.
# After a conflict the pause doubles from the first to the longest. They add up to about 4 s.
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS, _MOST_CONFLICTS = 0.002, 0.25, 40
_STRANGERS = Share("", "strangers")


class Caller:
    def __init__(self, pool: Pool, database_url: str, page_address: GetAccessResponse) -> None:
        self._pool = pool
        self._page_address = page_address  # Its gRPC port is filled in once that is known.
        self._database_url = database_url
        self._queues = RunQueues()
        self._draining = asyncio.Event()
        self._credential = Credential()  # No token, until `on_behalf_of` gives one.
        self._participant_id = ""
        self.share = _STRANGERS
        self.changes = Changes(lambda views: pool.run(jobs.revisions, database_url, views))

    def on_behalf_of(self, credential: Credential, grant: Grant) -> Self:
        """A copy that acts with these rights, and shares the pool and the queues."""
        other = copy.copy(self)
        other._credential, other.share = credential, Share(grant.principal, grant.run_id)
        other._participant_id = grant.participant_id
        return other

    async def identify(self, credential: Credential) -> Grant:
        return await self._pool.run(jobs.identify, self._database_url, credential, share=_STRANGERS)

    async def convert(
        self, convert: Callable[[str, bytes], bytes], method: str, content: bytes
    ) -> bytes:
        """Does a transport's own work on a large message in a job process."""
        return await self._pool.run(convert, method, content, share=self.share, sheddable=True)

    async def wait_for_change(self, view: Watched, revision: int) -> None:
        """As `changes.after`, but it also returns once the caller's token has stopped working."""
        while True:
            with suppress(TimeoutError):
                # At random, so that streams that opened together are not checked together.
                async with asyncio.timeout(random.uniform(*_RECHECK_SECONDS)):
                    return await self.changes.after(view, revision)
            try:
                await self.identify(self._credential)
            except RefusalError as refusal:
                if refusal.code is Code.UNAUTHENTICATED:
                    return None

    def drain(self) -> None:
        """Ends streams, and long searches after their current slice; their callers can retry."""
        self._draining.set()
        self.changes.close()

    async def aclose(self) -> None:
        await self._queues.aclose()

    async def call(self, method: str, payload: bytes) -> bytes:
        """The serialised reply to a client's call. Every failure is a RefusalError, fit to show."""
        with logged(method) as entry:
            return (await self.perform(method, payload, entry)).payload

    async def perform(self, method: str, payload: bytes, entry: Entry | None = None) -> jobs.Reply:
        """The same without a log entry of its own, for the calls that make up a stream."""
        entry, request = entry or Entry(), None
        entry.run_id = peek_run_id(method, payload)
        view = Watched(entry.run_id, peek_participant_id(method, payload) or self._participant_id)
        if method in ("Step", "LeaseEvaluations"):
            request = parse_request(method, payload)
        if isinstance(request, LeaseEvaluationsRequest):
            attempt = functools.partial(self._slices, method, payload, view)
            return await lease_when_offered(request, attempt, self.changes)
        queue = self._queue(view, method) if _counts_generations(request) else None
        if len(payload) > quotas.PLAIN_REQUEST_BYTES and self._pool.is_contested():
            # A low priority does not slow what the database does with it, so these go one by one.
            queue = self._queues.get(self.share.principal, "large requests")
        async with queue.whole_calls if queue else nullcontext():
            reply = await self._slices(method, payload, view)
        entry.run_id = entry.run_id or reply.run_id
        if method == "GetAccess":  # Concatenating serialised messages merges their fields.
            return reply._replace(payload=reply.payload + self._page_address.SerializeToString())
        return reply

    async def _slices(self, method: str, payload: bytes, view: Watched) -> jobs.Reply:
        resumed: Continuation | None = None
        started, conflicts = time.monotonic(), 0
        while conflicts < _MOST_CONFLICTS:
            lasting = resumed is not None and time.monotonic() > started + _LASTING_SECONDS
            job = functools.partial(self._slice, method, payload, view, resumed, lasting)
            # A member's call goes on only to search, and the search is the whole group's.
            whose = view if resumed is None else Watched(view.run_id)
            queue = self._queue(whose, method) if TRAITS[method].changes_run else None
            try:
                outcome = await (queue.run(job) if queue else job())
            except ConflictError:
                pause = min(_FIRST_PAUSE_SECONDS * 2**conflicts, _LONGEST_PAUSE_SECONDS)
                await asyncio.sleep(random.uniform(0, pause))
                conflicts += 1
                continue
            if isinstance(outcome, jobs.Reply):
                return outcome
            resumed, conflicts = outcome, 0
        message = "other calls keep changing the run; retry with the same request_id"
        raise RefusalError(Code.UNAVAILABLE, "RUN_BUSY", message)

    async def _slice(
        self,
        method: str,
        payload: bytes,
        view: Watched,
        resumed: Continuation | None,
        lasting: bool,
    ) -> jobs.Reply | Continuation:
        if self._draining.is_set():
            message = "the server is shutting down; retry with the same request_id"
            raise RefusalError(Code.UNAVAILABLE, "SHUTTING_DOWN", message)
        try:
            return await self._pool.run(
                jobs.call,
                *(self._database_url, self._credential, method, payload, resumed),
                share=self.share,
                continued=resumed is not None,
                lasting=lasting,
                sheddable=TRAITS[method].sheddable,
            )
        finally:
            if TRAITS[method].changes_run:
                self.changes.check_soon(view)
                self.changes.check_soon(Watched(view.run_id))

    def _queue(self, view: Watched, method: str) -> RunQueue | None:
        """Each person's changes have their own queue, and wait for no search and nobody else."""
        run_id, member_id = (
            view if view.member_id != DEFAULT_PARTICIPANT_ID else Watched(view.run_id)
        )
        kind = "person" if TRAITS[method].precedes_searches else "search"
        # An outsider who had to queue for a run would learn that the run exists.
        is_outsider = self.share.subgroup not in ("", run_id)
        return (
            None if is_outsider else self._queues.get(self.share.principal, run_id, kind, member_id)
        )


def _counts_generations(request: Message | None) -> bool:
    """Such Steps run one after another, so that each ends where it would have ended alone."""
    if not isinstance(request, StepRequest):
        return False
    return request.generations > 0 and not (request.stop_asking or request.stop_searching)
