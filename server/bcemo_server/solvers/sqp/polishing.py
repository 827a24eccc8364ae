"""Takes a solution to the local optimum of its real variables."""

import numpy as np

from bcemo_server.arrays import Floats
from bcemo_server.search.population import Solutions
from bcemo_server.solvers.sqp.coordinates import Box
from bcemo_server.solvers.sqp.program import local_optimum
from bcemo_server.solvers.task import Task

_NEAR = 1e-7  # As a share of a variable's range: this near to a threshold is on it.
_ROUNDINGS = 60  # Random roundings of a relaxed optimum that are tried.


def polished(task: Task, start: Solutions, precision: float) -> Solutions:
    """The better of one solution and the local optimum near it. `precision` is of the aim."""
    model, design = task.model, start.variables[0]
    lower, upper = _cell(task, design)
    if (
        point := local_optimum(task, Box(design.clip(lower, upper), lower, upper), precision)
    ) is None:
        return start
    # What SLSQP leaves a hair from 0 or from a bound belongs there, unless that is clearly worse.
    snapped = np.where(lower < upper, model.snapped(point, 2 * _NEAR), point)
    found = task.settled(snapped[None])
    if (snapped != point).any():
        exact = task.settled(point[None])
        found = exact if not len(found) or task.improves(exact, found, precision) else found
    return start if not len(found) or task.improves(start, found, precision) else found


def relaxed_and_rounded(task: Task, start: Solutions, precision: float) -> Solutions:
    """As `polished`, but whole variables may take fractions, and are then rounded at random."""
    model, design = task.model, start.variables[0]
    lower, upper = np.where(model.ordered, [model.lower, model.upper], design)
    if (
        point := local_optimum(task, Box(design.clip(lower, upper), lower, upper), precision)
    ) is None:
        return start
    offsets = model.steps * (task.rng.random((_ROUNDINGS, len(point))) - 0.5)
    offsets[0] = 0
    return task.best(start.joined(task.settled(point + offsets)))


def _cell(task: Task, design: Floats) -> tuple[Floats, Floats]:
    """Bounds around the design within which no output jumps."""
    model = task.model
    [lower], [upper] = task.repair.bounds(design[None])
    columns, values, _ = model.algebra.thresholds
    at = design[columns]
    gaps = _NEAR * model.widths[columns]
    # One that is on a threshold is mostly a least amount, which may grow. At 0 it is off.
    is_off = at == model.off[columns]
    is_above = (at > values) | ((at == values) & (is_off | (at > 0)))
    is_below = (at < values) | ((at == values) & (is_off | (at < 0)))
    np.maximum.at(lower, columns[is_above], np.minimum(values + gaps, at)[is_above])
    np.minimum.at(upper, columns[is_below], np.maximum(values - gaps, at)[is_below])
    return lower, upper
