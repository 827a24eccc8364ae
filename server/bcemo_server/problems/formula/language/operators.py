"""The operators of formulas, and how tightly each binds."""

from collections.abc import Sequence

import numpy as np

from bcemo_server.errors import quoted
from bcemo_server.problems.formula.graph import Among
from bcemo_server.problems.formula.language.builder import Builder
from bcemo_server.problems.formula.language.terms import Comparison, MisuseError, Source, Term

# From the loosest binding to the tightest.
OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, POWER = range(8)
PRECEDENCE = {
    "or": OR,
    "and": AND,
    **dict.fromkeys(["<", "<=", ">", ">=", "==", "!="], COMPARISON),
    **dict.fromkeys(["+", "-"], SUM),
    **dict.fromkeys(["*", "/", "%", "@"], PRODUCT),
    **dict.fromkeys(["^", "**"], POWER),
}
_MOST_CONJUNCTS = 1000  # Collecting more would take quadratic time. They are then one test.


def unary(builder: Builder, operator: str, operand: Term) -> Term:
    if operator == "+":
        return Term(operand.number())
    name = "negative" if operator == "-" else operator
    return Term(builder.elementwise(name, operand.number()), is_test=operator == "not")


def binary(builder: Builder, operator: str, left: Term, right: Term) -> Term:
    if operator in ("==", "!=") and left.choices and right.choices:
        return _same_choice(builder, operator, left, right)
    a, b = left.number(), right.number()
    if operator == "@":
        return Term(builder.matrix_product(a, b))
    node = builder.elementwise("^" if operator == "**" else operator, a, b)
    if PRECEDENCE[operator] == COMPARISON and operator != "!=":
        return Term(node, None, True, (Comparison(a, operator, b),))
    if operator == "and":
        return Term(node, None, True, conjuncts=_conjuncts(left, right))
    if operator == "+":
        return Term(node, _shifted(left, right, 1) or _shifted(right, left, 1))
    if operator == "-":
        return Term(node, _shifted(left, right, -1))
    return Term(node, None, PRECEDENCE[operator] <= COMPARISON)


def chained(builder: Builder, operator: str, first: Term, end: Term) -> Term:
    """a <= x <= b, of which `first` is a <= x."""
    if len(first.comparisons) == 1:
        start, first_operator, middle = first.comparisons[0]
        is_fixed = Term(start).fixed is not None and end.fixed is not None
        if is_fixed and {first_operator[0], operator[0]} in ({"<"}, {">"}):
            second = binary(builder, operator, Term(middle), end)
            both = binary(builder, "and", first, second)
            return both._replace(comparisons=first.comparisons + second.comparisons)
    advice = "write a <= x <= b with constant ends, or else two constraints"
    raise MisuseError("chained comparison", advice)


def among(builder: Builder, categorical: Term, choices: Sequence[int], negated: bool) -> Term:
    node = Among(categorical.shape, (categorical.node,), np.array(choices, np.float64))
    test = Term(builder.add(node), is_test=True)
    return unary(builder, "not", test) if negated else test


def _conjuncts(left: Term, right: Term) -> tuple[Term, ...]:
    first, second = ((term,) if term.comparisons else term.conjuncts for term in (left, right))
    return first + second if first and second and len(first + second) <= _MOST_CONJUNCTS else ()


def _same_choice(builder: Builder, operator: str, left: Term, right: Term) -> Term:
    if left.source and right.source and left.choices is not right.choices:
        names = f"{quoted(left.source.name)} and {quoted(right.source.name)}"
        raise MisuseError(f"{names} cannot be compared", "they need the same choices, in one order")
    return Term(builder.elementwise(operator, left.node, right.node), is_test=True)


def _shifted(term: Term, amount: Term, sign: int) -> Source | None:
    """A whole variable's range stays known, so that an index that is off by one is refused."""
    if not (term.source and term.source.is_whole) or amount.shape or amount.fixed is None:
        return None
    shift = sign * float(amount.fixed)
    return term.source._replace(offset=term.source.offset + shift) if shift % 1 == 0 else None
