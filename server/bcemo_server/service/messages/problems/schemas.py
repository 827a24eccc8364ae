"""Objectives, constraints and limits: from messages to checked plain data."""

import functools
import math
import sys
from collections.abc import Sequence

from bcemo.v1 import problem_pb2 as pb
from bcemo.v1 import run_pb2
from bcemo_formats.criteria import grade_key
from bcemo_server.engine.settings import Limit
from bcemo_server.errors import hint, invalid, quoted
from bcemo_server.problems.schema import Constraint, Objective
from bcemo_server.service.validation import checks, quotas


def read_objectives(
    messages: Sequence[pb.Objective], formulas: bool, grades: bool = False
) -> tuple[Objective, ...]:
    read = functools.partial(_objective, formulas=formulas, allows_grades=grades)
    objectives = checks.each("objectives", messages, read, quotas.OBJECTIVES)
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
            advice = hint(item.objective, names)
            raise invalid("objective", f"there is no objective {quoted(item.objective)}{advice}")
        lower, upper = read_bounds(item, sys.float_info.max)
        if lower is None and upper is None:
            raise invalid("", "needs a lower or upper bound; to lift a limit, leave it out")
        place = names.index(item.objective)
        for field, bound in (("lower", lower), ("upper", upper)):
            if bound is not None:
                read_value(field, bound, objectives[place])
        return Limit(place, lower, upper)

    found = checks.each("limits.items", message.items, read, quotas.OBJECTIVES, required=False)
    checks.distinct("limits.items[{}].objective", (item.objective for item in message.items))
    return found


def read_value(field: str, value: float, objective: Objective) -> float:
    """A raw value of the objective, such as one of an option or an aspiration."""
    if math.isnan(value) and objective.gap_value is not None:
        return math.nan  # Always the same object, so that equal answers compare equal.
    if objective.grades and value not in range(len(objective.grades)):
        raise invalid(field, f"{grade_rule(objective)}, not {value}")
    return checks.between(field, value, -sys.float_info.max, sys.float_info.max)


def grade_rule(objective: Objective) -> str:
    worst, *_, best = map(quoted, objective.grades)
    return f"must be a grade's index, from 0 for {worst} to {len(objective.grades) - 1} for {best}"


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


def _objective(message: pb.Objective, formulas: bool, allows_grades: bool) -> Objective:
    name = checks.text("name", message.name, required=True)
    if message.grades and not allows_grades:
        raise invalid("grades", "belong only in a table; give a number and its direction")
    if message.noisy and (formulas or allows_grades):
        raise invalid("noisy", "belongs only in an external problem")
    _check_what_is_better(message)
    return Objective(
        name,
        message.direction == pb.DIRECTION_MAXIMIZE or bool(message.grades),
        checks.text("unit", message.unit),
        read_formula(message.formula, formulas),
        checks.present(message, {"target": (-quotas.MAGNITUDE, quotas.MAGNITUDE)}).get("target"),
        _grades(message.grades),
        noisy=message.noisy,
    )


def _check_what_is_better(message: pb.Objective) -> None:
    if message.HasField("target"):
        if message.direction or message.grades:
            field = "grades" if message.grades else "direction"
            raise invalid(field, "must be left out with a target, where nearer is better")
    elif message.grades:
        if message.direction not in (pb.DIRECTION_UNSPECIFIED, pb.DIRECTION_MAXIMIZE):
            raise invalid("direction", "must be left out with grades, which go from worst to best")
    elif message.direction not in (pb.DIRECTION_MINIMIZE, pb.DIRECTION_MAXIMIZE):
        rule = "must be DIRECTION_MINIMIZE or DIRECTION_MAXIMIZE"
        raise invalid("direction", f"{rule}, unless there is a target or a list of grades")


def _grades(words: Sequence[str]) -> tuple[str, ...]:
    read = functools.partial(checks.text, "", required=True)
    grades = checks.each("grades", words, read, quotas.GRADES, required=False)
    if len(grades) == 1:
        raise invalid("grades", "needs at least two words, the worst first")
    checks.distinct("grades[{}]", map(grade_key, grades))
    return grades


def _constraint(message: pb.Constraint, formulas: bool) -> Constraint:
    name = checks.text("name", message.name, required=True)
    lower, upper = read_bounds(message, quotas.MAGNITUDE)
    if lower is None and upper is None and not formulas:  # A formula may be a comparison instead.
        raise invalid("", "needs a lower or upper bound")
    return Constraint(name, lower, upper, read_formula(message.formula, formulas))
