"""What a search's leading designs are: their variables, shown definitions and constraints."""

from collections.abc import Iterator, Sequence
from itertools import islice

from bcemo.v1.run_pb2 import Solution
from bcemo_formats.exports.elements import heading_with_unit, labelled_names
from bcemo_formats.numbers import single
from bcemo_server.problems.schema import Array, Constraint, Variable
from bcemo_server.service.report.blocks import Block, Blocks, Cell, Row, row, table
from bcemo_server.service.report.phrases import bounds, clipped
from bcemo_server.service.report.snapshot import Snapshot

_MOST_ROWS = 60  # Of each table.
_MOST_ORDERS = 10
_LONGEST_ORDER = 2000  # Characters of a permutation.


def blocks(snapshot: Snapshot) -> Blocks:
    if snapshot.is_table or snapshot.choice is None:
        return
    designs = [option.message for option in (snapshot.choice, *snapshot.runners_up)]
    names = list(map(snapshot.name, designs))
    yield from _bounded("variables", ["Variable", *names], _variables(snapshot, designs))
    for array in [a for a in snapshot.schema.variable_arrays if a.is_permutation][:_MOST_ORDERS]:
        rows = (row(name, _order(array, d)) for name, d in zip(names, designs, strict=True))
        yield table("order", ["Design", clipped(array.name)], rows)
    yield from _bounded("definitions", ["Quantity", *names], _definitions(snapshot, designs))
    rows = (
        row(clipped(c.name), _demand(c), *(_cell(d.constraints[i]) for d in designs))
        for i, c in enumerate(snapshot.schema.constraints)
    )
    yield from _bounded("constraints", ["Requirement", "Must be", *names], rows)
    has_lists = bool(snapshot.schema.variable_arrays or snapshot.schema.definition_arrays)
    yield Block(
        note="These figures are rounded; an export of the run has them in full."
        + " Elements of a list that are 0 in all these designs are left out." * has_lists
    )


def _bounded(name: str, headings: Sequence[str], rows: Iterator[Row]) -> Blocks:
    if shown := list(islice(rows, _MOST_ROWS)):
        yield table(name, headings, shown)
    if next(rows, None):
        yield Block(note=f"Only the first {_MOST_ROWS} are listed.")


def _variables(snapshot: Snapshot, designs: Sequence[Solution]) -> Iterator[Row]:
    schema = snapshot.schema
    arrays, names = _arrays_by_place(schema.variable_arrays), labelled_names(schema.variable_arrays)
    inactive = [set(design.inactive_variables) for design in designs]
    for i, variable in enumerate(schema.variables):
        values = [design.variables[i] for design in designs]
        is_empty = not (variable.choices or any(values))
        if i not in arrays or not (arrays[i].is_permutation or is_empty):
            cells = (
                "not used" if i in unused else _setting(variable, value)
                for value, unused in zip(values, inactive, strict=True)
            )
            yield row(_heading(names.get(i, variable.name), variable.unit), *cells)


def _definitions(snapshot: Snapshot, designs: Sequence[Solution]) -> Iterator[Row]:
    arrays = snapshot.schema.definition_arrays
    in_arrays, names = _arrays_by_place(arrays), labelled_names(arrays)
    for i, definition in enumerate(snapshot.schema.definitions):
        values = [design.definitions[i] for design in designs]
        if i not in in_arrays or any(values):
            heading = _heading(names.get(i, definition.name), definition.unit)
            yield row(heading, *map(_cell, values))


def _arrays_by_place(arrays: Sequence[Array]) -> dict[int, Array]:
    return {array.start + i: array for array in arrays for i in range(array.count)}


def _heading(name: str, unit: str) -> str:
    return heading_with_unit(clipped(name), clipped(unit))


def _setting(variable: Variable, value: float) -> Cell:
    if words := ("no", "yes") if variable.kind == "binary" else variable.choices:
        return Cell(text=clipped(words[int(value)]), number=value)
    return Cell(text=single(value, variable.upper - variable.lower), number=value)


def _cell(value: float) -> Cell:
    return Cell(text=single(value), number=value)


def _order(array: Array, design: Solution) -> str:
    items = map(int, design.variables[array.start : array.start + array.count])
    stops = (array.labels[item] if array.labels else str(item) for item in items)
    return clipped(" \N{RIGHTWARDS ARROW} ".join(stops), _LONGEST_ORDER)


def _demand(constraint: Constraint) -> str:
    return bounds(
        *(None if end is None else single(end) for end in (constraint.lower, constraint.upper))
    )
