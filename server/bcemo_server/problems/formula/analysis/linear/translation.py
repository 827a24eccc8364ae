"""Gives every element of a graph its form."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from bcemo_server.arrays import Floats
from bcemo_server.problems.formula import graph
from bcemo_server.problems.formula.analysis.elements import Element
from bcemo_server.problems.formula.analysis.linear.expansion import Expander
from bcemo_server.problems.formula.analysis.linear.forms import (
    CAN_FAIL,
    CURVED,
    FRACTIONAL,
    SEVERAL_VARIABLES,
    Form,
    Nonlinear,
    OutOfReachError,
    number,
    sum_of,
    total,
    traits_of,
)
from bcemo_server.problems.formula.analysis.linear.lookups import Lookups
from bcemo_server.problems.formula.analysis.linear.operations import Operations
from bcemo_server.problems.formula.analysis.linear.variables import MOST_COLUMNS, Tables, Variables
from bcemo_server.problems.formula.graph import Node

Forms = NDArray[np.object_]

MOST_NONZEROS = 500_000
_MOST_ELEMENTS = 100_000  # Each takes a few microseconds, or some tens if it is not linear.


class Translation:
    def __init__(self, results: Sequence[Node], variables: Variables, expand: Expander) -> None:
        self._sums = {node: _as_sum(node) for node in graph.in_order(results) if _is_bilinear(node)}
        # Each sum comes before its product, and so before whatever needs that.
        nodes = graph.in_order([*(n for pair in self._sums.items() for n in pair[::-1]), *results])
        self._skipped = _too_large(nodes)
        _check_size([node for node in nodes if node not in self._skipped], self._skipped)
        self._variables = _array(variables.columns)
        self.operations = Operations(variables, Tables(nodes, variables.declared), expand)
        self._forms: dict[Node, Forms] = {}
        for node in nodes:
            if not isinstance(node, graph.Constant) and node not in self._skipped:
                self._add(node)

    def forms(self, node: Node) -> Forms:
        """An array of the node's shape."""
        if node in self._skipped:
            raise OutOfReachError
        if isinstance(node, graph.Constant) and node not in self._forms:
            values = node.value.ravel().tolist()
            numbers = {value: number(value) for value in set(values)}
            self._forms[node] = _array([numbers[value] for value in values]).reshape(node.shape)
        return self._forms[node]

    def _add(self, node: Node) -> None:
        forms = _array(self._elements(node))
        for place, form in enumerate(forms):
            if form.element is None and form.variable >= 0:
                form.element = (node, place)
        self._forms[node] = forms.reshape(node.shape)

    def _elements(self, node: Node) -> Iterable[Form]:
        if not self._skipped.isdisjoint(node.arguments):
            return [_unexamined((node, place)) for place in range(node.size)]
        match node:
            case graph.Input():
                return self._variables[node.columns.ravel()]
            case graph.Rearranged():
                joined = np.concatenate([self.forms(part).ravel() for part in node.arguments])
                return joined[node.positions.ravel()]
            case graph.Elementwise():
                return self._applied(node.name, node, self._broadcast(node, node.arguments))
            case graph.Among() | graph.Interpolation():
                name = "among" if isinstance(node, graph.Among) else "interp"
                return self._applied(name, node, self._broadcast(node, node.arguments))
            case graph.Lookup():
                lookups = Lookups(self.forms(node.arguments[0]), self.operations)
                indices = self._broadcast(node, node.arguments[1:])
                return [lookups.at(index, (node, place)) for place, index in enumerate(indices)]
            case graph.Reduction():
                return self._reduced(node)
            case graph.MatrixProduct():
                return self._matrix_product(node)
        raise TypeError(type(node))

    def _broadcast(self, node: Node, arguments: Sequence[Node]) -> Iterable[Sequence[Form]]:
        arrays = (self.forms(argument) for argument in arguments)
        full = (a if a.shape == node.shape else np.broadcast_to(a, node.shape) for a in arrays)
        return zip(*(array.flat for array in full), strict=True)

    def _applied(self, name: str, node: Node, rows: Iterable[Sequence[Form]]) -> list[Form]:
        return [self.operations.apply(name, row, (node, place)) for place, row in enumerate(rows)]

    def _reduced(self, node: graph.Reduction) -> Iterable[Form]:
        parts = self.forms(node.arguments[0])
        if node.name == "cumsum":
            return np.add.accumulate(parts, axis=node.axis).ravel()
        rows = np.moveaxis(parts, node.axis, -1).reshape(node.size, parts.shape[node.axis]).tolist()
        return map(sum_of, rows) if node.name == "sum" else self._applied(node.name, node, rows)

    def _matrix_product(self, node: Node) -> Iterable[Form]:
        if node in self._sums:
            return self.forms(self._sums[node]).ravel()
        left, right = node.arguments
        inner = right.shape[0]
        if isinstance(left, graph.Constant):
            vectors = self.forms(right).reshape(inner, -1).T
            return _weighted(left.value.reshape(-1, inner), vectors).ravel()
        assert isinstance(right, graph.Constant)
        vectors = self.forms(left).reshape(-1, inner)
        return _weighted(right.value.reshape(inner, -1).T, vectors).T.ravel()


def _weighted(matrix: Floats, vectors: Forms) -> Forms:
    """(rows, vectors): each row of `matrix` times each vector."""
    products = np.empty((len(matrix), len(vectors)), object)
    for column, vector in enumerate(vectors):
        can_fail = traits_of(vector) & CAN_FAIL
        for row, weights in enumerate(matrix):
            used = slice(None) if can_fail else weights.nonzero()[0]
            products[row, column] = total(weights[used].tolist(), vector[used].tolist())
    return products


def _array(forms: Iterable[Form]) -> Forms:
    return np.fromiter(forms, object)


def _is_bilinear(node: Node) -> bool:
    """Also a product with a constant that is not finite, as that cannot be a weight."""
    return isinstance(node, graph.MatrixProduct) and not any(
        isinstance(factor, graph.Constant) and np.isfinite(factor.value).all()
        for factor in node.arguments
    )


def _as_sum(product: Node) -> Node:
    left, right = product.arguments
    shape, axis = left.shape + right.shape[1:], len(left.shape) - 1
    if len(right.shape) == 2:
        upright = (*left.shape, 1)
        left = graph.Rearranged(upright, (left,), np.arange(left.size).reshape(upright))
    addends = graph.Elementwise(shape, (left, right), "*")
    return graph.Reduction(product.shape, (addends,), "sum", axis)


def _too_large(nodes: list[Node]) -> set[Node]:
    """The arrays to leave out, so that one vast formula does not cost a problem its other rows."""
    varying = [node for node in nodes if not isinstance(node, graph.Constant)]
    if sum(node.size for node in varying) <= _MOST_ELEMENTS:
        return set()
    return {node for node in varying if node.size > MOST_COLUMNS}


def _unexamined(element: Element) -> Form:
    form = Nonlinear(-np.inf, np.inf, CURVED | FRACTIONAL | CAN_FAIL, SEVERAL_VARIABLES)
    form.element, form.is_coupled = element, True
    return form


def _check_size(nodes: list[Node], skipped: set[Node]) -> None:
    elements = nonzeros = 0
    for node in nodes:
        elements += 0 if isinstance(node, graph.Constant) else node.size
        for argument in node.arguments if skipped.isdisjoint(node.arguments) else ():
            if isinstance(node, graph.MatrixProduct) and isinstance(argument, graph.Constant):
                repeats = node.size * node.arguments[1].shape[0] // argument.size
                nonzeros += int(np.count_nonzero(argument.value)) * repeats
            elif isinstance(node, graph.Lookup | graph.Rearranged | graph.Reduction):
                nonzeros += argument.size
    if elements > _MOST_ELEMENTS or nonzeros > MOST_NONZEROS:
        raise OutOfReachError
