"""Who may call what. Importing it loads no numerics and no SQL."""

from typing import NamedTuple

from google.protobuf.message import Message

from bcemo_server.errors import Code, RefusalError
from bcemo_server.store.grants import Grant, Role

# An owner may call everything, and nobody else may call a method that is not named here.
_METHODS = {
    Role.DECISION_MAKER: {
        *("GetRun", "ListRuns", "GetQuery", "GetPopulation", "GetRecommendation"),
        *("ListPreferences", "Interact", "WatchRun", "GetAccess"),
        *("Step", "SubmitPreference", "RetractPreference", "UpdateRun"),
    },
    Role.WORKER: {"GetRun", "LeaseEvaluations", "RenewLeases", "SubmitEvaluations"},
}
_LIMIT_FIELDS = {"run_id", "request_id", "limits"}


class Credential(NamedTuple):
    """What a caller has shown. The secret itself goes no further than the transport."""

    digest: bytes = b""
    is_operator: bool = False  # It is BCEMO_TOKEN.
    is_optional: bool = False  # BCEMO_TOKEN is unset, so the server may still be open.


def check_method(grant: Grant, method: str) -> None:
    if grant.role is not Role.OWNER and method not in _METHODS[grant.role]:
        raise _denied(grant, f"call {method}")


def check_fields(grant: Grant, method: str, request: Message) -> None:
    if grant.role is not Role.OWNER and method == "UpdateRun":
        for field, _ in request.ListFields():
            if field.name not in _LIMIT_FIELDS:
                raise _denied(grant, f"change {field.name}, only the limits")


def _denied(grant: Grant, action: str) -> RefusalError:
    message = f"a {grant.role.replace('_', ' ')}'s token may not {action}; ask the run's owner"
    return RefusalError(Code.PERMISSION_DENIED, "ROLE_FORBIDS", message)
