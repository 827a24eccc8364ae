"""Finds the best solution of a linear model for a nonlinear taste, and proves that it is.

Each solve gives a *cut*: a region of costs that no feasible solution reaches. What the cuts leave
holds all feasible solutions, so the best that a monotone taste finds there bounds their value. That
point is the *hope*, and the next solve either cuts it off or finds a solution as good. This is
Benson's outer approximation in objective space, with Kelley's cutting planes for the taste.
"""

from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.random import Generator

from bcemo_server.arrays import Floats
from bcemo_server.problems.algebra import LinearModel
from bcemo_server.search.population import Solutions
from bcemo_server.solvers.aims import Aim, Frame, Planes, bundle, chebyshev
from bcemo_server.solvers.linear import program
from bcemo_server.solvers.linear.costs import costs_in
from bcemo_server.solvers.task import Task

_TOLERANCE = 5e-4  # Of the aim. Half of what is promised, since the hope is found numerically.
_GAP = _TOLERANCE / 4

# The hope is sought along rays from the ideal point: first all over, then ever nearer the best.
_RAYS = 400
_SPREADS = (0.1, 0.03, 0.01, 0.003, 0.001)
_KEPT_RAYS = 10
_ORIGIN_MARGIN = 0.1  # Rays start this share of each range beyond the ideal, to meet the edges too.
_MOST_PLANES = 12  # Of the taste, in one solve.

Vector = tuple[float, ...]


class Cut(Struct, frozen=True):
    """Every feasible solution's costs lie at or above 0 on at least one of these planes."""

    slopes: tuple[Vector, ...]
    offsets: Vector
    found: Vector = ()  # The costs of the solution that the solve gave.
    hope: float | None = None  # The aim's bound before it.

    @classmethod
    def of(
        cls, planes: Planes, bound: float, found: Vector = (), hope: float | None = None
    ) -> "Cut":
        slopes = tuple(map(tuple, planes.slopes.tolist()))
        return cls(slopes, tuple((planes.offsets - bound).tolist()), found, hope)


class Attempt(NamedTuple):
    found: Solutions
    cuts: tuple[Cut, ...]
    is_proven: bool
    is_hard: bool  # Whether HiGHS left a gap, and found nothing better.


def advanced(
    task: Task,
    linear: LinearModel,
    cuts: tuple[Cut, ...],
    best: Solutions,
    front: Floats,
    nodes: int,
) -> Attempt:
    """One more solve, unless the `cuts` so far prove that nothing beats the feasible `best`."""
    aim, frame, effort = task.aim, Frame.of(front), program.Effort(_GAP, nodes)
    if not (cuts := cuts or _floors(task, linear, frame, effort)):
        return Attempt(best, (), False, True)
    costs = _hope(aim, cuts, front, frame, task.rng)
    hope, last = aim(costs[None]).item(), cuts[-1]
    if hope >= task.merit(best)[1] - _TOLERANCE:
        return Attempt(best, (), True, False)
    if last.hope is not None and hope < last.hope + _TOLERANCE / 10 and len(cuts) % 2:
        # Tangents are not moving the hope, as where a taste is not concave. This always does.
        planes = chebyshev(costs, frame)
    else:
        earlier = [cut.found for cut in reversed(cuts) if cut.found]
        planes = bundle(aim, np.array([costs, *best.objectives, *earlier][:_MOST_PLANES]))
    found, bound = program.solutions(task, linear, planes, effort)
    if np.isfinite(bound):
        cuts = (*cuts, Cut.of(planes, bound, tuple(found.objectives.ravel().tolist()), hope))
    is_hard = not np.isfinite(bound) or program.is_open(task, found, planes, bound, effort)
    return Attempt(found, cuts, False, is_hard and not task.improves(found, best, _TOLERANCE))


def _floors(
    task: Task, linear: LinearModel, frame: Frame, effort: program.Effort
) -> tuple[Cut, ...]:
    """A cut below each objective, from the linear relaxation; or none, if HiGHS gives no bound."""
    cuts, costs = [], costs_in(linear, task.model.criteria)
    for slopes in np.diag(1 / frame.spans)[:, None]:
        planes = Planes(slopes, -slopes @ frame.ideal)
        bound = program.solved(costs, task.ranges, planes, effort, relaxed=True).bound
        if not np.isfinite(bound):
            return ()
        cuts.append(Cut.of(planes, bound))
    return tuple(cuts)


def _hope(aim: Aim, cuts: tuple[Cut, ...], front: Floats, frame: Frame, rng: Generator) -> Floats:
    """The costs with the lowest aim that the cuts allow. The first cuts bound each objective."""
    count = front.shape[1]
    ideal = np.array([-cut.offsets[0] / cut.slopes[0][i] for i, cut in enumerate(cuts[:count])])
    origin = ideal - _ORIGIN_MARGIN * frame.spans
    slopes = np.concatenate([cut.slopes for cut in cuts])
    depths = -(slopes @ origin + np.concatenate([cut.offsets for cut in cuts]))
    starts = np.cumsum([0, *(len(cut.offsets) for cut in cuts[:-1])])
    rays = np.vstack(((front - origin) / frame.spans, rng.dirichlet(np.ones(count), _RAYS)))
    for spread in (*_SPREADS, 0):
        rays = np.maximum(rays / rays.sum(axis=1, keepdims=True), 1e-9)
        reaches = depths / (rays * frame.spans @ slopes.T)  # (rays, planes)
        lengths = np.minimum.reduceat(reaches, starts, axis=1).max(axis=1)
        points: Floats = origin + lengths[:, None] * rays * frame.spans
        order = aim(points).argsort()[:_KEPT_RAYS]
        nearby = rays[order].repeat(_RAYS // _KEPT_RAYS, axis=0)
        rays = np.vstack((rays[order], np.abs(rng.normal(nearby, spread))))
    return points[order[:1]].ravel()
