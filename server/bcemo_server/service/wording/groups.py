"""How a group stands, what its choice costs its members, and where they disagree."""

from collections.abc import Mapping, Sequence

from bcemo.v1 import group_service_pb2 as pb
from bcemo.v1 import run_pb2
from bcemo.v1.settings_pb2 import GROUP_RULE_AVERAGE, GROUP_RULE_FAIREST
from bcemo_formats.names import shortened
from bcemo_server.service.wording.english import counted, listed, on_one_line

MOST_NAMED = 4  # More people than this are only counted.
_DOUBTED = 0.5  # A reliability below this is worth telling the owner of.
RULES = {GROUP_RULE_AVERAGE: "average", GROUP_RULE_FAIREST: "fairest"}
_SETTLING = {
    run_pb2.LEARNING_STATUS_OPEN: "still open",
    run_pb2.LEARNING_STATUS_TAKING_SHAPE: "taking shape",
    run_pb2.LEARNING_STATUS_NEARLY_SETTLED: "nearly settled",
    run_pb2.LEARNING_STATUS_SETTLED: "settled",
    run_pb2.LEARNING_STATUS_INCONSISTENT: "the answers contradict each other",
}


def is_whole_group(run: run_pb2.Run) -> bool:
    return run.HasField("group") and not run.HasField("participant")


def progress(run: run_pb2.Run) -> str:
    """How far the asking has got in a group's own run."""
    group = run.group
    if not group.participant_count:
        return "The run is closed." if group.closed else "Nobody has joined yet."
    verb = "has" if group.finished_count == 1 else "have"
    done = f"{group.finished_count:,} of {group.participant_count:,} {verb} finished."
    if group.closed:
        return f"The run is closed. {done}"
    return f"{done} More may join until the run is closed." if run.settings.open_to_join else done


def rule(run: run_pb2.Run) -> str:
    if run.settings.group_rule == GROUP_RULE_FAIREST:
        return "By the fairest rule, it costs the least to whoever loses most."
    return "By the average rule, it costs the participants the least on average."


def group_wording(found: pb.GetGroupOverviewResponse, missing: Sequence[str]) -> pb.GroupWording:
    """`missing` has the names of the first few who have shown no taste."""
    has_choice = found.HasField("choice")
    return pb.GroupWording(
        turnout=" ".join(filter(None, (progress(found.run), _missing(found.run.group, missing)))),
        choice=_costs(found.choice, found.run) if has_choice else "",
        other_rule=_other_rule(found) if has_choice else "",
        agreement=_agreement(found) if has_choice else "",
        limits=_blocking_limits(found),
    )


def participant_wording(one: pb.ParticipantOverview) -> pb.ParticipantWording:
    priorities = f"Cares most about {listed(one.leading_objectives)}"
    if not one.leading_objectives:
        priorities = "No objective stands out" if len(one.importances) > 1 else ""
    return pb.ParticipantWording(
        status=_status(one),
        loss=f"Loses {points_lost(one.loss)} of 100" if one.HasField("loss") else "",
        priorities=priorities,
    )


def disagreement(found: pb.Disagreement, names: Mapping[str, str]) -> str:
    more, less = (
        f"{_people([names[i] for i in camp.participant_ids], camp.size)} ({camp.importance:.0%})"
        for camp in (found.more, found.less)
    )
    return f"{_inline(found.objective)} matters much more to {more} than to {less}."


def _inline(name: str) -> str:
    return shortened(on_one_line(name))


def _people(names: Sequence[str], count: int) -> str:
    is_few = 0 < count <= min(MOST_NAMED, len(names))
    return listed(list(map(_inline, names[:count]))) if is_few else counted(count, "participant")


def _missing(group: run_pb2.Group, names: Sequence[str]) -> str:
    if not (count := group.participant_count - group.answered_count):
        return ""
    verb = "is" if count == 1 else "are"
    return f"{_people(names, count)} {verb} missing from the result, with no answer to go by."


def _costs(choice: pb.GroupChoice, run: run_pb2.Run) -> str:
    name, worst = _inline(choice.worst_off.display_name), points_lost(choice.worst_loss)
    if run.group.answered_count == 1:
        return f"Only {name} has answered, so this is their choice alone."
    favourites = "their own favourites" + " within the limits" * bool(run.limits.items)
    return (
        f"Beside {favourites}, the participants lose {points_lost(choice.average_loss)}"
        f" of 100 on average. {name} loses the most, {worst}."
    )


def _other_rule(found: pb.GetGroupOverviewResponse) -> str:
    own, other = found.choice, found.other_choice
    start = f"The {RULES[other.rule]} rule would"
    if other.solution.id == own.solution.id:
        return f"{start} choose the same, or nothing noticeably better."
    name = _inline(other.solution.label) or (
        f"row {other.solution.row_number}" if other.solution.row_number else "another design"
    )
    return (
        f"{start} choose {name}. The largest loss would then be {100 * other.worst_loss:.0f} in"
        f" place of {100 * own.worst_loss:.0f}, and the average {100 * other.average_loss:.0f} in"
        f" place of {100 * own.average_loss:.0f}."
    )


def _agreement(found: pb.GetGroupOverviewResponse) -> str:
    if found.run.group.answered_count < 2:
        return ""
    if not found.disagreements:
        return "The answers show no clear disagreement about what matters."
    names = [_inline(one.objective) for one in found.disagreements]
    return f"They disagree about {listed(names)}."


def _blocking_limits(found: pb.GetGroupOverviewResponse) -> str:
    at_fault = dict.fromkeys(
        f"{_inline(one.participant.display_name) or 'the owner'}'s on"
        f" {_inline(one.limit.objective)}"
        for one in found.limits
        if one.limit.objective in found.run.unmet_limits
    )
    which = "these limits together" if len(at_fault) > 1 else "this limit"
    return f"Nothing found meets {which}: {listed(list(at_fault))}." if at_fault else ""


def _status(one: pb.ParticipantOverview) -> str:
    if one.state == pb.PARTICIPANT_STATE_NOT_STARTED:
        return "Has not started"
    answers = counted(one.answer_count, "answer") if one.answer_count else "no answer"
    is_finished = one.state == pb.PARTICIPANT_STATE_FINISHED
    done = f"Finished with {answers}" if is_finished else f"Has given {answers} so far"
    if one.missing:
        return f"{done}: not counted"
    if one.reliability < _DOUBTED:
        return f"{done}: they look like guesses, and count for less"
    settling = _SETTLING.get(one.learning_status)
    return f"{done}: {settling}" if settling else done


def points_lost(loss: float) -> str:
    return f"about {100 * loss:.0f}" if loss >= 0.01 else "less than 1"
