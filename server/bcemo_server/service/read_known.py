"""Starting solutions: from messages to checked arrays."""

from collections.abc import Sequence

import numpy as np

from bcemo.v1 import problem_pb2 as pb
from bcemo_server.engine.settings import Settings
from bcemo_server.engine.starting import Known
from bcemo_server.errors import invalid, over_limit, quoted
from bcemo_server.problems.outline import Outline
from bcemo_server.problems.problem import Problem
from bcemo_server.search.duplicates import without_repeats
from bcemo_server.search.population import Solutions
from bcemo_server.service import checks, limits

_FIELD = "starting_solutions"


def read_known(
    messages: Sequence[pb.StartingSolution], problem: Problem, settings: Settings
) -> Known | None:
    if not messages:
        return None
    outline = problem.outline
    if not outline.variables:
        raise invalid(_FIELD, "are for a search; in a table, add them as rows")
    ends = np.cumsum([len(outline.variables), len(outline.objectives), len(outline.constraints)])
    most = min(limits.POPULATION, limits.POPULATION_NUMBERS // (ends[-1] + problem.scratch_width))
    rows = checks.each(_FIELD, messages, lambda message: _row(message, outline), int(most))
    valued = np.array([row for row in rows if len(row) > ends[0]]).reshape(-1, ends[-1])
    variables, objectives, constraints = np.split(valued, ends[:2], axis=1)
    solutions = Solutions(variables.copy(), objectives * outline.signs(), constraints)
    solutions = solutions.head(0).union(solutions)
    designs = without_repeats(np.array([row[: ends[0]] for row in rows]), solutions.variables)
    if len(designs) > (budget := settings.max_evaluations or len(designs)):
        raise over_limit(_FIELD, "to evaluate within max_evaluations", len(designs), budget)
    return Known(designs, solutions)


def _row(message: pb.StartingSolution, outline: Outline) -> list[float]:
    """The variables, followed by any values that spare an evaluation."""
    whose = f" of {quoted(message.label)}" if checks.text("label", message.label) else ""
    checks.one_each("variables", message.variables, len(outline.variables), "variable")
    design = [value + 0.0 for value in message.variables]  # Or -0.0 would be a design of its own.
    for i, (variable, value) in enumerate(zip(outline.variables, design, strict=True)):
        is_whole = variable.kind != "real"
        if not variable.lower <= value <= variable.upper or (is_whole and not value.is_integer()):
            bounds = f"from {variable.lower:.16g} to {variable.upper:.16g}"
            rule = f"must be {'a whole number ' * is_whole}{bounds}, not {value:.16g}"
            raise invalid(f"variables[{i}]", f"{quoted(variable.name)}{whose} {rule}")
    if not (outline.external and (message.objectives or message.constraints)):
        return design
    checks.one_each("objectives", message.objectives, len(outline.objectives), "objective")
    checks.one_each("constraints", message.constraints, len(outline.constraints), "constraint")
    return [*design, *message.objectives, *message.constraints]
