"""The seam between the engine and the kinds of problem."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping

from msgspec import Struct
from numpy.random import Generator

from bcemo_server.arrays import Floats, row_keys
from bcemo_server.problems.outline import Outline


class Caption(Struct, frozen=True):
    """How a solution is named to clients."""

    id: str
    label: str = ""
    attributes: Mapping[str, str] = {}
    row_number: int = 0


class Problem(ABC):
    """Designs are (count, variables) arrays, which no method changes."""

    outline: Outline
    # Numbers that evaluating or repairing one design holds at once, beside the design itself.
    scratch_width = 0

    @abstractmethod
    def evaluate(self, designs: Floats) -> tuple[Floats, Floats]:
        """Objectives and constraint values, a row for each design. NaN or infinity is a failure."""

    def fixed_designs(self) -> Floats | None:
        """All the designs, for a problem that lists them instead of being searched."""
        return None

    def repair(self, designs: Floats, randomness: Callable[[], Generator]) -> Floats:
        """The designs to evaluate in place of the proposed ones.

        A generator costs a tenth of a generation to make, so one is made only on request.
        """
        return designs

    def captions(self, designs: Floats) -> list[Caption]:
        # An id made from the design stays the same if the search loses it and finds it again.
        # The letter keeps a spreadsheet from reading it as a number.
        return [
            Caption("s" + hashlib.blake2b(key, digest_size=8).hexdigest())
            for key in row_keys(designs)
        ]
