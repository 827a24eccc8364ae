"""The interface between the engine and the ways of learning what a person values."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Protocol, Self

from numpy.random import Generator

from bcemo_server.arrays import Floats, Indices
from bcemo_server.preferences.answers import Feedback
from bcemo_server.preferences.value_model import ValueModel

# The same number always gives the same generator, so that learning can be replayed.
Randomness = Callable[[int], Generator]


class Learner(Protocol):
    """Immutable plain data, stored with the run. Objectives are (solutions, objectives), unscaled.

    The rows of a `front` are distinct, and none dominates another.
    """

    # Whether an unsteered search of many objectives follows reference directions, not crowding.
    uses_reference_directions: ClassVar[bool]

    @property
    def value_model(self) -> ValueModel | None:
        """None until an answer is informative. `is_settled` and `slip_chances` need one."""

    def updated(self, history: Sequence[Feedback], randomness: Randomness) -> Self:
        """The learner after the last answer of `history`, having seen the others."""

    def rebuilt(self, history: Sequence[Feedback], randomness: Randomness) -> Self:
        """The learner as it would be had it seen only `history`."""

    def choose_query(
        self,
        front: Floats,
        history: Sequence[Feedback],
        size: int,
        rng: Generator,
        shortlist_size: int = 1,
    ) -> Indices:
        """Up to `size` rows of `front` to show next. Fewer than two if nothing is left to ask.

        For a shortlist, `front` also has dominated rows. No row shown dominates another.
        """

    def prior_model(self, front: Floats, rng: Generator) -> ValueModel | None:
        """What it would believe without any answer, if it has such a belief."""

    def is_inconsistent(self, history: Sequence[Feedback]) -> bool:
        """Whether the answers contradict each other too much to show any taste."""

    def reliability(self, history: Sequence[Feedback]) -> float:
        """Above 0 and at most 1: how far a group should trust that the answers follow a taste."""

    def thinned(self) -> Self:
        """A smaller copy with nearly the same value model, which cannot go on learning."""

    def is_settled(self, front: Floats) -> bool:
        """Whether further queries are not worth the person's time."""

    def slip_chances(self, history: Sequence[Feedback]) -> dict[int, float]:
        """By place in `history`, the chance that an answer contradicts the person's taste."""
