"""Solves a `LinearModel` with SciPy's HiGHS. Nodes bound its work, not seconds, so runs repeat."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bcemo_server.arrays import Floats, Mask
from bcemo_server.problems.algebra import LinearModel
from bcemo_server.search.population import Solutions
from bcemo_server.solvers.aims import Planes
from bcemo_server.solvers.linear.costs import Costs, costs_in, padded, typical_size
from bcemo_server.solvers.ranges import Ranges
from bcemo_server.solvers.task import Task

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_INFEASIBLE = 2  # The status that `milp` gives.
_WHOLE_ROUNDING = 1e-11  # As a share of a bound, which may be this far past a whole number.
# HiGHS drops a coefficient below 1e-9 and refuses one above 1e15, so it is not trusted near either.
_TRUSTED_COEFFICIENTS = (1e-8, 1e14)
_LARGEST_BOUND = 1e19  # HiGHS takes 1e20 for infinity.
_DIGITS = 14  # Significant ones, in a solution. The rest are rounding, as in 4.999999999999999.
_ZERO = 1e-12


class Rows(NamedTuple):
    matrix: "csr_array"  # (rows, columns)
    lower: Floats
    upper: Floats


class Effort(NamedTuple):
    gap: float  # In the aim's own unit, between the solution and the bound.
    nodes: int  # Of branch and bound.
    seconds: float = 20  # Only so that no model can hold a process for long before its first node.


class Outcome(NamedTuple):
    point: Floats | None  # (columns,), if one was found
    bound: float  # No point has a lower aim. Infinite if there is no point at all.


def solutions(
    task: Task,
    model: LinearModel,
    planes: Planes,
    effort: Effort,
    cuts: Rows | None = None,
) -> tuple[Solutions, float]:
    """The solution that minimises `planes` of the costs, if one is found, and their bound."""
    point, bound = solved(costs_in(model, task.model.criteria), task.ranges, planes, effort, cuts)
    count = len(task.model.lower)
    points = np.empty((0, count)) if point is None else point[None, :count]
    # Repair aims a hair inside the constraints, which would spoil a vertex's round numbers.
    found = task.evaluated(task.model.genes.nearest_designs(points))
    is_feasible = len(found) and not task.merit(found)[0]
    return found if is_feasible or not len(points) else task.settled(points), bound


def is_open(task: Task, found: Solutions, planes: Planes, bound: float, effort: Effort) -> bool:
    """Whether a solve has left a gap: it ran out of nodes, or its solution was not as promised."""
    if not len(found):
        return bound < np.inf
    value = planes(found.objectives).item()
    return bool(task.merit(found)[0] or value - bound > 2 * effort.gap * (1 + abs(value)))


def solved(
    costs: Costs,
    ranges: Ranges,
    planes: Planes,
    effort: Effort,
    cuts: Rows | None = None,
    relaxed: bool = False,
) -> Outcome:
    """Minimises `planes` of the costs, which are about 0 to 1 where it matters."""
    from scipy import sparse

    model, heights = costs.model, sparse.csr_array(planes.slopes) @ costs.matrix
    # One more column bounds the planes. Its unit makes their coefficients about 1, since HiGHS's
    # tolerances are absolute. It counts from -1, so that a relative gap is about an absolute one.
    unit = typical_size(heights.data)
    levels = planes.offsets + planes.slopes @ costs.offsets + 1
    parts = [
        Rows(model.ties, model.tie_lower, model.tie_upper),
        _output_rows(model, ranges),
        *([cuts._replace(matrix=padded(cuts.matrix, len(model.lower)))] if cuts else []),
        Rows(heights, np.full(len(levels), -np.inf), -levels),
    ]
    lower, upper = (np.concatenate([part[side] for part in parts]) for side in (1, 2))
    extra = np.r_[np.zeros(len(lower) - len(levels)), np.full(len(levels), -unit)]
    matrix = sparse.hstack((sparse.vstack([part.matrix for part in parts]), extra[:, None]), "csr")
    bounds = np.r_[model.lower, -np.inf], np.r_[model.upper, np.inf]
    integral = np.r_[model.integral & (not relaxed), False]
    point, bound = _minimised_last(Rows(matrix, lower, upper), bounds, integral, effort)
    return Outcome(None if point is None else _tidied(point[:-1]), bound * unit - 1)


def _output_rows(model: LinearModel, ranges: Ranges) -> Rows:
    rows = np.flatnonzero(np.isfinite(ranges.lower) | np.isfinite(ranges.upper))
    matrix, (lower, upper) = model.outputs[rows], np.array(ranges)[:, rows] - model.offsets[rows]
    # A whole-valued row below 3 is at most 2, though HiGHS's tolerance would allow 3.
    fractions = matrix.copy()
    fractions.data = 1.0 * ((matrix.data % 1 != 0) | ~model.integral[matrix.indices])
    is_whole = fractions.sum(axis=1) == 0
    with np.errstate(invalid="ignore"):
        lower = np.where(is_whole, np.ceil(lower - _WHOLE_ROUNDING * (1 + np.abs(lower))), lower)
        upper = np.where(is_whole, np.floor(upper + _WHOLE_ROUNDING * (1 + np.abs(upper))), upper)
    return Rows(matrix, lower, upper)


def _minimised_last(
    rows: Rows, bounds: tuple[Floats, Floats], integral: Mask, effort: Effort
) -> Outcome:
    from scipy.optimize import Bounds, LinearConstraint, milp

    if (rows.lower > rows.upper).any():
        return Outcome(None, np.inf)
    rows = _equilibrated(rows)
    sizes, ends = (
        np.abs(rows.matrix.data),
        np.abs(np.r_[bounds[0], bounds[1], rows.lower, rows.upper]),
    )
    if (
        not (np.isfinite(sizes).all() and sizes.max() < _TRUSTED_COEFFICIENTS[1])
        or np.isnan(ends).any()
    ):
        return Outcome(None, -np.inf)
    costs = np.eye(1, len(integral), len(integral) - 1)[0]
    options = {"node_limit": effort.nodes, "mip_rel_gap": effort.gap, "time_limit": effort.seconds}
    constraint = LinearConstraint(*rows)
    result = milp(
        costs, integrality=integral, bounds=Bounds(*bounds), constraints=constraint, options=options
    )
    point, bound = result.x, result.mip_dual_bound if integral.any() else result.fun
    if result.status == _INFEASIBLE:
        bound = np.inf
    if point is not None and integral.any() and not integral[:-1].all():
        # A whole column may be off by 1e-6, which a large coefficient turns into a real leak.
        fixed = Bounds(*(np.where(integral, np.rint(point), bound) for bound in bounds))
        exact = milp(costs, bounds=fixed, constraints=constraint, options=options).x
        point = point if exact is None else exact
    is_trusted = (
        sizes.min() > _TRUSTED_COEFFICIENTS[0] and (ends[np.isfinite(ends)] < _LARGEST_BOUND).all()
    )
    return Outcome(point, bound if is_trusted and bound is not None else -np.inf)


def _equilibrated(rows: Rows) -> Rows:
    """Each row times the power of two that centres the sizes of its coefficients on 1."""
    matrix = rows.matrix.copy()
    matrix.eliminate_zeros()
    counts, logs = np.diff(matrix.indptr), np.log2(np.abs(matrix.data))
    starts, factors = matrix.indptr[:-1][counts > 0], np.ones(len(counts))
    centres = (np.minimum.reduceat(logs, starts) + np.maximum.reduceat(logs, starts)) / 2
    with np.errstate(all="ignore"):
        factors[counts > 0] = np.exp2(-np.rint(centres))
        matrix.data *= factors.repeat(counts)
        return Rows(matrix, rows.lower * factors, rows.upper * factors)


def _tidied(point: Floats) -> Floats:
    return np.array(
        [float(f"{value:.{_DIGITS}g}") if abs(value) > _ZERO else 0.0 for value in point.tolist()]
    )
