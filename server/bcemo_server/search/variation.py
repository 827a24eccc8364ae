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

# The distribution indices. The higher one is, the nearer children stay to their parents.
CROSSOVER_ETA = 15
MUTATION_ETA = 20

# Under constraints, this share of the matings use extended line recombination: the children lie on
# the line through both parents. The best solutions are often on a constraint's boundary, which such
# a line follows and which changes to single variables soon leave.
LINE_SHARE = 0.2
# How far a child can be from its parent, in distances between the parents. A shorter reach left the
# welded beam's hypervolume 0.7% below pymoo's.
LINE_REACH = 1.5

# Mutation lengths are a mixture of three kinds, in these proportions.
_POLYNOMIAL_PARTS = 5  # Ordinary polynomial mutation.
_SHORT_PARTS = 3  # The same but shorter, to fine-tune a solution that is nearly right.
_SHORT_DIVISOR = 10  # How many times shorter.
# Uniform up to the whole range. Without these, a quarter of the runs on the crashworthiness problem
# missed an outlying part of its front.
_JUMP_PARTS = 1

_MOST_MUTATION_RATE = 0.5  # The rate is 1 / variables, but a lone variable must not always mutate.
_TABLE_SIZE = 1 << 13  # The quantiles that stand for a distribution of blends or of steps.
# Numbers drawn at once: enough to spread the cost of the calls, few enough to stay in cache.
_BLOCK_NUMBERS = 1 << 15


class Draws(Struct, frozen=True):
    """The randomness of a block of generations, each with two children for each mating."""

    winners: Indices  # (generations, 2, matings): the tournament winners in a full population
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
        free_count = max(int(np.count_nonzero(self._widths)), 1)
        self._mutation_rate = min(1 / free_count, _MOST_MUTATION_RATE)
        self._whole = np.flatnonzero(space.whole)
        self._unordered = np.flatnonzero(space.unordered)
        self.block_length = max(1, _BLOCK_NUMBERS // (child_count * len(space.lower)))

    def draw(self, rng: Generator) -> Draws:
        """The randomness of `block_length` generations."""
        return Draws(self._tournament_winners(rng), self._blends(rng), self._shifts(rng))

    def children(self, parents: Floats, draws: Draws, generation: int) -> Floats:
        """(children, variables) for `parents`, sorted best first, in a block's `generation`."""
        winners = draws.winners[generation]
        if len(parents) < self._child_count:  # The winners were drawn for a full population.
            winners = winners * len(parents) // self._child_count
        pairs = parents.take(winners, axis=0)
        first, second = pairs[0], pairs[1]
        exchanged = second - first
        exchanged *= draws.blends[generation]
        first += exchanged
        second -= exchanged
        pairs += draws.shifts[generation]
        children: Floats = pairs.reshape(2 * self._matings, -1)[: self._child_count]
        if len(self._whole):
            self._round_whole_variables(children)
        np.maximum(children, self._lower, out=children)
        return np.minimum(children, self._upper, out=children)

    def _round_whole_variables(self, children: Floats) -> None:
        # Adding 0.0 turns -0.0 into 0.0, which duplicate detection would tell apart.
        np.add(np.rint(children), 0.0, out=children, where=self._space.whole)
        if len(self._unordered):  # A mutation past the last choice wraps round to the first.
            choices = self._space.upper + 1
            children -= choices * ((children >= choices) & self._space.unordered)

    def _tournament_winners(self, rng: Generator) -> Indices:
        # The population is sorted best first, so the lower of two rows wins a tournament.
        shape = (self.block_length, 2, self._matings)
        winners: Indices = np.minimum(*rng.integers(self._child_count, size=(2, *shape)))
        # A solution crossed with itself would mostly give duplicates.
        winners[:, 1] += winners[:, 0] == winners[:, 1]
        winners[winners == self._child_count] = 0
        return winners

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


def tournament(size: int, count: int, rng: Generator) -> Indices:
    """Winners of `count` binary tournaments in a population that is sorted best first."""
    winners: Indices = rng.integers(size, size=(2, count)).min(axis=0)
    return winners


def _quantiles(count: int) -> Floats:
    return (np.arange(count) + 0.5) / count


def _equally_likely_steps(count: int) -> Floats:
    """Quantiles of mutation, as shares of a variable's range."""
    part = count // (2 * (_POLYNOMIAL_PARTS + _SHORT_PARTS + _JUMP_PARTS))  # For each sign.
    polynomial = 1 - _quantiles(_POLYNOMIAL_PARTS * part) ** (1 / (MUTATION_ETA + 1))
    short = (1 - _quantiles(_SHORT_PARTS * part) ** (1 / (MUTATION_ETA + 1))) / _SHORT_DIVISOR
    lengths = np.concatenate((polynomial, short, _quantiles(_JUMP_PARTS * part)))
    return np.concatenate((lengths, -lengths))


def _equally_likely_blends(count: int) -> Floats:
    """Quantiles of simulated binary crossover."""
    # The spread factor is u^(1/(eta+1)) or its reciprocal. Half of the variables are crossed, and
    # half of those swap parents.
    narrower = _quantiles(count // 8) ** (1 / (CROSSOVER_ETA + 1))
    spreads = np.concatenate((narrower, 1 / narrower))
    return np.concatenate(((1 - spreads) / 2, (1 + spreads) / 2, np.zeros(count // 2)))


# Picking from a table is cheaper than computing a power.
_BLENDS = _equally_likely_blends(_TABLE_SIZE)
_STEPS = _equally_likely_steps(_TABLE_SIZE)
