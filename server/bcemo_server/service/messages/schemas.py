"""Objectives, constraints and limits: from messages to checked plain data."""

import functools
import sys
from collections.abc import Sequence

from bcemo.v1 import problem_pb2 as pb
from bcemo.v1 import run_pb2
from bcemo_server.engine.settings import Limit
from bcemo_server.errors import invalid, quoted, suggestion
from bcemo_server.problems.schema import Constraint, Objective
from bcemo_server.service.validation import checks, quotas


def read_objectives(messages: Sequence[pb.Objective], formulas: bool) -> tuple[Objective, ...]:
    objectives = checks.each(
        "objectives", messages, lambda message: _objective(message, formulas), quotas.OBJECTIVES
    )
    checks.distinct("objectives[{}].name", (objective.name for objective in objectives))
    return objectives


def read_constraints(messages: Sequence[pb.Constraint], formulas: bool) -> tuple[Constraint, ...]:
    constraints = checks.each(
        "constraints",
        messages,
        lambda message: _constraint(message, formulas),
        quotas.CONSTRAINTS,
        required=False,
    )
    checks.distinct("constraints[{}].name", (constraint.name for constraint in constraints))
    return constraints


def read_limits(message: run_pb2.Limits, objectives: Sequence[Objective]) -> tuple[Limit, ...]:
    names = [objective.name for objective in objectives]

    def read(item: run_pb2.Limit) -> Limit:
        if item.objective not in names:
            advice = suggestion(item.objective, names)
            raise invalid("objective", f"there is no objective {quoted(item.objective)}{advice}")
        lower, upper = read_bounds(item, sys.float_info.max)
        if lower is None and upper is None:
            raise invalid("", "needs a lower or upper bound; to lift a limit, leave it out")
        return Limit(names.index(item.objective), lower, upper)

    found = checks.each("limits.items", message.items, read, quotas.OBJECTIVES, required=False)
    checks.distinct("limits.items[{}].objective", (item.objective for item in message.items))
    return found


def read_formula(formula: str, wanted: bool = True) -> str:
    if wanted != bool(formula.strip()):
        raise invalid("formula", "is required" if wanted else "belongs only in a formula problem")
    return formula


def read_labels(labels: Sequence[str]) -> tuple[str, ...]:
    read = functools.partial(checks.text, "", required=True)
    return checks.each("labels", labels, read, quotas.VARIABLE_ELEMENTS, required=False)


def read_bounds(
    message: pb.RealDomain | pb.IntegerDomain | pb.Constraint | run_pb2.Limit, magnitude: float
) -> tuple[float | None, float | None]:
    lower = upper = None
    # Adding 0.0 makes a float of an integer, and 0.0 of -0.0.
    if message.HasField("lower"):
        lower = checks.between("lower", message.lower, -magnitude, magnitude) + 0.0
    if message.HasField("upper"):
        upper = checks.between("upper", message.upper, -magnitude, magnitude) + 0.0
    if lower is not None and upper is not None and lower > upper:
        raise invalid("lower", f"{message.lower} is above the upper bound, {message.upper}")
    return lower, upper


def _objective(message: pb.Objective, formulas: bool) -> Objective:
    name = checks.text("name", message.name, required=True)
    if message.direction not in (pb.DIRECTION_MINIMIZE, pb.DIRECTION_MAXIMIZE):
        raise invalid("direction", "must be DIRECTION_MINIMIZE or DIRECTION_MAXIMIZE")
    return Objective(
        name,
        message.direction == pb.DIRECTION_MAXIMIZE,
        checks.text("unit", message.unit),
        read_formula(message.formula, formulas),
    )


def _constraint(message: pb.Constraint, formulas: bool) -> Constraint:
    name = checks.text("name", message.name, required=True)
    lower, upper = read_bounds(message, quotas.MAGNITUDE)
    if lower is None and upper is None and not formulas:  # A formula may be a comparison instead.
        raise invalid("", "needs a lower or upper bound")
    return Constraint(name, lower, upper, read_formula(message.formula, formulas))
