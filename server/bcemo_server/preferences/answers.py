"""What a person can say. Solutions are named by their place among those shown."""

import itertools
from typing import NamedTuple

from msgspec import Struct

from bcemo_server.arrays import Floats


class Pair(NamedTuple):
    better: int
    worse: int
    tie: bool = False


class Best(Struct, frozen=True, tag="best"):
    place: int

    def pairs(self, shown_count: int) -> list[Pair]:
        return [Pair(self.place, other) for other in range(shown_count) if other != self.place]


class Ranking(Struct, frozen=True, tag="ranking"):
    tiers: tuple[tuple[int, ...], ...]

    def pairs(self, shown_count: int) -> list[Pair]:
        ranked = [(place, rank) for rank, tier in enumerate(self.tiers) for place in tier]
        return [
            Pair(better, worse, better_rank == worse_rank)
            for (better, better_rank), (worse, worse_rank) in itertools.combinations(ranked, 2)
        ]


class Comparisons(Struct, frozen=True, tag="comparisons"):
    judged: tuple[Pair, ...]

    def pairs(self, shown_count: int) -> list[Pair]:
        return list(self.judged)


class Skip(Struct, frozen=True, tag="skip"):
    def pairs(self, shown_count: int) -> list[Pair]:
        return []


Answer = Best | Ranking | Comparisons | Skip


class Feedback(Struct, frozen=True):
    """An answer with all that a learner needs to understand it later."""

    answer: Answer
    objectives: Floats  # (shown, objectives), unscaled
    front_bounds: Floats  # (2, objectives): the best and worst values then on offer

    def pairs(self) -> list[Pair]:
        return self.answer.pairs(len(self.objectives))
