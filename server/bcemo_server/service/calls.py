"""What passes between a transport and the service. Importing it loads no numerics."""

from contextlib import suppress
from typing import NamedTuple

from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass
from google.rpc.error_details_pb2 import BadRequest, ErrorInfo

from bcemo.v1.run_service_pb2 import GetRunRequest
from bcemo_server.errors import Code, RefusalError, invalid, over_quota
from bcemo_server.service.methods import METHODS, TRAITS
from bcemo_server.service.validation import entry_counts, quotas


class Continuation(NamedTuple):
    """The result of a call that has committed one slice of its work and has more to do.

    The transport passes it back with the same request, for the next slice.
    """

    target_generation: int | None = None  # None for no bound, and 0 once the search has ended.
    opened_query_count: int | None = None  # When the search began; a later query ends it.
    reached_generation: int = 0  # Where the latest slice of this search ended.
    ignored_candidate_ids: tuple[str, ...] = ()  # Of the results that the first slice recorded.


def most_request_bytes(method: str) -> int:
    return quotas.REQUEST_BYTES if TRAITS[method].bulky else quotas.PLAIN_REQUEST_BYTES


def check_size(method: str, size: int) -> None:
    if size > (limit := most_request_bytes(method)):
        raise over_quota("request", "bytes", size, limit)


def parse_request(method: str, payload: bytes) -> Message:
    request_type = METHODS[method].input_type
    check_size(method, len(payload))
    try:
        entry_counts.check_binary(payload, request_type)
        return GetMessageClass(request_type).FromString(payload)
    except (DecodeError, ValueError, IndexError):
        message = f"is not a well-formed {request_type.full_name}"
        raise invalid("request", message, "MALFORMED_REQUEST") from None


def peek_run_id(method: str, payload: bytes) -> str:
    """The run that a request is for, if any, which every request has as its first field."""
    if "run_id" in METHODS[method].input_type.fields_by_name:
        with suppress(DecodeError):  # The full parse will report it.
            return GetRunRequest.FromString(payload).run_id
    return ""


def peek_participant_id(method: str, payload: bytes) -> str:
    """Of a request that changes a run. They all have it under the same number."""
    if TRAITS[method].changes_run and "participant_id" in METHODS[method].input_type.fields_by_name:
        with suppress(DecodeError):
            return GetRunRequest.FromString(payload).participant_id
    return ""


def details(refusal: RefusalError) -> list[Message]:
    """What a program can read from an error, beside its code."""
    info = ErrorInfo(reason=refusal.reason, domain="bcemo")
    if refusal.code is not Code.INVALID_ARGUMENT:
        return [info]
    violation = BadRequest.FieldViolation(field=refusal.field, description=refusal.message)
    return [info, BadRequest(field_violations=[violation])]
