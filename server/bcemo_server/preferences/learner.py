"""The seam between the engine and the ways of learning what a person values."""

from collections.abc import Callable, Sequence
from typing import Protocol, Self

from numpy.random import Generator

from bcemo_server.arrays import Floats, Indices
from bcemo_server.preferences.answers import Feedback

# The same number always gives the same generator, so that learning can be replayed.
Randomness = Callable[[int], Generator]


class Learner(Protocol):
    """Immutable plain data, stored with the run. Objectives are unscaled, a row a solution."""

    @property
    def taught(self) -> bool:
        """Whether any answer has said something. Values and scores need it."""

    @property
    def settled(self) -> bool:
        """Whether further queries are not worth the person's time."""

    def updated(self, history: Sequence[Feedback], randomness: Randomness) -> Self:
        """The learner after the last answer of `history`, having seen the others."""

    def rebuilt(self, history: Sequence[Feedback], randomness: Randomness) -> Self:
        """The learner as it would be had it seen only `history`."""

    def values(self, objectives: Floats) -> Floats:
        """How much the person likes each solution; finite, and higher is better."""

    def selection_scores(self, objectives: Floats) -> Floats:
        """What orders a front during the search; higher survives."""

    def ask(self, front: Floats, history: Sequence[Feedback], size: int, rng: Generator) -> Indices:
        """Up to `size` rows of `front` to show next. Fewer than two mean nothing to ask.

        The rows of `front` are distinct, and none dominates another.
        """
