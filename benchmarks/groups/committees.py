"""Committees of simulated members, and their true regret under each rule."""

import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bcemo_server.arrays import Floats
from benchmarks.learning.cases import NOISES, Case, Person
from benchmarks.learning.problems import subject
from benchmarks.learning.tastes import TASTES

TABLES = ("RE41", "RE61", "cars")
SEARCHES = ("dtlz2-4", "crashworthiness", "knapsack-3d-50")
SIZES = (9, 5, 3)
MAKEUPS = ("alike", "two camps", "unrelated")
RULES = {"average": np.mean, "fairest": np.max}
ANSWERS = 8  # Of each member.
SEED = 1000  # Groups were tuned on lower seeds.
_OWN_SHARE = 0.25  # Of a member's taste. The rest is their camp's.


class Place(NamedTuple):
    camp: int
    number: int  # Within that camp.


class Committee(NamedTuple):
    """Those of one problem and seed draw on the same 23 people, since the peer is slow to fit."""

    problem: str
    size: int
    makeup: str
    seed: int

    def places(self) -> list[Place]:
        """Each size has a camp of its own, which it fills when its members are alike."""
        first, seats = SIZES.index(self.size), range(self.size)
        if self.makeup == "unrelated":
            return [Place((first * len(SIZES) + i) % max(SIZES), 0) for i in seats]
        camps = {"alike": 1, "two camps": 2}[self.makeup]
        return [Place((first + i % camps) % len(SIZES), i // camps) for i in seats]

    def number(self, *parts: object) -> int:
        """A seed that does not depend on the size or the makeup."""
        return self._case(parts).number()

    def member(self, place: Place, data: Path) -> Person:
        """The same place gives the same taste, and slips at the same answers, whoever asks."""
        camp, own = (Person(self._case(parts), data) for parts in (place[:1], place))

        def cost(scaled: Floats) -> Floats:
            return (1 - _OWN_SHARE) * camp.losses(scaled) + _OWN_SHARE * own.losses(scaled)

        return Person(self._case(place), data, cost)

    def members(self, data: Path) -> list[Person]:
        return [self.member(place, data) for place in self.places()]

    def _case(self, parts: Sequence[object]) -> Case:
        seed = Case(self.problem, repr(tuple(parts)), "", self.seed).number()
        rng = np.random.default_rng(seed)
        return Case(self.problem, str(rng.choice(list(TASTES))), str(rng.choice(NOISES)), seed)


def committees(problems: Iterable[str], seed: int = SEED) -> list[Committee]:
    return [Committee(*one, seed) for one in itertools.product(problems, SIZES, MAKEUPS)]


class Judge:
    """It knows the members' true tastes, each from 0 at their best of the true front to 1."""

    def __init__(self, problem: str, members: Sequence[Person], rule: str, data: Path) -> None:
        self._subject, self._members, self._rule = subject(problem, data), members, RULES[rule]
        self._least = self._subject.least(self._group_losses, np.random.default_rng(0))

    def regret(self, objectives: Floats) -> float:
        """The group's loss by one solution, less the least that the true front allows."""
        loss = self._group_losses(self._subject.scaled(objectives[None]))[0]
        return max(float(loss - self._least), 0)

    def _group_losses(self, scaled: Floats) -> Floats:
        return self._rule([member.losses(scaled) for member in self._members], axis=0)
