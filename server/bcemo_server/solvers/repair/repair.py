"""The order of repairs: counts, then whole variables, then real ones."""

import numpy as np
from numpy.random import Generator

from bcemo_server.arrays import Floats, Indices
from bcemo_server.search.variation import tournament
from bcemo_server.solvers.model import Model
from bcemo_server.solvers.ranges import Ranges
from bcemo_server.solvers.repair.counts import Counts
from bcemo_server.solvers.repair.newton import Newton
from bcemo_server.solvers.repair.whole_steps import WholeSteps

# As shares of a variable's range: a child this near to 0 or to a bound is first put on it, and one
# that still ends up this near to 0 is dropped.
_SNAP, _CRUMB = 1e-4, 1e-6
_WORK_PER_CHILD = 600  # The most, on average. It keeps a generation to a few milliseconds.
_WORK_PER_FIRST_DESIGN = 30_000
_BLEND_SHARES = (0.05, 0.5)  # Of the way from one parent to the other.


class Repair:
    def __init__(self, model: Model, ranges: Ranges) -> None:
        self._model = model
        is_bounded = np.isfinite(ranges.lower) | np.isfinite(ranges.upper)
        is_affine, slopes = model.algebra.is_affine & is_bounded, model.affine[0]
        self.has_work = bool(is_bounded.any())
        self._is_real = model.continuous & (model.lower < model.upper)
        real_counts = np.count_nonzero(slopes[:, self._is_real], axis=1)
        jumping = np.flatnonzero(is_bounded & model.algebra.thresholds.tested.any(axis=1))
        self._is_tested = model.algebra.thresholds.tested[jumping].any(axis=0)
        self._counts = Counts(model, ranges, jumping)
        self._whole_steps = WholeSteps(model, ranges, np.flatnonzero(is_affine))
        # A row such as `share <= 0.4 * chosen` is only a bound, once the whole variables are set.
        self.bounding_rows = np.flatnonzero(is_affine & (real_counts == 1))
        self._bounded = (slopes[self.bounding_rows] * self._is_real).nonzero()[1]
        rows = self.bounding_rows
        own = slopes[rows, self._bounded]
        self._rest_slopes = (slopes[rows] * ~self._is_real).T / own
        ends = (np.array(ranges)[:, rows] - model.affine[1][rows]) / own
        self._lowest, self._highest = ends.min(axis=0), ends.max(axis=0)
        is_curved = is_bounded & ~is_affine & self._is_real.any()
        self._newton = Newton(
            model, ranges, np.flatnonzero(is_curved | (is_affine & (real_counts > 1)))
        )

    @property
    def work(self) -> int:
        """What one design's repair costs, counted in numbers."""
        return self._newton.work

    def __call__(self, designs: Floats, origins: Floats, rng: Generator) -> Floats:
        """The designs, nearer to feasible. It tries to keep how they differ from `origins`."""
        model = self._model
        designs = self._counts.repaired(designs, origins, rng)
        designs = model.problem.rested(self._whole_steps.repaired(designs, origins, rng))
        if self._is_real.any():
            lower, upper = self.bounds(designs)
            if len(self.bounding_rows):
                # What a whole variable has just made room for starts in use, or it would only cost.
                rows = (designs != origins).any(axis=1).nonzero()[0]
                changed, opened = (
                    np.equal(*self.bounds(origins[rows])) & (lower < upper)[rows]
                ).nonzero()
                cells, designs = (rows[changed], opened), designs.copy()
                designs[cells] = (
                    lower[cells] + (upper[cells] - lower[cells]) * rng.random(len(opened)) ** 2
                )
            designs = self._newton.repaired(designs, lower, upper)
        return model.problem.rested(model.genes.nearest_designs(designs))

    def first(self, designs: Floats, rng: Generator) -> Floats:
        """A first population, in which a large model has only its leading designs repaired."""
        leading = designs[: 1 + len(designs) * _WORK_PER_FIRST_DESIGN // max(self.work, 1)]
        return np.concatenate((self(leading, leading, rng), designs[len(leading) :]))

    def children(self, designs: Floats, origins: Floats, parents: Floats, rng: Generator) -> Floats:
        """A generation's `designs`, repaired. In a large model most give way to blends instead.

        A blend lies between two parents, and so meets any linear constraint that both of them meet.
        """
        if not self._is_real.any():
            return self(designs, origins, rng)
        designs = self._model.snapped(designs, _SNAP)
        count = 1 + len(designs) * _WORK_PER_CHILD // max(self.work, 1)
        if count >= len(designs):
            return self._without_crumbs(self(designs, origins, rng), parents)
        rows, blend_count = rng.permutation(len(designs))[:count], len(designs) - count
        first, second = parents[tournament(len(parents), 2 * blend_count, rng).reshape(2, -1)]
        shares = rng.uniform(*_BLEND_SHARES, (blend_count, 1)) * self._is_real
        blends = first + shares * (second - first)
        repaired = self(designs[rows], origins[rows], rng)
        return self._without_crumbs(np.concatenate((repaired, blends)), parents)

    def _without_crumbs(self, designs: Floats, parents: Floats) -> Floats:
        """Without those that hold a share like 0.000000001, unless the best parent does too."""
        model = self._model
        sizes = np.abs(np.concatenate((parents[:1], designs)) - model.off)
        is_crumb = (sizes > 0) & (sizes < _CRUMB * model.widths * ~model.genes.logarithmic)
        return designs.compress(~(is_crumb[1:] & ~is_crumb[0]).any(axis=1), axis=0)

    def bounds(self, designs: Floats) -> tuple[Floats, Floats]:
        """(designs, variables): each one's range. Whole, inactive and switched-off ones stay."""
        model = self._model
        is_held = ~self._is_real | (self._is_tested & (designs == model.off))
        if (inactive := model.problem.inactive(designs)) is not None:
            is_held |= inactive
        lower, upper = (
            np.where(is_held, designs, model.lower),
            np.where(is_held, designs, model.upper),
        )
        if len(self.bounding_rows):
            rest, cells = designs @ self._rest_slopes, self._cells(len(designs))
            np.minimum.at(upper.reshape(-1), cells, (self._highest - rest).ravel())
            np.maximum(upper, lower, out=upper)
            np.maximum.at(lower.reshape(-1), cells, (self._lowest - rest).ravel())
            np.minimum(lower, upper, out=lower)
        return lower, upper

    def _cells(self, count: int) -> Indices:
        """The flat place of each bounding row's real variable, in each of `count` designs."""
        starts = np.arange(count, dtype=np.intp) * len(self._is_real)
        return np.ravel(starts[:, None] + self._bounded)
