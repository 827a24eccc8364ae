"""The ways in which a call is refused. Transports map them to their own status codes."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import Enum

_QUOTED_LENGTH = 60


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
        super().__init__(code, reason, message, field, cause)  # Lets it cross between processes.
        self.cause = cause
        self.code = code
        self.reason = reason
        self.message = message
        self.field = field

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message


def invalid(field: str, message: str, reason: str = "INVALID_FIELD") -> RefusalError:
    return RefusalError(Code.INVALID_ARGUMENT, reason, message, field)


def over_limit(field: str, what: str, amount: int, limit: int) -> RefusalError:
    return invalid(field, f"{amount:,} {what}; the limit is {limit:,}", "LIMIT_EXCEEDED")


def overloaded(what: str) -> RefusalError:
    message = f"the server is overloaded: {what}; wait, then retry with the same request_id"
    return RefusalError(Code.RESOURCE_EXHAUSTED, "OVERLOADED", message)


@contextmanager
def within(field: str) -> Iterator[None]:
    """Puts `field` in front of the path of any bad input that is found inside."""
    try:
        yield
    except RefusalError as error:
        path = f"{field}.{error.field}" if error.field else field
        raise RefusalError(error.code, error.reason, error.message, path, error.cause) from None


def quoted(text: str) -> str:
    """A user's text for a message, cut short because gRPC drops large error details."""
    return f'"{text}"' if len(text) <= _QUOTED_LENGTH else f'"{text[:_QUOTED_LENGTH]}..."'


def excerpt(text: str, length: int) -> str:
    """The start of a parser's words, which may quote half a character that JSON has spelt."""
    return text[:length].encode(errors="replace").decode()


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message that offers the nearest known name, or nothing if none is near."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name[:_QUOTED_LENGTH].lower(), by_lower_case, n=1)
    return f"; did you mean {quoted(by_lower_case[nearest[0]])}?" if nearest else ""
