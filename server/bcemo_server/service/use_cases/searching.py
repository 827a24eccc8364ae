"""Step and GetQuery, which search in short slices and commit each one."""

import math
import time

from msgspec.structs import replace

from bcemo.v1 import run_service_pb2 as pb
from bcemo_server.engine import schedule
from bcemo_server.engine.generations.local import LocalSearch
from bcemo_server.engine.state import RunState, is_pause_due, open_batch
from bcemo_server.errors import Code, RefusalError
from bcemo_server.service.calls import Continuation
from bcemo_server.service.context import Call
from bcemo_server.service.messages import replies
from bcemo_server.service.repository import Repository
from bcemo_server.service.simulators import surrogate_search
from bcemo_server.service.simulators.external_search import ExternalSearch, with_results_so_far
from bcemo_server.service.simulators.pictures import with_pictures
from bcemo_server.service.validation import checks
from bcemo_server.service.validation.request_ids import receipt_for
from bcemo_server.store.clock import now
from bcemo_server.store.records import RunRecord

# The clock decides only where a search is cut, which never changes its result.
_SHORTEST_SLICE_SECONDS = 0.1
_LONGEST_SLICE_SECONDS = 10  # Well within a client's timeout, which each commit starts anew.
_COMMITTED_BYTES_A_SECOND = 2_000_000  # A larger state is committed less often.


def step(call: Call, request: pb.StepRequest) -> pb.StepResponse | Continuation:
    most_generations = None
    if request.HasField("generations"):
        most_generations = checks.between("generations", request.generations, 0, 2**31 - 1)
    receipt = receipt_for(request.request_id, request)
    loaded = call.runs.load(request.run_id, receipt)
    state = loaded.state
    if earlier := loaded.receipt or call.resumed:
        target = earlier.target_generation
        if call.resumed and target and target > earlier.reached_generation:
            # What other calls have searched since the last slice does not count towards this one.
            target += state.progress.generation - earlier.reached_generation
        goal = Continuation(target, earlier.opened_query_count)
    else:
        target = None if most_generations is None else state.progress.generation + most_generations
        goal = Continuation(target, _opened_query_count(state))
        if request.stop_searching:
            state = _finished_now(call.runs, loaded.record, state)
        elif request.stop_asking:
            state = schedule.stop_asking(state)
    done, searches = False, state is loaded.state
    # stop_asking is committed before any search, since a slow commit could keep losing conflicts to
    # another replica's search.
    if searches:
        state, done = _search(call.runs, request.run_id, state, goal)
    goal = goal._replace(reached_generation=state.progress.generation)
    if done:
        goal = Continuation(target_generation=0)  # So that a late retry searches no further.
    receipt = receipt and replace(
        receipt,
        target_generation=goal.target_generation,
        opened_query_count=goal.opened_query_count,
        reached_generation=goal.reached_generation,
    )
    record = call.runs.commit(loaded, state, receipt, yields=searches)
    return pb.StepResponse(run=replies.run_message(record)) if done else goal


def _finished_now(runs: Repository, record: RunRecord, state: RunState) -> RunState:
    if state.progress.is_finished:
        return schedule.stop_asking(state)  # A group that has finished may not be closed yet.
    if record.schema.external:
        state = with_results_so_far(runs, record.id, state)
    if not len(state.population):
        message = "no evaluation has succeeded yet, so there is no best so far"
        raise RefusalError(Code.FAILED_PRECONDITION, "NO_RESULT_YET", message, "stop_searching")
    return schedule.finished_now(state)


def get_query(call: Call, request: pb.GetQueryRequest) -> pb.GetQueryResponse | Continuation:
    record = call.runs.record(request.run_id)
    if can_advance(call.runs, record):
        record, done = advance(call.runs, record.id)
        if not done:
            return Continuation()
    return query_response(call.runs, record)


def query_response(runs: Repository, record: RunRecord) -> pb.GetQueryResponse:
    if query := replies.query_message(record):
        query = with_pictures(runs, record, query)
    return pb.GetQueryResponse(query=query, run=replies.run_message(record))


def can_advance(runs: Repository, record: RunRecord) -> bool:
    """Whether the run waits for neither a person nor a worker."""
    progress = record.summary.progress
    if record.summary.settings.uses_surrogate:
        is_due = record.may_search and is_pause_due(record.summary.settings, progress)
        return is_due or surrogate_search.has_news(runs, record)
    batch = open_batch(record.summary.settings, progress)
    return record.may_search and not (
        batch and runs.store.candidates.is_awaited(record.id, batch, now())
    )


def advance(runs: Repository, run_id: str) -> tuple[RunRecord, bool]:
    """The run after one committed slice of an unlimited search, and whether that is over."""
    loaded = runs.load(run_id)
    state, done = _search(runs, run_id, loaded.state, Continuation())
    return runs.commit(loaded, state, None, yields=True), done


def _search(
    runs: Repository, run_id: str, state: RunState, goal: Continuation
) -> tuple[RunState, bool]:
    """The state after one slice, and whether the search is over."""
    if state.settings.uses_surrogate:
        return state if state.progress.is_finished else with_results_so_far(
            runs, run_id, state
        ), True
    search, deadline = None, math.inf
    while _is_short_of(state, goal):
        if schedule.is_at_pause(state):
            state = schedule.next_revision(state)
            continue
        if search is None:
            search = _driver(runs, run_id, state)
            deadline = time.monotonic() + _slice_seconds(state)
        elif time.monotonic() > deadline:
            return state, False
        before, state = state, search.next_generation(state)
        if state is before:
            break
    return state, True


def _slice_seconds(state: RunState) -> float:
    size = 8 * state.population.solutions.width() * state.settings.population_size
    return min(
        max(size / _COMMITTED_BYTES_A_SECOND, _SHORTEST_SLICE_SECONDS), _LONGEST_SLICE_SECONDS
    )


def _driver(runs: Repository, run_id: str, state: RunState) -> LocalSearch | ExternalSearch:
    if (problem := runs.problem(run_id)).schema.external:
        return ExternalSearch(runs, run_id, state.settings)
    return LocalSearch(problem, state.settings)


def _is_short_of(state: RunState, goal: Continuation) -> bool:
    return (
        state.may_search
        and (goal.target_generation is None or state.progress.generation < goal.target_generation)
        and goal.opened_query_count in (None, _opened_query_count(state))
    )


def _opened_query_count(state: RunState) -> int:
    return state.sole_participant.counts.opened
