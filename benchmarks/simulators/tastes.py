"""Simulated decision makers: three of the learning benchmark's tastes for each simulator."""

import zlib
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from bcemo_client import SimulatedDecisionMaker
from benchmarks.learning.tastes import Cost, chebyshev, distance, linear
from benchmarks.models.tastes import Floats

TASTES = {"linear": linear, "chebyshev": chebyshev, "curved": distance}
# Logistic answer noise, as a share of the value's range: designs 2% apart are misjudged 27% of the
# time, and designs 10% apart 0.7% of the time.
ANSWER_NOISE = 0.02


class Taste(NamedTuple):
    cost: Cost  # Of objectives that run from 0 at the ideal point to 1 at the nadir.
    ideal: Floats
    nadir: Floats
    best: float = np.nan  # The value of the best feasible design.
    range: float = np.nan  # Of the value over the true front.

    def value(self, objectives: ArrayLike) -> Floats:
        """Of raw objectives: one vector, or each row. Higher is better."""
        scaled = (np.asarray(objectives) - self.ideal) / (self.nadir - self.ideal)
        return -self.cost(np.atleast_2d(scaled)).reshape(scaled.shape[:-1])

    def shortfall(self, objectives: ArrayLike) -> Floats:
        """The regret before it is clipped, so that a negative one reveals a wrong truth."""
        return (self.best - self.value(objectives)) / self.range

    def person(self, seed: int) -> SimulatedDecisionMaker:
        """It answers a run's queries, and its `choose` takes rows of raw objectives."""

        def value(objectives: Mapping[str, float] | Floats) -> float:
            listed = objectives.values() if isinstance(objectives, Mapping) else objectives
            return -float(self.shortfall(list(listed)))

        def slip_chance(first: Floats, second: Floats) -> float:
            return expit(-abs(value(first) - value(second)) / ANSWER_NOISE)

        return SimulatedDecisionMaker(value, slip_chance, answers="best", seed=seed)


def drawn_taste(simulator_name: str, name: str, ideal: Floats, nadir: Floats) -> Taste:
    rng = np.random.default_rng(zlib.crc32(f"{simulator_name} {name}".encode()))
    return Taste(TASTES[name](len(ideal), rng), ideal, nadir)
