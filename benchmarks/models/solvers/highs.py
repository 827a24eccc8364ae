"""Mixed-integer programs by HiGHS, with tangent cuts for whatever is convex (Kelley, 1960)."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from benchmarks.models.model import Evaluation, Model
from benchmarks.models.solvers.slopes import nudged, value_and_slopes
from benchmarks.models.tastes import Floats, Taste

_GAP = 1e-6  # Between the best design's cost and the lower bound, at which cutting stops.
_MAGNIFIED = 1e4  # Costs near 1 would drown in HiGHS's absolute tolerances.
_FIRST_TANGENTS = np.linspace(0, 1, 17)
_MOST_ROUNDS = 300
Cut = tuple[Floats, float, float]  # A row, and its lower and upper bound.


class Program(NamedTuple):
    """A model restated with linear objectives and equalities, and convex inequalities."""

    evaluate: Callable[[Floats], Evaluation]
    lower: Floats
    upper: Floats
    whole: Floats
    design: Callable[[Floats], Floats]
    lazy_cuts: Callable[[Floats], Iterable[Cut]] = lambda point: ()


class Highs:
    """Solves a linear model as it stands, or its `restated` form.

    That takes the model's columns and then one more real variable for each of `extra_uppers`.
    """

    def __init__(
        self,
        restated: Callable[[Floats], Evaluation] | None = None,
        extra_uppers: Iterable[float] = (),
    ) -> None:
        self._restated, self._extra = restated, np.array(list(extra_uppers), float)
        self._cuts: list[Cut] = []  # They hold for every taste, so they are kept.

    def program(self, model: Model) -> Program:
        (lower, upper), zeros = model.bounds(), np.zeros(len(self._extra))
        return Program(
            self._restated or model.evaluate,
            np.append(lower, zeros),
            np.append(upper, self._extra),
            np.append([column.levels is not None for column in model.columns], zeros),
            lambda point: point[: len(lower)],
        )

    def __call__(self, model: Model, taste: Taste) -> Floats:
        program = self.program(model)
        self._cuts = self._cuts or _first_cuts(program)
        touching = [np.full(len(taste.weights), level) for level in _FIRST_TANGENTS]
        for _ in range(_MOST_ROUNDS):
            point, bound = _relaxed(program, self._cuts, taste, touching)
            if lazy := list(program.lazy_cuts(point)):
                self._cuts += lazy
                continue
            design = program.design(point)
            objectives = model.evaluate(design[None]).objectives[0]
            if taste.sums(objectives) - bound <= _GAP * max(1, abs(bound)):
                return design
            self._cuts += _tangents(program, point, program.evaluate(point[None]).excess[0] > 1e-9)
            touching.append(taste.shortfalls(objectives).clip(0))
        raise RuntimeError(f"{model.name}: the cuts did not converge")


def _tangents(program: Program, point: Floats, chosen: Floats | slice) -> list[Cut]:
    evaluation = program.evaluate(nudged(point))
    excess, slopes = value_and_slopes(evaluation.excess)
    upper = slopes @ point - excess
    lower = np.where(evaluation.is_equality, upper, -np.inf)
    return list(zip(slopes[chosen], lower[chosen], upper[chosen], strict=True))


def _first_cuts(program: Program) -> list[Cut]:
    """Every linear constraint once, and each curved one at points along the box's diagonal."""
    cuts = _tangents(program, program.lower, slice(None))
    at_upper = _tangents(program, program.upper, slice(None))
    curved = np.array([(a[0] != b[0]).any() for a, b in zip(cuts, at_upper, strict=True)])
    for share in _FIRST_TANGENTS[1:] if curved.any() else ():
        cuts += _tangents(program, program.lower + share * (program.upper - program.lower), curved)
    return cuts


def _taste_cuts(program: Program, taste: Taste, touching: list[Floats]) -> LinearConstraint:
    """Each objective's term in the cost, a further variable, lies above its tangents."""
    objectives = program.evaluate(nudged(np.zeros(len(program.lower)))).objectives
    constant, slopes = value_and_slopes(_MAGNIFIED * taste.shortfalls(objectives))
    rows, uppers = [], []
    for level in touching if taste.power > 1 else touching[:1]:
        steepness = taste.power * level ** (taste.power - 1)
        rows.append(np.hstack([steepness[:, None] * slopes, -np.eye(len(level))]))
        uppers.append(_MAGNIFIED * (steepness * level - level**taste.power) - steepness * constant)
    return LinearConstraint(np.vstack(rows), ub=np.concatenate(uppers))


def _relaxed(
    program: Program, cuts: list[Cut], taste: Taste, touching: list[Floats]
) -> tuple[Floats, float]:
    """The best point under the cuts so far, and a lower bound on the taste's sum."""
    size, free = len(program.lower), np.full(len(taste.weights), np.inf)
    rows, lower, upper = map(np.array, zip(*cuts, strict=True))
    result = milp(
        np.append(np.zeros(size), taste.weights),
        integrality=np.append(program.whole, np.zeros(len(free))),
        bounds=Bounds(np.append(program.lower, -free), np.append(program.upper, free)),
        constraints=[
            LinearConstraint(np.pad(rows, [(0, 0), (0, len(free))]), lower, upper),
            _taste_cuts(program, taste, touching),
        ],
        options={"mip_rel_gap": _GAP / 10},
    )
    if not result.success:
        raise RuntimeError(result.message)
    point = np.where(program.whole, result.x[:size].round(), result.x[:size])
    return point.clip(program.lower, program.upper), result.fun / _MAGNIFIED
