"""Step and GetQuery, which search in short slices and commit each one."""

import math
import time

from msgspec.structs import replace

from bcemo.v1 import run_service_pb2 as pb
from bcemo_server.engine import schedule
from bcemo_server.engine.evolution import LocalSearch
from bcemo_server.engine.state import RunState, Status
from bcemo_server.service import checks, replies
from bcemo_server.service.calls import Unfinished
from bcemo_server.service.repository import Repository, receipt_for

# The clock decides only where a search is cut, which never changes its result.
SLICE_SECONDS = 0.1


def step(
    runs: Repository, request: pb.StepRequest, resumed: Unfinished | None = None
) -> pb.StepResponse | Unfinished:
    limit = None
    if request.HasField("generations"):
        limit = checks.between("generations", request.generations, 0, 2**31 - 1)
    receipt = receipt_for(request.request_id, request)
    loaded = runs.load(request.run_id, receipt)
    state = loaded.state
    if earlier := loaded.receipt or resumed:
        target = earlier.target_generation
    else:
        target = None if limit is None else state.progress.generation + limit
        if request.stop_asking:
            state = schedule.stop_asking(state)
    done = False
    if state is loaded.state:  # A stop is committed alone, so no other search can outrun it.
        state, done = _search(runs, request.run_id, state, target)
    if done and (target is None or state.progress.generation < target):
        # A late repeat must not search on past a query that has been answered meanwhile.
        target = state.progress.generation
    record = runs.commit(loaded, state, receipt and replace(receipt, target_generation=target))
    return pb.StepResponse(run=replies.run_message(record)) if done else Unfinished(target)


def get_query(
    runs: Repository, request: pb.GetQueryRequest, resumed: Unfinished | None = None
) -> pb.GetQueryResponse | Unfinished:
    record = runs.record(request.run_id)
    if record.summary.progress.status is Status.READY:
        loaded = runs.load(record.id)
        state, done = _search(runs, record.id, loaded.state, None)
        record = runs.commit(loaded, state, None)
        if not done:
            return Unfinished(None)
    query = replies.query_message(record.query, runs.problem(record.id)) if record.query else None
    return pb.GetQueryResponse(query=query, run=replies.run_message(record))


def _search(
    runs: Repository, run_id: str, state: RunState, target: int | None
) -> tuple[RunState, bool]:
    """The state after one slice, and whether the search is over."""
    search, deadline = None, math.inf
    while state.progress.status is Status.READY and (
        target is None or state.progress.generation < target
    ):
        if search is None:
            search = LocalSearch(runs.problem(run_id), state.settings)
            deadline = time.monotonic() + SLICE_SECONDS
        elif time.monotonic() > deadline:
            return state, False
        state = search.next_generation(state)
    return state, True
