"""Designs as points of the unit cube, and as the features that a Gaussian process reads."""

import numpy as np
from msgspec import Struct
from numpy.random import Generator

from bcemo_server.arrays import Floats, Mask
from bcemo_server.problems.problem import Problem
from bcemo_server.search.genes import Genes

# Physical laws are often powers, which are straight on a log scale. So a positive variable whose
# ends differ by this factor is also read as its logarithm.
_WIDE_RATIO = 3


class Features(Struct, frozen=True):
    """A row for each design. Every column runs from -1/2 to 1/2."""

    plain: Floats
    logs: Floats

    def __len__(self) -> int:
        return len(self.plain)


class Inputs:
    """In the cube, each value of a discrete variable takes an equal stretch of its axis."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self.genes = Genes(problem.schema, infers_log_scales=True)
        space, variables = self.genes.space, problem.schema.variables
        self._starts = space.lower - space.whole / 2
        self._widths = space.upper - space.lower + space.whole
        is_named = space.unordered & (self._widths > 2)
        self._ordered = np.flatnonzero(~is_named & (space.upper > space.lower))
        choices = [(i, c) for i in np.flatnonzero(is_named) for c in range(int(self._widths[i]))]
        self._choice_columns, self._choices = np.array(choices, np.intp).reshape(-1, 2).T
        ends = np.array([(variable.lower, variable.upper) for variable in variables], float).T
        is_wide = (ends[0] > 0) & (ends[1] >= _WIDE_RATIO * ends[0]) & ~self.genes.logarithmic
        self._wide = np.flatnonzero(is_wide)
        self._log_ends = np.log(ends[:, self._wide])

    def __len__(self) -> int:
        return len(self._widths)

    def points(self, designs: Floats) -> Floats:
        widths = np.where(self._widths > 0, self._widths, 1)
        points: Floats = (self.genes.encoded(designs) - self._starts) / widths
        return points

    def designs(self, points: Floats) -> Floats:
        """The nearest to any `points`, with their inactive variables at rest."""
        space, genes = self.genes.space, self._starts + points * self._widths
        genes = np.where(space.whole, np.rint(genes), genes).clip(space.lower, space.upper)
        return self._problem.rested(self.genes.decoded(genes)) + 0.0

    def features(self, designs: Floats) -> Features:
        space, ordered = self.genes.space, self._ordered
        genes = self.genes.encoded(designs)[:, ordered]
        plain = (genes - space.lower[ordered]) / (space.upper - space.lower)[ordered]
        is_chosen = designs[:, self._choice_columns] == self._choices
        low, high = self._log_ends
        logs = (np.log(designs[:, self._wide]) - low) / (high - low)
        return Features(np.hstack((plain, is_chosen)) - 0.5, logs - 0.5)

    def inactive(self, designs: Floats) -> Mask:
        inactive = self._problem.inactive(designs)
        return np.zeros(designs.shape, np.bool_) if inactive is None else inactive

    def latin_hypercube(self, count: int, rng: Generator) -> Floats:
        """Designs that cover each variable's range evenly."""
        shape = count, len(self)
        return self.designs((rng.random(shape).argsort(axis=0) + rng.random(shape)) / count)
