"""How an export heads and fills the columns of arrays, permutations and shown definitions."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Protocol

from bcemo_formats import criteria


class Array(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def count(self) -> int: ...
    @property
    def name(self) -> str: ...
    @property
    def labels(self) -> Sequence[str]: ...
    @property
    def is_permutation(self) -> bool: ...


class Quantity(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def unit(self) -> str: ...


class Variable(Quantity, Protocol):
    @property
    def kind(self) -> str: ...
    @property
    def choices(self) -> Sequence[str]: ...


class Schema(Protocol):
    """The part of a run that says what its solutions' values are."""

    @property
    def objectives(self) -> Sequence[criteria.Described]: ...
    @property
    def variables(self) -> Sequence[Quantity]: ...
    @property
    def variable_arrays(self) -> Sequence[Array]: ...
    @property
    def definitions(self) -> Sequence[Quantity]: ...
    @property
    def definition_arrays(self) -> Sequence[Array]: ...


class Design(Protocol):
    """Its variables by name. A categorical one has the name of its choice."""

    @property
    def variables(self) -> Mapping[str, float | int | str]: ...
    @property
    def inactive(self) -> Collection[str]: ...


Columns = Iterator[tuple[str, Sequence[object]]]  # Each heading, with its cells.
VariableValues = Sequence[float | int | str | None]  # None where the variable is inactive.


def objective_columns(columns: Sequence[Sequence[float]], schema: Schema) -> Columns:
    """A grade is its word, and a gap is an empty cell."""
    for objective, values in zip(schema.objectives, columns, strict=True):
        is_plain = not objective.grades and not math.isnan(sum(values))
        cells = values if is_plain else [criteria.cell(objective, value) for value in values]
        yield heading_with_unit(objective.name, objective.unit), cells


def decoded(variable: Variable, number: float) -> float | int | str:
    """The value that the API's number stands for: a float, an int or a choice's name."""
    if variable.kind == "real" or not number.is_integer():  # An ordinal may be either.
        return number
    return variable.choices[int(number)] if variable.choices else int(number)


def definition_columns(columns: Sequence[Sequence[float]], schema: Schema) -> Columns:
    """An undefined value is an empty cell."""
    headings = labelled_names(schema.definition_arrays)
    for place, (definition, values) in enumerate(zip(schema.definitions, columns, strict=True)):
        heading = headings.get(place, definition.name)
        cells = [value if math.isfinite(value) else None for value in values]
        yield heading_with_unit(heading, definition.unit), cells


def active_values(designs: Sequence[Design], schema: Schema) -> list[VariableValues]:
    """Each variable's values."""
    rows = [(design.variables, set(design.inactive)) for design in designs]
    return [
        [None if name in inactive else values.get(name) for values, inactive in rows]
        for name in (variable.name for variable in schema.variables)
    ]


def variable_columns(columns: Sequence[VariableValues], schema: Schema) -> Columns:
    """A permutation's cells hold its items' labels."""
    headings = labelled_names(schema.variable_arrays)
    permutations = (array for array in schema.variable_arrays if array.is_permutation)
    items = {a.start + i: a.labels for a in permutations for i in range(a.count)}
    for place, (variable, cells) in enumerate(zip(schema.variables, columns, strict=True)):
        if labels := items.get(place):
            cells = [None if item is None else labels[int(item)] for item in cells]
        yield heading_with_unit(headings.get(place, variable.name), variable.unit), cells


def heading_with_unit(name: str, unit: str) -> str:
    """A spreadsheet's heading, which may be the name, may say the unit already."""
    is_said = name.endswith((f"({unit})", f"[{unit}]"))
    return f"{name} ({unit})" if unit and not is_said else name


def labelled_names(arrays: Sequence[Array]) -> dict[int, str]:
    """Such as "share[Gold]", by place. Labels that repeat could not tell columns apart."""
    return {
        array.start + i: f"{array.name}[{label}]"
        for array in arrays
        if not array.is_permutation and len(set(array.labels)) == array.count
        for i, label in enumerate(array.labels)
    }
