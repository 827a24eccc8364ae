"""Chooses how to state one operation on forms: as a sum, a table, further columns or a term."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from bcemo_server.problems.formula import graph
from bcemo_server.problems.formula.analysis.elements import Element
from bcemo_server.problems.formula.analysis.linear import intervals
from bcemo_server.problems.formula.analysis.linear.expansion import Expander
from bcemo_server.problems.formula.analysis.linear.forms import (
    CAN_FAIL,
    CURVED,
    FRACTIONAL,
    JUMPS,
    TABULATED,
    Form,
    Nonlinear,
    number,
    sole_variable,
    traits_of,
)
from bcemo_server.problems.formula.analysis.linear.piecewise import (
    Tests,
    interpolation,
    maximum,
    minimum,
)
from bcemo_server.problems.formula.analysis.linear.products import Products
from bcemo_server.problems.formula.analysis.linear.variables import Tables, Variables
from bcemo_server.problems.formula.analysis.partials import PARTIALS
from bcemo_server.problems.formula.operations import ELEMENTWISE

_LARGEST_TABLE_ENTRY = 1e13  # HiGHS refuses coefficients from 1e15.
_JUMPING = {*ELEMENTWISE.keys() - PARTIALS.keys(), "if", "%", "among", "lookup"}


class Operations:
    def __init__(self, variables: Variables, tables: Tables, expand: Expander) -> None:
        self.variables, self.tables = variables, tables
        self.tests = Tests(expand)
        self.products = Products(variables, tables, self.tests, expand)
        self._piecewise = _piecewise_rules(self.tests, self.products)

    def apply(self, name: str, arguments: Sequence[Form], element: Element) -> Form:
        """`name` is an elementwise operation's, a reduction's, "interp" or "among"."""
        return (
            _linear(name, arguments)
            or (self._prefers_table(name, arguments) and self.table(name, arguments, element))
            or self._with_columns(name, arguments, element[0])
            or self.table(name, arguments, element)
            or term(name, arguments, element, intervals.interval(name, arguments))
        )

    def table(self, name: str, arguments: Sequence[Form], element: Element) -> Form | None:
        if not self.tables.covers(variable := sole_variable(arguments)):
            return None
        table = self.tables.at(*element, variable)
        finite = table[np.isfinite(table)]
        if not len(finite) or np.abs(finite).max() > _LARGEST_TABLE_ENTRY:
            return None
        traits = TABULATED | _jumps(name, arguments)
        traits |= 0 if self.variables.is_ordered(variable) else JUMPS
        traits |= FRACTIONAL if (finite % 1).any() else 0
        traits |= CAN_FAIL if len(finite) < len(table) else 0
        form = Nonlinear(float(finite.min()), float(finite.max()), traits, variable)
        form.element, form.table = element, table
        return number(form.lower) if form.is_constant else form

    def _prefers_table(self, name: str, arguments: Sequence[Form]) -> bool:
        variable, traits = sole_variable(arguments), traits_of(arguments)
        if not self.tables.covers(variable):
            return False
        # Only a table rounds as the formula does, which decides a test such as `3*t <= 0.3`.
        is_delicate = name in _JUMPING and name != "if" and traits & FRACTIONAL
        if is_delicate and self.tables.is_room_for_all:
            return True
        return bool(traits & TABULATED) or self.variables.is_choice(variable)

    def _with_columns(self, name: str, arguments: Sequence[Form], node: graph.Node) -> Form | None:
        if name == "/":
            return self.products.quotient(*arguments)
        if name in ("*", "prod"):
            product: Form | None = arguments[0]
            for factor in arguments[1:]:
                product = product and (
                    _linear("*", (product, factor)) or self.products.product(product, factor)
                )
            return product
        if not all(argument.is_bounded for argument in arguments):
            return None
        if isinstance(node, graph.Interpolation):
            return interpolation(arguments[0], node.xs, node.ys)
        return self._piecewise[name](*arguments) if name in self._piecewise else None


def term(name: str, arguments: Sequence[Form], element: Element, ends: intervals.Interval) -> Form:
    traits = CURVED | FRACTIONAL | _jumps(name, arguments) | (CAN_FAIL if ends.can_fail else 0)
    form = Nonlinear(ends.lower, ends.upper, traits, sole_variable(arguments))
    varying = {argument for argument in arguments if not argument.is_constant}
    is_simple = len(varying) == 1 and not traits_of(varying) & (CURVED | TABULATED)
    form.element, form.is_coupled = element, form.variable < 0 and not is_simple
    return form


def _jumps(name: str, arguments: Sequence[Form]) -> int:
    return JUMPS if name in _JUMPING else traits_of(arguments) & JUMPS


def _linear(name: str, arguments: Sequence[Form]) -> Form | None:
    first, last = arguments[0], arguments[-1]
    match name:
        case "+":
            return first + last
        case "-":
            return first - last
        case "negative":
            return -first
        case "*" if first.is_constant:
            return first.lower * last
        case "*" if last.is_constant:
            return last.lower * first
        case "/" if last.is_constant and last.lower and math.isfinite(1 / last.lower):
            return 1 / last.lower * first
        case "^" if last.is_constant and last.lower == 1:
            return first
        case "if" if first.is_constant:
            return arguments[1 if first.lower else 2]
    is_elementwise = name in ELEMENTWISE and name not in ("min", "max")  # Those may be reductions.
    if is_elementwise and all(argument.is_constant for argument in arguments):
        return number(float(ELEMENTWISE[name](*np.array([a.lower for a in arguments]))))
    return None


def _piecewise_rules(tests: Tests, products: Products) -> dict[str, Callable[..., Form | None]]:
    positive, nonzero, floor = tests.positive, tests.nonzero, tests.floor

    def rounded(x: Form) -> Form:
        """Halves go away from zero."""
        return floor(maximum([x, number(0.0)]) + 0.5) - floor(maximum([-x, number(0.0)]) + 0.5)

    def remainder(a: Form, b: Form) -> Form | None:
        if not b.is_constant or b.lower <= 0 or not (quotient := 1 / b.lower * a).is_bounded:
            return None
        return (a - b.lower * floor(quotient)).within(0, b.lower)

    return {
        ">": lambda a, b: positive(a - b),
        "<": lambda a, b: positive(b - a),
        ">=": lambda a, b: 1 - positive(b - a),
        "<=": lambda a, b: 1 - positive(a - b),
        "!=": lambda a, b: nonzero(a - b),
        "==": lambda a, b: 1 - nonzero(a - b),
        "sign": lambda x: positive(x) - positive(-x),
        "not": lambda x: 1 - nonzero(x),
        "and": lambda a, b: products.switched(nonzero(a), nonzero(b)),
        "or": lambda a, b: 1 - products.switched(1 - nonzero(a), 1 - nonzero(b)),
        "if": lambda test, a, b: products.choice(nonzero(test), a, b),
        "max": lambda *forms: maximum(forms),
        "min": lambda *forms: minimum(forms),
        "abs": lambda x: maximum([x, -x], lower=0.0),
        "clip": lambda x, low, high: minimum([maximum([x, low]), high]),
        "floor": floor,
        "ceil": lambda x: -floor(-x),
        "round": lambda x: rounded(x) if x.traits & FRACTIONAL else x,
        "%": remainder,
    }
