"""A task as the functions that SLSQP calls."""

import warnings
from contextlib import suppress
from typing import Any

import numpy as np

from bcemo_server.arrays import Floats, Mask
from bcemo_server.solvers.sqp.coordinates import Box, Coordinates, promising, scales_for
from bcemo_server.solvers.sqp.distances import Distances
from bcemo_server.solvers.sqp.rows import Rows
from bcemo_server.solvers.task import Task

# A solve gets as many evaluations as this many slopes pay for, within these bounds.
_SLOPES_PER_SOLVE, _EVALUATIONS = 30_000_000, (8, 250)
_STEEPEST = 100  # SLSQP's line search fails on steeper aims, so they are flattened.
_FAILED = 1e20  # Stands for the aim where a formula is undefined, which makes SLSQP step back.
_SPARE_EVALUATIONS = 2  # Left for the result.


class _OutOfEvaluationsError(Exception):
    pass


def local_optimum(task: Task, box: Box, precision: float) -> Floats | None:
    """The best design near the origin, to this `precision` of the aim. It may need repair."""
    if not (box.lower < box.upper).any() or task.evaluations_left <= _SPARE_EVALUATIONS:
        return None
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # SLSQP warns when it clips to the bounds.
        program = _prepared(task, box)
        design = program.solved(precision) if program else None
    return design if design is not None and np.isfinite(design).all() else None


def _prepared(task: Task, box: Box) -> "_Program | None":
    model, count = task.model, task.model.objective_count
    [outputs], [slopes] = task.tangents(box.origin[None])
    [costs] = model.criteria.costs(outputs[None, :count])
    planes = task.aim.planes(np.nan_to_num(costs))
    by_raw_values = planes.slopes * model.criteria.slopes(outputs[:count])
    heights, weights = planes.heights(costs), by_raw_values.mean(axis=0)
    scales = scales_for(task, box, weights, weights @ slopes[:count])
    slopes = slopes * scales
    if not (np.isfinite(outputs).all() and np.isfinite(slopes * by_raw_values.max()).all()):
        return None
    gradient, rows = by_raw_values[heights.argmax()] @ slopes[:count], Rows.of(task.ranges, slopes)
    free = promising(task, box, gradient, rows.slopes(slopes)[rows.is_active(outputs)])
    # The box holds the rows that only bound a real variable, unless whole ones may move too.
    implied = task.repair.bounding_rows if model.continuous[free].all() else free[:0]
    return _Program(
        task,
        Coordinates(box, scales, model.genes.logarithmic, free),
        rows.needed(outputs, slopes[:, free], implied),
        Distances.of(model.criteria, outputs, slopes[:, free]),
        heights,
        flattening=1 / max(1, np.abs(gradient).max() / _STEEPEST),
    )


class _Program:
    """With one plane, that is the objective. With more, it is one more variable above them all.

    SLSQP's variables are the coordinates, then any distances from targets, then that ceiling.
    """

    def __init__(
        self,
        task: Task,
        coordinates: Coordinates,
        rows: Rows,
        distances: Distances,
        heights: Floats,
        flattening: float,
    ) -> None:
        self._task, self._coordinates, self._rows = task, coordinates, rows
        self._distances = distances
        self._level, self._flattening = heights.max(), flattening
        self._plane_count, self._has_ceiling = len(heights), len(heights) > 1
        self._latest = coordinates.box.origin
        slope_count = len(task.ranges.lower) * len(coordinates.scales)
        allowed = int(np.clip(_SLOPES_PER_SOLVE // slope_count, *_EVALUATIONS))
        self._evaluations_to_leave = max(task.evaluations_left - allowed, _SPARE_EVALUATIONS)
        self._cached: tuple[bytes, Floats, Floats] | None = None

    def solved(self, precision: float) -> Floats:
        from scipy.optimize import Bounds, minimize

        coordinates = self._coordinates
        unbounded = np.full(len(self._distances.origin) + self._has_ceiling, np.inf)
        lower = np.append(coordinates.point(coordinates.box.lower), -unbounded)
        upper = np.append(coordinates.point(coordinates.box.upper), unbounded)
        ends = self._plane_count, 2 * len(self._distances.origin)
        is_equality = np.pad(self._rows.is_equality, ends)
        is_plane = np.arange(len(is_equality)) < self._plane_count
        kinds = {"eq": is_equality, "ineq": np.where(is_plane, self._has_ceiling, ~is_equality)}
        with suppress(_OutOfEvaluationsError):
            result = minimize(
                self._objective,
                np.zeros(len(lower)),
                method="SLSQP",
                jac=True,
                bounds=Bounds(lower, upper),
                constraints=[self._constraint(*kind) for kind in kinds.items() if kind[1].any()],
                options={"maxiter": _EVALUATIONS[1], "ftol": precision * self._flattening},
            )
            return coordinates.design(result.x[: len(coordinates.free)])
        return self._latest

    def _objective(self, x: Floats) -> tuple[float, Floats]:
        if self._has_ceiling:
            return x[-1], np.eye(1, len(x), len(x) - 1)[0]
        values, slopes = self._at(x)
        return values[0], slopes[0].copy()

    def _constraint(self, kind: str, rows: Mask) -> dict[str, Any]:
        return {
            "type": kind,
            "fun": lambda x: self._at(x)[0][rows],
            "jac": lambda x: self._at(x)[1][rows],
        }

    def _at(self, x: Floats) -> tuple[Floats, Floats]:
        """The values and the slopes of the planes, followed by those of all the rows."""
        if self._cached is None or self._cached[0] != x.tobytes():
            point, distances = np.split(
                x[: len(x) - self._has_ceiling], [len(self._coordinates.free)]
            )
            values, slopes = self._computed(self._coordinates.design(point), distances)
            if self._has_ceiling:  # Each plane becomes the room between it and the ceiling.
                is_plane = np.arange(len(values)) < self._plane_count
                values = np.where(is_plane, x[-1] - values, values)
                slopes = np.column_stack((np.where(is_plane[:, None], -slopes, slopes), is_plane))
            self._cached = x.tobytes(), values, slopes
        return self._cached[1:]

    def _computed(self, design: Floats, distances: Floats) -> tuple[Floats, Floats]:
        if self._task.evaluations_left <= self._evaluations_to_leave:
            raise _OutOfEvaluationsError
        [outputs], [slopes] = self._task.tangents(design[None])
        slopes = self._coordinates.slopes(design, slopes)
        costs, cost_slopes = self._distances.costs(distances, outputs, slopes)
        sides, side_slopes = self._distances.rows(distances, outputs, slopes)
        planes = self._task.aim.planes(np.nan_to_num(costs))
        heights = (planes.heights(costs) - self._level) * self._flattening
        values = np.concatenate((heights, self._rows.values(outputs), sides), dtype=np.float64)
        row_slopes = np.hstack(
            (self._rows.slopes(slopes), np.zeros((len(self._rows.outputs), len(distances))))
        )
        slopes = np.vstack(
            (planes.slopes @ cost_slopes * self._flattening, row_slopes, side_slopes)
        )
        if np.isfinite(outputs).all() and np.isfinite(values.sum() + slopes.sum()):
            self._latest = design
            return values, slopes
        return np.where(np.arange(len(values)) < self._plane_count, _FAILED, 0), np.nan_to_num(
            slopes
        )
