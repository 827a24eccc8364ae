"""Moves a run on until it needs an answer: by searching, evaluating or waiting for workers."""

import time
from contextlib import aclosing
from typing import Any

from google.protobuf.descriptor import MethodDescriptor

from bcemo.v1 import run_service_pb2 as pb
from bcemo_client.aio import evaluations, streams
from bcemo_client.aio.handle import Handle, OnProgress, Pending, new_request_id
from bcemo_client.aio.worker_loop import WorkerLoop
from bcemo_client.models.query import Query
from bcemo_formats.documents import read_document

# Each progress report ends a Step, which commits the whole population. The interval between reports
# therefore grows with the population's size, within these bounds.
_FEWEST_SECONDS_BETWEEN_REPORTS, _MOST_SECONDS_BETWEEN_REPORTS = 0.2, 10
_NUMBERS_COMMITTED_A_SECOND = 250_000  # Each second of the interval pays for this many values.
_FIRST_STEP_GENERATIONS = 20
_MOST_STEP_GROWTH = 10  # A step is at most this many times as long as the one before.


async def next_query(handle: Handle, on_progress: OnProgress | None) -> Query[Pending] | None:
    if on_progress:
        await _search_in_steps(handle, on_progress)
    request = pb.GetQueryRequest(run_id=handle.info.id)
    while True:
        response = await _search(handle, handle.methods.GetQuery, request)
        if response.HasField("query"):
            return handle.query(response.query, handle.submit)
        if handle.info.state == "finished":
            return None
        await _await_evaluations(handle, on_progress)


async def step(
    handle: Handle, generations: int | None, stop_asking: bool = False, stop_searching: bool = False
) -> None:
    request = pb.StepRequest(
        run_id=handle.info.id,
        request_id=new_request_id(),
        stop_asking=stop_asking,
        stop_searching=stop_searching,
    )
    await _search(handle, handle.methods.Step, read_document({"generations": generations}, request))


async def _await_evaluations(handle: Handle, on_progress: OnProgress | None) -> None:
    if handle.worker:
        await WorkerLoop(handle, handle.worker, until_query=True).work(on_progress)
        return
    async with aclosing(streams.watch(handle)) as changes:
        async for info in changes:
            if info.state != "awaiting_evaluations":
                return
            evaluations.check_not_paused(handle)
            if on_progress:
                on_progress(info)


async def _search_in_steps(handle: Handle, on_progress: OnProgress) -> None:
    """Searches in steps whose length adapts, so that progress is reported at a steady rate."""
    info, generations = handle.info, _FIRST_STEP_GENERATIONS
    numbers = (info.settings.population_size or 0) * (len(info.variables) + len(info.objectives))
    interval = max(numbers / _NUMBERS_COMMITTED_A_SECOND, _FEWEST_SECONDS_BETWEEN_REPORTS)
    interval = min(interval, _MOST_SECONDS_BETWEEN_REPORTS)
    while handle.info.state == "ready":
        on_progress(handle.info)
        started = time.perf_counter()
        await step(handle, generations)
        speed_up = interval / (time.perf_counter() - started)
        generations = max(1, round(generations * min(speed_up, _MOST_STEP_GROWTH)))


async def _search(handle: Handle, method: MethodDescriptor, request: Any) -> Any:
    """Makes a call that searches. It may outlast the timeout while the run's revision advances."""

    async def is_progressing() -> bool:
        return handle.info.revision < (await handle.refresh()).revision

    return await handle.change(method, request, is_progressing=is_progressing)
