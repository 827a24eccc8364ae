"""LeaseEvaluations' wait: a sequence of attempts that holds no job process in between."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from bcemo.v1 import evaluation_service_pb2 as pb
from bcemo.v1.run_pb2 import RUN_STATE_FINISHED
from bcemo_server.identities import Watched
from bcemo_server.service.validation.lease_terms import wait_seconds
from bcemo_server.transport.calls.changes import Changes
from bcemo_server.transport.processes.jobs import Reply

# A lease that expires or is given back changes no revision, so only another attempt finds it.
_RETRY_SECONDS = 0.5


async def lease_when_offered(
    request: pb.LeaseEvaluationsRequest, attempt: Callable[[], Awaitable[Reply]], changes: Changes
) -> Reply:
    loop = asyncio.get_running_loop()
    deadline = loop.time() + wait_seconds(request)
    was_paused = None
    while True:
        reply = await attempt()
        if (left := deadline - loop.time()) <= 0:
            return reply
        response = pb.LeaseEvaluationsResponse.FromString(reply.payload)
        run = response.run
        if response.candidates or run.state == RUN_STATE_FINISHED:
            return reply
        if run.paused and was_paused is False:  # So that an idle worker hears of it.
            return reply
        was_paused = run.paused
        may_get_some = run.batch_size and not run.paused
        with suppress(TimeoutError):
            async with asyncio.timeout(min(left, _RETRY_SECONDS) if may_get_some else left):
                await changes.after(Watched(run.id), run.revision)
