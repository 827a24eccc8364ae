"""The columns that hold the variables, and those that keep each to its own values."""

import itertools
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from bcemo_server.arrays import Floats, Mask
from bcemo_server.problems import domains
from bcemo_server.problems.formula import graph
from bcemo_server.problems.formula.analysis.linear.forms import (
    FRACTIONAL,
    Column,
    Form,
    OutOfReachError,
    binary_column,
    sum_of,
    total,
)
from bcemo_server.problems.formula.evaluation import Program
from bcemo_server.problems.formula.graph import Node
from bcemo_server.problems.schema import ProblemSchema, Variable

MOST_COLUMNS = 20_000
_LONGEST_PERMUTATION = 60  # Its assignment matrix has 3,600 columns.
_MOST_LEVELS = 256  # Of a variable whose functions are tabulated.
_MOST_ONE_HOT_COLUMNS = 3_000  # Of those that are made only for tables.
_MOST_TABLE_ENTRIES = 4_000_000  # The graph's elements times the levels: 32 MB.


class Variables:
    def __init__(self, schema: ProblemSchema) -> None:
        self.declared = schema.variables
        orders = [
            range(a.start, a.start + a.count) for a in schema.variable_arrays if a.is_permutation
        ]
        needed = sum(1 + len(v.values) for v in self.declared) + sum(len(o) ** 2 for o in orders)
        if needed > MOST_COLUMNS or any(len(order) > _LONGEST_PERMUTATION for order in orders):
            raise OutOfReachError
        self.columns = [_column(variable, i) for i, variable in enumerate(self.declared)]
        self.permuted = {i for order in orders for i in order}
        self.equalities: list[Form] = []  # Each is 0.
        self._one_hot: dict[int, Sequence[Form]] = {}
        self._spare_columns = _MOST_ONE_HOT_COLUMNS
        for i, variable in enumerate(self.declared):
            self._restrict(i, variable)
        for order in orders:
            places = zip(*(self._one_hot[i] for i in order), strict=True)
            self.equalities += [sum_of(item) - 1 for item in places]

    def is_choice(self, i: int) -> bool:
        """Whether tables suit it better than arithmetic does."""
        return i in self.permuted or self.declared[i].kind in ("binary", "categorical", "ordinal")

    def is_ordered(self, i: int) -> bool:
        return i not in self.permuted and self.declared[i].kind != "categorical"

    def one_hot(self, i: int) -> Sequence[Form] | None:
        """For each level of a discrete variable, 1 where it has that. None if there is no room."""
        if i not in self._one_hot:
            if self.columns[i].is_binary and not self.columns[i].is_constant:
                self._one_hot[i] = [1 - self.columns[i], self.columns[i]]
            elif (count := domains.level_count(self.declared[i])) <= self._spare_columns:
                self._spare_columns -= count
                self._encode(i)
        return self._one_hot.get(i)

    def indicator(self, i: int, levels: Mask) -> Form:
        """1 where a variable that has one-hot columns is at one of these levels."""
        return sum_of(list(itertools.compress(self._one_hot[i], levels))).within(0, 1)

    def _restrict(self, i: int, variable: Variable) -> None:
        if variable.values or i in self.permuted:
            self._encode(i)
        elif variable.step and (variable.step != 1 or variable.lower % 1):
            steps = Column(0.0, domains.level_count(variable) - 1.0, 0, i)
            # Counted in steps, so that a tiny step is not lost in a solver's tolerance.
            self.equalities.append(1 / variable.step * (self.columns[i] - variable.lower) - steps)

    def _encode(self, i: int) -> None:
        values = levels_of(self.declared[i]).tolist()
        self._one_hot[i] = hot = [binary_column(i) for _ in values]
        self.equalities += [sum_of(hot) - 1, total(values, hot) - self.columns[i]]


class Tables:
    """The values, level by level, of the elements that depend on one discrete variable."""

    def __init__(self, nodes: Sequence[Node], variables: Sequence[Variable]) -> None:
        self._nodes, self._variables = nodes, variables
        size = sum(node.size for node in nodes if not isinstance(node, graph.Constant))
        most = min(_MOST_LEVELS, _MOST_TABLE_ENTRIES // (size + len(variables)))
        counts = {i: domains.level_count(v) for i, v in enumerate(variables) if not v.is_continuous}
        self._counts = {i: count for i, count in counts.items() if count <= most}
        self.is_room_for_all = sum(self._counts.values()) <= _MOST_ONE_HOT_COLUMNS

    def covers(self, variable: int) -> bool:
        return variable in self._counts

    def at(self, node: Node, place: int, variable: int) -> Floats:
        return self._values[node][place, : self._counts[variable]]

    def of(self, form: Form) -> Floats | None:
        if form.element is None or not self.covers(form.variable):
            return None
        return self.at(*form.element, form.variable)

    @cached_property
    def _values(self) -> dict[Node, Floats]:
        """One evaluation gives them all, as the nth design has every variable at its nth level."""
        count = max(self._counts.values())
        designs = np.tile([float(variable.lower) for variable in self._variables], (count, 1))
        for i, levels in self._counts.items():
            designs[:levels, i] = levels_of(self._variables[i])
        program = Program(self._nodes)
        return {
            node: value.reshape(node.size, value.shape[-1])
            for node, value in zip(program.nodes, program.values(designs), strict=True)
        }


def levels_of(variable: Variable) -> Floats:
    return domains.values_at(variable, np.arange(domains.level_count(variable), dtype=float))


def _column(variable: Variable, i: int) -> Column:
    traits = 0 if domains.is_whole(variable) else FRACTIONAL
    return Column(float(variable.lower), float(variable.upper), traits, i)
