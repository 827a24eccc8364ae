"""Variation for variables that act together, where changing each by itself gets nowhere.

Genes are (count, variables), and stay within their space.
"""

import math

import numpy as np
from numpy.random import Generator

from bcemo_server.arrays import Floats, Indices, Mask
from bcemo_server.search import permutations
from bcemo_server.search.space import Space
from bcemo_server.search.variation import tournament

_DIFFERENTIAL_SHARE, _NEIGHBOUR_SHARE = 0.4, 0.4  # Of the children.
_DIFFERENTIAL_WEIGHTS = (0.3, 0.9)  # The range of differential evolution's F.
_LEADERS = 0.2  # The best of a population, as a share of it, that steps are drawn towards.
_WHOLE_DIFFERENCES = 0.5  # The share of steps that are a + (b - c), if any variable is whole.
_SWAPS = 0.35  # Of the moves, where there are like variables.
_SECOND_NUDGES = 0.4  # Of the other moves, these change two variables.
_UNIT_NUDGES = 0.6  # Of the nudges to a whole variable. The rest have any length, on a log scale.


class Moves:
    def __init__(self, space: Space, switched: Mask) -> None:
        """`switched` marks real variables that are off at 0, and so need discrete moves too."""
        self._space = space
        self._switched = switched
        self._off = np.clip(0.0, space.lower, space.upper)
        self._in_permutation = np.zeros_like(switched)
        for columns in space.permutations:
            self._in_permutation[columns] = True
        is_free = (space.lower < space.upper) & ~self._in_permutation
        self._discrete = np.flatnonzero(is_free & (space.whole | switched))
        domains = np.array([space.lower, space.upper, space.whole, space.unordered])
        self._domains = np.unique(domains[:, self._discrete], axis=1, return_inverse=True)[1]
        self._has_like_variables = len(set(self._domains.tolist())) < len(self._domains)
        sizes = [len(self._discrete), *(part.stop - part.start for part in space.permutations)]
        self.discrete_count = sum(sizes)
        levels = np.where(switched, 2, space.upper - space.lower + 1)[self._discrete]
        self.log_combinations = np.log(levels).sum() + sum(math.lgamma(n + 1) for n in sizes[1:])
        self._part_ends = np.cumsum(sizes)

    def mix_into(self, children: Floats, parents: Floats, rng: Generator) -> Indices:
        """Puts neighbours in place of the first `children`, and differential steps of the last.

        It returns the row of each neighbour's parent among `parents`, which are sorted best first.
        """
        if count := int(_DIFFERENTIAL_SHARE * len(children)) * (not self._in_permutation.all()):
            children[-count:] = self._differential(parents, count, rng)
        count = int(_NEIGHBOUR_SHARE * len(children)) * bool(self.discrete_count)
        rows = tournament(len(parents), count, rng)
        if count:
            children[:count] = self.neighbours(parents[rows], rng)
        return rows

    def _differential(self, parents: Floats, count: int, rng: Generator) -> Floats:
        """Children x + F (leader - x) + F (b - c) of `parents`.

        They follow a narrow valley, and keep any linear equality that their parents meet.
        """
        space, draws = self._space, rng.random((5, count))
        draws[3] *= _LEADERS
        base, plus, minus, leader = parents.take((draws[:4] * len(parents)).astype(np.intp), axis=0)
        low, high = _DIFFERENTIAL_WEIGHTS
        steps = (leader - base + plus - minus) * (low + (high - low) * draws[4, :, None])
        if space.whole.any():
            whole = int(_WHOLE_DIFFERENCES * count)
            steps[:whole] = plus[:whole] - minus[:whole]
            steps = np.where(space.whole, np.rint(steps), steps)
            # A difference between unordered choices means nothing, unless they are just 0 and 1.
            steps[:, self._in_permutation | (space.unordered & (space.upper > 1))] = 0
        children: Floats = np.minimum(np.maximum(base + steps, space.lower), space.upper)
        return children

    def neighbours(self, genes: Floats, rng: Generator) -> Floats:
        """Each row after one small move among the discrete variables, of which there are some."""
        if len(self._space.permutations) == 1 and self._in_permutation.all():
            return permutations.moved(genes, rng)
        genes = genes.copy()
        parts = self._part_ends.searchsorted(
            rng.integers(self.discrete_count, size=len(genes)), "right"
        )
        for part, columns in enumerate(self._space.permutations, 1):
            genes[parts == part, columns] = permutations.moved(genes[parts == part, columns], rng)
        if len(rows := np.flatnonzero(parts == 0)):
            swaps = rng.random(len(rows)) < _SWAPS * self._has_like_variables
            self._swap(genes, rows[swaps], rng)
            self._nudge(genes, rows := rows[~swaps], rng)
            self._nudge(genes, rows[rng.random(len(rows)) < _SECOND_NUDGES], rng)
        return genes

    def _swap(self, genes: Floats, rows: Indices, rng: Generator) -> None:
        """Two like variables that differ trade values, which keeps counts and sums."""
        values = genes[rows[:, None], self._discrete]
        one = rng.integers(len(self._discrete), size=len(rows))
        differs = values != values[np.arange(len(rows)), one, None]
        suits = differs & (self._domains == self._domains[one, None])
        other = (suits * rng.random(suits.shape, np.float32)).argmax(axis=1)
        one, other = self._discrete[one], self._discrete[np.where(suits.any(axis=1), other, one)]
        genes[rows, one], genes[rows, other] = genes[rows, other], genes[rows, one]

    def _nudge(self, genes: Floats, rows: Indices, rng: Generator) -> None:
        space, columns = self._space, rng.choice(self._discrete, len(rows))
        values, lower, upper = genes[rows, columns], space.lower[columns], space.upper[columns]
        way, kind, reach = rng.random((3, len(rows)))
        widths = upper - lower
        lengths = np.where(kind < _UNIT_NUDGES, 1, np.ceil(widths**reach))
        is_up = (values == lower) | ((values < upper) & (way < 0.5))
        nudged = np.where(is_up, values + lengths, values - lengths)
        other_choice = (values + 1 + np.floor(reach * widths)) % (widths + 1)
        nudged = np.where(space.unordered[columns], other_choice, nudged)
        off = self._off[columns]
        switched = np.where(
            values == off, off + (np.where(is_up, upper, lower) - off) * reach**2, off
        )
        genes[rows, columns] = np.where(self._switched[columns], switched, nudged).clip(
            lower, upper
        )
