"""Problems: from messages to checked specs."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bcemo.v1 import problem_pb2 as pb
from bcemo_server.arrays import Floats, Indices, Mask
from bcemo_server.errors import invalid, over_quota, within
from bcemo_server.problems.captions import Caption, packed
from bcemo_server.problems.external import ExternalSpec
from bcemo_server.problems.formula import Data, Definition, FormulaProblem, FormulaSpec
from bcemo_server.problems.formula.language.builder import MAX_AXES
from bcemo_server.problems.kinds import ProblemSpec
from bcemo_server.problems.knapsack import KnapsackSpec
from bcemo_server.problems.landscape import LandscapeSpec
from bcemo_server.problems.problem import Problem
from bcemo_server.problems.schema import Objective, ProblemSchema
from bcemo_server.problems.suites.benchmark import BenchmarkSpec
from bcemo_server.problems.tables.table import TableSpec, row_id
from bcemo_server.service.messages.pictures import picture_id
from bcemo_server.service.messages.problems.landscapes import read_landscape
from bcemo_server.service.messages.problems.schemas import (
    grade_rule,
    read_constraints,
    read_formula,
    read_labels,
    read_objectives,
)
from bcemo_server.service.messages.problems.variables import Variables, read_variables
from bcemo_server.service.messages.tables.choices import checked_choices
from bcemo_server.service.messages.tables.exclusions import read_exclusions
from bcemo_server.service.validation import checks, quotas

LAST_ROW_NUMBER = 2**31 - 1  # Replies hold it as an int32.


def read_problem(message: pb.Problem) -> tuple[ProblemSpec, Problem]:
    kind = message.WhichOneof("kind")
    if kind is None:
        raise invalid("problem", f"needs one of {', '.join(_READERS)}")
    with within(f"problem.{kind}"):
        spec: ProblemSpec = _READERS[kind](getattr(message, kind))
        problem = spec.build()
        # Not refused in building, since a stored run may have one.
        if isinstance(problem, FormulaProblem) and problem.always_met:
            advice = "a comparison is 1 or 0, and its bounds allow both; remove them"
            raise invalid(f"constraints[{problem.always_met[0]}]", f"can never fail: {advice}")
        return spec, problem


def _schema(message: pb.FormulaProblem | pb.ExternalProblem, variables: Variables) -> ProblemSchema:
    external = isinstance(message, pb.ExternalProblem)
    return ProblemSchema(
        variables.elements,
        read_objectives(message.objectives, formulas=not external),
        read_constraints(message.constraints, formulas=not external),
        external=external,
        variable_arrays=variables.arrays,
    )


def _external(message: pb.ExternalProblem) -> ExternalSpec:
    variables = read_variables(message.variables)
    _check_length(sum(map(len, variables.conditions.values())))
    return ExternalSpec(_schema(message, variables), variables.conditions)


def _formula(message: pb.FormulaProblem) -> FormulaSpec:
    variables = read_variables(message.variables)
    schema = _schema(message, variables)
    definitions = checks.each(
        "definitions", message.definitions, _definition, quotas.DEFINITIONS, required=False
    )
    if (count := sum(len(data.values) for data in message.data)) > quotas.DATA_VALUES:
        raise over_quota("data", "values", count, quotas.DATA_VALUES)
    data = checks.each("data", message.data, _data, quotas.DEFINITIONS, required=False)
    spec = FormulaSpec(schema, definitions, data, variables.conditions)
    _check_length(spec.character_count())
    return spec


def _check_length(length: int) -> None:
    if length > quotas.FORMULA_CHARACTERS:
        raise over_quota("", "characters of formulas", length, quotas.FORMULA_CHARACTERS)


def _definition(message: pb.Definition) -> Definition:
    return Definition(
        checks.text("name", message.name, required=True),
        read_formula(message.formula),
        message.show,
        checks.text("unit", message.unit),
        read_labels(message.labels),
    )


def _data(message: pb.Data) -> Data:
    name, count = checks.text("name", message.name, required=True), len(message.values)
    checks.count("values", message.values, quotas.DATA_VALUES)
    shape = checks.each("shape", message.shape, _axis_length, MAX_AXES, required=False)
    if shape:
        checks.one_each("values", message.values, math.prod(shape), f"element of shape {shape}")
    values = np.fromiter(message.values, np.float64, count)
    _refuse_first("values[{1}]", values[None], ~np.isfinite(values[None]), "must be finite")
    return Data(name, shape or (count,) * (count > 1), values)


def _axis_length(length: int) -> int:
    return checks.between("", length, 1, quotas.DATA_VALUES)


def read_table(message: pb.TableProblem) -> TableSpec:
    objectives = read_objectives(message.objectives, formulas=False, grades=True)
    checks.count("rows", message.rows, quotas.ROWS)
    rows = list(message.rows)
    values, numbers = row_values("rows", rows, objectives), _row_numbers(rows)
    ids = [row.id or row_id(number) for row, number in zip(rows, numbers.tolist(), strict=True)]
    if has_own_ids := any(row.id for row in rows):
        checks.distinct("rows[{}].id", ids)
    packed_captions = tuple(map(packed, map(row_caption, rows, ids, numbers.tolist())))
    exclusions, own_ids = read_exclusions(message.exclusions), tuple(ids if has_own_ids else ())
    choices = checked_choices(message.choices).SerializeToString(deterministic=True)
    return TableSpec(
        objectives,
        values,
        packed_captions,
        numbers,
        exclusions,
        message.keep_gaps,
        own_ids,
        choices,
    )


def row_values(name: str, rows: Sequence[pb.Row], objectives: Sequence[Objective]) -> Floats:
    """(rows, objectives), once the rows of the field `name` have passed their checks."""
    for i, row in enumerate(rows):
        size = row.ByteSize()
        if size > quotas.ROW_BYTES and (size := size - row.picture.ByteSize()) > quotas.ROW_BYTES:
            raise over_quota(f"{name}[{i}]", "bytes", size, quotas.ROW_BYTES)
        if row.id:
            checks.text(f"{name}[{i}].id", row.id, required=True)
    field = name + "[{}].objectives"
    values = _matrix(field, [row.objectives[:] for row in rows], len(objectives), "objective")
    _refuse_first(field + "[{}]", values, np.isinf(values), "must be finite, or NaN if missing")
    for column, objective in enumerate(objectives):
        if objective.grades:
            cells = values[:, [column]]
            is_grade = np.isin(cells, range(len(objective.grades))) | np.isnan(cells)
            _refuse_first(f"{field}[{column}]", cells, ~is_grade, grade_rule(objective))
    return values


def row_caption(row: pb.Row, name: str, number: int) -> Caption:
    picture = picture_id(row.picture) if row.HasField("picture") else ""
    cells = row.attributes  # `dict` of these would take twice as long.
    return Caption(name, row.label, {key: cells[key] for key in cells}, number, picture_id=picture)


def _row_numbers(rows: Sequence[pb.Row]) -> Indices:
    numbers, previous = [], 0
    for i, row in enumerate(rows):
        number = row.row_number if row.HasField("row_number") else previous + 1
        if not previous < number <= LAST_ROW_NUMBER:
            rule = f"must be from {previous + 1:,} to {LAST_ROW_NUMBER:,}, not {number:,}"
            raise invalid(f"rows[{i}].row_number", f"{rule}; the numbers rise from row to row")
        numbers.append(previous := number)
    return np.array(numbers, np.intp)


def _benchmark(message: pb.BenchmarkProblem) -> BenchmarkSpec:
    ranges = {"variable_count": (2, quotas.VARIABLES), "objective_count": (2, quotas.OBJECTIVES)}
    name = checks.text("name", message.name, required=True)
    return BenchmarkSpec(name.strip().lower(), **checks.present(message, ranges))


def _knapsack(message: pb.KnapsackProblem) -> KnapsackSpec:
    items = message.items
    checks.count("items", items, quotas.VARIABLES)
    checks.count("items[0].profits", items[0].profits, quotas.OBJECTIVES)
    capacities = checks.each(
        "capacities",
        message.capacities,
        lambda capacity: checks.between("", capacity, 0, quotas.MAGNITUDE),
        quotas.CONSTRAINTS,
    )
    weights = _amounts("weights", [item.weights for item in items], len(capacities), "capacity")
    profits = _amounts("profits", [i.profits for i in items], len(items[0].profits), "objective")
    return KnapsackSpec(weights, profits, np.array(capacities))


def _amounts(name: str, rows: Sequence[Sequence[float]], width: int, column: str) -> Floats:
    field = f"items[{{}}].{name}"
    values = _matrix(field, rows, width, column)
    allowed = (values >= 0) & (values <= quotas.MAGNITUDE)
    _refuse_first(field + "[{}]", values, ~allowed, f"must be from 0 to {quotas.MAGNITUDE}")
    return values


def _matrix(field_pattern: str, rows: Sequence[Sequence[float]], width: int, column: str) -> Floats:
    for i, row in enumerate(rows):
        if len(row) != width:
            checks.one_each(field_pattern.format(i), row, width, column)
    return np.fromiter(itertools.chain.from_iterable(rows), np.float64).reshape(-1, width)


def _refuse_first(field_pattern: str, values: Floats, bad: Mask, rule: str) -> None:
    if bad.any():
        row, column = np.argwhere(bad)[0]
        raise invalid(field_pattern.format(row, column), f"{rule}, not {values[row, column]}")


_READERS: dict[str, Callable[[Any], ProblemSpec]] = {
    "formula": _formula,
    "external": _external,
    "table": read_table,
    "benchmark": _benchmark,
    "knapsack": _knapsack,
    "landscape": lambda message: LandscapeSpec(read_landscape(message)),
}
