"""An external run's results: from messages, and back."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from bcemo.v1 import evaluation_service_pb2 as pb
from bcemo.v1.problem_pb2 import StartingSolution
from bcemo_formats.simulators.attributes import TEXT_LENGTH, kept_attributes
from bcemo_server.arrays import Floats
from bcemo_server.errors import quoted
from bcemo_server.problems.problem import Problem
from bcemo_server.problems.schema import ProblemSchema
from bcemo_server.search.feasibility import Bounds
from bcemo_server.service.validation import checks
from bcemo_server.solvers.ranges import Ranges
from bcemo_server.store.records import Evaluation, Result

_CONVERTED_AT_ONCE = 100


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


def candidate_id(number: int) -> str:
    return f"c{number + 1}"


def evaluation_messages(
    rows: Iterator[Evaluation], problem: Problem, starting_count: int, now: int
) -> Iterator[pb.Evaluation]:
    while some := list(islice(rows, _CONVERTED_AT_ONCE)):
        designs = np.array([one.design for one in some])
        inactive, ids = problem.inactive(designs), problem.ids(designs)
        is_feasible = meet_constraints(some, problem.schema)
        for i, one in enumerate(some):
            message = _message(one, len(problem.schema.objectives), now)
            if one.number < 0:
                message.id = f"start{one.number + starting_count + 1}"
            if inactive is not None:
                message.inactive_variables.extend(np.flatnonzero(inactive[i]).tolist())
            message.feasible, message.solution_id = is_feasible[i], ids[i]
            yield message


def meet_constraints(rows: Sequence[Evaluation], schema: ProblemSchema) -> list[bool]:
    """False for one that has no values."""
    count = len(schema.objectives)
    values = result_values((r.result or Result() for r in rows), schema)
    lower, upper = (ends[count:] for ends in Ranges.of(schema))
    discrete = not all(variable.is_continuous for variable in schema.variables)
    bounds = Bounds.calibrated(lower, upper, np.empty(0), discrete)
    is_met = np.isfinite(values[:, 0]) & ~bounds.violations(values[:, count:]).any(axis=1)
    return list(is_met.tolist())


def _message(one: Evaluation, objective_count: int, now: int) -> pb.Evaluation:
    result = one.result or Result()
    message = pb.Evaluation(
        id=candidate_id(one.number),
        state=_state(one, now),
        variables=one.design.tolist(),
        objectives=result.values[:objective_count],
        constraints=result.values[objective_count:],
        failure=result.failure,
        attributes=result.attributes,
        label=one.label,
        picture_id=result.picture_id,
        result_number=0 if one.position is None else max(one.position + 1, 0),
        retry_of="" if one.retry_of is None else candidate_id(one.retry_of),
        retried_as="" if one.retry_number is None else candidate_id(one.retry_number),
    )
    if one.first_lease_time:
        message.lease_time.FromMicroseconds(one.first_lease_time)
    if one.report_time:
        message.report_time.FromMicroseconds(one.report_time)
    if one.duration is not None:
        message.duration.FromMicroseconds(one.duration)
    return message


def _state(one: Evaluation, now: int) -> pb.EvaluationState.ValueType:
    if one.result:
        return pb.EVALUATION_STATE_FAILED if one.has_failed else pb.EVALUATION_STATE_DONE
    return pb.EVALUATION_STATE_RUNNING if one.lease_expiry > now else pb.EVALUATION_STATE_WAITING
