"""Who takes part in a group, and how the group stands."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Self

from bcemo.v1 import run_pb2
from bcemo_client.errors import InvalidInputError
from bcemo_client.models.objectives import Limit, Objective
from bcemo_formats.documents import read_document


@dataclass(frozen=True)
class Participant:
    id: str
    display_name: str = ""  # The id by default.
    weight: float | None = None  # 1 by default. Only the owner is shown it.

    @classmethod
    def from_message(cls, message: run_pb2.Participant) -> Self:
        weight = message.weight if message.HasField("weight") else None
        return cls(message.id, message.display_name, weight)


@dataclass(frozen=True)
class GroupInfo:
    """The fields are those of the `Group` message. A participant's view has no counts."""

    participant_count: int
    answered_count: int
    finished_count: int
    closed: bool
    result_visible: bool
    own_limits: Mapping[str, Limit]

    @classmethod
    def from_message(cls, message: run_pb2.Group, objectives: Iterable[Objective]) -> Self:
        return cls(
            message.participant_count,
            message.answered_count,
            message.finished_count,
            message.closed,
            message.result_visible,
            read_limits(message.own_limits.items, objectives),
        )


@dataclass(frozen=True)
class Joined:
    participant: Participant
    secret: str = field(repr=False)  # The token to connect with; empty if the server needs none.


def participant_messages(people: Iterable[Participant | str]) -> list[run_pb2.Participant]:
    """A plain text is an id, and the name too."""
    if isinstance(people, str):
        raise InvalidInputError(f'participants must be a list, such as ["{people}"]')
    return [
        read_document(
            asdict(one) if isinstance(one, Participant) else {"id": one},
            run_pb2.Participant(),
            f"participants[{i}]",
        )
        for i, one in enumerate(people)
    ]


def read_limits(
    items: Iterable[run_pb2.Limit], objectives: Iterable[Objective]
) -> dict[str, Limit]:
    named = {objective.name: objective for objective in objectives}
    return {item.objective: Limit.from_message(item, named[item.objective]) for item in items}
