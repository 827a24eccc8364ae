"""ListEvaluations, ExportEvaluations and GetEvaluationStatus."""

from collections.abc import Generator
from contextlib import closing
from itertools import islice
from typing import Annotated

import msgspec

from bcemo.v1 import evaluation_service_pb2 as pb
from bcemo_formats.exports import evaluations
from bcemo_server.identities import Role
from bcemo_server.service.context import Call
from bcemo_server.service.messages import paging, replies
from bcemo_server.service.messages.evaluations import evaluation_messages
from bcemo_server.service.simulators import activity, exporting, progress
from bcemo_server.service.use_cases.evaluations.evaluating import external_record
from bcemo_server.service.validation import quotas
from bcemo_server.service.wording.evaluations import headline_and_detail
from bcemo_server.store.clock import now
from bcemo_server.store.records import RunRecord

_Names = Annotated[list[str], msgspec.Meta(max_length=evaluations.MOST_ATTRIBUTE_COLUMNS)]


def list_evaluations(call: Call, request: pb.ListEvaluationsRequest) -> pb.ListEvaluationsResponse:
    size = paging.page_size(request.page_size, default=1000, most=quotas.POPULATION)
    record = external_record(call.runs, request.run_id)
    start = paging.start_within(record.id, request.page_token)
    with closing(_messages(call, record, start)) as messages:
        page = paging.fitting(islice(messages, size))
    end = start + len(page)
    token = paging.token((record.id, end)) if end < _count(call, record) else ""
    return pb.ListEvaluationsResponse(evaluations=page, next_page_token=token)


def export_evaluations(
    call: Call, request: pb.ExportEvaluationsRequest
) -> pb.ExportEvaluationsResponse:
    record = external_record(call.runs, request.run_id)
    # The token carries the attributes' names, so that every page has the first one's columns.
    start, names = _resumed(record, request.page_token) or (0, _attribute_names(call, record))
    sheet, count = exporting.Sheet(record.schema, names), _count(call, record)
    with closing(_messages(call, record, 0 if request.workbook else start)) as messages:
        if request.workbook:
            return pb.ExportEvaluationsResponse(workbook=sheet.workbook(messages, count))
        csv, written = sheet.csv_page(messages, is_first=start == 0)
    token = paging.token((record.id, start + written, names)) if start + written < count else ""
    return pb.ExportEvaluationsResponse(csv=csv, next_page_token=token)


def get_evaluation_status(
    call: Call, request: pb.GetEvaluationStatusRequest
) -> pb.GetEvaluationStatusResponse:
    record = external_record(call.runs, request.run_id)
    run = replies.run_message(record)
    status = activity.status_message(call.runs, record, run, now())
    status.headline, status.detail = headline_and_detail(status, run)
    status.owned = call.grant.role is Role.OWNER
    if not status.owned:
        status.ClearField("latest_failure")
    curves = progress.progress_message(call.runs, record)
    return pb.GetEvaluationStatusResponse(status=status, progress=curves, run=run)


def _count(call: Call, record: RunRecord) -> int:
    starting_count = call.runs.store.evaluations.tally(record.id).starting_count
    return starting_count + record.summary.progress.proposed_count


def _messages(call: Call, record: RunRecord, start: int) -> Generator[pb.Evaluation, None, None]:
    """From that place in the listing on, as the caller may see them."""
    store, problem, time = call.runs.store.evaluations, call.runs.problem(record), now()
    starting_count = store.tally(record.id).starting_count
    with closing(store.as_offered(record.id, start - starting_count, time)) as rows:
        for message in evaluation_messages(rows, problem, starting_count, time):
            if call.grant.role is not Role.OWNER:
                for field in ("label", "failure", "attributes"):
                    message.ClearField(field)
            yield message


def _resumed(record: RunRecord, page_token: str) -> tuple[int, list[str]] | None:
    if not page_token:
        return None
    run_id, start, names = paging.position(page_token, tuple[str, paging.Count, _Names])
    if run_id != record.id:
        raise paging.foreign_token()
    return start, names


def _attribute_names(call: Call, record: RunRecord) -> list[str]:
    if call.grant.role is not Role.OWNER:
        return []
    with closing(call.runs.store.evaluations.as_offered(record.id, -quotas.POPULATION, 0)) as rows:
        return evaluations.attribute_columns(one.result.attributes for one in rows if one.result)
