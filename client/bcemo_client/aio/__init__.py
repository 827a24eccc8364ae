"""The asyncio client. It has the same methods as the blocking one, as coroutines.

For example:

    async with bcemo_client.aio.connect("host:50051") as client:
        run = await client.create_run(problem)
        async for query in run.queries():
            await query.choose(query.solutions[0])
        print((await run.finish()).variables)
"""

from bcemo_client.aio.client import AsyncClient, connect
from bcemo_client.aio.run import AsyncRun

__all__ = ["AsyncClient", "AsyncRun", "connect"]
