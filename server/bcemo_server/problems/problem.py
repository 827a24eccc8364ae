"""The seam between the engine and the kinds of problem."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from bcemo_server.arrays import Floats, Mask
from bcemo_server.problems.algebra import Algebra
from bcemo_server.problems.captions import PackedCaptions, design_ids
from bcemo_server.problems.schema import ProblemSchema


class Problem(ABC):
    """Designs are (count, variables) arrays, which no method changes."""

    schema: ProblemSchema
    # One design's extra cost in memory or time, counted in numbers. It caps the population's size.
    scratch_width = 0
    caption_bytes = 0  # The most that shown definitions and inactive variables add to a solution.
    algebra: Algebra | None = None  # Only formulas have one.

    @abstractmethod
    def evaluate(self, designs: Floats) -> tuple[Floats, Floats]:
        """Objectives and constraint values, a row for each design. NaN or infinity is a failure."""

    def fixed_designs(self) -> Floats | None:
        """All the designs, for a problem that lists them instead of being searched."""
        return None

    def repair(self, designs: Floats, randomness: Callable[[], Generator]) -> Floats:
        """The designs to evaluate in place of the proposed ones.

        Call `randomness` only if needed: making a generator takes a tenth of a generation's time.
        """
        return designs

    def inactive(self, designs: Floats) -> Mask | None:
        """(count, variables): whose condition is false. None if no variable has a condition."""
        return None

    def rested(self, designs: Floats) -> Floats:
        """The designs with their inactive variables at rest, so that those make no difference."""
        return designs

    def changed_since(self, designs: Floats, raw_objectives: Floats) -> Mask:
        """Which designs are gone, or no longer have those values. Only a table's rows change."""
        return np.zeros(len(designs), np.bool_)

    def ids(self, designs: Floats) -> list[str]:
        return design_ids(designs)

    def packed_captions(self, designs: Floats) -> PackedCaptions:
        """What lets `captions` name these designs where the problem itself is not at hand."""
        return ()
