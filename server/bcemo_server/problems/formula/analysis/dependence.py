"""Which elements of a graph are constant, which are affine, and in which variables.

A node's *dependence* is an array of its shape with a last axis of three numbers: the degree, the
highest variable that the element uses, and the negated lowest one. So the dependence of a sum is
the maximum of its parts'.
"""

import functools
from collections.abc import Sequence

import numpy as np

from bcemo_server.arrays import Floats, Indices
from bcemo_server.problems.formula import graph
from bcemo_server.problems.formula.graph import Node
from bcemo_server.problems.formula.kernels import operation

DEGREE, _HIGHEST, _NEGATED_LOWEST = range(3)
CONSTANT, AFFINE, NONLINEAR = range(3)
_OF_A_CONSTANT = np.array([CONSTANT, -np.inf, -np.inf])
_OF_THE_NONLINEAR = np.array([NONLINEAR, np.inf, np.inf])


def dependence(results: Sequence[Node]) -> dict[Node, Floats]:
    """Of every node that `results` need."""
    found: dict[Node, Floats] = {}
    for node in graph.in_order(results):
        own = _dependence(node, [found[argument] for argument in node.arguments])
        shape = (*node.shape, 3)
        found[node] = own if own.shape == shape else np.broadcast_to(own, shape)
    return found


def sole_variables(found: Floats) -> Indices:
    """For each element, the one variable in which it is affine, or else -1."""
    is_sole = (found[..., DEGREE] == AFFINE) & (
        found[..., _HIGHEST] == -found[..., _NEGATED_LOWEST]
    )
    return np.where(is_sole, found[..., _HIGHEST], -1).astype(np.intp)


def _dependence(node: Node, arguments: list[Floats]) -> Floats:
    match node:
        case graph.Constant():
            return _OF_A_CONSTANT
        case graph.Input():
            ones = np.ones(node.shape)
            return np.stack([AFFINE * ones, node.columns, -node.columns], axis=-1)
        case graph.Elementwise(name="+" | "-" | "negative"):
            return functools.reduce(np.maximum, arguments)
        case graph.Elementwise(name="*"):
            return _product(*arguments)
        case graph.Elementwise(name="/"):
            return _product(arguments[0], _unless_constant(arguments[1]))
        case graph.Elementwise():
            return _unless_constant(functools.reduce(np.maximum, arguments))
        case graph.Rearranged():
            return operation(node)(*arguments)
        case graph.Reduction(name="sum"):
            return np.asarray(arguments[0].max(axis=node.axis, initial=-np.inf))
        case graph.Reduction(name="cumsum"):
            return np.maximum.accumulate(arguments[0], axis=node.axis)
        case graph.MatrixProduct():
            return _matrix_product(*arguments).reshape(*node.shape, 3)
    return _OF_THE_NONLINEAR


def _unless_constant(found: Floats) -> Floats:
    return np.where(found[..., :1] == CONSTANT, found, _OF_THE_NONLINEAR)


def _product(left: Floats, right: Floats) -> Floats:
    found = np.maximum(left, right)
    found[..., DEGREE] = np.minimum(left[..., DEGREE] + right[..., DEGREE], NONLINEAR)
    return found


def _matrix_product(left: Floats, right: Floats) -> Floats:
    rows, columns = left.max(axis=-2).reshape(-1, 1, 3), right.max(axis=0).reshape(1, -1, 3)
    return _product(rows, columns)
