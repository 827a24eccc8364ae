"""Who acts on a run: principals, roles, participants, and what a token stands for."""

import hashlib
from enum import StrEnum
from typing import NamedTuple

OPERATOR = "operator"
DEFAULT_PARTICIPANT_ID = "1"  # Of the one participant of a run that is not a group's.


class Role(StrEnum):
    OWNER = "owner"
    DECISION_MAKER = "decision_maker"
    WORKER = "worker"
    INVITATION = "invitation"
    TICKET = "ticket"


class Grant(NamedTuple):
    """The right to act on a principal's runs or, in a lesser role, on one of them."""

    principal: str
    role: Role = Role.OWNER
    run_id: str = ""
    token_id: str = ""  # Empty unless the token is a stored one.
    is_anonymous: bool = False
    participant_id: str = DEFAULT_PARTICIPANT_ID  # Whose answers the holder gives and reads.


class Watched(NamedTuple):
    """A run or, with a `member_id`, one member's own view of a group's run."""

    run_id: str
    member_id: str = ""


def digest(secret: str) -> bytes:
    """A stored secret is 256 random bits, so a salt or a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()
