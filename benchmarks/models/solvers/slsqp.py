"""Smooth models by SLSQP: from several starts, or inside branch and bound."""

import functools
import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from benchmarks.models.model import Evaluation, Model
from benchmarks.models.solvers.slopes import nudged, value_and_slopes
from benchmarks.models.tastes import Floats, Taste

_TOLERANCE = 1e-9  # Of equalities. Tighter than the judge's, so that a truth gains nothing from it.
_NEGLIGIBLE_SHARE = 1e-9
_DESCENTS = 3  # Each is scaled to the cost where the last one stopped, so it gets closer.


class Box(NamedTuple):
    lower: Floats
    upper: Floats
    log: bool = False

    def at(self, position: Floats) -> Floats:
        """The design at a point of the unit cube."""
        if self.log:
            return self.lower * (self.upper / self.lower) ** position
        return self.lower + (self.upper - self.lower) * position


def local_optimum(
    evaluate: Callable[[Floats], Evaluation], taste: Taste, box: Box, start: Floats
) -> tuple[float, Floats]:
    """The taste's sum, which is infinite if no feasible design was reached, and the design."""
    for _ in range(_DESCENTS):
        start = _descended(evaluate, taste, box, start)
    design = box.at(start).clip(box.lower, box.upper)
    found = evaluate(design[None])
    return taste.sums(found.objectives)[0] if found.feasible(_TOLERANCE)[0] else np.inf, design


def _descended(
    evaluate: Callable[[Floats], Evaluation], taste: Taste, box: Box, start: Floats
) -> Floats:
    first = evaluate(box.at(start[None]))
    sizes, magnitude = first.sizes()[0], max(1, abs(taste.sums(first.objectives)[0]))

    @functools.lru_cache(1)
    def linearised(position: bytes) -> tuple[tuple[Floats, Floats], ...]:
        evaluation = evaluate(box.at(nudged(np.frombuffer(position))))
        cost, slack = taste.sums(evaluation.objectives) / magnitude, -evaluation.excess / sizes
        return value_and_slopes(cost), value_and_slopes(slack)

    def constraint(kind: str, rows: Floats) -> dict[str, object]:
        return {
            "type": kind,
            "fun": lambda position: linearised(position.tobytes())[1][0][rows],
            "jac": lambda position: linearised(position.tobytes())[1][1][rows],
        }

    result = minimize(
        lambda position: linearised(position.tobytes())[0],
        start,
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * len(start),
        constraints=[constraint("eq", first.is_equality), constraint("ineq", ~first.is_equality)],
        options={"maxiter": 500, "ftol": 1e-13},
    )
    return result.x


class MultiStart(NamedTuple):
    """Tries every combination of the discrete variables. One start is exact if it is convex."""

    starts: int
    log: bool = False

    def __call__(self, model: Model, taste: Taste) -> Floats:
        rng = np.random.default_rng(0)
        ranges = [
            [(c.lower, c.upper)] if c.levels is None else [(level, level) for level in c.levels]
            for c in model.columns
        ]
        optima = (
            local_optimum(model.evaluate, taste, Box(*np.array(box, float).T, self.log), start)
            for box in itertools.product(*ranges)
            for start in rng.random((self.starts, len(ranges)))
        )
        return min(optima, key=lambda optimum: optimum[0])[1]


class FewShares(NamedTuple):
    """Branch and bound for a convex model in which at most `most` of `count` shares are above 0."""

    relaxed: Callable[[Floats], Evaluation]  # Of the shares alone, without that rule.
    count: int
    most: int
    smallest: float = 0  # Of a share that is above 0.
    design: Callable[[Floats], Floats] = lambda shares: shares

    def __call__(self, model: Model, taste: Taste) -> Floats:
        least, best = np.inf, np.zeros(self.count)
        nodes = [(np.zeros(self.count, bool), model.bounds()[1, : self.count])]
        while nodes:
            taken, upper = nodes.pop()
            box = Box(taken * self.smallest, upper * taken if taken.sum() == self.most else upper)
            cost, shares = local_optimum(self.relaxed, taste, box, np.full(self.count, 0.5))
            held = shares > _NEGLIGIBLE_SHARE
            if cost >= least:
                continue
            if held.sum() <= self.most and (shares[held] >= self.smallest).all():
                least, best = cost, shares * held
            else:
                branch = np.arange(self.count) == np.where(taken, 0, shares).argmax()
                nodes += [(taken, upper * ~branch), (taken | branch, upper)]
        return self.design(best)
