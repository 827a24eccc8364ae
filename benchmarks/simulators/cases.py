"""One run of the benchmark, and what is kept of it."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

from benchmarks.simulators.tastes import TASTES

BUDGETS = (30, 60, 200)
ANSWER_COUNT = 20


class Case(NamedTuple):
    simulator: str
    taste: str
    budget: int
    seed: int

    @property
    def run_seed(self) -> int:
        """Differs between tastes, so that their runs do not start from the same designs."""
        return self.seed * len(TASTES) + list(TASTES).index(self.taste)


class Result(NamedTuple):
    regret: float  # In percent.
    milliseconds: float  # Of CPU time for each design, without the simulator's own.


def cases(
    names: Iterable[str], budgets: Iterable[int], tastes: Iterable[str], seed_count: int
) -> list[Case]:
    """Seed by seed and taste by taste, so that any first part covers the simulators evenly."""
    grid = itertools.product(range(seed_count), tastes, budgets, names)
    return [Case(name, taste, budget, seed) for seed, taste, budget, name in grid]
