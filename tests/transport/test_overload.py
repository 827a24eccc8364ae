import asyncio
import os
import time
from contextlib import ExitStack, aclosing

import pytest

from bcemo_server.errors import RefusalError
from bcemo_server.service import limits
from bcemo_server.transport.capacity import Capacity
from bcemo_server.transport.pool import Pool


@pytest.mark.parametrize("continued", [False, True])
def test_job_waits_only_so_long_and_only_behind_its_own_kind(continued):
    async def scenario():
        async with aclosing(Pool(1, longest_wait=0.01, long_job=60)) as pool:
            blocker = asyncio.create_task(pool.run(time.sleep, 60, continued=continued))
            await asyncio.sleep(0)
            with pytest.raises(RefusalError, match="overloaded"):
                await pool.run(os.getpid, continued=continued)
            assert await pool.run(os.getpid, continued=not continued) != os.getpid()
            blocker.cancel()

    asyncio.run(scenario())


def test_only_a_lasting_job_has_a_lower_priority():
    async def scenario():
        async with aclosing(Pool(1)) as pool:
            return [await pool.run(os.nice, 0, lasting=lasting) for lasting in (True, False)]

    assert asyncio.run(scenario()) == [min(os.nice(0) + 10, 19), os.nice(0)]


def test_large_requests_are_bounded_and_leave_room_for_small_ones():
    def hold(*sizes):
        with ExitStack() as held:
            for size in sizes:
                held.enter_context(capacity.taken(size, ""))

    capacity = Capacity(10)
    with pytest.raises(RefusalError, match="large requests"):
        hold(limits.OPEN_REQUEST_BYTES, 10**6)
    hold(limits.OPEN_REQUEST_BYTES, 100)


def test_tokens_of_one_run_cannot_crowd_out_others():
    capacity = Capacity(20)
    with capacity.taken(0, "run"), capacity.taken(0, "run"):
        with pytest.raises(RefusalError, match="tenth"), capacity.taken(0, "run"):
            pass
        with capacity.taken(0, "other"), capacity.taken(0, ""):
            pass
    with capacity.taken(0, "run"):
        pass
