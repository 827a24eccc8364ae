"""A group's participants and terms, from messages to checked plain data and back."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.structs import replace

from bcemo.v1 import run_pb2, settings_pb2
from bcemo.v1.group_service_pb2 import UpdateGroupRequest, UpdateParticipantRequest
from bcemo_server.engine.settings import OWNER, GroupRule, GroupSettings, Limit
from bcemo_server.errors import invalid, within
from bcemo_server.problems.schema import ProblemSchema
from bcemo_server.service.validation import checks, quotas
from bcemo_server.store.records import Member, RunRecord

RULES: dict[GroupRule, settings_pb2.GroupRule.ValueType] = {
    GroupRule.AVERAGE: settings_pb2.GROUP_RULE_AVERAGE,
    GroupRule.FAIREST: settings_pb2.GROUP_RULE_FAIREST,
}
_FLAGS = {"open_to_join": "is_open_to_join", "show_group_result": "shows_result"}


def read_participants(
    messages: Sequence[run_pb2.Participant], required: bool = False
) -> tuple[Member, ...]:
    members = checks.each("participants", messages, _member, quotas.PARTICIPANTS, required)
    checks.distinct("participants[{}].id", (member.id for member in members))
    return members


def read_weight(message: run_pb2.Participant | UpdateParticipantRequest, default: float) -> float:
    return float(checks.present(message, {"weight": (0, quotas.WEIGHT)}).get("weight", default))


def read_group(message: settings_pb2.Settings, has_members: bool) -> GroupSettings | None:
    with within("settings"):
        terms = read_terms(message, GroupSettings())
    return terms if has_members or terms.is_open_to_join else None


def read_terms(
    message: settings_pb2.Settings | UpdateGroupRequest, terms: GroupSettings
) -> GroupSettings:
    """`terms` with those that the message sets."""
    given = checks.present(message, {"max_participants": (1, quotas.PARTICIPANTS)})
    given |= {_FLAGS[f.name]: value for f, value in message.ListFields() if f.name in _FLAGS}
    if message.group_rule:
        if message.group_rule not in RULES.values():
            raise invalid("group_rule", "must be GROUP_RULE_AVERAGE or GROUP_RULE_FAIREST")
        [given["rule"]] = (rule for rule, code in RULES.items() if code == message.group_rule)
    return replace(terms, **given)


def add_group(run: run_pb2.Run, record: RunRecord, terms: GroupSettings) -> None:
    """Adds what only a group's run has, or a member's view of it."""
    fields: dict[str, Any] = {field: getattr(terms, name) for field, name in _FLAGS.items()}
    fields |= {"group_rule": RULES[terms.rule], "max_participants": terms.max_participants}
    run.settings.MergeFrom(settings_pb2.Settings(**fields))
    holder = record.member.id if record.member else OWNER
    run.group.own_limits.CopyFrom(limits_message(terms.limits.get(holder, ()), record.schema))
    run.group.closed, run.group.result_visible = record.is_closed, record.may_see_group
    if member := record.member:
        run.participant.id, run.participant.display_name = member.id, member.display_name
        if record.schema.variables and not record.summary.progress.clash:
            run.ClearField("search_status")  # The search has sought the group's best, not theirs.
    elif roster := record.roster:
        turnout = roster.turnout
        run.group.participant_count, run.group.answered_count = turnout.members, turnout.answered
        run.group.finished_count = turnout.finished
        run.update_time.FromMicroseconds(max(record.update_time, roster.update_time))


def participant_message(member: Member) -> run_pb2.Participant:
    return run_pb2.Participant(id=member.id, display_name=member.display_name, weight=member.weight)


def limits_message(limits: Iterable[Limit], schema: ProblemSchema) -> run_pb2.Limits:
    return run_pb2.Limits(
        items=(
            run_pb2.Limit(
                objective=schema.objectives[i.objective].name, lower=i.lower, upper=i.upper
            )
            for i in limits
        )
    )


def _member(message: run_pb2.Participant) -> Member:
    member_id = checks.text("id", message.id, required=True)
    name = checks.text("display_name", message.display_name).strip()
    return Member(member_id, name or member_id, read_weight(message, 1))
