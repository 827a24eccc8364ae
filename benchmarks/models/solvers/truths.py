"""A model's truth: its front's ideal and nadir, and each taste's least cost and range.

The least costs are exact. Unless the whole front is enumerated, the nadir and the ranges come from
exact points of it: its ends, the optima of equal weights on each subset of the objectives, and the
tastes' own. That can only make a range too small, and so a regret too large.
"""

import itertools
import json

import numpy as np

from benchmarks.models.model import TRUTHS, Model
from benchmarks.models.solvers.enumeration import Enumeration
from benchmarks.models.tastes import SHAPES, Floats, Taste, drawn_taste

_TIE_BREAK = 1e-4  # The weight of the other objectives, which keeps an optimum on the front.
_SLACK = 2e-6  # Twice the gap at which the cutting planes stop.


def record_truth(model: Model) -> dict[str, list[float]]:
    front = _front(model)
    costs = front * model.signs
    ideal, nadir = costs.min(axis=0) * model.signs, costs.max(axis=0) * model.signs
    tastes = [drawn_taste(model.name, number, ideal, nadir) for number in range(len(SHAPES))]
    optima = [_optimum(model, taste) for taste in tastes]
    front = np.vstack([front, *optima])
    for taste, optimum in zip(tastes, optima, strict=True):
        if taste.sums(optimum) > taste.sums(front).min() + _SLACK:
            raise RuntimeError(f"{model.name}: the solver missed a better design")
    truth = {
        "ideal": ideal.tolist(),
        "nadir": nadir.tolist(),
        "least": [taste.costs(front).min() for taste in tastes],
        "range": [np.ptp(taste.costs(front)) for taste in tastes],
    }
    (TRUTHS / f"{model.name}.json").write_text(json.dumps(truth) + "\n")
    return truth


def _front(model: Model) -> Floats:
    if isinstance(model.solver, Enumeration):
        return model.evaluate(model.solver.front(model)).objectives
    count = len(model.signs)
    ends = [_optimum(model, Taste(row, np.zeros(count), model.signs)) for row in np.eye(count)]
    ideal = np.diag(ends)
    nadir = ideal + model.signs * np.ptp(ends, axis=0)
    subsets = np.array(list(itertools.product((0, 1), repeat=count))[1:])
    return np.array([_optimum(model, Taste(row + _TIE_BREAK, ideal, nadir)) for row in subsets])


def _optimum(model: Model, taste: Taste) -> Floats:
    design = model.solver(model, taste)
    if not model.allows(design):
        raise RuntimeError(f"{model.name}: the solver's design is infeasible")
    return model.evaluate(design[None]).objectives[0]
