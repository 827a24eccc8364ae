"""The ways in which a call is refused. Transports map them to their own status codes."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum

from bcemo_formats.names import hint as hint
from bcemo_formats.names import quoted as quoted
from bcemo_formats.names import suggestion as suggestion

# The longest message and field path. gRPC drops trailers over 8 KiB by default, and they hold the
# message three times: once percent-encoded, at up to triple its size, and twice in base64.
_MESSAGE_BYTES, _FIELD_BYTES = 1000, 150


class Code(Enum):
    """The canonical gRPC status codes that the service uses."""

    INVALID_ARGUMENT = 3
    NOT_FOUND = 5
    PERMISSION_DENIED = 7
    RESOURCE_EXHAUSTED = 8
    FAILED_PRECONDITION = 9
    ABORTED = 10
    UNIMPLEMENTED = 12
    INTERNAL = 13
    UNAVAILABLE = 14
    UNAUTHENTICATED = 16


class RefusalError(Exception):
    """A call that changed nothing. `reason` is stable for programs; `message` is for people.

    `cause` is for the operator alone: it goes to the log, and never to the client.
    """

    def __init__(
        self, code: Code, reason: str, message: str, field: str = "", cause: str = ""
    ) -> None:
        message, field = _shortened(message), _shortened(field, _FIELD_BYTES)
        super().__init__(code, reason, message, field, cause)  # So that it can be pickled.
        self.cause = cause
        self.code = code
        self.reason = reason
        self.message = message
        self.field = field

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message


class ConflictError(Exception):
    """Another writer committed first, so nothing was changed. The transport retries the call."""


def invalid(field: str, message: str, reason: str = "INVALID_FIELD") -> RefusalError:
    return RefusalError(Code.INVALID_ARGUMENT, reason, message, field)


def over_quota(field: str, what: str, amount: int, quota: int) -> RefusalError:
    """The error for a request that exceeds one of the server's quotas."""
    return invalid(field, f"{amount:,} {what}; the limit is {quota:,}", "LIMIT_EXCEEDED")


def overloaded(what: str) -> RefusalError:
    message = f"the server is overloaded: {what}; wait, then retry with the same request_id"
    return RefusalError(Code.RESOURCE_EXHAUSTED, "OVERLOADED", message)


def database_unavailable(cause: str) -> RefusalError:
    message = "the database is unavailable"
    return RefusalError(Code.UNAVAILABLE, "DATABASE_UNAVAILABLE", message, cause=cause)


@contextmanager
def within(field: str) -> Iterator[None]:
    """Prefixes `field` to the field path of any refusal that is raised in the block."""
    try:
        yield
    except RefusalError as error:
        path = f"{field}.{error.field}" if error.field else field
        raise RefusalError(error.code, error.reason, error.message, path, error.cause) from None


def _shortened(message: str, most_bytes: int = _MESSAGE_BYTES) -> str:
    """Cuts the middle out of a long message, since the cause and the advice are at its ends."""
    # A parser's error may quote a lone surrogate from JSON, which UTF-8 cannot encode.
    content, half = message.encode(errors="replace"), most_bytes // 2 - 3
    if len(content) > most_bytes:
        content = content[:half] + b" ... " + content[-half:]
    return content.decode(errors="ignore")  # A cut may have split a character.
