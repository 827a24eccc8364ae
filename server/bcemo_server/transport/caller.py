"""Carries a call through the workers, slice by slice, and logs how it ended."""

import asyncio
import time
from contextlib import AbstractAsyncContextManager, nullcontext
from weakref import WeakValueDictionary

import structlog
from google.protobuf.message import Message

from bcemo.v1.run_service_pb2 import StepRequest
from bcemo_server.errors import Code, RefusalError
from bcemo_server.service import limits
from bcemo_server.service.calls import METHODS, Unfinished, parse_request
from bcemo_server.transport import worker
from bcemo_server.transport.pool import Pool

_CHANGING = frozenset({"GetQuery", "SubmitPreference", "Step"})

log = structlog.get_logger()


class Caller:
    def __init__(self, pool: Pool, database_url: str) -> None:
        self._pool = pool
        self._database_url = database_url
        self._locks: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()
        self._draining = False

    def drain(self) -> None:
        """Ends long searches after their current slice; their callers can retry."""
        self._draining = True

    async def call(self, method: str, payload: bytes) -> bytes:
        """The serialised reply. Every failure is a RefusalError that is fit to show."""
        started = time.perf_counter()
        run_id, entry = "", {"code": "CANCELLED"}
        try:
            request = None
            if "run_id" in METHODS[method].input_type.fields_by_name:
                request = parse_request(method, payload)
            run_id = getattr(request, "run_id", "")[: limits.NAME_LENGTH]
            async with self._lock("whole", run_id, _counts_generations(request)):
                reply = await self._slices(method, payload, run_id)
        except RefusalError as refusal:
            entry = {"code": refusal.code.name, "reason": refusal.reason}
            raise
        except Exception:
            entry = {"code": Code.INTERNAL.name}
            log.exception("fault", method=method, run_id=run_id)
            message = "the server failed; its log has the details"
            raise RefusalError(Code.INTERNAL, "SERVER_FAULT", message) from None
        else:
            run_id, entry = run_id or reply.run_id, {"code": "OK"}
            return reply.payload
        finally:
            milliseconds = round((time.perf_counter() - started) * 1000, 1)
            log.info("call", method=method, run_id=run_id, **entry, milliseconds=milliseconds)

    async def _slices(self, method: str, payload: bytes, run_id: str) -> worker.Reply:
        resumed: Unfinished | None = None
        while True:
            # The revision guard keeps a run right; taking turns only spares work that would lose.
            async with self._lock("slice", run_id, method in _CHANGING):
                if self._draining:
                    message = "the server is shutting down; retry with the same request_id"
                    raise RefusalError(Code.UNAVAILABLE, "SHUTTING_DOWN", message)
                outcome = await self._pool.run(
                    worker.call, self._database_url, method, payload, resumed
                )
            if isinstance(outcome, worker.Reply):
                return outcome
            resumed = outcome

    def _lock(self, purpose: str, run_id: str, needed: bool) -> AbstractAsyncContextManager[None]:
        return (
            self._locks.setdefault((purpose, run_id), asyncio.Lock()) if needed else nullcontext()
        )


def _counts_generations(request: Message | None) -> bool:
    """Such Steps go one after another, or two at once would both count the same generations."""
    return isinstance(request, StepRequest) and request.generations > 0 and not request.stop_asking
