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
        self._free = np.flatnonzero(space.upper > space.lower)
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
        return places % self._child_count

    def _blends(self, rng: Generator) -> Floats:
        shape = (self.block_length, self._matings, len(self._space.lower))
        blends = _BLENDS.take(rng.integers(len(_BLENDS), size=shape, dtype=np.uint16))
        if count := self._line_matings:
            blends[:, :count] = rng.uniform(-1, 1, (self.block_length, count, 1)) ** 3 / 2
        if len(self._unordered):
            blends[..., self._unordered] = rng.integers(2, size=(*shape[:2], len(self._unordered)))
        return blends

    def _shifts(self, rng: Generator) -> Floats:
        child_count = self.block_length * 2 * self._matings
        shifts = np.zeros((child_count, len(self._space.lower)))
        if free_count := len(self._free):
            count = rng.binomial(child_count * free_count, min(0.5, 1 / free_count))
            rows, places = np.divmod(rng.integers(child_count * free_count, size=count), free_count)
            columns = self._free[places]
            shifts[rows, columns] = self._mutation_steps(columns, rng)
        return shifts.reshape(self.block_length, 2, self._matings, -1)

    def _mutation_steps(self, columns: Indices, rng: Generator) -> Floats:
        space = self._space
        widths = (space.upper - space.lower)[columns]
        signed = rng.uniform(-1, 1, len(columns))
        uniform = np.abs(signed)
        lengths = 1 - uniform ** (1 / (MUTATION_ETA + 1))
        lengths[::3] /= 10  # A third are short, to polish a solution that is nearly right.
        lengths[1::9] = uniform[1::9]  # A ninth jump anywhere, to find outlying parts of the front.
        lengths *= widths
        if not len(self._whole):
            return np.copysign(lengths, signed)
        # A whole variable moves by at least 1, or on a short range it would never move.
        lengths = np.where(space.whole[columns], np.ceil(lengths), lengths)
        to_other_choice = np.ceil(uniform * widths)
        return np.where(space.unordered[columns], to_other_choice, np.copysign(lengths, signed))


def _equally_likely_blends(count: int) -> Floats:
    """Quantiles of simulated binary crossover. Picking one is cheaper than computing a power."""
    # The spread factor is u^(1/(eta+1)) or its reciprocal. Half of the variables are crossed, and
    # half of those swap parents.
    narrower = ((np.arange(count // 8) + 0.5) / (count // 8)) ** (1 / (CROSSOVER_ETA + 1))
    spreads = np.concatenate((narrower, 1 / narrower))
    return np.concatenate(((1 - spreads) / 2, (1 + spreads) / 2, np.zeros(count // 2)))


_BLENDS = _equally_likely_blends(1 << 13)
