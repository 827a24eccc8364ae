"""GroupService's calls that change who takes part, and on what terms."""

import hashlib
from collections.abc import Sequence

from msgspec.structs import replace

from bcemo.v1 import group_service_pb2 as pb
from bcemo_server.engine import schedule, updates
from bcemo_server.engine.groups.limits import with_limits_of
from bcemo_server.errors import Code, RefusalError, invalid, over_quota, quoted
from bcemo_server.identities import Grant, Role
from bcemo_server.service.context import Call
from bcemo_server.service.groups.own_runs import OwnRuns, closed
from bcemo_server.service.messages import groups, replies
from bcemo_server.service.repository import Repository
from bcemo_server.service.validation import checks, quotas
from bcemo_server.service.validation.request_ids import receipt_for
from bcemo_server.store.clock import now
from bcemo_server.store.groups import Locked
from bcemo_server.store.records import Member, RunRecord

_SHORTEST_JOIN_ID = 20  # Whoever could guess a request id could take that person's place.


def add_participants(call: Call, request: pb.AddParticipantsRequest) -> pb.AddParticipantsResponse:
    run_id = group_record(call.runs, request.run_id).id
    wanted = groups.read_participants(request.participants, required=True)
    with call.runs.groups.locked(run_id, now()) as group:
        added = _absent(wanted, group)
        if (count := group.roster.turnout.members + len(added)) > quotas.PARTICIPANTS:
            raise over_quota("participants", "in the run", count, quotas.PARTICIPANTS)
        group.add(added)
    return pb.AddParticipantsResponse(run=replies.run_message(call.runs.record(run_id)))


def update_participant(
    call: Call, request: pb.UpdateParticipantRequest
) -> pb.UpdateParticipantResponse:
    run_id = group_record(call.runs, request.run_id).id
    member_id = checks.text("participant_id", request.participant_id, required=True)
    with call.runs.groups.locked(run_id, now()) as group:
        member = group.member(member_id)
        name = member.display_name
        if request.HasField("display_name"):
            name = checks.text("display_name", request.display_name).strip() or member_id
        group.change(member, name, groups.read_weight(request, member.weight))
    return pb.UpdateParticipantResponse(run=replies.run_message(call.runs.record(run_id)))


def remove_participant(
    call: Call, request: pb.RemoveParticipantRequest
) -> pb.RemoveParticipantResponse:
    run_id = group_record(call.runs, request.run_id).id
    member_id = checks.text("participant_id", request.participant_id, required=True)
    loaded = call.runs.load(run_id)
    # A new revision even without limits, so that one which they are setting just now is refused.
    settings = with_limits_of(loaded.state.settings, member_id, ())
    state = updates.update(loaded.state, settings, call.runs.problem(loaded.record))
    if state is loaded.state:
        state = state.with_progress(revision=state.progress.revision + 1)
    problem, time = call.runs.problem(loaded.record), now()
    call.runs.store.commit(
        loaded,
        state,
        problem,
        None,
        time,
        also=lambda to: Locked(to, run_id, time).remove(member_id),
    )
    return pb.RemoveParticipantResponse(run=replies.run_message(call.runs.record(run_id)))


def update_group(call: Call, request: pb.UpdateGroupRequest) -> pb.UpdateGroupResponse:
    receipt = receipt_for(request.request_id, request)
    loaded = call.runs.load(group_record(call.runs, request.run_id).id, receipt)
    state, record = loaded.state, loaded.record
    if not loaded.receipt:
        assert state.settings.group is not None
        terms = groups.read_terms(request, state.settings.group)
        if terms.rule is not state.settings.group.rule:
            state = state.with_new_aim()
        if request.reopen:
            state = schedule.reopened(state)
        if state is not loaded.state or terms != state.settings.group:
            state = replace(state, settings=replace(state.settings, group=terms))
            state = state.with_progress(revision=state.progress.revision + 1)
        record = call.runs.commit(loaded, state, receipt)
    return pb.UpdateGroupResponse(run=replies.run_message(record))


def join_run(call: Call, request: pb.JoinRunRequest) -> pb.JoinRunResponse:
    """The member's id follows from the request's, so a repeat after a crash adds nobody."""
    run_id = group_record(call.runs, request.run_id).id
    name = checks.text("display_name", request.display_name, required=True).strip()
    if len(checks.text("request_id", request.request_id)) < _SHORTEST_JOIN_ID:
        rule = f"must have at least {_SHORTEST_JOIN_ID} characters and be random, such as a UUID"
        raise invalid("request_id", rule)
    member = Member(hashlib.sha256(request.request_id.encode()).hexdigest()[:16], name)
    # The request id itself is not stored, since the secret follows from it.
    receipt = receipt_for(member.id, request, scope="join ")
    with call.runs.groups.locked(run_id, now()) as group:
        if not (group.has_receipt(receipt) or group.named([member.id])):
            _check_joinable(group)
            group.add([member])
    record, secret = OwnRuns(call.runs, member.id).record(run_id), ""
    if not call.grant.is_anonymous:
        grant = Grant(call.grant.principal, Role.DECISION_MAKER, run_id, participant_id=member.id)
        key = call.minting_key + request.request_id.encode()
        _, secret = call.runs.store.tokens.issue(grant, now(), None, receipt, key, name)
    run = replies.run_message(record)
    return pb.JoinRunResponse(participant=run.participant, secret=secret, run=run)


def group_record(runs: Repository, run_id: str) -> RunRecord:
    if (record := runs.record(run_id)).roster is None:
        message = "the run is for one person; create one with participants, or open_to_join"
        raise RefusalError(Code.FAILED_PRECONDITION, "NOT_A_GROUP", message)
    return record


def _absent(wanted: Sequence[Member], group: Locked) -> list[Member]:
    present = group.named([member.id for member in wanted])
    for i, member in enumerate(wanted):
        other = present.get(member.id, member)
        if (other.display_name, other.weight) != (member.display_name, member.weight):
            message = f"{quoted(member.id)} is taken; UpdateParticipant changes a name or weight"
            raise invalid(f"participants[{i}].id", message, "PARTICIPANT_EXISTS")
    return [member for member in wanted if member.id not in present]


def _check_joinable(group: Locked) -> None:
    terms = group.summary.settings.group
    assert terms is not None
    if group.summary.progress.has_stopped_asking:
        raise closed()
    if not terms.is_open_to_join:
        message = "the run is not open to join; ask its owner for a link of your own"
        raise RefusalError(Code.FAILED_PRECONDITION, "NOT_OPEN_TO_JOIN", message)
    if group.roster.turnout.members >= terms.max_participants:
        message = "the run has all the participants that it takes; ask its owner to raise that"
        raise RefusalError(Code.FAILED_PRECONDITION, "RUN_FULL", message)
