"""An external run's results: from messages, and back."""

import math
from collections.abc import Iterable

import numpy as np

from bcemo.v1 import evaluation_service_pb2 as pb
from bcemo.v1.problem_pb2 import StartingSolution
from bcemo_formats.attributes import TEXT_LENGTH, kept_attributes
from bcemo_server.arrays import Floats
from bcemo_server.errors import quoted
from bcemo_server.problems.schema import ProblemSchema
from bcemo_server.service.validation import checks
from bcemo_server.store.records import Result


def read_result(message: pb.EvaluationResult | StartingSolution, schema: ProblemSchema) -> Result:
    # A map has no order, and the same message must always keep the same ones.
    attributes = kept_attributes(sorted(message.attributes.items()))
    if message.failure:
        return Result(failure=message.failure[:TEXT_LENGTH], attributes=attributes)
    checks.one_each("objectives", message.objectives, len(schema.objectives), "objective")
    checks.one_each("constraints", message.constraints, len(schema.constraints), "constraint")
    objectives, constraints = message.objectives[:], message.constraints[:]
    if not all(map(math.isfinite, values := objectives + constraints)):
        place = [math.isfinite(value) for value in values].index(False)
        names = [part.name for part in schema.objectives] + [c.name for c in schema.constraints]
        return Result(failure=f"{quoted(names[place])} was {values[place]}", attributes=attributes)
    return Result(tuple(values), attributes=attributes)


def result_values(results: Iterable[Result], schema: ProblemSchema) -> Floats:
    """A row of raw objectives and constraints for each. A failure's are NaN."""
    failed = (math.nan,) * (len(schema.objectives) + len(schema.constraints))
    return np.array([result.values or failed for result in results]).reshape(-1, len(failed))
