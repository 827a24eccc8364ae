"""A group as its owner sees it. The fields are those of GetGroupOverview's messages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from typing import Any, Literal, Self, cast

from bcemo.v1 import group_service_pb2 as pb
from bcemo.v1 import run_pb2, settings_pb2
from bcemo_client.models.objectives import Limit
from bcemo_client.models.participants import Participant, read_limits
from bcemo_client.models.run_info import LearningStatus, RunInfo
from bcemo_client.models.settings import GroupRule
from bcemo_client.models.solution import Solution, read_solutions
from bcemo_client.notebooks.tables import Table, Tabular, shares
from bcemo_formats.documents import short_name
from bcemo_formats.exports.columns import Column

ParticipantState = Literal["not_started", "answering", "finished"]


@dataclass(frozen=True)
class ParticipantWording:
    status: str
    loss: str
    priorities: str


@dataclass(frozen=True)
class GroupWording:
    turnout: str
    choice: str
    other_rule: str
    agreement: str
    limits: str


@dataclass(frozen=True)
class ParticipantOverview:
    participant: Participant
    state: ParticipantState
    answer_count: int
    learning_status: LearningStatus | None
    learning_progress: float | None
    missing: bool  # From the group's result, since no answer of theirs has shown a taste.
    reliability: float | None
    loss: float | None  # By the group's choice, from 0 at their favourite to 1 at their worst.
    loss_range: tuple[float, float] | None
    other_loss: float | None  # By what the other rule would choose.
    favourite: Solution | None
    importances: Mapping[str, float]
    leading_objectives: Sequence[str]
    limits: Mapping[str, Limit]
    update_time: datetime
    wording: ParticipantWording

    @classmethod
    def from_message(cls, message: pb.ParticipantOverview, run: RunInfo) -> Self:
        status, likely = message.learning_status, _optional(message, "loss_range")
        learning = short_name(run_pb2.LearningStatus, status) if status else None
        names = (objective.name for objective in run.objectives)
        return cls(
            Participant.from_message(message.participant),
            cast(ParticipantState, short_name(pb.ParticipantState, message.state)),
            message.answer_count,
            cast(LearningStatus | None, learning),
            _optional(message, "learning_progress"),
            message.missing,
            _optional(message, "reliability"),
            _optional(message, "loss"),
            None if likely is None else (likely.low, likely.high),
            _optional(message, "other_loss"),
            read_solutions([message.favourite], run)[0] if message.HasField("favourite") else None,
            dict(zip(names, message.importances, strict=False)),
            message.leading_objectives[:],
            read_limits(message.limits.items, run.objectives),
            message.update_time.ToDatetime(UTC),
            ParticipantWording(*_alike(ParticipantWording, message.wording)),
        )


@dataclass(frozen=True)
class GroupChoice:
    rule: GroupRule
    solution: Solution
    average_loss: float
    worst_loss: float
    worst_off: Participant

    @classmethod
    def from_message(cls, message: pb.GroupChoice, run: RunInfo) -> Self:
        return cls(
            cast(GroupRule, short_name(settings_pb2.GroupRule, message.rule)),
            read_solutions([message.solution], run)[0],
            message.average_loss,
            message.worst_loss,
            Participant.from_message(message.worst_off),
        )


@dataclass(frozen=True)
class Camp:
    participant_ids: Sequence[str]  # Up to 20 of them.
    size: int
    importance: float


@dataclass(frozen=True)
class Disagreement:
    objective: str
    more: Camp
    less: Camp
    wording: str

    @classmethod
    def from_message(cls, message: pb.Disagreement) -> Self:
        more, less = (
            Camp(camp.participant_ids[:], camp.size, camp.importance)
            for camp in (message.more, message.less)
        )
        return cls(message.objective, more, less, message.wording)


@dataclass(frozen=True)
class StatedLimit:
    objective: str
    limit: Limit
    participant: Participant | None  # None if it is the owner's.

    @classmethod
    def from_message(cls, message: pb.StatedLimit, run: RunInfo) -> Self:
        [(objective, limit)] = read_limits([message.limit], run.objectives).items()
        holder = _optional(message, "participant")
        return cls(objective, limit, None if holder is None else Participant.from_message(holder))


@dataclass(frozen=True)
class GroupOverview(Tabular):
    participants: Mapping[str, ParticipantOverview]  # By id, in the order of adding.
    choice: GroupChoice | None  # None while nothing is feasible, or nobody counts.
    other_choice: GroupChoice | None
    disagreements: Sequence[Disagreement]
    limits: Sequence[StatedLimit]
    wording: GroupWording

    @classmethod
    def from_messages(
        cls, pages: Sequence[pb.GetGroupOverviewResponse], run: RunInfo, limit: int | None
    ) -> Self:
        listed = [one for page in pages for one in page.participants][:limit]
        last = pages[-1]
        choice, other_choice = (
            GroupChoice.from_message(message, run) if last.HasField("choice") else None
            for message in (last.choice, last.other_choice)
        )
        return cls(
            {one.participant.id: ParticipantOverview.from_message(one, run) for one in listed},
            choice,
            other_choice,
            list(map(Disagreement.from_message, last.disagreements)),
            [StatedLimit.from_message(stated, run) for stated in last.limits],
            GroupWording(*_alike(GroupWording, last.wording)),
        )

    def _table(self, is_shown: bool) -> Table:
        """A row for each participant."""
        people = self.participants.values()
        columns: dict[str, list[object]] = {
            "id": list(self.participants),
            "name": [one.participant.display_name for one in people],
            "weight": [one.participant.weight for one in people],
            "state": [one.state for one in people],
            "answers": [one.answer_count for one in people],
            "learning status": [one.learning_status for one in people],
            "favourite": [_name(one.favourite) for one in people],
            "loss": shares((one.loss for one in people), is_shown),
            "reliability": shares((one.reliability for one in people), is_shown),
        }
        for name in dict.fromkeys(name for one in people for name in one.importances):
            importances = (one.importances.get(name) for one in people)
            columns[f"importance of {name}"] = shares(importances, is_shown)
        words = self.wording
        notes = [f"In the lead: {_name(self.choice.solution)}"] if self.choice else []
        notes += [words.limits, words.choice, words.other_rule]
        notes += [found.wording for found in self.disagreements] or [words.agreement]
        return Table([Column(*item) for item in columns.items()], words.turnout, notes)


def _name(solution: Solution | None) -> str | None:
    return None if solution is None else solution.label or solution.id


def _optional(message: Any, field: str) -> Any:
    return getattr(message, field) if message.HasField(field) else None


def _alike(view: type, message: Any) -> list[str]:
    return [getattr(message, field.name) for field in fields(view)]
