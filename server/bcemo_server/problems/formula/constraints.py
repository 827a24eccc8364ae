"""From a constraint as it was declared to a value with bounds for each of its elements."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bcemo_server.arrays import Floats
from bcemo_server.errors import invalid, over_quota, quoted
from bcemo_server.problems.formula.graph import Constant, Node
from bcemo_server.problems.formula.language.builder import Builder, broadcast_shape
from bcemo_server.problems.formula.language.terms import Comparison, MisuseError, Term
from bcemo_server.problems.formula.scope import Scope, whole_formula
from bcemo_server.problems.schema import Constraint, element_names

CONSTRAINT_ELEMENTS = 50_000
_STRICT_MARGIN = 1e-9  # How far < and > move a bound: this share of it, or of 1 if it is 0.
_LARGEST_BOUND = 1e300  # The margin must not make it infinite.
_MIRRORED = str.maketrans("<>", "><")

Bound = (
    Floats | NDArray[np.object_] | float | None
)  # In an array, None marks an element without one.


class Expanded(NamedTuple):
    nodes: list[Node]  # One for each declared constraint.
    elements: list[Constraint]
    always_met: list[int]  # The places of tests whose bounds allow both true and false.


def expanded(scope: Scope, declared: Sequence[Constraint]) -> Expanded:
    nodes, elements, always_met = found = Expanded([], [], [])
    names = {constraint.name for constraint in declared}
    for i, constraint in enumerate(declared):
        field, has_bounds = (
            f"constraints[{i}]",
            (constraint.lower, constraint.upper) != (None, None),
        )
        term = scope.parse(f"{field}.formula", constraint.formula, chains=not has_bounds)
        lower: Bound
        upper: Bound
        if has_bounds:
            with whole_formula(f"{field}.formula"):
                node, lower, upper = term.number(), constraint.lower, constraint.upper
            if term.is_test and _allows_both(constraint):
                always_met.append(i)
        else:
            node, lower, upper = _tested(scope.builder, field, term)
        if (count := len(elements) + node.size) > CONSTRAINT_ELEMENTS:
            raise over_quota(
                f"{field}.formula", "elements of constraints", count, CONSTRAINT_ELEMENTS
            )
        own_names = element_names(constraint.name, node.shape)
        if node.shape and (taken := names.intersection(own_names)):
            message = f"its element {quoted(min(taken))} has the name of another constraint"
            raise invalid(f"{field}.name", message)
        bounds = (_per_element(bound, node).tolist() for bound in (lower, upper))
        formulas = [constraint.formula] + [""] * (node.size - 1)
        elements += map(Constraint, own_names, *bounds, formulas)
        nodes.append(node)
    return found


def _allows_both(test: Constraint) -> bool:
    return (test.lower or 0) <= 0 and (test.upper is None or test.upper >= 1)


def _tested(builder: Builder, field: str, term: Term) -> tuple[Node, Bound, Bound]:
    if not term.is_test:
        raise invalid(field, "needs a lower or upper bound, or a comparison such as x <= 5")
    with whole_formula(f"{field}.formula"):
        if term.comparisons:
            return _compared(builder, term)
        return _each_compared(builder, term.conjuncts) if term.conjuncts else (term.node, 1.0, None)


def _each_compared(builder: Builder, tests: Sequence[Term]) -> tuple[Node, Bound, Bound]:
    """`a <= 1 and b >= 2` as a list of two, since a truth value does not say how far off it is."""
    nodes, *sides = zip(*(_compared(builder, test) for test in tests), strict=True)
    lower, upper = (np.concatenate(list(map(_per_element, side, nodes))) for side in sides)
    return builder.joined(nodes, lower.shape), lower, upper


def _per_element(bound: Bound, node: Node) -> NDArray[np.object_]:
    return np.broadcast_to(np.array(bound), node.shape).ravel().astype(object)


def _compared(builder: Builder, test: Term) -> tuple[Node, Bound, Bound]:
    lower = upper = None
    for place, comparison in enumerate(test.comparisons):
        starts_chain = place + 1 < len(test.comparisons)
        value, operator, bound = _against_constant(builder, comparison, starts_chain)
        margin = _STRICT_MARGIN * np.where(bound == 0, 1, np.abs(bound)) * (operator in ("<", ">"))
        if not operator.startswith("<"):
            lower = bound + margin + 0.0
        if not operator.startswith(">"):
            upper = bound - margin + 0.0
    if lower is not None and upper is not None and (lower > upper).any():
        raise MisuseError("its lower bound is above its upper bound")
    shapes = [np.shape(bound) for bound in (lower, upper) if bound is not None]
    return builder.broadcast(value, broadcast_shape([value.shape, *shapes])), lower, upper


def _against_constant(
    builder: Builder, comparison: Comparison, starts_chain: bool
) -> tuple[Node, str, Floats]:
    """The value, the operator and the bound. A chain's value is its middle, constant or not."""
    left, operator, right = comparison
    if starts_chain or (isinstance(left, Constant) and not isinstance(right, Constant)):
        left, operator, right = right, operator.translate(_MIRRORED), left
    if (bound := Term(right).fixed) is None:
        return builder.elementwise("-", left, right), operator, np.zeros(())
    if not (np.abs(bound) <= _LARGEST_BOUND).all():
        raise MisuseError("its bound is undefined or too large")
    return left, operator, bound
