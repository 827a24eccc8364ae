"""A member's calls that also concern the group's run: those that search, and limits."""

from dataclasses import replace

from bcemo.v1 import run_service_pb2 as pb
from bcemo_server.engine import schedule, updates
from bcemo_server.engine.groups.limits import with_limits_of
from bcemo_server.engine.state import Phase
from bcemo_server.errors import invalid
from bcemo_server.identities import Role
from bcemo_server.service.calls import Continuation
from bcemo_server.service.context import Call
from bcemo_server.service.groups.own_runs import OwnRuns, closed
from bcemo_server.service.messages import replies
from bcemo_server.service.messages.problems.schemas import read_limits
from bcemo_server.service.use_cases import answering, changing, runs, searching
from bcemo_server.service.validation import checks
from bcemo_server.service.validation.request_ids import receipt_for
from bcemo_server.store.records import RunRecord

# Up to this size, a group's search is done within its members' calls, so that its owner need not
# be there. In a larger one that would make a turn depend on the number of the others.
_LARGEST_COMMITTEE = 24
_OWN_FIELDS = {"run_id", "request_id", "participant_id", "limits", "more_queries"}


def get_query(call: Call, request: pb.GetQueryRequest) -> pb.GetQueryResponse | Continuation:
    own = _own(call)
    record, group = own.records(request.run_id, commits=True)
    if _should_search(own, record, group):
        # The transport queues a continued call with the run's other searches.
        if not (call.resumed and searching.advance(own.group, group.id)[1]):
            return Continuation()
        record, _ = own.records(request.run_id, commits=True)
    return searching.query_response(own, record)


def submit_preference(
    call: Call, request: pb.SubmitPreferenceRequest
) -> pb.SubmitPreferenceResponse:
    response = answering.submit_preference(call, request)
    _own(call).refit_panel()
    return response


def step(call: Call, request: pb.StepRequest) -> pb.StepResponse | Continuation:
    """Either way of stopping ends only the member's own queries."""
    own, search = _own(call), pb.StepRequest(run_id=request.run_id)
    if request.HasField("generations"):
        search.generations = checks.between("generations", request.generations, 0, 2**31 - 1)
    if (request.stop_asking or request.stop_searching) and not call.resumed:
        loaded = own.load(request.run_id, receipt := receipt_for(request.request_id, request))
        if not (loaded.receipt or loaded.record.is_closed):
            own.commit(loaded, schedule.stop_asking(loaded.state), receipt)
    record, group = own.records(request.run_id, commits=True)
    if _should_search(own, record, group):
        outcome = searching.step(replace(call, runs=own.group), search)
        if isinstance(outcome, Continuation):
            return outcome
        record, _ = own.records(request.run_id, commits=True)
    return pb.StepResponse(run=replies.run_message(record))


def update_run(call: Call, request: pb.UpdateRunRequest) -> pb.UpdateRunResponse:
    for field, _ in request.ListFields():
        if field.name not in _OWN_FIELDS:
            raise invalid(field.name, "is the whole group's, so leave out participant_id")
    if request.HasField("more_queries"):
        if request.HasField("limits"):
            raise invalid("more_queries", "cannot be combined with a participant's limits")
        return changing.update_run(call, request)
    if request.HasField("limits"):
        _set_limits(_own(call), request, is_owner=call.grant.role is Role.OWNER)
    return pb.UpdateRunResponse(run=replies.run_message(call.runs.record(request.run_id)))


def list_runs(call: Call, request: pb.ListRunsRequest) -> pb.ListRunsResponse:
    response = runs.list_runs(call, request)
    for run in response.runs:
        run.CopyFrom(replies.run_message(call.runs.record(run.id)))
    return response


def _set_limits(own: OwnRuns, request: pb.UpdateRunRequest, is_owner: bool) -> None:
    """They are stored with the group's run, and the member's own catches up when it is read."""
    receipt = receipt_for(request.request_id, request, own.receipt_scope)
    loaded = own.group.load(request.run_id, receipt)
    record, _ = own.groups.record(request.run_id, own.member_id)  # Refuses one who was removed.
    if loaded.receipt:
        return
    if loaded.record.is_closed and not is_owner:
        raise closed()
    limits = read_limits(request.limits, record.schema.objectives)
    settings = with_limits_of(loaded.state.settings, own.member_id, limits)
    state = updates.update(loaded.state, settings, own.problem(loaded.record))
    own.group.commit(loaded, state, receipt)


def _should_search(own: OwnRuns, record: RunRecord, group: RunRecord) -> bool:
    """A simulator's workers move its search on by themselves."""
    assert group.roster is not None
    is_waiting = record.summary.progress.phase is Phase.INITIAL_SEARCH
    is_small = group.roster.turnout.members <= _LARGEST_COMMITTEE and not group.schema.external
    return (is_waiting or is_small) and searching.can_advance(own.group, group)


def _own(call: Call) -> OwnRuns:
    assert isinstance(call.runs, OwnRuns)
    return call.runs
