"""Whom a call on a group's run is about. A participant's privacy is decided here, and only here."""

from dataclasses import replace
from typing import Any

from google.protobuf.message import Message

from bcemo_server.errors import Code, RefusalError, invalid
from bcemo_server.identities import DEFAULT_PARTICIPANT_ID, Role
from bcemo_server.service.context import Call
from bcemo_server.service.groups.own_runs import OwnRuns
from bcemo_server.service.methods import TRAITS, Subject
from bcemo_server.service.validation import checks
from bcemo_server.store.groups import no_member

# The calls that do something else for a member than for one person alone, named as in `TRAITS`.
_FOR_MEMBERS = {
    "GetQuery": "groups.taking_part:get_query",
    "SubmitPreference": "groups.taking_part:submit_preference",
    "Step": "groups.taking_part:step",
    "UpdateRun": "groups.taking_part:update_run",
    "ListRuns": "groups.taking_part:list_runs",
    "GetReport": "groups.reporting:get_members_report",
}
_FOR_GROUPS = {"GetReport": "groups.reporting:get_report"}  # Likewise for the group.


def routed(call: Call, method: str, request: Any, use_case: str, run_id: str) -> tuple[Call, str]:
    """The call on a member's own run or on the group's, and the name of the use case for that."""
    subject = TRAITS[method].subject
    if subject is Subject.NOBODY:
        return call, use_case
    member_id = _member_id(call, request, subject, run_id)
    if not member_id:
        _check_for_group(call, method, request, run_id)
        return call, _FOR_GROUPS.get(method, use_case)
    if _has_participant_id(request):  # So that a repeat is the same request with or without it.
        request.participant_id = member_id
    own = replace(call, runs=OwnRuns(call.runs, member_id))
    return own, _FOR_MEMBERS.get(method, use_case)


def check_alone(method: str, request: Any) -> None:
    """For a run with no participants."""
    is_named = _has_participant_id(request) and TRAITS[method].subject is not Subject.NOBODY
    if is_named and request.participant_id not in ("", DEFAULT_PARTICIPANT_ID):
        raise no_member(request.participant_id)


def _member_id(call: Call, request: Any, subject: Subject, run_id: str) -> str:
    """Empty if the call is about the group."""
    grant = call.grant
    named = request.participant_id if _has_participant_id(request) else ""
    if grant.role is Role.OWNER:
        return checks.text("participant_id", named)
    own_id = grant.participant_id if grant.role is Role.DECISION_MAKER else ""
    if named not in ("", own_id):  # The same whether or not there is such a participant.
        message = "this token gives no access to another participant; leave it empty"
        raise RefusalError(Code.PERMISSION_DENIED, "ROLE_FORBIDS", message, "participant_id")
    if not own_id or named or subject in (Subject.PERSON, Subject.EITHER):
        return own_id
    if OwnRuns(call.runs, own_id).record(run_id).may_see_group:
        return ""
    if subject is Subject.RESULT:
        return own_id
    message = "this would show where the group is heading, so it is hidden until you have finished"
    raise RefusalError(Code.PERMISSION_DENIED, "HIDDEN_UNTIL_FINISHED", message)


def _check_for_group(call: Call, method: str, request: Any, run_id: str) -> None:
    needs_person = TRAITS[method].subject is Subject.PERSON
    if method == "GetQuery":  # Once the asking is over it only searches, as it does for one person.
        needs_person = not call.runs.record(run_id).is_over
    elif method == "UpdateRun":
        needs_person = request.HasField("more_queries")
    if needs_person:
        message = "is required, since several people decide in this run"
        raise invalid("participant_id", message, "PARTICIPANT_REQUIRED")


def _has_participant_id(request: Message) -> bool:
    return "participant_id" in request.DESCRIPTOR.fields_by_name
