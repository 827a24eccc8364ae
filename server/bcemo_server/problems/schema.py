"""The names, units and bounds of a problem: all that is needed to present its solutions.

Arrays are listed element by element, so that a design is one number for each `Variable`.
"""

import itertools
from typing import Literal

from msgspec import Struct

VariableKind = Literal["real", "integer", "binary", "categorical", "ordinal"]


class Variable(Struct, frozen=True, omit_defaults=True):
    """An element of a permutation is an integer, from 0 to the permutation's size less 1."""

    name: str
    kind: VariableKind
    lower: float
    upper: float  # With a step, the last value that the steps reach.
    unit: str = ""
    choices: tuple[str, ...] = ()
    log: bool = False
    step: float | None = None
    values: tuple[float, ...] = ()  # An ordinal's, ascending.

    @property
    def is_continuous(self) -> bool:
        return self.kind == "real" and self.step is None


class Array(Struct, frozen=True):
    """Consecutive variables, or shown definitions, that were declared as one."""

    name: str
    start: int
    count: int
    labels: tuple[str, ...] = ()  # Of the elements or, in a permutation, of the items.
    is_permutation: bool = False


class Objective(Struct, frozen=True):
    name: str
    maximize: bool  # True with grades, and False with a target.
    unit: str = ""
    formula: str = ""
    target: float | None = None
    grades: tuple[str, ...] = ()  # The worst first. A raw value is an index.
    gap_value: float | None = None  # In a table that keeps gaps: the raw value that one counts as.
    noisy: bool = False  # Whether a simulator may measure the same design differently.


class Constraint(Struct, frozen=True):
    name: str
    lower: float | None
    upper: float | None
    formula: str = ""


class ShownDefinition(Struct, frozen=True):
    name: str
    unit: str = ""


class Exclusion(Struct, frozen=True):
    """Rows that were left out of a table for one reason."""

    kind: str  # As in ExclusionKind, such as "filter".
    reason: str
    count: int
    first_rows: tuple[tuple[int, str], ...]  # The number and the label of each.


class ProblemSchema(Struct, frozen=True):
    variables: tuple[Variable, ...]
    objectives: tuple[Objective, ...]
    constraints: tuple[Constraint, ...] = ()
    skipped_rows: tuple[int, ...] = ()
    external: bool = False
    variable_arrays: tuple[Array, ...] = ()
    definitions: tuple[ShownDefinition, ...] = ()
    definition_arrays: tuple[Array, ...] = ()
    exclusions: tuple[Exclusion, ...] = ()
    edition: int = 0  # A table's: it changes whenever its rows do.

    @property
    def keeps_gaps(self) -> bool:
        return self.objectives[0].gap_value is not None


def element_names(name: str, shape: tuple[int, ...]) -> list[str]:
    """As a formula would name them, in row-major order."""
    if not shape:
        return [name]
    return [f"{name}{list(index)}" for index in itertools.product(*map(range, shape))]
