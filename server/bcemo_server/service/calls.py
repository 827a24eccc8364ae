"""What passes between a transport and the service. Importing it loads no numerics."""

from contextlib import suppress
from typing import NamedTuple

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass
from google.rpc.error_details_pb2 import BadRequest, ErrorInfo

from bcemo.v1 import (
    access_service_pb2,
    evaluation_service_pb2,
    landscape_service_pb2,
    run_service_pb2,
)
from bcemo_server.errors import Code, RefusalError, invalid, over_limit
from bcemo_server.service import limits

_MODULES = run_service_pb2, evaluation_service_pb2, landscape_service_pb2, access_service_pb2
SERVICES = tuple(
    service for module in _MODULES for service in module.DESCRIPTOR.services_by_name.values()
)
METHODS: dict[str, MethodDescriptor] = {
    method.name: method for service in SERVICES for method in service.methods
}
METHODS_BY_PATH = {
    f"/{method.containing_service.full_name}/{name}": method for name, method in METHODS.items()
}
_BULKY = frozenset({"CreateRun", "SubmitEvaluations", "EvaluateLandscape", "AnalyzeLandscape"})


class Unfinished(NamedTuple):
    """A slice of a search is committed. Pass this back, with the same request, for the next."""

    target_generation: int | None = None
    opened_query_count: int | None = None  # When the search began; a later query ends it.
    reached_generation: int = 0  # Where the latest slice of this search ended.


def most_request_bytes(method: str) -> int:
    return limits.REQUEST_BYTES if method in _BULKY else limits.PLAIN_REQUEST_BYTES


def check_size(method: str, size: int) -> None:
    if size > (limit := most_request_bytes(method)):
        raise over_limit("request", "bytes", size, limit)


def parse_request(method: str, payload: bytes) -> Message:
    request_type = METHODS[method].input_type
    check_size(method, len(payload))
    try:
        return GetMessageClass(request_type).FromString(payload)
    except DecodeError:
        message = f"is not a well-formed {request_type.full_name}"
        raise invalid("request", message, "MALFORMED_REQUEST") from None


def peek_run_id(method: str, payload: bytes) -> str:
    """The run that a request is for, if any, without the cost of parsing all that follows."""
    if "run_id" in METHODS[method].input_type.fields_by_name:
        with suppress(DecodeError):  # Parsing it in full will say so.
            return run_service_pb2.GetRunRequest.FromString(payload).run_id
    return ""


def details(refusal: RefusalError) -> list[Message]:
    """What a program can read from an error, beside its code."""
    info = ErrorInfo(reason=refusal.reason, domain="bcemo")
    if refusal.code is not Code.INVALID_ARGUMENT:
        return [info]
    violation = BadRequest.FieldViolation(field=refusal.field, description=refusal.message)
    return [info, BadRequest(field_violations=[violation])]
