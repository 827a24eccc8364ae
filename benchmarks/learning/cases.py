"""Simulated decision makers, each facing one problem."""

import itertools
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bcemo_server.arrays import Floats
from benchmarks.learning.problems import SEARCHES, TABLES, subject
from benchmarks.learning.tastes import TASTES, Cost

NOISES = ("exact", "flipped", "logistic")
FLIPPED_SHARE, LOGISTIC_SCALE = 0.15, 0.04
ANSWER_COUNTS = (2, 5, 10, 20)
POPULATION, GENERATIONS = 100, 250
FIRST_SEED = 1000  # The learner was tuned on lower seeds.
SEEDS = (FIRST_SEED, FIRST_SEED + 1)


class Case(NamedTuple):
    problem: str
    taste: str
    noise: str
    seed: int

    def number(self) -> int:
        return zlib.crc32(repr(tuple(self)).encode())

    def is_for_peers(self) -> bool:
        """They are slow, so they meet each problem and taste once, with the noises in turn."""
        places = (TABLES + SEARCHES).index(self.problem), list(TASTES).index(self.taste)
        return self.seed == FIRST_SEED and NOISES[sum(places) % len(NOISES)] == self.noise

    def answer_counts(self) -> tuple[int, ...]:
        """Each takes a final search, so only the cases of the curves are measured on the way."""
        return ANSWER_COUNTS if self.is_for_peers() else ANSWER_COUNTS[-1:]


def cases(seeds: Iterable[int]) -> list[Case]:
    groups = list(itertools.product(TABLES + SEARCHES, TASTES, NOISES))
    return [Case(*group, seed) for seed in seeds for group in groups]


class Person:
    """The same case gives the same taste, and slips at the same answers, whoever asks."""

    def __init__(self, case: Case, data: Path, cost: Cost | None = None) -> None:
        """A `cost` takes the place of the case's taste."""
        self._noise = case.noise
        self._rng = rng = np.random.default_rng(case.number())
        self._subject = known = subject(case.problem, data)
        self._cost = cost = cost or TASTES[case.taste](known.front.shape[1], rng)
        self._least = known.least(cost, rng)
        self._range = known.most(cost, rng) - self._least

    def regret(self, objectives: Floats) -> float:
        """Of one solution. An extreme row of a table counts as no worse than the worst other."""
        regret = self._shortfalls(objectives[None])[0]
        return regret if self._subject.ordinary is None else min(regret, 1)

    def _shortfalls(self, objectives: Floats) -> Floats:
        """As shares of the taste's range over the true front."""
        return self.losses(self._subject.scaled(objectives))

    def losses(self, scaled: Floats) -> Floats:
        """The same, of objectives that span [0, 1] on the true front."""
        return (self._cost(scaled) - self._least) / self._range

    def choose(self, shown: Floats) -> int:
        regrets = self._shortfalls(shown)
        if self._noise == "logistic":
            regrets = regrets - self._rng.gumbel(0, LOGISTIC_SCALE, len(shown))
        best = int(regrets.argmin())
        if self._noise == "flipped" and self._rng.random() < FLIPPED_SHARE:
            return int(best + self._rng.integers(1, len(shown))) % len(shown)
        return best
