"""Projected Newton steps, which show whether evolution has left anything to gain nearby.

They serve where there is nothing but bounds. Most such problems need no more, and are so spared
importing SciPy, which takes as long as their whole run.
"""

import numpy as np

from bcemo_server.arrays import Floats
from bcemo_server.search.population import Solutions
from bcemo_server.solvers.task import Task

MOST_VARIABLES = 100
_MOST_STEPS = 4
_LENGTHS = 2.0 ** -np.arange(-1, 15)[:, None]  # The line search tries these all at once.
_DIFFERENCE = 1e-6  # As a share of each variable's value, for the curvature.
_FLATTEST = 1e-6  # The least curvature, as a share of the steepest slope.


def probed(task: Task, start: Solutions, precision: float) -> tuple[Solutions, float]:
    """The best solution found, and the gain that its slopes promise but no step could deliver.

    At a smooth optimum that is about 0. On a kink, slopes say little, and it is large.
    """
    best = start
    for _ in range(_MOST_STEPS):
        if task.evaluations_left <= len(task.model.lower) + 1:
            break
        with np.errstate(all="ignore"):
            designs, promise = _along_descents(task, best)
        found = task.evaluated(designs[np.isfinite(designs).all(axis=1)])
        if not task.improves(found, best, precision):
            return best, promise
        best = task.best(found)
    return best, 0.0


def _along_descents(task: Task, start: Solutions) -> tuple[Floats, float]:
    """Designs along Newton's direction and the steepest one, and what Newton's step should gain."""
    model, [design] = task.model, start.variables
    signs = model.criteria.slopes(start.raw_objectives[0])
    weights = task.aim.planes(start.objectives[0]).slopes.mean(axis=0) * signs
    scales = model.scales(design) * model.continuous
    steps = _DIFFERENCE * (np.abs(design) + _DIFFERENCE * scales)
    steps = np.where(design + steps > model.upper, -steps, steps) * model.continuous
    slopes = task.tangents(np.vstack((design, design + np.diag(steps))), len(weights))[1]
    gradients = weights @ slopes * scales
    gradient = gradients[0]
    is_held = np.where(gradient > 0, design <= model.lower, design >= model.upper) | (steps == 0)
    free = np.flatnonzero(~is_held)
    hessian = ((gradients[1:] - gradient) * (scales / steps)[:, None])[np.ix_(free, free)]
    if not (gradient[free].any() and np.isfinite(hessian).all()):
        return np.empty((0, len(design))), 0.0
    # Taking the curvatures' sizes makes the direction go downhill at a saddle too.
    curvatures, axes = np.linalg.eigh(hessian / 2 + hessian.T / 2)
    curvatures = np.maximum(np.abs(curvatures), _FLATTEST * np.abs(gradient[free]).max())
    directions = np.zeros((2, 1, len(design)))
    directions[0, 0, free] = axes @ (gradient[free] @ axes / curvatures)
    directions[1, 0, free] = gradient[free] / np.abs(gradient[free]).max()
    designs: Floats = (design - _LENGTHS * directions * scales).reshape(-1, len(design))
    reached = (design - np.nan_to_num(directions[0, 0]) * scales).clip(model.lower, model.upper)
    return designs.clip(model.lower, model.upper), float(
        weights @ slopes[0] @ (design - reached) / 2
    )
