"""How the present search is getting on. It starts afresh whenever what is sought changes."""

from enum import StrEnum, auto

from msgspec import Struct

from bcemo_server.solvers.linear.proof import Cut


class SearchStatus(StrEnum):
    PROVEN_BEST = auto()
    STOPPED_IMPROVING = auto()
    STILL_IMPROVING = auto()
    OUTDATED = auto()
    PROVEN_IMPOSSIBLE = auto()
    OVERRULED = auto()


class Checkpoint(Struct, frozen=True):
    """What the search had at some generation, to measure its progress against."""

    generation: int
    violation: float  # Of its best solution.
    costs: tuple[tuple[float, ...], ...]  # Of some of its best feasible solutions.


class Effort(Struct, frozen=True, omit_defaults=True):
    checkpoint: Checkpoint | None = None
    has_stalled: bool = (
        False  # Whether the generations up to the checkpoint gained next to nothing.
    )
    is_proven: bool = False
    is_outdated: bool = False
    # The rest is for a problem that solvers work on.
    solver_steps: int = 0
    idle_steps: int = 0  # The latest ones, in a row, that gained next to nothing.
    has_steps_due: bool = False
    walker: tuple[float, ...] = ()  # The design that iterated local search has got to.
    cuts: tuple[Cut, ...] = ()

    def status(self) -> SearchStatus:
        """For a search that has ended."""
        if self.is_outdated:
            return SearchStatus.OUTDATED
        if self.is_proven:
            return SearchStatus.PROVEN_BEST
        return SearchStatus.STOPPED_IMPROVING if self.has_stalled else SearchStatus.STILL_IMPROVING
