"""What a person can say. Solutions are named by their place among those shown."""

import itertools
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from bcemo_server.arrays import Floats, farthest_first

_CANDIDATES, _NEAR_SAMPLE, _SPREAD_SAMPLE = 200, 5, 8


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


class Aspiration(Struct, frozen=True, tag="aspiration"):
    objectives: tuple[float, ...]

    def shortfalls(self, objectives: Floats, front_bounds: Floats) -> Floats:
        """Wierzbicki's achievement function: mostly the worst miss, as a share of the range."""
        halves = front_bounds / 2
        spans = np.where(halves[1] > halves[0], halves[1] - halves[0], np.inf)
        with np.errstate(over="ignore"):
            misses = np.clip((objectives / 2 - np.divide(self.objectives, 2)) / spans, -1e9, 1e9)
        varied = misses[:, spans < np.inf]
        shortfalls: Floats = varied.max(axis=1, initial=-1e9) + 0.01 * varied.sum(axis=1)
        return shortfalls

    def sample(self, front: Floats, front_bounds: Floats) -> Floats:
        """The point of `front` that meets it best, a few near that, and a spread of the rest."""
        spread = farthest_first(front, _CANDIDATES)  # Passes over a steered run's near-twins.
        shortfalls = self.shortfalls(front, front_bounds)
        nearest = spread[shortfalls[spread].argsort(kind="stable")[: len(spread) // 4]]
        near = nearest[farthest_first(front[nearest], _NEAR_SAMPLE)]
        rows = np.concatenate(([shortfalls.argmin()], near, farthest_first(front, _SPREAD_SAMPLE)))
        return front[np.unique(rows)]


Answer = Best | Ranking | Comparisons | Aspiration | Skip


class Feedback(Struct, frozen=True):
    """An answer with all that a learner needs to understand it later."""

    answer: Answer
    objectives: Floats  # (shown, objectives), unscaled; for an aspiration, a sample of the front
    front_bounds: Floats  # (2, objectives): the best and worst values then on offer
    volunteered: bool = False
    limited: bool = False  # Whether limits may have narrowed `front_bounds`.
    shown: Floats | None = None  # With an aspiration, the objectives of its query.

    def pairs(self) -> list[Pair]:
        answer = self.answer
        if isinstance(answer, Aspiration):  # It ranks the front by how well each point meets it.
            shortfalls = answer.shortfalls(self.objectives, self.front_bounds)
            answer = Ranking(
                tuple((place,) for place in shortfalls.argsort(kind="stable").tolist())
            )
        return answer.pairs(len(self.objectives))
