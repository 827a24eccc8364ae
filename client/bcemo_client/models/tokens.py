"""Tokens that grant someone else a role in one run."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, Self, cast

from bcemo.v1 import access_service_pb2 as pb
from bcemo_formats.documents import short_name

Role = Literal["decision_maker", "worker", "invitation", "ticket"]


@dataclass(frozen=True)
class RunToken:
    id: str
    role: Role
    create_time: datetime
    expire_time: datetime | None
    revoked: bool
    secret: str | None = field(default=None, repr=False)  # Known only when it is created.
    display_name: str = ""
    participant_id: str = ""  # In a group.

    @classmethod
    def from_message(cls, message: pb.RunToken, secret: str | None = None) -> Self:
        expires = message.HasField("expire_time")
        return cls(
            id=message.id,
            role=cast(Role, short_name(pb.Role, message.role)),
            create_time=message.create_time.ToDatetime(UTC),
            expire_time=message.expire_time.ToDatetime(UTC) if expires else None,
            revoked=message.revoked,
            secret=secret,
            display_name=message.display_name,
            participant_id=message.participant_id,
        )
