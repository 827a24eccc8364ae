"""Which columns an exported sheet of solutions has, and their order and headings."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from typing import Protocol

from bcemo_formats.exports.elements import (
    Columns,
    Schema,
    definition_columns,
    objective_columns,
    variable_columns,
)

# Each column's cells, by its section and name, since a user's names may repeat across sections.
# The section is "objective", "range", "definition", "variable", "constraint" or "attribute", or
# empty for our own columns.
Cells = dict[tuple[str, str], Sequence[object]]


class NamedSolution(Protocol):
    """A solution with its values by name. A categorical variable has the name of its choice."""

    @property
    def id(self) -> str: ...
    @property
    def feasible(self) -> bool: ...
    @property
    def front(self) -> int: ...
    @property
    def score(self) -> float | None: ...
    @property
    def row_number(self) -> int | None: ...
    @property
    def label(self) -> str: ...
    @property
    def objectives(self) -> Mapping[str, float]: ...
    @property
    def variables(self) -> Mapping[str, float | int | str]: ...
    @property
    def constraints(self) -> Mapping[str, float]: ...
    @property
    def definitions(self) -> Mapping[str, float]: ...
    @property
    def inactive(self) -> Collection[str]: ...
    @property
    def attributes(self) -> Mapping[str, str]: ...
    @property
    def estimated(self) -> bool: ...
    @property
    def ranges(self) -> Mapping[str, tuple[float, float]]: ...


@dataclass(frozen=True)
class Column:
    heading: str
    cells: Sequence[object]
    has_numbers_as_text: bool = False  # A table's attributes are text, even if they were numbers.


def ranking_columns(
    solutions: Sequence[NamedSolution],
    schema: Schema,
    first_rank: int = 1,
    attributes: Sequence[str] | None = None,
) -> list[Column]:
    """For a part of a ranking, pass the `attribute_names` of the whole, so that the parts agree."""
    cells: Cells = {("", "rank"): range(first_rank, first_rank + len(solutions))}
    for name in ("feasible", "front"):
        cells["", name] = list(map(attrgetter(name), solutions))
    cells["", "score"] = [None if s.score is None else round(s.score, 1) for s in solutions]
    return with_headings(cells | solution_cells(solutions, schema, attributes))


def solution_cells(
    solutions: Sequence[NamedSolution], schema: Schema, attributes: Sequence[str] | None = None
) -> Cells:
    cells: Cells = {("", "id"): [solution.id for solution in solutions]}
    if any(solution.row_number for solution in solutions):
        cells["", "row"] = [solution.row_number for solution in solutions]
        cells["", "label"] = [solution.label for solution in solutions]
    if any(solution.estimated for solution in solutions):
        cells["", "estimated"] = [solution.estimated for solution in solutions]
    sections = {
        "objective": objective_columns([solution.objectives for solution in solutions], schema),
        "range": _range_columns(solutions, schema) if ("", "estimated") in cells else (),
        "definition": definition_columns([solution.definitions for solution in solutions], schema),
        "variable": variable_columns(list(map(_active_variables, solutions)), schema),
        "constraint": _by_name([solution.constraints for solution in solutions]),
    }
    for section, columns in sections.items() if solutions else ():
        cells |= {(section, name): column for name, column in columns}
    rows = [solution.attributes for solution in solutions]
    for name in attribute_names(rows) if attributes is None else attributes:
        cells["attribute", name] = [row.get(name) for row in rows]
    return cells


def _range_columns(solutions: Sequence[NamedSolution], schema: Schema) -> Columns:
    for name in (objective.name for objective in schema.objectives):
        ranges = [solution.ranges.get(name, (None, None)) for solution in solutions]
        yield f"{name}, likely from", [low for low, _ in ranges]
        yield f"{name}, likely up to", [high for _, high in ranges]


def _by_name(rows: Sequence[Mapping[str, float]]) -> Columns:
    for name in dict.fromkeys(chain.from_iterable(rows)):
        yield name, [row.get(name) for row in rows]


def _active_variables(solution: NamedSolution) -> Mapping[str, float | str]:
    if not (inactive := set(solution.inactive)):
        return solution.variables
    return {name: value for name, value in solution.variables.items() if name not in inactive}


def attribute_names(rows: Iterable[Iterable[str]]) -> list[str]:
    """Every name, in the order of the first row that has it, and sorted within that row."""
    return list(dict.fromkeys(chain.from_iterable(map(sorted, rows))))


def with_headings(cells: Cells) -> list[Column]:
    """Headings are unique: a name that repeats, in any letter case, gets its section added."""
    uses = Counter(name.casefold() for _, name in cells)
    columns: dict[str, Column] = {}
    for (section, name), values in cells.items():
        heading = f"{name} ({section})" if section and uses[name.casefold()] > 1 else name
        while heading in columns:  # A table that was itself an export has such names already.
            heading += f" ({section})"
        columns[heading] = Column(heading, values, has_numbers_as_text=section == "attribute")
    return list(columns.values())
