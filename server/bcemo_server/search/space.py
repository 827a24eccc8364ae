"""The box of designs that a search moves in."""

import numpy as np
from msgspec import Struct
from numpy.random import Generator

from bcemo_server.arrays import Floats, Mask


class Space(Struct, frozen=True):
    """Each array is (variables,)."""

    lower: Floats
    upper: Floats
    whole: Mask  # Integer, binary and categorical variables.
    unordered: Mask  # Binary and categorical ones, whose choices are numbered from 0.
    permutations: tuple[slice, ...] = ()  # The columns of each.

    def sample(self, count: int, rng: Generator) -> Floats:
        """(count, variables): designs drawn uniformly."""
        widths = self.upper - self.lower + self.whole
        offsets = rng.random((count, len(widths))) * widths
        designs: Floats = self.lower + np.where(self.whole, np.floor(offsets), offsets)
        for columns in self.permutations:
            designs[:, columns] = offsets[:, columns].argsort(axis=1)
        return np.minimum(designs, self.upper)
