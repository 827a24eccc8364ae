"""pymoo's NSGA-II on a model's NumPy evaluation, with its usual operators for each kind of gene."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.crossover import Crossover
from pymoo.core.mutation import Mutation
from pymoo.core.problem import Problem
from pymoo.core.sampling import Sampling
from pymoo.operators.crossover.ox import OrderCrossover
from pymoo.operators.crossover.pntx import TwoPointCrossover
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.crossover.ux import UniformCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.mutation.inversion import InversionMutation
from pymoo.operators.mutation.pm import PM

from benchmarks.models.model import Column, Model
from benchmarks.models.tastes import Floats

POPULATION = 100
EQUALITY_TOLERANCE = 1e-4  # As in CEC 2006, but relative. With no slack it would meet none.


class _Redraw(Mutation):
    """pymoo's ChoiceRandomMutation, for arrays."""

    def _do(self, problem, genes, *, random_state, **_):
        drawn = random_state.integers(problem.xu + 1, size=genes.shape)
        chances = self.get_prob_var(problem, size=(len(genes), 1))
        return np.where(random_state.random(genes.shape) < chances, drawn, genes)


def _operators(kind: str, size: int, rate: float) -> tuple[type, Crossover, Mutation]:
    """The type that they work on, and the operators that pymoo's manual gives for this kind."""
    bits = TwoPointCrossover() if size > 2 else UniformCrossover()
    return {
        "real": (float, SBX(eta=15), PM(eta=20, prob_var=rate)),
        "levels": (float, SBX(eta=3), PM(eta=3, prob_var=rate)),
        "binary": (bool, bits, BitflipMutation(prob_var=rate)),
        "categorical": (int, UniformCrossover(), _Redraw(prob_var=rate)),
        "permutation": (int, OrderCrossover(), InversionMutation()),
    }[kind]


class _Group(NamedTuple):
    """The genes of one kind."""

    places: np.ndarray
    box: Problem
    dtype: type
    crossover: Crossover
    mutation: Mutation


def _kind(column: Column) -> str:
    ordered = column.kind in ("real", "integer", "ordinal") and column.levels is not None
    return "levels" if ordered else column.kind


def _gene_bounds(column: Column) -> tuple[float, float]:
    if column.levels is not None:
        return 0, len(column.levels) - 1
    return np.log([column.lower, column.upper]) if column.log else (column.lower, column.upper)


class _Encoded(Problem):
    """A gene is the index of a discrete value, a real value, or its logarithm if it has `log`."""

    def __init__(self, model: Model) -> None:
        self._model, columns = model, model.columns
        lower, upper = np.array([_gene_bounds(column) for column in columns], float).T
        count = model.evaluate(model.random_designs(1, np.random.default_rng(0))).excess.shape[1]
        super().__init__(len(columns), len(model.signs), count, xl=lower, xu=upper)
        self.kinds = np.array([_kind(column) for column in columns])
        self.groups = [self._group(kind) for kind in np.unique(self.kinds)]
        self._logs = np.array([column.log and column.levels is None for column in columns])
        self._listed = [
            (place, column.levels)
            for place, column in enumerate(columns)
            if column.levels is not None and (column.levels != np.arange(upper[place] + 1)).any()
        ]

    def _group(self, kind: str) -> _Group:
        places = np.flatnonzero(self.kinds == kind)
        box = Problem(len(places), xl=self.xl[places], xu=self.xu[places])
        return _Group(places, box, *_operators(kind, len(places), 1 / self.n_var))

    def designs(self, genes: Floats) -> Floats:
        designs = np.exp(genes, where=self._logs, out=genes.copy())
        for place, levels in self._listed:
            designs[:, place] = levels[genes[:, place].astype(int)]
        return designs

    def varied(self, genes: Floats, operator: str, random_state: np.random.Generator) -> Floats:
        result = np.empty_like(genes)
        for group in self.groups:
            part = genes[..., group.places].astype(group.dtype)
            varied = getattr(group, operator)._do(group.box, part, random_state=random_state)
            result[..., group.places] = varied
        return np.where(self.kinds == "real", result, result.round())

    def _evaluate(self, genes, out, *_, **__):
        evaluation = self._model.evaluate(self.designs(genes))
        out["F"] = evaluation.objectives * self._model.signs
        if self.n_ieq_constr:
            out["G"] = evaluation.violations(EQUALITY_TOLERANCE)


class _Sampling(Sampling):
    def _do(self, problem, count, *, random_state, **_):
        discrete, order = problem.kinds != "real", problem.kinds == "permutation"
        genes = random_state.uniform(problem.xl, problem.xu + discrete, (count, problem.n_var))
        genes[:, order] = genes[:, order].argsort(axis=1)
        return np.where(discrete, np.floor(genes), genes)


class _Crossover(Crossover):
    def _do(self, problem, genes, *, random_state, **_):
        return problem.varied(genes, "crossover", random_state)


class _Mutation(Mutation):
    def _do(self, problem, genes, *, random_state, **_):
        return problem.varied(genes, "mutation", random_state)


def started(model: Model, seed: int) -> NSGA2:
    """With its first population evaluated."""
    algorithm = NSGA2(
        POPULATION, _Sampling(), crossover=_Crossover(2, 2), mutation=_Mutation(prob=0.9)
    )
    algorithm.setup(_Encoded(model), seed=seed, termination=("n_gen", np.inf))
    algorithm.next()
    return algorithm


def feasible_objectives(model: Model, seed: int, counts: Iterable[int]) -> dict[int, Floats]:
    """Of the population after at least each of these many evaluations, in one run."""
    algorithm, found = started(model, seed), {}
    for count in sorted(counts):
        while algorithm.evaluator.n_eval < count and algorithm.has_next():
            algorithm.next()
        final = model.evaluate(algorithm.problem.designs(algorithm.pop.get("X")))
        found[count] = final.objectives[final.feasible(EQUALITY_TOLERANCE)]
    return found
