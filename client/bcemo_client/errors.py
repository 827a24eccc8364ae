"""The errors that the client raises."""

from bcemo_formats.errors import BcemoError as BcemoError
from bcemo_formats.errors import InvalidInputError as InvalidInputError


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


class PausedError(StateError):
    """An external run has paused, because many evaluations in a row have failed."""
