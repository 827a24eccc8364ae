"""Starting solutions: from messages to checked arrays."""

from collections.abc import Sequence

import numpy as np

from bcemo.v1 import problem_pb2 as pb
from bcemo_server.arrays import Floats
from bcemo_server.engine.settings import Settings
from bcemo_server.engine.strategies.starting_solutions import StartingSolutions
from bcemo_server.errors import RefusalError, invalid, over_quota, quoted
from bcemo_server.problems import domains
from bcemo_server.problems.criteria import Criteria
from bcemo_server.problems.problem import Problem
from bcemo_server.problems.schema import Array, ProblemSchema, Variable
from bcemo_server.search.duplicates import averaged_repeats, without_repeats
from bcemo_server.search.population import Solutions
from bcemo_server.service.messages.evaluations import read_result, result_values
from bcemo_server.service.validation import checks, quotas
from bcemo_server.store.records import Given, Result

_FIELD = "starting_solutions"
_ROUNDING = 1e-12  # The relative error that is forgiven: that of some sums in a spreadsheet.


def read_starting_solutions(
    messages: Sequence[pb.StartingSolution], problem: Problem, settings: Settings
) -> tuple[StartingSolutions | None, list[Given]]:
    """What the search starts from, and every one as it was given, for the record."""
    if not messages:
        return None, []
    schema = problem.schema
    if not schema.variables:
        raise invalid(_FIELD, "are for a search; in a table, add them as rows")
    width = len(schema.variables) + len(schema.objectives) + len(schema.constraints)
    most = min(quotas.POPULATION, quotas.POPULATION_NUMBERS // (width + problem.scratch_width))
    results = checks.each(_FIELD, messages, lambda message: _result(message, schema), most)
    labels = [message.label for message in messages]
    designs = _designs(np.array([message.variables[:] for message in messages]), problem, labels)
    given = list(map(Given, designs, labels, results))
    solutions = _solutions(designs, results, schema, settings)
    designs = without_repeats(designs, solutions.variables)
    if len(designs) > (budget := settings.max_evaluations or len(designs)):
        raise over_quota(_FIELD, "to evaluate within max_evaluations", len(designs), budget)
    return StartingSolutions(designs, solutions), given


def _result(message: pb.StartingSolution, schema: ProblemSchema) -> Result | None:
    checks.text("label", message.label)
    checks.one_each("variables", message.variables, len(schema.variables), "variable")
    is_given = message.objectives or message.constraints or message.failure
    return read_result(message, schema) if schema.external and is_given else None


def _solutions(
    designs: Floats, results: Sequence[Result | None], schema: ProblemSchema, settings: Settings
) -> Solutions:
    """Those with a result. Evolution takes each design once, with the mean of its successes."""
    values, criteria = result_values(filter(None, results), schema), Criteria(schema)
    solutions = Solutions.of(designs[[one is not None for one in results]], values, criteria)
    if settings.uses_surrogate:
        return solutions
    has_succeeded = np.isfinite(values).all(axis=1)
    distinct, means, _ = averaged_repeats(solutions.variables[has_succeeded], values[has_succeeded])
    return Solutions.of(distinct, means, criteria).union(solutions)


def _designs(given: Floats, problem: Problem, labels: Sequence[str]) -> Floats:
    """Snapped and rested. An inactive variable may have any value, such as NaN for a blank."""
    variables, snapped = problem.schema.variables, np.empty_like(given)
    for i, variable in enumerate(variables):
        inside = np.nan_to_num(given[:, i]).clip(variable.lower, variable.upper)
        snapped[:, i] = domains.nearest_values(variable, inside)
    # Near 0 an error is relative to the range instead, except on a log scale, which has no 0.
    spans = [
        0 if variable.log else min(1, variable.upper - variable.lower) for variable in variables
    ]
    allowed = np.abs(given - snapped) <= _ROUNDING * np.maximum(np.abs(snapped), spans)
    if (inactive := problem.inactive(snapped)) is not None:
        allowed |= inactive
    if not allowed.all():
        row, i = np.argwhere(~allowed)[0]
        rule = f"must be {_domain(variables[i])}, not {given[row, i]:.16g}"
        raise _refusal(row, i, variables[i].name, labels[row], rule)
    for array in problem.schema.variable_arrays:
        if array.is_permutation:
            _check_orders(snapped[:, array.start : array.start + array.count], array, labels)
    return problem.rested(snapped) + 0.0  # Or -0.0 would be a design of its own.


def _check_orders(orders: Floats, array: Array, labels: Sequence[str]) -> None:
    items = np.sort(orders, axis=1)
    if (repeats := items[:, 1:] == items[:, :-1]).any():
        row, place = np.argwhere(repeats)[0]
        item = int(items[row, place])
        name = quoted(array.labels[item]) if array.labels else f"item {item}"
        column = array.start + np.flatnonzero(orders[row] == item)[1]
        rule = f"must hold each of its items once, but repeats {name}"
        raise _refusal(row, column, array.name, labels[row], rule)


def _domain(variable: Variable) -> str:
    if variable.values:
        return "one of " + ", ".join(f"{value:.16g}" for value in variable.values)
    bounds = f"from {variable.lower:.16g} to {variable.upper:.16g}"
    if variable.step:
        return f"{bounds} in steps of {variable.step:.16g}"
    return bounds if variable.is_continuous else f"a whole number {bounds}"


def _refusal(row: int, column: int, name: str, label: str, rule: str) -> RefusalError:
    whose = f" of {quoted(label)}" if label else ""
    return invalid(f"{_FIELD}[{row}].variables[{column}]", f"{quoted(name)}{whose} {rule}")
