"""What the client raises."""


class BcemoError(Exception):
    """`reason` is stable for programs to test, and `field` is the path of any bad input."""

    def __init__(self, message: str, reason: str = "", field: str = "") -> None:
        super().__init__(message)
        self.reason = reason
        self.field = field


class InvalidInputError(BcemoError, ValueError):
    """A problem, setting or answer is wrong. Nothing was changed."""


class NotFoundError(BcemoError):
    """There is no such run."""


class StateError(BcemoError):
    """The call does not fit the run's state, such as an answer to a withdrawn query."""


class AccessError(BcemoError):
    """The token is missing, wrong or no longer valid, or its role does not allow the call."""


class UnavailableError(BcemoError):
    """The server did not answer in time, despite retries. The call may have taken effect."""


class NoSolutionError(BcemoError):
    """The run has no feasible solution to recommend."""
