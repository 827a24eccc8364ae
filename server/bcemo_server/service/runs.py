"""Creating, reading, listing and deleting runs."""

import secrets
from contextlib import closing

from bcemo.v1 import run_service_pb2 as pb
from bcemo_server.engine import evolution
from bcemo_server.engine.standings import FIRST_PAGE
from bcemo_server.errors import Code, RefusalError, over_limit
from bcemo_server.service import checks, limits, paging, replies
from bcemo_server.service.inheriting import inherited_log
from bcemo_server.service.read_known import read_known
from bcemo_server.service.read_problem import read_problem
from bcemo_server.service.repository import (
    Repository,
    check_repeat,
    checked_run_id,
    now,
    receipt_for,
)
from bcemo_server.service.settings_messages import read_settings
from bcemo_server.store.grants import Grant
from bcemo_server.store.records import RunRecord

_MOST_SOLUTIONS_IN_A_PAGE = 20_000


def create_run(
    runs: Repository, request: pb.CreateRunRequest, grant: Grant
) -> pb.CreateRunResponse:
    receipt = receipt_for(request.request_id, request)
    if receipt and (earlier := runs.store.created_by(grant.principal, receipt.request_id)):
        check_repeat(receipt, earlier[1])
        return pb.CreateRunResponse(run=replies.run_message(earlier[0]))
    name = checks.text("display_name", request.display_name)
    spec, problem = read_problem(request.problem)
    settings = read_settings(request.settings, problem)
    known = read_known(request.starting_solutions, problem, settings)
    log = inherited_log(runs, request.answers_from_run_id, problem.outline)
    state = evolution.start(problem, settings, known, log)
    record = RunRecord.new(secrets.token_hex(8), grant.principal, name, now(), problem, state)
    run = replies.run_message(record)
    if (size := run.ByteSize()) > limits.RUN_BYTES:
        raise over_limit("problem", "bytes of names, choices and formulas", size, limits.RUN_BYTES)
    runs.create(record, spec, problem, state, receipt)
    return pb.CreateRunResponse(run=run)


def get_run(runs: Repository, request: pb.GetRunRequest) -> pb.GetRunResponse:
    return pb.GetRunResponse(run=replies.run_message(runs.record(request.run_id)))


def list_runs(runs: Repository, request: pb.ListRunsRequest, grant: Grant) -> pb.ListRunsResponse:
    size = paging.page_size(request.page_size, default=100, most=1000)
    before = (
        paging.position(request.page_token, tuple[paging.Count, paging.RunId])
        if request.page_token
        else None
    )
    with closing(runs.store.records(grant, before, size)) as records:
        page = paging.fitting(map(replies.run_message, records))
    response = pb.ListRunsResponse(runs=page)
    if page:
        last = page[-1].create_time.ToMicroseconds(), page[-1].id
        if list(runs.store.records(grant, last, 1)):
            response.next_page_token = paging.token(last)
    return response


def delete_run(runs: Repository, request: pb.DeleteRunRequest) -> pb.DeleteRunResponse:
    runs.store.delete(checked_run_id(request.run_id))
    return pb.DeleteRunResponse()


def get_population(runs: Repository, request: pb.GetPopulationRequest) -> pb.GetPopulationResponse:
    size = paging.page_size(request.page_size, FIRST_PAGE, most=_MOST_SOLUTIONS_IN_A_PAGE)
    record, first = runs.store.first_page(checked_run_id(request.run_id))
    revision = record.summary.progress.revision
    start = _page_start(request.page_token, record.id, revision) if request.page_token else 0
    if min(start + size, first.population_size) <= len(first):
        page = first.part(start, start + size)
    else:
        standings = runs.standings(record.id, revision)
        page = standings.page(standings.rows(start, start + size), runs.problem(record.id))
    ranked = replies.ranked_solutions(page, record.outline)
    solutions = paging.fitting(ranked, limits.SOLUTIONS_BYTES)  # Interact sends the run with them.
    end = start + len(solutions)
    token = paging.token((record.id, revision, end)) if end < first.population_size else ""
    return pb.GetPopulationResponse(solutions=solutions, next_page_token=token, revision=revision)


def _page_start(page_token: str, run_id: str, revision: int) -> int:
    token_run_id, token_revision, start = paging.position(
        page_token, tuple[str, paging.Count, paging.Count]
    )
    if token_run_id != run_id:
        raise paging.foreign_token()
    if token_revision != revision:
        message = "the ranking has changed since the previous page; start again from the first"
        raise RefusalError(Code.ABORTED, "RANKING_CHANGED", message)
    return int(start)
