"""The seam between the engine and the ways of learning what a person values."""

from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple, Protocol, Self

from numpy.random import Generator

from bcemo_server.arrays import Floats, Indices, Singles
from bcemo_server.preferences.answers import Feedback

# The same number always gives the same generator, so that learning can be replayed.
Randomness = Callable[[int], Generator]


class Outlook(NamedTuple):
    """What each of the value functions that a learner believes in would lose, on a front."""

    rows: Indices  # Of the front; those left out are nobody's favourite.
    regrets: Singles  # (rows, draws), as shares of each draw's range over the front

    def expected_loss(self) -> float:
        """Of the safest choice."""
        return float(self.regrets.mean(axis=1).min())


class Learner(Protocol):
    """Immutable plain data, stored with the run. Objectives are unscaled, a row a solution.

    The rows of a `front` are distinct, and none dominates another.
    """

    # Whether an unsteered search of many objectives follows reference directions, not crowding.
    spreads_by_direction: ClassVar[bool]

    @property
    def taught(self) -> bool:
        """Whether any answer has said something. The methods after `ask` need it."""

    @property
    def knows_trade_offs(self) -> bool:
        """Whether its values mean anything off the front, where trade-offs are read."""

    def updated(self, history: Sequence[Feedback], randomness: Randomness) -> Self:
        """The learner after the last answer of `history`, having seen the others."""

    def rebuilt(self, history: Sequence[Feedback], randomness: Randomness) -> Self:
        """The learner as it would be had it seen only `history`."""

    def ask(self, front: Floats, history: Sequence[Feedback], size: int, rng: Generator) -> Indices:
        """Up to `size` rows of `front` to show next. Fewer than two mean nothing to ask."""

    def is_settled(self, front: Floats) -> bool:
        """Whether further queries are not worth the person's time."""

    def values(self, objectives: Floats) -> Floats:
        """How much the person likes each solution; finite, and higher is better."""

    def value_draws(self, objectives: Floats) -> Floats:
        """(solutions, draws): equally likely value functions. A single one admits no doubt."""

    def outlook(self, front: Floats) -> Outlook: ...

    def training_scores(self, objectives: Floats) -> Floats:
        """What orders a front while more answers may come; higher survives."""

    def final_scores(self, objectives: Floats) -> Floats:
        """What orders a front in the final search."""

    def hopefuls(self, front: Floats) -> Indices:
        """A few rows that further answers might show to be the favourite, likeliest first."""

    def slip_chances(self, history: Sequence[Feedback]) -> dict[int, float]:
        """By place in `history`, the share of the draws that an answer goes against."""
