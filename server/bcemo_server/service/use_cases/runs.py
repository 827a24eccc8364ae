"""Creating, reading, listing and deleting runs."""

import secrets
from contextlib import closing

from msgspec.structs import replace

from bcemo.v1 import run_service_pb2 as pb
from bcemo_server.engine.generations.starting import start
from bcemo_server.engine.people.roster import Group, Roster
from bcemo_server.errors import over_quota
from bcemo_server.service.context import Call
from bcemo_server.service.messages import groups, paging, replies
from bcemo_server.service.messages.pictures import read_row_pictures
from bcemo_server.service.messages.problems.specs import read_problem
from bcemo_server.service.messages.problems.starting_solutions import read_starting_solutions
from bcemo_server.service.messages.settings import read_settings
from bcemo_server.service.repository import checked_run_id
from bcemo_server.service.use_cases.inheriting import inherited_log
from bcemo_server.service.validation import checks, quotas
from bcemo_server.service.validation.labels import read_labels
from bcemo_server.service.validation.request_ids import receipt_for
from bcemo_server.store.clock import now
from bcemo_server.store.groups import enrolled
from bcemo_server.store.records import RunRecord
from bcemo_server.store.runs.listing import Filter


def create_run(call: Call, request: pb.CreateRunRequest) -> pb.CreateRunResponse:
    receipt = receipt_for(request.request_id, request)
    if receipt and (earlier := call.runs.store.created_by(call.grant.principal, receipt)):
        return pb.CreateRunResponse(run=replies.run_message(earlier))
    source = request
    if request.HasField("table_file"):  # The reader's import would slow every other first question.
        from bcemo_server.service.use_cases.tables.uploads import read_table_file

        source = read_table_file(request)
    name = checks.text("display_name", request.display_name) or source.display_name
    labels = read_labels(request.labels)
    spec, problem = read_problem(source.problem)
    settings = read_settings(request.settings, problem)
    members, roster = enrolled(groups.read_participants(request.participants), Roster(), now())
    settings = replace(settings, group=groups.read_group(request.settings, bool(members)))
    starting, given = read_starting_solutions(request.starting_solutions, problem, settings)
    log = inherited_log(call, request.answers_from_run_id, problem.schema, settings)
    state = start(problem, settings, starting, log)
    state = replace(state, group=Group(roster)) if settings.group else state
    record = RunRecord.new(secrets.token_hex(8), call.grant.principal, name, now(), problem, state)
    record = replace(record, labels=labels)
    run = replies.run_message(record)
    if (size := run.ByteSize()) > quotas.RUN_BYTES:
        raise over_quota("problem", "bytes of names, choices and formulas", size, quotas.RUN_BYTES)
    pictures = read_row_pictures("problem.table.rows", source.problem.table.rows)
    call.runs.create(record, spec, problem, state, receipt, given, pictures, members)
    return pb.CreateRunResponse(run=run)


def get_run(call: Call, request: pb.GetRunRequest) -> pb.GetRunResponse:
    return pb.GetRunResponse(run=replies.run_message(call.runs.record(request.run_id)))


def list_runs(call: Call, request: pb.ListRunsRequest) -> pb.ListRunsResponse:
    size = paging.page_size(request.page_size, default=100, most=1000)
    before = (
        paging.position(request.page_token, tuple[paging.Count, paging.RunId])
        if request.page_token
        else None
    )
    wanted = Filter(checks.text("search", request.search).strip(), read_labels(request.labels))
    with closing(call.runs.store.records(call.grant, before, size, wanted)) as records:
        page = paging.fitting(map(replies.run_message, records))
    response = pb.ListRunsResponse(runs=page)
    if page:
        last = page[-1].create_time.ToMicroseconds(), page[-1].id
        if list(call.runs.store.records(call.grant, last, 1, wanted)):
            response.next_page_token = paging.token(last)
    return response


def delete_run(call: Call, request: pb.DeleteRunRequest) -> pb.DeleteRunResponse:
    call.runs.store.delete(checked_run_id(request.run_id))
    return pb.DeleteRunResponse()
