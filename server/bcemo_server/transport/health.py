"""Whether this server should be sent calls: its database answers, and it is not stopping."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

import structlog
from grpc_health.v1 import health
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse

from bcemo_server.errors import RefusalError
from bcemo_server.service.calls import SERVICES
from bcemo_server.transport import metrics

_CHECK_SECONDS = 1
_LONGEST_CHECK_SECONDS = 10

log = structlog.get_logger()


class Health:
    def __init__(self, check_database: Callable[[], Awaitable[None]]) -> None:
        self.servicer = health.aio.HealthServicer()
        self._check_database = check_database
        self._is_up = True

    async def is_serving(self) -> bool:
        reply = await self.servicer.Check(HealthCheckRequest(), None)  # type: ignore[arg-type]
        return reply.status == HealthCheckResponse.SERVING

    @asynccontextmanager
    async def watched(self) -> AsyncIterator[None]:
        await self._publish()
        watching = asyncio.create_task(self._watch())
        try:
            yield
        finally:
            watching.cancel()
            await self.servicer.enter_graceful_shutdown()

    async def _watch(self) -> None:
        check = None
        while True:
            await asyncio.sleep(_CHECK_SECONDS)
            # A check that hangs is waited for again, or each would take one more worker.
            check = check or asyncio.create_task(self._trouble())
            await asyncio.wait([check], timeout=_LONGEST_CHECK_SECONDS)
            trouble = "it does not answer"
            if check.done():
                trouble, check = check.result(), None
            if self._is_up != (not trouble):
                self._is_up = not trouble
                await self._publish()
                if trouble:
                    log.error("database lost", cause=trouble)
                else:
                    log.info("database back")

    async def _trouble(self) -> str:
        try:
            await self._check_database()
        except RefusalError as refusal:
            return refusal.cause or refusal.message
        except Exception as fault:
            return str(fault)
        return ""

    async def _publish(self) -> None:
        metrics.DATABASE_UP.set(self._is_up)
        status = HealthCheckResponse.SERVING if self._is_up else HealthCheckResponse.NOT_SERVING
        for name in ("", *(service.full_name for service in SERVICES)):
            await self.servicer.set(name, status)
