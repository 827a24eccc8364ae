"""The box of designs that a search moves in."""

import numpy as np
from msgspec import Struct
from numpy.random import Generator

from bcemo_server.arrays import Floats, Mask


class Space(Struct, frozen=True):
    """One entry for each variable. An unordered variable is whole and starts at 0."""

    lower: Floats
    upper: Floats
    whole: Mask
    unordered: Mask

    def sample(self, count: int, rng: Generator) -> Floats:
        """`count` designs drawn uniformly."""
        widths = self.upper - self.lower + self.whole
        offsets = rng.random((count, len(widths))) * widths
        designs: Floats = self.lower + np.where(self.whole, np.floor(offsets), offsets)
        return np.minimum(designs, self.upper)
