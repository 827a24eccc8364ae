"""Finds a simulator's front, and its best design for each taste, with pymoo and SciPy alone."""

import itertools
import json
from collections.abc import Callable

import moocore
import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem
from pymoo.optimize import minimize
from scipy.optimize import differential_evolution

from benchmarks.models.tastes import Floats
from benchmarks.simulators.simulator import TRUTHS, Simulator
from benchmarks.simulators.tastes import TASTES, drawn_taste

_POPULATION, _GENERATIONS, _SLOW_GENERATIONS = 200, 150, 100
# The front leaves out designs that give up over 1,000 parts of one objective for one of another.
# They are all but dominated, and would stretch the range by which regret is divided.
_LEAST_TRADE_OFF = 1e-3
_INFEASIBLE = 1e6  # Above the cost of any feasible design.


class _Search(Problem):
    """Over the unit cube. It keeps every feasible design that it evaluates, with its objectives."""

    def __init__(self, simulator: Simulator) -> None:
        sizes = {"n_var": len(simulator.columns), "n_obj": len(simulator.objectives)}
        super().__init__(**sizes, n_ieq_constr=1, xl=0, xu=1)
        self._simulator = simulator
        self._found: list[Floats] = []

    def _evaluate(self, points: Floats, out: dict[str, Floats], *_: object, **__: object) -> None:
        objectives, violations = self._evaluated(points)
        out["F"], out["G"] = objectives * self._simulator.signs, violations
        self._found.append(np.c_[points, objectives][violations == 0])

    def _evaluated(self, points: Floats) -> tuple[Floats, Floats]:
        simulator = self._simulator
        outcomes = simulator.exact(simulator.from_unit(points))
        violations = np.nansum(simulator.excesses(outcomes).clip(0), axis=1)
        objectives = np.nan_to_num(simulator.objectives_of(outcomes))
        return objectives, violations + np.isnan(outcomes[:, 0])

    def solve(self, cost: Callable[[Floats], Floats]) -> None:
        """Adds the design of least cost, by differential evolution from the best so far."""

        def penalised(columns: Floats) -> Floats:
            objectives, violations = self._evaluated(columns.T)
            return np.where(violations > 0, _INFEASIBLE + violations, cost(objectives))

        points, objectives = self.found()
        options = {"popsize": 10, "maxiter": 2000, "tol": 0, "atol": 1e-7, "recombination": 0.9}
        options |= {"vectorized": True, "updating": "deferred", "polish": False, "rng": 0}
        for start in (None, points[cost(objectives).argmin()]):
            best = differential_evolution(penalised, [(0, 1)] * self.n_var, x0=start, **options)
            self._evaluate(best.x[None], {})

    def found(self) -> list[Floats]:
        return np.hsplit(np.concatenate(self._found), [self.n_var])

    def front(self) -> Floats:
        objectives = self.found()[1]
        costs = objectives * self._simulator.signs
        kept = moocore.is_nondominated(costs)
        scaled = costs[kept] / np.ptp(costs[kept], axis=0)
        mixed = scaled + _LEAST_TRADE_OFF * scaled.sum(axis=1, keepdims=True)
        return objectives[kept][moocore.is_nondominated(mixed)]


def _searched(simulator: Simulator) -> _Search:
    """NSGA-II, and then the corners of the front: the best design for each subset of objectives."""
    search = _Search(simulator)
    generations = _SLOW_GENERATIONS if simulator.is_slow else _GENERATIONS
    minimize(search, NSGA2(_POPULATION), ("n_gen", generations), seed=0)
    if not simulator.is_slow:
        scales = simulator.signs / np.ptp(search.front(), axis=0)
        for weights in itertools.product((_LEAST_TRADE_OFF, 1), repeat=search.n_obj):
            search.solve(lambda objectives, factors=scales * weights: objectives @ factors)
    return search


def record_truth(simulator: Simulator) -> None:
    search, signs = _searched(simulator), simulator.signs
    front = search.front()
    ideal, nadir = (front * signs).min(axis=0) * signs, (front * signs).max(axis=0) * signs
    truth = {"ideal": ideal.tolist(), "nadir": nadir.tolist()}
    for name in TASTES:
        taste = drawn_taste(simulator.name, name, ideal, nadir)
        if not simulator.is_slow:
            search.solve(lambda objectives, value=taste.value: -value(objectives))
        points, objectives = search.found()
        values = taste.value(objectives)
        truth[name] = {
            "best": values.max(),
            "range": values.max() - taste.value(front).min(),
            "design": simulator.from_unit(points)[values.argmax()].tolist(),
        }
    (TRUTHS / f"{simulator.name}.json").write_text(json.dumps(truth) + "\n")
