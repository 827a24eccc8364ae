"""Products that are linear once a discrete factor's value is known."""

from collections.abc import Iterator, Sequence

import numpy as np

from bcemo_server.arrays import Floats
from bcemo_server.problems.formula.analysis.linear.expansion import Expander, Expansion
from bcemo_server.problems.formula.analysis.linear.forms import (
    CURVED,
    FRACTIONAL,
    NO_VARIABLE,
    SEVERAL_VARIABLES,
    TABULATED,
    Column,
    Form,
    auxiliary,
    number,
    sum_of,
    total,
)
from bcemo_server.problems.formula.analysis.linear.piecewise import Tests
from bcemo_server.problems.formula.analysis.linear.variables import Tables, Variables

_MOST_COLUMNS = 6_000  # Further products are terms, which leaves room for the rest of the program.
# How many values a factor may have. Tangents serve an integer that has many, but not a table.
_MOST_VALUES, _MOST_TABULATED_VALUES = 12, 64


class Products:
    """Its methods give None where they cannot be exact."""

    def __init__(
        self, variables: Variables, tables: Tables, tests: Tests, expand: Expander
    ) -> None:
        self._variables, self._tables, self._tests, self._expand = variables, tables, tests, expand
        self._spare_columns = _MOST_COLUMNS

    def product(self, a: Form, b: Form) -> Form | None:
        orders = [pair for pair in ((a, b), (b, a)) if pair[1].is_bounded]
        for factor, other in orders:
            if factor.is_binary and self._spare_columns > 0:
                return self.switched(factor, other)
        for factor, other in orders:
            values = None if factor.variable == other.variable else self._tables.of(factor)
            if values is not None and (found := self._by_level(factor, values, other)):
                return found
        return None

    def quotient(self, a: Form, b: Form) -> Form | None:
        values = self._tables.of(b)
        if values is None or not a.is_bounded or a.variable in (b.variable, NO_VARIABLE):
            return None
        return self._by_level(b, 1 / values, a) if np.isfinite(values).all() else None

    def choice(self, test: Form, then: Form, otherwise: Form) -> Form:
        """`then` where the binary `test` is 1. Both branches are bounded."""
        if then.is_constant:
            test, then, otherwise = 1 - test, otherwise, then
        if otherwise.traits & CURVED:  # The difference of two convex terms is not convex.
            chosen = self.switched(test, then) + self.switched(1 - test, otherwise)
        else:
            chosen = otherwise + self.switched(test, then - otherwise)
        return chosen.within(min(then.lower, otherwise.lower), max(then.upper, otherwise.upper))

    def switched(self, switch: Form, form: Form) -> Form:
        """The product of a binary `switch` and a bounded form."""
        if switch.is_constant or form.is_constant:
            return switch.lower * form if switch.is_constant else form.lower * switch
        idle = self._zero_unless(switch)
        if not idle:
            return self._envelope(switch, form)
        # In a fixed charge, `(x > 0) * x` is just x, which makes a much tighter program.
        weights, constant = self._expand(form)
        kept = Expansion({leaf: w for leaf, w in weights.items() if leaf in idle}, 0.0).form()
        rest = Expansion({leaf: w for leaf, w in weights.items() if leaf not in idle}, constant)
        product = kept + self._envelope(switch, rest.form())
        return product.within(min(form.lower, 0), max(form.upper, 0))

    def _zero_unless(self, switch: Form) -> set[Form] | None:
        weights, constant = self._expand(switch)
        is_one_test = constant == 0 and list(weights.values()) == [1]
        return self._tests.zero_unless.get(next(iter(weights))) if is_one_test else None

    def _envelope(self, switch: Form, form: Form) -> Form:
        """McCormick's, which is exact for a binary factor."""
        if form.is_constant:
            return form.lower * switch
        self._spare_columns -= 1
        low, high = form.lower, form.upper
        column = auxiliary(min(low, 0), max(high, 0), [switch, form])
        column.floor = lambda: [low * switch - column, form - high * (1 - switch) - column]
        column.ceiling = lambda: [column - high * switch, column - form + low * (1 - switch)]
        return column

    def _by_level(self, factor: Form, table: Floats, other: Form) -> Form | None:
        """`other` times the value that `table` has for the level of the `factor`'s variable."""
        variable, values = factor.variable, np.unique(table).tolist()
        is_tabulated = factor.traits & TABULATED or self._variables.is_choice(variable)
        most = min(self._spare_columns, _MOST_TABULATED_VALUES if is_tabulated else _MOST_VALUES)
        if len(values) > most or not np.isfinite(table).all():
            return None
        if self._variables.one_hot(variable) is None:
            return None
        self._spare_columns -= len(values)
        cases = [self._variables.indicator(variable, table == value) for value in values]
        corners = [v * end for v in (values[0], values[-1]) for end in (other.lower, other.upper)]
        column = auxiliary(min(corners), max(corners), [factor, other, *map(number, values)])
        column.floor = lambda: _disjunction(column, values, cases, other)
        column.ceiling = lambda: _disjunction(-column, [-value for value in values], cases, other)
        return column


def _disjunction(
    result: Form, values: Sequence[float], cases: Sequence[Form], other: Form
) -> Iterator[Form]:
    """Keeps `result` at or above `other` times the value of the case that holds.

    Balas's formulation: each case has a copy of `other`, which is 0 unless the case holds.
    """
    low, high = other.lower, other.upper
    copies = [Column(min(low, 0), max(high, 0), FRACTIONAL, SEVERAL_VARIABLES) for _ in cases]
    for copy, case in zip(copies, cases, strict=True):
        yield from (low * case - copy, copy - high * case)
    if max(values) > 0:
        yield other - sum_of(copies)
    if min(values) < 0:
        yield sum_of(copies) - other
    yield total(values, copies) - result
