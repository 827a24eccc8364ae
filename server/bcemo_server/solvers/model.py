"""A formula problem as the arrays that repair and solvers work with."""

import functools

import numpy as np

from bcemo_server.arrays import Floats
from bcemo_server.problems.algebra import Algebra, LinearModel
from bcemo_server.problems.criteria import Criteria
from bcemo_server.problems.problem import Problem
from bcemo_server.search.genes import Genes
from bcemo_server.search.moves import Moves
from bcemo_server.solvers.ranges import Ranges

# Ties that hold whole columns. With more than both of these, HiGHS took seconds for one node.
_FEW_TIES, _TIES_PER_VARIABLE = 200, 4
_FEW_COMBINATIONS = 50_000  # Of the discrete variables. Evolution covers this many by itself.
MOST_SLOPES = 5_000_000  # The variables times the outputs, beyond which evolution works alone.
_NEARBY = 1e-5  # A step this short, as a share of a range, is unlikely to cross a kink.
_SAMPLE_SIZE = 200
_SAMPLE_NUMBERS = 5_000_000  # A smaller sample is taken of a problem this large.


class Model:
    """Unless it says otherwise, each array is (variables,)."""

    def __init__(self, problem: Problem, algebra: Algebra) -> None:
        schema, variables = problem.schema, problem.schema.variables
        self.problem, self.algebra = problem, algebra
        self.criteria = Criteria(schema)
        self.objective_count = len(schema.objectives)
        self.lower, self.upper = np.array([(v.lower, v.upper) for v in variables], float).T
        self.widths = self.upper - self.lower
        self.off = np.clip(0.0, self.lower, self.upper)
        self.continuous = np.array([v.is_continuous for v in variables])
        self.genes = Genes(schema, infers_log_scales=True)
        self.ordered = np.array([v.kind != "categorical" for v in variables])
        for columns in self.genes.space.permutations:
            self.ordered[columns] = False
        # The distance between a variable's values, or 0 unless they are evenly spaced numbers.
        self.steps = self.ordered * np.array(
            [v.step or float(v.kind in ("integer", "binary")) for v in variables]
        )
        self.declared_ranges = Ranges.of(schema)
        is_linear_real = self.continuous & ~self.genes.logarithmic
        self.moves = Moves(self.genes.space, algebra.thresholds.tested.any(axis=0) & is_linear_real)
        self.is_combinatorial = bool(self.moves.log_combinations > np.log(_FEW_COMBINATIONS))
        # Preparing the slopes of some outputs takes longer than computing them.
        self.tangents_of = functools.cache(lambda outputs: algebra.tangents(np.array(outputs)))

    def tangents(self, designs: Floats, count: int | None = None) -> tuple[Floats, Floats]:
        """Of the first `count` outputs, or of all."""
        return self.tangents_of(tuple(range(count or len(self.declared_ranges.lower))))(designs)

    @functools.cached_property
    def ranges(self) -> Ranges:
        """As declared, but with a curved equality that is written as two inequalities made one."""
        count = self.objective_count
        curved = count + np.flatnonzero(~self.algebra.is_affine[count:])
        # Not in a linear model, whose proof must not rest on what a sample suggests.
        if len(curved) < 2 or not self.is_curved:
            return self.declared_ranges
        return self.declared_ranges.with_opposites_joined(curved, self.random_outputs)

    @functools.cached_property
    def linear(self) -> LinearModel | None:
        return self.algebra.linear_model()

    @functools.cached_property
    def is_curved(self) -> bool:
        """Whether slopes are seen to change, which is a quick sign that it is not linear."""
        design = self.random_designs[:1]
        nearby = design + _NEARBY * (self.off / 2 + self.upper / 2 - design) * self.continuous
        first, second = self.tangents(np.vstack((design, nearby)))[1]
        return not np.allclose(first, second, rtol=_NEARBY**2, atol=0)

    @functools.cached_property
    def suits_highs(self) -> bool:
        """False where products of discrete variables leave branch and bound nothing to go by.

        Local search does better on those, but cannot make choices that lie in real variables.
        """
        if (linear := self.linear) is None:
            return False
        discrete_ties = np.count_nonzero(abs(linear.ties) @ linear.integral)
        is_sprawling = discrete_ties > max(_FEW_TIES, _TIES_PER_VARIABLE * len(self.lower))
        return not (is_sprawling and self.is_combinatorial)

    @functools.cached_property
    def affine(self) -> tuple[Floats, Floats]:
        """Slopes (outputs, variables) and offsets (outputs,), which are 0 unless it is affine."""
        rows = np.flatnonzero(self.algebra.is_affine)
        slopes, offsets = (
            np.zeros((len(self.ranges.lower), len(self.lower))),
            np.zeros(len(self.ranges.lower)),
        )
        if len(rows):
            [offsets[rows]], [slopes[rows]] = self.algebra.tangents(rows)(
                np.zeros((1, len(self.lower)))
            )
        return slopes, offsets

    @functools.cached_property
    def random_designs(self) -> Floats:
        """A fixed sample, which shows how roomy the constraints are and where slopes change."""
        width = len(self.lower) + self.problem.scratch_width
        count = min(_SAMPLE_SIZE, 1 + _SAMPLE_NUMBERS // width)
        genes = self.genes.space.sample(count, np.random.default_rng(0))
        return self.problem.rested(self.genes.decoded(genes))

    @functools.cached_property
    def random_outputs(self) -> Floats:
        return self.outputs(self.random_designs)

    def outputs(self, designs: Floats) -> Floats:
        return np.hstack(self.problem.evaluate(designs))

    def snapped(self, designs: Floats, share: float) -> Floats:
        """With real variables put on 0 or on a bound, if within this `share` of their range."""
        reach = share * self.widths * (self.continuous & ~self.genes.logarithmic)
        designs = np.where(np.abs(designs - self.off) < reach, self.off, designs)
        designs = np.where(designs - self.lower < reach, self.lower, designs)
        return np.where(self.upper - designs < reach, self.upper, designs)

    def scales(self, designs: Floats) -> Floats:
        """(designs, variables): how large a change in each variable counts as a large one."""
        return np.where(self.genes.logarithmic, designs, self.widths)


@functools.lru_cache(maxsize=4)
def model_of(problem: Problem) -> Model | None:
    """None unless the problem has formulas, and is small enough for dense slopes."""
    schema = problem.schema
    slope_count = len(schema.variables) * (len(schema.objectives) + len(schema.constraints))
    return (
        Model(problem, problem.algebra) if problem.algebra and slope_count <= MOST_SLOPES else None
    )
