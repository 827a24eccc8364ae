"""What a person can say. Solutions are named by their place among those shown."""

import itertools
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from bcemo_server.arrays import Floats, Mask, farthest_first

# The achievement function.
_AUGMENTATION = 0.01  # The weight of the sum of the excesses, which breaks ties in the largest.
_MOST_EXCESS = 1e9  # In ranges, either way. Keeps that sum finite.

# The sample of a front that an aspiration is taken to rank.
_THINNED_SIZE = 200  # The front is first thinned to this many well-spread solutions.
_NEAR_DIVISOR = 4  # Of those, the best one in this many count as near the aspiration.
_NEAR_SAMPLE = 5  # The sample has this many near it,
_SPREAD_SAMPLE = 8  # and this many from all over the front.


class Pair(NamedTuple):
    better: int
    worse: int
    tie: bool = False


class Best(Struct, frozen=True, tag="best"):
    place: int

    def pairs(self, shown_count: int) -> list[Pair]:
        return [Pair(self.place, other) for other in range(shown_count) if other != self.place]


class Ranking(Struct, frozen=True, tag="ranking"):
    tiers: tuple[tuple[int, ...], ...]  # Best first. The solutions of one tier are tied.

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


class Observed(Struct, frozen=True, tag="observed"):
    """A choice made elsewhere. A learner sees it as `Best`."""

    raw_objectives: tuple[tuple[float, ...], ...]  # Of each option.
    chosen: int

    def pairs(self, shown_count: int) -> list[Pair]:
        return Best(self.chosen).pairs(shown_count)


class Aspiration(Struct, frozen=True, tag="aspiration"):
    objectives: tuple[float, ...]  # As costs.
    raw_objectives: tuple[float, ...]  # As the person gave them.

    def is_met_by(self, objectives: Floats) -> Mask:
        return np.asarray((objectives <= self.objectives).all(axis=1))

    def shortfalls(self, objectives: Floats, front_bounds: Floats) -> Floats:
        """(solutions,): Wierzbicki's achievement function, with this as its reference point.

        That is the largest excess over the aspiration, as a share of the objective's range, plus a
        small multiple of their sum. Lower is better. An objective with no range is left out.
        """
        halves = front_bounds / 2
        spans = np.where(halves[1] > halves[0], halves[1] - halves[0], np.inf)
        with np.errstate(over="ignore"):
            excesses = (objectives / 2 - np.divide(self.objectives, 2)) / spans
        excesses = excesses.clip(-_MOST_EXCESS, _MOST_EXCESS)[:, spans < np.inf]
        largest = excesses.max(axis=1, initial=-_MOST_EXCESS)
        shortfalls: Floats = largest + _AUGMENTATION * excesses.sum(axis=1)
        return shortfalls

    def sample(self, front: Floats, front_bounds: Floats) -> Floats:
        """The row of `front` that best meets the aspiration, a few near it, and a spread."""
        # Thinned, since a steered population is full of near-duplicates.
        spread = farthest_first(front, _THINNED_SIZE)
        shortfalls = self.shortfalls(front, front_bounds)
        nearest = spread[shortfalls[spread].argsort(kind="stable")[: len(spread) // _NEAR_DIVISOR]]
        near = nearest[farthest_first(front[nearest], _NEAR_SAMPLE)]
        rows = np.concatenate(([shortfalls.argmin()], near, farthest_first(front, _SPREAD_SAMPLE)))
        return front[np.unique(rows)]


Answer = Best | Ranking | Comparisons | Aspiration | Observed | Skip


class Feedback(Struct, frozen=True):
    """An answer with all that a learner needs to understand it later."""

    answer: Answer
    objectives: Floats  # (shown, objectives), unscaled; for an aspiration, a sample of the front
    front_bounds: Floats  # (2, objectives): the front's best and worst values at the time
    volunteered: bool = False  # Whether it was given unasked, and not to a query.
    limited: bool = False  # Whether limits may have narrowed `front_bounds`.
    shown: Floats | None = None  # For an aspiration given to a query, what that query showed.
    firm: bool = False  # Whether it was deliberate, and nothing later has contradicted it.

    def pairs(self) -> list[Pair]:
        answer = self.answer
        if isinstance(answer, Aspiration):  # It ranks the front by how well each point meets it.
            shortfalls = answer.shortfalls(self.objectives, self.front_bounds)
            answer = Ranking(
                tuple((place,) for place in shortfalls.argsort(kind="stable").tolist())
            )
        return answer.pairs(len(self.objectives))
