"""Tournaments, crossover and mutation for any mix of variable types.

A child is `parent + blend * (other parent - parent) + shift`. None of the random numbers in that
depends on the population, so they are drawn for many generations at once: on small arrays the
number of NumPy calls, not the arithmetic, sets the speed.

Ordered variables get simulated binary crossover and polynomial mutation, clipped to their bounds
so that an optimum on a bound is reached exactly. Unordered ones get uniform crossover, and mutate
to any other choice.
"""

import numpy as np
from msgspec import Struct
from numpy.random import Generator

from bcemo_server.arrays import Floats, Indices
from bcemo_server.search.space import Space

CROSSOVER_ETA = 15
MUTATION_ETA = 20
# Under constraints, these matings stay on the line through both parents. Changing variables one by
# one soon leaves the constraints on whose edge the best solutions lie.
LINE_SHARE = 0.2
LINE_REACH = 1.5  # In distances between the parents.
# Numbers drawn at once: enough to spread the cost of the calls, few enough to stay in cache.
_BLOCK_NUMBERS = 1 << 15


class Draws(Struct, frozen=True):
    """The randomness of a block of generations, each with two children for each mating."""

    places: Indices  # (generations, 2, matings): the tournament winners in a full population
    blends: Floats  # (generations, matings, variables)
    shifts: Floats  # (generations, 2, matings, variables)


class Variation:
    def __init__(self, space: Space, child_count: int, constrained: bool) -> None:
        self._space = space
        self._child_count = child_count
        self._matings = (child_count + 1) // 2
        self._line_matings = int(self._matings * LINE_SHARE) if constrained else 0
        # Broadcasting along short rows is several times slower than arrays of one shape.
        self._lower = np.tile(space.lower, (child_count, 1))
        self._upper = np.tile(space.upper, (child_count, 1))
        self._widths = space.upper - space.lower
        self._mutation_rate = 1 / max(int(np.count_nonzero(self._widths)), 2)
        self._whole = np.flatnonzero(space.whole)
        self._unordered = np.flatnonzero(space.unordered)
        self.block_length = max(1, _BLOCK_NUMBERS // (child_count * len(space.lower)))

    def draw(self, rng: Generator) -> Draws:
        """The randomness of `block_length` generations."""
        return Draws(self._places(rng), self._blends(rng), self._shifts(rng))

    def children(self, parents: Floats, draws: Draws, turn: int) -> Floats:
        """The children of `parents`, sorted best first, in generation `turn` of a block."""
        places = draws.places[turn]
        if len(parents) < self._child_count:
            places = places * len(parents) // self._child_count
        pairs = parents.take(places, axis=0)
        first, second = pairs[0], pairs[1]
        exchanged = second - first
        exchanged *= draws.blends[turn]
        first += exchanged
        second -= exchanged
        pairs += draws.shifts[turn]
        children: Floats = pairs.reshape(2 * self._matings, -1)[: self._child_count]
        if len(self._whole):
            self._make_whole(children)
        np.maximum(children, self._lower, out=children)
        return np.minimum(children, self._upper, out=children)

    def _make_whole(self, children: Floats) -> None:
        # Adding 0.0 turns -0.0 into 0.0, which duplicate detection would tell apart.
        np.add(np.rint(children), 0.0, out=children, where=self._space.whole)
        if len(self._unordered):
            choices = self._space.upper + 1
            children -= choices * ((children >= choices) & self._space.unordered)

    def _places(self, rng: Generator) -> Indices:
        # The population is sorted best first, so the lower of two places wins a tournament.
        shape = (self.block_length, 2, self._matings)
        places: Indices = np.minimum(*rng.integers(self._child_count, size=(2, *shape)))
        # A solution crossed with itself would mostly give duplicates.
        places[:, 1] += places[:, 0] == places[:, 1]
        places[places == self._child_count] = 0
        return places

    def _blends(self, rng: Generator) -> Floats:
        shape = (self.block_length, self._matings, len(self._space.lower))
        blends = _BLENDS.take(rng.integers(len(_BLENDS), size=shape, dtype=np.uint16))
        if count := self._line_matings:
            blends[:, :count] = rng.uniform(-LINE_REACH, LINE_REACH, (self.block_length, count, 1))
        if len(self._unordered):
            blends[..., self._unordered] = rng.integers(2, size=(*shape[:2], len(self._unordered)))
        return blends

    def _shifts(self, rng: Generator) -> Floats:
        space = self._space
        shifts = np.zeros((self.block_length, 2, self._matings, len(space.lower)))
        cells = rng.integers(shifts.size, size=rng.binomial(shifts.size, self._mutation_rate))
        columns = cells % len(space.lower)
        widths = self._widths.take(columns)
        steps = _STEPS.take(rng.integers(len(_STEPS), size=len(cells), dtype=np.uint16)) * widths
        if len(self._whole):
            # A whole variable moves by at least 1, or on a short range it would never move.
            steps = np.where(
                space.whole[columns], np.copysign(np.ceil(np.abs(steps)), steps), steps
            )
            to_other_choice = np.ceil(rng.random(len(cells)) * widths)
            steps = np.where(space.unordered[columns], to_other_choice, steps)
        shifts.put(cells, steps)
        return shifts


def _quantiles(count: int) -> Floats:
    return (np.arange(count) + 0.5) / count


def _equally_likely_steps(count: int) -> Floats:
    """Quantiles of mutation, as shares of a variable's range."""
    ninth = count // 18
    polynomial = 1 - _quantiles(5 * ninth) ** (1 / (MUTATION_ETA + 1))
    # Short steps polish a solution that is nearly right; jumps find outlying parts of the front.
    short = (1 - _quantiles(3 * ninth) ** (1 / (MUTATION_ETA + 1))) / 10
    lengths = np.concatenate((polynomial, short, _quantiles(ninth)))
    return np.concatenate((lengths, -lengths))


def _equally_likely_blends(count: int) -> Floats:
    """Quantiles of simulated binary crossover."""
    # The spread factor is u^(1/(eta+1)) or its reciprocal. Half of the variables are crossed, and
    # half of those swap parents.
    narrower = _quantiles(count // 8) ** (1 / (CROSSOVER_ETA + 1))
    spreads = np.concatenate((narrower, 1 / narrower))
    return np.concatenate(((1 - spreads) / 2, (1 + spreads) / 2, np.zeros(count // 2)))


# Picking from a table is cheaper than computing a power.
_BLENDS = _equally_likely_blends(1 << 13)
_STEPS = _equally_likely_steps(1 << 13)
