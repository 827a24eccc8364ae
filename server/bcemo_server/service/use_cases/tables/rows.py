"""ListRows and UpdateRows."""

import bisect
import secrets
from operator import attrgetter

from msgspec.structs import replace

from bcemo.v1 import table_service_pb2 as pb
from bcemo.v1.table_file_pb2 import TableChoices
from bcemo_formats.spreadsheets import choices, reading
from bcemo_server.engine import live_rows
from bcemo_server.engine.results.standings import Standings
from bcemo_server.engine.state import RunState
from bcemo_server.errors import Code, RefusalError, invalid, over_quota
from bcemo_server.problems.captions import unpacked
from bcemo_server.problems.tables.editing import Editor, Row, values_of
from bcemo_server.problems.tables.table import Table, TableSpec
from bcemo_server.service.context import Call
from bcemo_server.service.messages import paging, replies
from bcemo_server.service.messages.tables import row_changes, rows
from bcemo_server.service.use_cases.tables.uploads import read_upload
from bcemo_server.service.validation import checks, quotas
from bcemo_server.service.validation.request_ids import receipt_for
from bcemo_server.store.records import Loaded, RunRecord

_particulars = attrgetter(
    "exclusions", "keeps_gaps", "choices"
)  # What a table has beside its rows.


def list_rows(call: Call, request: pb.ListRowsRequest) -> pb.ListRowsResponse:
    size = paging.page_size(request.page_size, default=100, most=10_000)
    record = call.runs.record(request.run_id)
    spec = _table(call, record).spec
    places = _matching(spec, checks.text("search", request.search).strip())
    after = paging.start_within(record.id, request.page_token)  # The last row's number.
    start = bisect.bisect(places, after, key=spec.row_numbers.item)
    chosen = places[start : start + size]
    page = paging.fitting(
        rows.row_message(Row(unpacked(spec.packed_captions[place]), values))
        for place, values in zip(chosen, values_of(spec.values[chosen]), strict=True)
    )
    has_more = start + len(page) < len(places)
    token = paging.token((record.id, page[-1].row_number)) if has_more else ""
    return pb.ListRowsResponse(
        rows=page,
        next_page_token=token,
        total_size=len(places),
        choices=TableChoices.FromString(spec.choices) if spec.choices else None,
    )


def update_rows(call: Call, request: pb.UpdateRowsRequest) -> pb.UpdateRowsResponse:
    receipt = None if request.validate_only else receipt_for(request.request_id, request)
    loaded = call.runs.load(request.run_id, receipt)
    record = loaded.record
    if loaded.receipt:
        response = pb.UpdateRowsResponse.FromString(loaded.receipt.reply)
    else:
        read, notes = _with_file_read(request, _table(call, record).spec)
        table, state, response = _changed(call, loaded, read)
        response.notes.extend(notes)
        if not request.validate_only:
            receipt = receipt and replace(receipt, reply=response.SerializeToString())
            record = call.runs.commit(loaded, state, receipt, table=table)
    response.run.CopyFrom(replies.run_message(record))
    return response


def _with_file_read(
    request: pb.UpdateRowsRequest, spec: TableSpec
) -> tuple[pb.UpdateRowsRequest, list[str]]:
    """The request with a table in place of any spreadsheet, and the reader's notes."""
    if not request.HasField("table_file"):
        return request, []
    if request.add or request.correct or request.remove_ids or request.HasField("table"):
        raise invalid("table_file", "cannot be combined with add, correct, remove_ids or table")
    file, notes = request.table_file, []
    if not (chosen := file.choices).ByteSize():
        if not spec.choices:
            raise invalid("table_file.choices", "is required, since the run has no spreadsheet")
        chosen = choices.for_file(TableChoices.FromString(spec.choices), file.name)
        notes = list(filter(None, [choices.caution(chosen)]))
    read, remarks = read_upload(file, chosen)
    request = pb.UpdateRowsRequest(table=read.problem.table, validate_only=request.validate_only)
    return request, notes + reading.warnings(remarks)


def _changed(
    call: Call, loaded: Loaded, request: pb.UpdateRowsRequest
) -> tuple[Table | None, RunState, pb.UpdateRowsResponse]:
    """The new table unless it is the same as the old, the run's state with it, and the reply."""
    old, before = _table(call, loaded.record), loaded.state
    shown = live_rows.shown_rows(before, len(old.spec.values))
    editor = Editor(old.spec, shown, before.progress.revision)
    spec = rows.edited(request, old.spec, editor)
    if _particulars(spec) == _particulars(old.spec) and not (
        editor.changes or editor.renumbered_count
    ):
        explanation = "" if request.validate_only else "No row has changed."
        return None, before, pb.UpdateRowsResponse(explanation=explanation)
    table, store = _built(spec, loaded.record), call.runs.store.pictures
    pictures = rows.new_pictures(request, editor.changes, store.byte_count(loaded.record.id))
    after = live_rows.with_rows(before, table)
    response = row_changes.changes_message(editor.changes, table.schema)
    former = row_changes.leader(before, call.runs.standings(loaded.record, loaded), old)
    best = row_changes.leader(after, Standings.of(after), table)
    response.recommendation_changed = (former and former.id) != (best and best.id)
    lapsed = after.statements.lapsed_ids - before.statements.lapsed_ids
    response.lapsed_preference_ids.extend(sorted(lapsed, key=lambda name: (len(name), name)))
    if not request.validate_only:
        store.add(loaded.record.id, pictures)
        response.explanation = row_changes.explanation(response, best, before, after)
    return table, after, response


def _built(spec: TableSpec, record: RunRecord) -> Table:
    try:
        table = Table(replace(spec, edition=secrets.randbits(63)))
    except RefusalError as error:
        raise RefusalError(error.code, error.reason, f"the table {error.message}") from None
    size = replies.run_message(replace(record, schema=table.schema)).ByteSize()
    if size > quotas.RUN_BYTES:
        raise over_quota("", "bytes of names and left-out rows", size, quotas.RUN_BYTES)
    return table


def _table(call: Call, record: RunRecord) -> Table:
    if not isinstance(problem := call.runs.problem(record), Table):
        message = "the run's problem is not a table, so it has no rows"
        raise RefusalError(Code.FAILED_PRECONDITION, "NOT_A_TABLE", message)
    return problem


def _matching(spec: TableSpec, search: str) -> list[int]:
    """The places of the rows that the search finds, by number."""
    places: list[int] = spec.places().tolist()
    if not search:
        return places
    captions, folded = (
        (unpacked(spec.packed_captions[place]) for place in places),
        search.casefold(),
    )
    return [
        place
        for place, caption in zip(places, captions, strict=True)
        if folded in caption.label.casefold() or search in (caption.id, str(caption.row_number))
    ]
