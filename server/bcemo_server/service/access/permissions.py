"""Who may call what. Importing it loads no numerics and no SQL."""

from typing import NamedTuple, TypeVar

from google.protobuf.message import Message

from bcemo_server.errors import Code, RefusalError
from bcemo_server.identities import Grant, Role
from bcemo_server.service.methods import TRAITS

Reply = TypeVar("Reply")

_TOKEN_NAMES = {
    Role.DECISION_MAKER: "a decision maker's token",
    Role.WORKER: "a worker's token",
    Role.INVITATION: "an invitation",
    Role.TICKET: "a ticket",
}
_LIMIT_FIELDS = {"run_id", "request_id", "limits", "participant_id"}


class Credential(NamedTuple):
    """What a caller has shown. The secret itself goes no further than the transport."""

    digest: bytes = b""
    is_operator: bool = False  # It is BCEMO_TOKEN, or the token that the server made in its place.
    is_optional: bool = False  # With --no-auth, none is needed until a principal has a token.
    minting_key: bytes = b""  # Another hash of the secret, which unlike `digest` is never stored.


def check_method(grant: Grant, method: str) -> None:
    if grant.role is not Role.OWNER and grant.role not in TRAITS[method].guests:
        raise _denied(grant, f"call {method}")


def check_fields(grant: Grant, method: str, request: Message) -> None:
    if grant.role is not Role.OWNER and method == "UpdateRun":
        for field, _ in request.ListFields():
            if field.name not in _LIMIT_FIELDS:
                raise _denied(grant, f"change {field.name}, only the limits")


def redacted(grant: Grant, reply: Reply) -> Reply:
    """Labels are the owner's own notes, which may name a customer, so no guest is shown them."""
    if grant.role is not Role.OWNER:
        for run in (getattr(reply, "run", None), *getattr(reply, "runs", ())):
            if run is not None and run.labels:
                run.ClearField("labels")
    return reply


def _denied(grant: Grant, action: str) -> RefusalError:
    message = f"{_TOKEN_NAMES[grant.role]} may not {action}; ask the run's owner"
    return RefusalError(Code.PERMISSION_DENIED, "ROLE_FORBIDS", message)
