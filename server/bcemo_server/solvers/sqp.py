"""A task as a well-scaled program for sequential quadratic programming, by SciPy's SLSQP."""

import warnings
from contextlib import suppress
from typing import Any

import numpy as np

from bcemo_server.arrays import Floats, Indices
from bcemo_server.solvers.task import Task

_MOST_ITERATIONS = 150
# An iteration's time grows with the cube of the variables, so a large problem is solved in parts.
_MOST_VARIABLES = 200
_MOST_AT_BOUNDS = 40  # Of the variables at a bound, only the most promising take part.
_MOST_INEQUALITIES = 400  # Those nearest to being broken.
_TIGHT = 1e-7  # A scaled constraint with less slack than this is active.
_INDEPENDENT = 1e-9  # An equality whose scaled slopes add less than this repeats the others.
_CURVATURE_STEP = 1e-6  # As a share of each variable's value.
_STEEPEST = 100  # SLSQP's line search fails on steeper aims, so they are flattened.
_FAILED = 1e20  # Stands for the aim where a formula is undefined, which makes SLSQP step back.


class _OutOfEvaluationsError(Exception):
    pass


def local_optimum(
    task: Task, design: Floats, lower: Floats, upper: Floats, precision: float
) -> Floats | None:
    """Within these bounds, and to this `precision` of the aim. It may miss constraints slightly."""
    if not (lower < upper).any() or task.evaluations_left < 3:
        return None
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # SLSQP warns when it clips to the bounds.
        point = _Program(task, design.clip(lower, upper), lower, upper).solved(precision)
    return point if np.isfinite(point).all() else None


class _Program:
    """SLSQP's variables are the free ones' scaled changes, then a bound on the aim's planes."""

    def __init__(self, task: Task, origin: Floats, lower: Floats, upper: Floats) -> None:
        self._task, self._model, self._origin = task, task.model, origin
        self._lower, self._upper = lower, upper
        self._scales = self._model.scales(origin) * (lower < upper)
        self._latest = origin
        self._cached: tuple[bytes, Floats, Floats] | None = None

    def solved(self, precision: float) -> Floats:
        from scipy.optimize import Bounds, minimize

        with suppress(_OutOfEvaluationsError):
            if not self._prepare():
                return self._origin
            start = np.r_[np.zeros(len(self._free)), self._height]
            result = minimize(
                lambda x: x[-1] if len(self._height) else self._at(x)[0][0],
                start,
                method="SLSQP",
                jac=lambda x: (
                    np.eye(1, len(x), len(x) - 1)[0]
                    if len(self._height)
                    else self._at(x)[1][0].copy()
                ),
                bounds=Bounds(
                    self._steps_to(self._lower, -np.inf), self._steps_to(self._upper, np.inf)
                ),
                constraints=[self._constraint(*part) for part in self._parts if len(part[1])],
                options={"maxiter": _MOST_ITERATIONS, "ftol": precision * self._flattening},
            )
            return self._design(result.x)
        return self._latest

    def _prepare(self) -> bool:
        """Chooses the variables, the rows and their scales. False if there is nothing to solve."""
        values, slopes = self._tangents(self._origin)
        if not np.isfinite(values).all():
            return False
        heights, plane_slopes = self._planes(values, slopes)
        self._shrink_to_curvature(values, plane_slopes)
        lower, upper = self._task.ranges
        norms = np.linalg.norm(slopes * self._scales, axis=1)
        # A row for each bound, as sign * (value - bound) >= 0.
        sides, rows = (
            np.isfinite([lower, upper]) & [norms > 0, (norms > 0) & (lower < upper)]
        ).nonzero()
        bounds, factors = np.array([lower, upper])[sides, rows], (1 - 2 * sides) / norms[rows]
        slack, is_equality = (values[rows] - bounds) * factors, (lower == upper)[rows]
        scaled = slopes[rows] * factors[:, None] * self._scales
        gradient = plane_slopes[heights.argmax()] * self._scales
        self._free = self._promising(gradient, scaled[is_equality | (slack < _TIGHT)])
        if not len(self._free):
            return False
        scaled = scaled[:, self._free]
        is_needed = scaled.any(axis=1)
        if self._model.continuous[self._free].all():  # Then the bounds hold those rows already.
            is_needed &= ~np.isin(rows, self._task.repair.bounding_rows)
        equalities = np.flatnonzero(is_needed & is_equality)
        equalities = equalities[_independent(scaled[equalities])]
        others = np.flatnonzero(is_needed & ~is_equality)
        kept = np.r_[equalities, others[slack[others].argsort()[:_MOST_INEQUALITIES]]]
        self._rows, self._bounds, self._factors = rows[kept], bounds[kept], factors[kept]
        self._flattening = 1 / max(1, np.abs(gradient).max() / _STEEPEST)
        self._level = heights.max()
        count = len(heights)
        self._height = np.zeros(int(count > 1))  # One plane needs no bound: it is the objective.
        places = count + np.arange(len(kept))
        inequalities = np.r_[np.arange(count * (count > 1)), places[len(equalities) :]]
        self._parts = ("eq", places[: len(equalities)]), ("ineq", inequalities)
        return True

    def _shrink_to_curvature(self, values: Floats, plane_slopes: Floats) -> None:
        """SLSQP starts by assuming unit curvature, so each variable is scaled to have no more."""
        columns, count = np.flatnonzero(self._scales), self._model.objective_count
        is_affordable = len(columns) <= min(self._task.evaluations_left // 4, _MOST_VARIABLES)
        if self._model.algebra.is_affine[:count].all() or not is_affordable:
            return
        steps = _CURVATURE_STEP * (np.abs(self._origin) + _CURVATURE_STEP * self._scales)[columns]
        steps = np.where(self._origin[columns] + steps > self._upper[columns], -steps, steps)
        probes, places = np.tile(self._origin, (len(columns), 1)), np.arange(len(columns))
        probes[places, columns] += steps
        self._task.evaluation_count += len(columns)
        slopes = self._model.tangents(probes, count)[1][places, :, columns] * self._model.signs
        weights = self._task.aim.planes(values[:count] * self._model.signs).slopes.mean(axis=0)
        curvatures = np.abs((slopes @ weights - plane_slopes.mean(axis=0)[columns]) / steps)
        # At a bound the curvature may be infinite, as that of a root, and say nothing of the rest.
        is_inside = ((self._lower < self._origin) & (self._origin < self._upper))[columns]
        shrunk = np.fmin(self._scales[columns], curvatures**-0.5)
        least = self._scales[columns] * np.where(is_inside, 1e-12, 1e-2)
        self._scales[columns] = np.maximum(shrunk, least)

    def _promising(self, gradient: Floats, active: Floats) -> Indices:
        """The variables to solve for, by their reduced gradients."""
        at_lower, at_upper = self._origin <= self._lower, self._origin >= self._upper
        inside = np.flatnonzero(~at_lower & ~at_upper & (self._scales > 0))
        at_bound = np.flatnonzero((at_lower | at_upper) & (self._scales > 0))
        if len(at_bound) <= _MOST_AT_BOUNDS and len(inside) + len(at_bound) <= _MOST_VARIABLES:
            return np.concatenate((inside, at_bound))
        multipliers = np.linalg.lstsq(active[:, inside].T, gradient[inside], rcond=None)[0]
        reduced = gradient - multipliers @ active
        gains = np.where(at_lower, -reduced, reduced)[at_bound]
        at_bound = at_bound[(-gains).argsort()[:_MOST_AT_BOUNDS]]
        urgency = np.abs(reduced[inside]) * self._task.rng.exponential(size=len(inside))
        inside = inside[(-urgency).argsort()[: _MOST_VARIABLES - len(at_bound)]]
        return np.concatenate((inside, at_bound))

    def _constraint(self, kind: str, places: Indices) -> dict[str, Any]:
        return {
            "type": kind,
            "fun": lambda x: self._at(x)[0][places],
            "jac": lambda x: self._at(x)[1][places],
        }

    def _at(self, x: Floats) -> tuple[Floats, Floats]:
        """The values and the slopes of the planes, followed by those of the rows."""
        if self._cached is None or self._cached[0] != x.tobytes():
            design = self._design(x)
            values, slopes = self._tangents(design)
            heights, plane_slopes = self._planes(values, slopes)
            heights, plane_slopes = (
                (heights - self._level) * self._flattening,
                plane_slopes * self._flattening,
            )
            if is_defined := np.isfinite(values).all():
                self._latest = design
            else:
                heights[:] = _FAILED
            if len(self._height):
                heights, plane_slopes = x[-1] - heights, -plane_slopes
            rows = (values[self._rows] - self._bounds) * self._factors * is_defined
            jacobian = np.vstack((plane_slopes, slopes[self._rows] * self._factors[:, None]))
            stretch = self._scales * np.where(
                self._model.genes.logarithmic, design / self._origin, 1
            )
            jacobian = (jacobian * stretch)[:, self._free]
            if len(self._height):
                jacobian = np.c_[jacobian, np.arange(len(jacobian)) < len(heights)]
            self._cached = x.tobytes(), np.nan_to_num(np.r_[heights, rows]), np.nan_to_num(jacobian)
        return self._cached[1:]

    def _tangents(self, design: Floats) -> tuple[Floats, Floats]:
        if self._task.evaluations_left <= 2:  # The result still has to be evaluated.
            raise _OutOfEvaluationsError
        self._task.evaluation_count += 1
        [values], [slopes] = self._model.tangents(design[None])
        return values, slopes

    def _planes(self, values: Floats, slopes: Floats) -> tuple[Floats, Floats]:
        """The heights of the aim's planes, and (planes, variables): their slopes."""
        count, signs = self._model.objective_count, self._model.signs
        costs = np.nan_to_num(values[:count] * signs)
        planes = self._task.aim.planes(costs)
        return planes.slopes @ costs + planes.offsets, planes.slopes * signs @ slopes[:count]

    def _design(self, x: Floats) -> Floats:
        changes = np.zeros_like(self._origin)
        changes[self._free] = x[: len(self._free)] * self._scales[self._free]
        by_ratio = self._origin * np.exp(changes / self._origin)
        design = np.where(self._model.genes.logarithmic, by_ratio, self._origin + changes)
        return design.clip(self._lower, self._upper)

    def _steps_to(self, design: Floats, height: float) -> Floats:
        """The inverse of `_design`."""
        by_ratio = self._origin * np.log(design / self._origin)
        changes = np.where(self._model.genes.logarithmic, by_ratio, design - self._origin)
        return np.concatenate(((changes / self._scales)[self._free], self._height + height))


def _independent(rows: Floats) -> Indices:
    """A largest set of `rows` that are linearly independent, which SLSQP needs of equalities."""
    from scipy.linalg import qr

    if len(rows) < 2:
        return np.arange(len(rows))
    triangle, order = qr(rows.T, mode="r", pivoting=True)
    return np.sort(order[: np.count_nonzero(np.abs(np.diag(triangle)) > _INDEPENDENT)])
