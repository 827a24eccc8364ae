"""Simulated tastes: costs of objectives that are scaled to span [0, 1] on the true front."""

import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# (power, root) of each taste: two are linear, then a sum of squares and a 3-norm.
SHAPES = ((1, 1), (1, 1), (2, 1), (3, 3))


class Taste(NamedTuple):
    """The cost of raw objectives is (weights · shortfalls^power)^(1/root). Lower is better."""

    weights: Floats
    ideal: Floats
    nadir: Floats
    power: int = 1
    root: int = 1
    least: float = np.nan  # The cost of the best feasible design.
    range: float = np.nan  # Of the cost over the true front.

    def shortfalls(self, objectives: Floats) -> Floats:
        return (objectives - self.ideal) / (self.nadir - self.ideal)

    def sums(self, objectives: Floats) -> Floats:
        """The costs before the root. They have the same optimum, and are what solvers minimise."""
        shortfalls = self.shortfalls(objectives)
        if self.power > 1:
            shortfalls = np.where(shortfalls.real > 0, shortfalls, 0) ** self.power
        return shortfalls @ self.weights

    def costs(self, objectives: Floats) -> Floats:
        return self.sums(objectives) ** (1 / self.root)

    def regret(self, objectives: Floats) -> float:
        """Not clipped, since a negative regret would reveal a wrong truth."""
        return float((self.costs(objectives) - self.least) / self.range)


def drawn_taste(model_name: str, number: int, ideal: Floats, nadir: Floats) -> Taste:
    rng = np.random.default_rng([zlib.crc32(model_name.encode()), number])
    return Taste(rng.dirichlet(np.full(len(ideal), 3.0)), ideal, nadir, *SHAPES[number])
