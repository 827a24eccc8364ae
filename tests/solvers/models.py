"""Short ways to write formula problems. All objectives are minimised."""

import numpy as np

from bcemo_client import Problem
from bcemo_server.service.messages.problems.specs import read_problem


def reals(name, count=None, lower=0, upper=1, **more):
    return {"name": name, "count": count, "real": {"lower": lower, "upper": upper, **more}}


def wholes(name, count=None, lower=0, upper=1, **more):
    return {"name": name, "count": count, "integer": {"lower": lower, "upper": upper, **more}}


def order(name, size):
    return {"name": name, "permutation": {"size": size}}


def model(variables, objectives, constraints=(), /, **data):
    """The objectives are f0, f1... and the constraints c0, c1..."""
    formula = {
        "variables": variables,
        "objectives": [
            {"name": f"f{i}", "direction": "minimize", "formula": text}
            for i, text in enumerate(objectives)
        ],
        "constraints": [{"name": f"c{i}", "formula": text} for i, text in enumerate(constraints)],
        "data": {name: np.asarray(values).tolist() for name, values in data.items()},
    }
    return Problem({"formula": formula})


def built(problem):
    """As the engine has it."""
    return read_problem(problem.request.problem)[1]
