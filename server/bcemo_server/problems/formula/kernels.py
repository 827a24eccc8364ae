"""How each kind of node is computed, for many designs at once."""

import functools
import math
import operator
from collections.abc import Callable, Sequence

import numpy as np

from bcemo_server.arrays import Floats, Indices, Mask
from bcemo_server.problems.formula import graph
from bcemo_server.problems.formula.graph import Node, Shape
from bcemo_server.problems.formula.operations import ELEMENTWISE, is_among

_BLAS_SPEEDUP = 50  # About how many of its multiplications take as long as one elementwise step.
_REDUCTIONS: dict[str, Callable[..., Floats]] = {
    "sum": np.add.reduce,
    "min": np.minimum.reduce,
    "max": np.maximum.reduce,
    "prod": np.multiply.reduce,
    "cumsum": np.add.accumulate,
}


def operation(node: Node) -> Callable[..., Floats]:
    """What gives a node's value from its arguments', or an input's from (variables, designs)."""
    match node:
        case graph.Elementwise():
            return ELEMENTWISE[node.name]
        case graph.Constant():
            return lambda *_: node.value
        case graph.Input():
            return _selection(node.columns)
        case graph.Among():
            test = is_among(node.choices)
            if isinstance(node.arguments[0], graph.Input):
                return test
            return lambda index: np.where(np.isnan(index), np.nan, test(index))
        case graph.Rearranged():
            select = _selection(node.positions)
            return lambda *parts: select(_joined(parts))
        case graph.Lookup():
            return _looked_up
        case graph.Reduction():
            return functools.partial(_REDUCTIONS[node.name], axis=node.axis)
        case graph.MatrixProduct():
            return functools.partial(_matrix_product, node.shape)
        case graph.Interpolation():
            return lambda x: np.asarray(np.interp(x, node.xs, node.ys))
    raise TypeError(type(node))


def work(node: Node) -> int:
    """Roughly what a node costs for one design, in operations on single elements."""
    match node:
        case graph.Reduction():
            return node.arguments[0].size
        case graph.MatrixProduct():
            left, right = node.arguments
            is_blas = isinstance(left, graph.Constant) or isinstance(right, graph.Constant)
            return node.size + node.size * left.shape[-1] // (_BLAS_SPEEDUP if is_blas else 1)
    return node.size


def _selection(rows: Indices) -> Callable[[Floats], Floats]:
    """What takes these rows of a matrix. Consecutive ones need no copy."""
    if not rows.ndim:
        return operator.itemgetter(int(rows))
    if (np.diff(rows.ravel()) == 1).all():
        span = slice(rows.item(0), rows.item(-1) + 1)
        return lambda matrix: matrix[span].reshape(*rows.shape, matrix.shape[1])
    return lambda matrix: matrix.take(rows, axis=0)


def lookup_positions(shape: Shape, indices: Sequence[Floats]) -> tuple[Indices, Mask]:
    """Places in a flattened array of this shape, and which of them the `indices` really name."""
    positions, is_valid = np.zeros(1, np.intp), np.ones(1, np.bool_)
    for length, index in zip(shape, indices, strict=True):
        whole = index.astype(np.intp)
        is_valid = is_valid & (whole == index)
        if whole.size and not (whole.min() >= 0 and whole.max() < length):
            is_valid = is_valid & (whole >= -length) & (whole < length)
            whole = whole % length
        positions = positions * length + whole
    return positions, is_valid


def _joined(parts: Sequence[Floats]) -> Floats:
    """(elements, designs)"""
    flat = [part.reshape(math.prod(part.shape[:-1]), part.shape[-1]) for part in parts]
    if len(flat) == 1:
        return flat[0]
    [width] = np.broadcast_shapes(*{part.shape[1:] for part in flat})
    return np.concatenate([np.broadcast_to(part, (len(part), width)) for part in flat])


def _looked_up(array: Floats, *indices: Floats) -> Floats:
    positions, is_valid = lookup_positions(array.shape[:-1], indices)
    if (width := array.shape[-1]) != 1:
        positions = positions * width + np.arange(width)
    found = array.take(positions)
    return found if is_valid.all() else np.where(is_valid, found, np.nan)


def _matrix_product(shape: Shape, left: Floats, right: Floats) -> Floats:
    left = left if left.ndim == 3 else left[None]  # (rows, inner, designs)
    right = right if right.ndim == 3 else right[:, None]  # (inner, columns, designs)
    if left.shape[2] == 1:
        product = left[..., 0] @ right.reshape(len(right), right.shape[1] * right.shape[2])
        return product.reshape(*shape, right.shape[2])
    if right.shape[2] == 1:
        return (right[..., 0].T @ left).reshape(*shape, left.shape[2])
    summed: Floats = np.einsum("ijd,jkd->ikd", left, right)
    return summed.reshape(*shape, left.shape[2])
