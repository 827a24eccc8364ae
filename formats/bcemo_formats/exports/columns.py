"""Which columns an exported sheet of solutions has, and their order and headings."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Protocol, Self

from bcemo_formats.exports import elements
from bcemo_formats.exports.elements import Columns, Schema

# Each column's cells, by its section and name, since a user's names may repeat across sections.
# The section is "objective", "range", "definition", "variable", "constraint" or "attribute", or
# empty for our own columns.
Cells = dict[tuple[str, str], Sequence[object]]
Ranges = Mapping[str, tuple[float, float]]  # Of a solution's estimated objectives.

# It excludes codes such as 007, or of 16 digits, which would lose digits as numbers.
_PLAIN_NUMBER = re.compile(r"-?(?=.{1,15}$)(0|[1-9][0-9]*)(\.[0-9]+)?")


class NamedSolution(elements.Design, Protocol):
    """A solution with its values by name."""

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
    def constraints(self) -> Mapping[str, float]: ...
    @property
    def definitions(self) -> Mapping[str, float]: ...
    @property
    def attributes(self) -> Mapping[str, str]: ...
    @property
    def estimated(self) -> bool: ...
    @property
    def ranges(self) -> Ranges: ...


@dataclass(frozen=True)
class Column:
    heading: str
    cells: Sequence[object]
    has_numbers_as_text: bool = False  # A table's attributes are text, even if they were numbers.

    def typed_cells(self) -> Sequence[object]:
        """A column of nothing but numbers becomes numbers again, so that it sorts and sums."""
        texts = (str(cell) for cell in self.cells if cell)
        if self.has_numbers_as_text and all(map(_PLAIN_NUMBER.fullmatch, texts)):
            return [float(str(cell)) if cell else None for cell in self.cells]
        return self.cells


@dataclass(frozen=True, kw_only=True)
class SolutionValues:
    """Some solutions, column by column, so that a server can give them straight from its arrays."""

    ids: Sequence[str]
    feasible: Sequence[bool]
    fronts: Sequence[int]
    scores: Sequence[float | None]
    row_numbers: Sequence[int | None]
    labels: Sequence[str]
    attributes: Sequence[Mapping[str, str]]
    estimated: Sequence[bool]
    ranges: Sequence[Ranges]
    # These have a column for each of the schema's.
    objectives: Sequence[Sequence[float]]
    definitions: Sequence[Sequence[float]]
    variables: Sequence[elements.VariableValues]
    constraints: Mapping[str, Sequence[float | None]]

    @classmethod
    def of(cls, solutions: Sequence[NamedSolution], schema: Schema) -> Self:
        constraints = dict.fromkeys(chain.from_iterable(s.constraints for s in solutions))
        return cls(
            ids=[s.id for s in solutions],
            feasible=[s.feasible for s in solutions],
            fronts=[s.front for s in solutions],
            scores=[s.score for s in solutions],
            row_numbers=[s.row_number for s in solutions],
            labels=[s.label for s in solutions],
            attributes=[s.attributes for s in solutions],
            estimated=[s.estimated for s in solutions],
            ranges=[s.ranges for s in solutions],
            objectives=[[s.objectives[o.name] for s in solutions] for o in schema.objectives],
            definitions=[
                [s.definitions.get(d.name, math.nan) for s in solutions] for d in schema.definitions
            ],
            variables=elements.active_values(solutions, schema),
            constraints={
                name: [s.constraints.get(name) for s in solutions] for name in constraints
            },
        )


def ranking_columns(
    solutions: SolutionValues,
    schema: Schema,
    first_rank: int = 1,
    attributes: Sequence[str] | None = None,
) -> list[Column]:
    """For a part of a ranking, pass the `attribute_names` of the whole, so that the parts agree."""
    cells: Cells = {
        ("", "rank"): range(first_rank, first_rank + len(solutions.ids)),
        ("", "feasible"): solutions.feasible,
        ("", "front"): solutions.fronts,
        ("", "score"): [
            None if score is None else round(10 * score) / 10 for score in solutions.scores
        ],
    }
    return with_headings(cells | solution_cells(solutions, schema, attributes))


def solution_cells(
    solutions: SolutionValues, schema: Schema, attributes: Sequence[str] | None = None
) -> Cells:
    cells: Cells = {("", "id"): solutions.ids}
    if any(solutions.row_numbers):
        cells["", "row"], cells["", "label"] = solutions.row_numbers, solutions.labels
    if any(solutions.estimated):
        cells["", "estimated"] = solutions.estimated
    sections = {
        "objective": elements.objective_columns(solutions.objectives, schema),
        "range": _range_columns(solutions.ranges, schema) if ("", "estimated") in cells else (),
        "definition": elements.definition_columns(solutions.definitions, schema),
        "variable": elements.variable_columns(solutions.variables, schema),
        "constraint": solutions.constraints.items(),
    }
    for section, columns in sections.items() if solutions.ids else ():
        cells |= {(section, name): column for name, column in columns}
    for name in attribute_names(solutions.attributes) if attributes is None else attributes:
        cells["attribute", name] = [row.get(name) for row in solutions.attributes]
    return cells


def _range_columns(rows: Sequence[Ranges], schema: Schema) -> Columns:
    for name in (objective.name for objective in schema.objectives):
        ranges = [row.get(name, (None, None)) for row in rows]
        yield f"{name}, likely from", [low for low, _ in ranges]
        yield f"{name}, likely up to", [high for _, high in ranges]


def attribute_names(rows: Iterable[Iterable[str]]) -> list[str]:
    """Every name, in the order of the first row that has it, and sorted within that row."""
    distinct_rows = dict.fromkeys(map(tuple, rows))
    return list(dict.fromkeys(chain.from_iterable(map(sorted, distinct_rows))))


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
