"""Creating, reading, listing and deleting runs."""

import secrets
from contextlib import closing

from bcemo.v1 import run_service_pb2 as pb
from bcemo_server.engine import evolution
from bcemo_server.errors import over_limit
from bcemo_server.service import checks, limits, paging, replies
from bcemo_server.service.clock import now
from bcemo_server.service.inheriting import inherited_log
from bcemo_server.service.read_known import read_known
from bcemo_server.service.read_problem import read_problem
from bcemo_server.service.receipts import check_repeat, receipt_for
from bcemo_server.service.repository import Repository, checked_run_id
from bcemo_server.service.settings_messages import read_settings
from bcemo_server.store.grants import Grant
from bcemo_server.store.records import RunRecord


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
