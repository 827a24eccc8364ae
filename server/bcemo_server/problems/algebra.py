"""What a problem's formulas reveal beyond their values, for repair and for solvers.

The *outputs* are the objectives' raw values, followed by the constraints' values.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, Protocol

from bcemo_server.arrays import Floats, Indices, Mask

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# For designs (designs, variables): values (designs, count) and slopes (designs, count, variables).
Tangents = Callable[[Floats], tuple[Floats, Floats]]


class Thresholds(NamedTuple):
    """Where an output jumps because one ordered variable passes a value, as in `w > 0`."""

    variables: Indices  # (thresholds,)
    values: Floats  # (thresholds,)
    tested: Mask  # (outputs, variables): which outputs jump with which variables


class LinearModel(NamedTuple):
    """The problem as a mixed-integer linear program, whose first columns are its variables.

    Further columns encode choices, tests, maxima and the like. What is not linear even so is a
    *term*: a column that no row ties to the variables. Every design has a point of the program with
    the same outputs, so the program's bounds and infeasibility hold for the problem. Without terms
    the reverse holds too: the design of any point has objectives that are no worse, and meets the
    constraints if the point does.

    This is about designs that do not fail, with inactive variables at rest. A program has no strict
    inequalities: where passing a test such as `x > 0` could help, it leaves out the designs that
    pass by less than a gap, which is at most 1e-5 of the tested value's range.
    """

    lower: Floats  # (columns,)
    upper: Floats
    integral: Mask
    ties: (
        "csr_array"  # (ties, columns): rows that always hold. The problem's constraints are apart.
    )
    tie_lower: Floats
    tie_upper: Floats
    outputs: "csr_array"  # (outputs, columns)
    offsets: Floats  # (outputs,)
    has_terms: Mask  # (outputs,): whether it depends on a term, directly or through ties
    term_columns: Indices  # (terms,)
    gains_by_falling: Mask  # (terms,): whether a lower value could help an objective or constraint
    gains_by_rising: Mask
    term_tangents: Tangents


class Algebra(Protocol):
    """Slopes are exact, and 0 through whatever jumps: tests, rounding and indices."""

    @property
    def is_affine(self) -> Mask:
        """(outputs,): whether it is a constant plus multiples of the variables."""

    @property
    def thresholds(self) -> Thresholds: ...

    def tangents(self, outputs: Indices) -> Tangents:
        """For just these outputs, and with only the work that they need."""

    def linear_model(self) -> LinearModel | None:
        """None if it would be too large, or its numbers too large or too small for a solver."""
