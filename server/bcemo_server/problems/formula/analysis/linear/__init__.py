"""Restates formulas as a mixed-integer linear program.

`translation` gives each element of the graph an affine form, with `piecewise`, `products` and
`variables` to make the columns that it needs. `assembly` then writes the rows that matter.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from bcemo_server.arrays import Floats, Indices, Mask, varies
from bcemo_server.problems import domains
from bcemo_server.problems.algebra import LinearModel
from bcemo_server.problems.formula.analysis.linear.assembly import Assembly
from bcemo_server.problems.formula.analysis.linear.expansion import Expander, Expansion
from bcemo_server.problems.formula.analysis.linear.forms import FRACTIONAL, Form, OutOfReachError
from bcemo_server.problems.formula.analysis.linear.terms import Terms
from bcemo_server.problems.formula.analysis.linear.translation import Translation
from bcemo_server.problems.formula.analysis.linear.variables import Variables
from bcemo_server.problems.formula.graph import Node
from bcemo_server.problems.schema import ProblemSchema

Conditions = Sequence[tuple[Indices, Node]]

# HiGHS takes a smaller coefficient for 0, and refuses a larger one.
_SMALLEST_COEFFICIENT, _LARGEST_COEFFICIENT = 1e-9, 1e15
_TOLERANCE = 1e-6  # HiGHS's. It takes a column with a narrower range for a constant.


def linear_model(
    outputs: Sequence[Node], schema: ProblemSchema, conditions: Conditions
) -> LinearModel | None:
    try:
        with np.errstate(all="ignore"):
            model = _Builder(outputs, schema, conditions).model()
    except OutOfReachError:
        return None
    return model if _is_within_precision(model) else None


def _is_within_precision(model: LinearModel) -> bool:
    """Whether HiGHS would solve this program, and not one with parts of it left out."""
    widths, weights = model.upper - model.lower, np.abs(model.ties.data)
    is_narrow = varies(model.lower, model.upper) & (widths < _TOLERANCE)
    is_vast = np.maximum(model.lower, -model.upper) >= _LARGEST_COEFFICIENT
    is_dropped = (weights > 0) & (weights <= _SMALLEST_COEFFICIENT)
    losses = weights[is_dropped] * widths[model.ties.indices[is_dropped]]
    return not (is_narrow | is_vast).any() and not (losses > _TOLERANCE).any()


class _Builder:
    def __init__(
        self, outputs: Sequence[Node], schema: ProblemSchema, conditions: Conditions
    ) -> None:
        expand, self._variables = Expander(), Variables(schema)
        nodes = [*outputs, *(node for _, node in conditions)]
        self._translation = Translation(nodes, self._variables, expand)
        self._terms = Terms(self._variables, expand)
        self._assembly = assembly = Assembly(self._variables.columns, self._terms)
        forms = [
            form for node in outputs for form in self._translation.forms(node).ravel().tolist()
        ]
        goals = zip(forms, _goals(schema), strict=True)
        self._outputs = [assembly.row(form, *goal) for form, goal in goals]
        self._skips_a_condition = False
        self._conditions = assembly.require(self._at_rest(conditions))
        assembly.define_columns()
        self._equalities = [assembly.row(form) for form in self._variables.equalities]

    def model(self) -> LinearModel:
        assembly, terms = self._assembly, self._terms.columns
        ties = self._equalities + assembly.inequalities
        tie_upper = -_constants(ties)
        lower, upper = np.array([(c.lower, c.upper) for c in assembly.places], float).T
        return LinearModel(
            lower=np.where(lower > -_LARGEST_COEFFICIENT, lower, -np.inf),
            upper=np.where(upper < _LARGEST_COEFFICIENT, upper, np.inf),
            integral=np.array([not column.traits & FRACTIONAL for column in assembly.places]),
            ties=self._matrix(ties),
            tie_lower=np.where(np.arange(len(ties)) < len(self._equalities), tie_upper, -np.inf),
            tie_upper=tie_upper,
            outputs=self._matrix(self._outputs),
            offsets=_constants(self._outputs),
            has_terms=self._has_terms(),
            term_columns=np.array([assembly.places[term] for term in terms], np.intp),
            gains_by_falling=np.array([t in assembly.gains_by_falling for t in terms], np.bool_),
            gains_by_rising=np.array([t in assembly.gains_by_rising for t in terms], np.bool_),
            term_tangents=self._terms.tangents(),
        )

    def _at_rest(self, conditions: Conditions) -> Iterator[Form]:
        """Rows that hold each inactive variable at its resting value."""
        for columns, node in conditions:
            for i, condition in np.broadcast(columns, self._translation.forms(node)):
                column = self._variables.columns[i]
                if not (condition.is_bounded and column.is_bounded):
                    self._skips_a_condition = True
                    continue
                is_active = self._translation.operations.tests.nonzero(condition)
                rest = domains.nearest_values(self._variables.declared[i], np.zeros(1)).item()
                if column.upper > rest:
                    yield column - rest - (column.upper - rest) * is_active
                if column.lower < rest:
                    yield rest - column - (rest - column.lower) * is_active

    def _has_terms(self) -> Mask:
        inexact = self._assembly.resting_on_terms()
        # A condition restricts variables, and through them any output.
        if self._skips_a_condition or any(inexact & row.weights.keys() for row in self._conditions):
            return np.ones(len(self._outputs), np.bool_)
        return np.array([not inexact.isdisjoint(row.weights) for row in self._outputs], np.bool_)

    def _matrix(self, rows: list[Expansion]) -> csr_array:
        places = self._assembly.places
        weights = _checked([weight for row in rows for weight in row.weights.values()])
        columns = np.array([places[column] for row in rows for column in row.weights], np.int32)
        starts = np.cumsum([0, *(len(row.weights) for row in rows)], dtype=np.int32)
        matrix = csr_array((weights, columns, starts), shape=(len(rows), len(places)))
        matrix.sort_indices()
        return matrix


def _goals(schema: ProblemSchema) -> list[tuple[bool, bool]]:
    """For each output, whether a lower value could help, and whether a higher one could."""
    return [
        *((not o.maximize, o.maximize or o.target is not None) for o in schema.objectives),
        *((limit.upper is not None, limit.lower is not None) for limit in schema.constraints),
    ]


def _constants(rows: list[Expansion]) -> Floats:
    return _checked([row.constant for row in rows])


def _checked(numbers: list[float]) -> Floats:
    array = np.array(numbers, float)
    if not (np.abs(array) < _LARGEST_COEFFICIENT).all():
        raise OutOfReachError
    return array
