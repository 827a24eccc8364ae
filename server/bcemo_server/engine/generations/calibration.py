"""The scale on which violations are measured, which a run's first solutions set."""

import numpy as np

from bcemo_server.engine.settings import Limit
from bcemo_server.engine.updates import limit_bounds
from bcemo_server.problems.schema import ProblemSchema
from bcemo_server.search.feasibility import Bounds, Feasibility
from bcemo_server.search.population import Solutions
from bcemo_server.solvers.model import Model
from bcemo_server.solvers.ranges import Ranges
from bcemo_server.solvers.repair.tolerances import calibration


def on(
    first: Solutions, schema: ProblemSchema, limits: tuple[Limit, ...], model: Model | None = None
) -> Feasibility:
    lower, upper = (ends[len(schema.objectives) :] for ends in Ranges.of(schema))
    discrete = not all(variable.is_continuous for variable in schema.variables)
    sample, tolerances = (
        calibration(model, first) if model else (first.constraints, np.zeros(len(lower)))
    )
    bounds = Bounds.calibrated(lower - tolerances, upper + tolerances, sample, discrete)
    return Feasibility(bounds, limit_bounds(limits, first))
