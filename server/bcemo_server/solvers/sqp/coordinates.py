"""Which variables SLSQP gets, and on what scales. Its success depends on both."""

from typing import NamedTuple

import numpy as np

from bcemo_server.arrays import Floats, Indices, Mask
from bcemo_server.solvers.task import Task

# An iteration's time grows with the cube of the variables, so a large problem is solved in parts.
_MOST_VARIABLES = 200
_MOST_AT_BOUNDS = 40  # Of the variables at a bound, only the most promising take part.
_CURVATURE_STEP = 1e-6  # As a share of each variable's value.
# The most that curvature may shrink a scale. At a bound it may be infinite, as a root's is at 0,
# and say nothing of the rest of the range.
_LEAST_SCALE, _LEAST_SCALE_AT_BOUND = 1e-12, 1e-2


class Box(NamedTuple):
    """A design and the bounds around it, each (variables,)."""

    origin: Floats
    lower: Floats
    upper: Floats

    def is_inside(self) -> Mask:
        return (self.lower < self.origin) & (self.origin < self.upper)


class Coordinates(NamedTuple):
    """A point is the free variables' scaled changes from the origin, by ratio on a log scale."""

    box: Box
    scales: Floats  # (variables,)
    is_logarithmic: Mask
    free: Indices

    def design(self, point: Floats) -> Floats:
        origin, changes = self.box.origin, np.zeros_like(self.scales)
        changes[self.free] = point * self.scales[self.free]
        design = np.where(self.is_logarithmic, origin * np.exp(changes / origin), origin + changes)
        return design.clip(self.box.lower, self.box.upper)

    def point(self, design: Floats) -> Floats:
        origin = self.box.origin
        changes = np.where(self.is_logarithmic, origin * np.log(design / origin), design - origin)
        point: Floats = (changes / self.scales)[self.free]
        return point

    def slopes(self, design: Floats, by_variables: Floats) -> Floats:
        """(rows, free): slopes (rows, variables) at `design`, in these coordinates."""
        stretch = self.scales * np.where(self.is_logarithmic, design / self.box.origin, 1)
        slopes: Floats = (by_variables * stretch)[:, self.free]
        return slopes


def scales_for(task: Task, box: Box, weights: Floats, gradient: Floats) -> Floats:
    """Each variable's range, or less where the aim curves: SLSQP first assumes unit curvature.

    The aim is near `weights` times the raw objectives, and has this `gradient` at the origin.
    """
    model, origin = task.model, box.origin
    scales: Floats = model.scales(origin) * (box.lower < box.upper)
    columns, count = np.flatnonzero(scales), model.objective_count
    is_affordable = len(columns) <= min(task.evaluations_left // 4, _MOST_VARIABLES)
    if model.algebra.is_affine[:count].all() or not is_affordable:
        return scales
    steps = _CURVATURE_STEP * (np.abs(origin) + _CURVATURE_STEP * scales)[columns]
    steps = np.where(origin[columns] + steps > box.upper[columns], -steps, steps)
    probes, places = np.tile(origin, (len(columns), 1)), np.arange(len(columns))
    probes[places, columns] += steps
    slopes = task.tangents(probes, count)[1][places, :, columns] @ weights
    curvatures = np.abs((slopes - gradient[columns]) / steps)
    least = np.where(box.is_inside(), _LEAST_SCALE, _LEAST_SCALE_AT_BOUND) * scales
    scales[columns] = np.maximum(np.fmin(scales[columns], curvatures**-0.5), least[columns])
    return scales


def promising(task: Task, box: Box, gradient: Floats, active: Floats) -> Indices:
    """The variables to solve for, by their reduced gradients given the `active` rows' slopes."""
    inside = np.flatnonzero(box.is_inside())
    at_bound = np.flatnonzero(~box.is_inside() & (box.lower < box.upper))
    if len(at_bound) > _MOST_AT_BOUNDS or len(inside) + len(at_bound) > _MOST_VARIABLES:
        multipliers = np.linalg.lstsq(active[:, inside].T, gradient[inside], rcond=None)[0]
        reduced = gradient - multipliers @ active
        losses = np.where(box.origin <= box.lower, reduced, -reduced)[at_bound]
        at_bound = at_bound[losses.argsort()[:_MOST_AT_BOUNDS]]
        urgency = np.abs(reduced[inside]) * task.rng.exponential(size=len(inside))
        inside = inside[(-urgency).argsort()[: _MOST_VARIABLES - len(at_bound)]]
    return np.concatenate((inside, at_bound))
