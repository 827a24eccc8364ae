"""One aim on one model, with the evaluations spent on it."""

import functools

import numpy as np
from numpy.random import Generator

from bcemo_server.arrays import Floats, Indices
from bcemo_server.search.feasibility import Feasibility
from bcemo_server.search.population import Solutions, evaluated
from bcemo_server.solvers.aims import Aim
from bcemo_server.solvers.model import Model
from bcemo_server.solvers.ranges import Ranges
from bcemo_server.solvers.repair.repair import Repair

# The total violation, and then the aim's value. Lower is better.
Merit = tuple[float, float]


class Task:
    def __init__(
        self,
        model: Model,
        aim: Aim,
        ranges: Ranges,
        feasibility: Feasibility,
        allowance: int,
        rng: Generator,
    ) -> None:
        self.model, self.aim, self.ranges, self.rng = model, aim, ranges, rng
        self._feasibility = feasibility
        self._allowance = allowance
        self.evaluation_count = self.failure_count = 0

    @functools.cached_property
    def repair(self) -> Repair:
        return Repair(self.model, self.ranges)

    @property
    def evaluations_left(self) -> int:
        return self._allowance - self.evaluation_count

    def evaluated(self, designs: Floats) -> Solutions:
        """Those that did not fail, of as many as the allowance covers."""
        designs = self.model.problem.rested(designs[: self.evaluations_left])
        solutions = evaluated(self.model.problem, designs, self.model.criteria)
        self.evaluation_count += len(designs)
        self.failure_count += len(designs) - len(solutions)
        return solutions

    def tangents(self, designs: Floats, count: int | None = None) -> tuple[Floats, Floats]:
        """Of the first `count` outputs, or of all. Each design counts as an evaluation."""
        self.evaluation_count += len(designs)
        return self.model.tangents(designs, count)

    def settled(self, points: Floats) -> Solutions:
        """A solver's `points`, made exact designs, repaired within its tolerance and evaluated."""
        designs = self.model.genes.nearest_designs(points)
        return self.evaluated(self.repair(designs, designs, self.rng))

    def merits(self, solutions: Solutions) -> tuple[Floats, Floats]:
        violations = np.hstack(self._feasibility.violations(solutions)).sum(axis=1)
        return violations, self.aim(solutions.objectives) if len(solutions) else violations

    def merit(self, solution: Solutions) -> Merit:
        violations, values = self.merits(solution)
        return violations.item(), values.item()

    def improves(self, found: Solutions, on: Solutions, least_gain: float) -> bool:
        """Whether any of `found` beats one solution: by violation, or by this much of the aim."""
        if not len(found):
            return False
        violation, value = self.merit(self.best(found))
        return (violation, value + least_gain) < self.merit(on)

    def order(self, solutions: Solutions) -> Indices:
        return np.lexsort(self.merits(solutions)[::-1])

    def best(self, solutions: Solutions, count: int = 1) -> Solutions:
        return solutions.take(self.order(solutions)[:count])
