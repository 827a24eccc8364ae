"""The chain rule for each type of node, in reverse mode.

A node's *adjoint* (*shape, outputs, designs) holds the outputs' slopes in each of its elements.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from bcemo_server.arrays import Floats, Indices
from bcemo_server.problems.formula import graph
from bcemo_server.problems.formula.analysis.partials import PARTIALS, finite
from bcemo_server.problems.formula.graph import Node, Shape
from bcemo_server.problems.formula.kernels import lookup_positions

# From a node's adjoint, its value and its arguments' values: its share of one argument's adjoint.
Pullback = Callable[..., Floats]


def pullbacks(node: Node) -> list[tuple[Node, Pullback]]:
    """For those arguments that vary, and in which the node has a slope."""
    return [
        (argument, pullback)
        for argument, pullback in zip(node.arguments, _pullbacks(node), strict=False)
        if pullback is not None and not isinstance(argument, graph.Constant)
    ]


def scatter(sources: Indices, targets: Indices) -> Callable[[Floats, Floats], None]:
    """What adds the rows `sources` of its second argument to the rows `targets` of its first."""
    order = np.argsort(targets, kind="stable")
    rows, starts = np.unique(targets[order], return_index=True)
    picked, written = _as_slice(sources[order]), _as_slice(rows)

    def add(total: Floats, adjoint: Floats) -> None:
        shares = adjoint.reshape(-1, *adjoint.shape[-2:])[picked]
        total[written] += shares if len(rows) == len(order) else np.add.reduceat(shares, starts)

    return add


def _as_slice(rows: Indices) -> Indices | slice:
    """A slice if they are consecutive, which spares a copy."""
    is_run = len(rows) > 0 and (np.diff(rows) == 1).all()
    return slice(rows[0], rows[-1] + 1) if is_run else rows


def _pullbacks(node: Node) -> list[Pullback | None]:
    match node:
        case graph.Elementwise():
            partials = zip(PARTIALS.get(node.name, ()), node.arguments, strict=False)
            return [
                partial and _elementwise(partial, node.shape, argument.shape)
                for partial, argument in partials
            ]
        case graph.Interpolation():
            return [_elementwise(_segment_slopes(node), node.shape, node.shape)]
        case graph.Rearranged():
            return _rearranged(node)
        case graph.Lookup():
            return [_lookup]
        case graph.Reduction():
            return [functools.partial(_reduction, node)]
        case graph.MatrixProduct():
            return [_left_factor, _right_factor]
    return []


def _elementwise(partial: Callable[..., Any], shape: Shape, argument: Shape) -> Pullback:
    padded = (1,) * (len(shape) - len(argument)) + argument
    broadcast_axes = tuple(axis for axis, length in enumerate(shape) if padded[axis] != length)

    def pullback(adjoint: Floats, *values: Floats) -> Floats:
        slope = partial(*values)
        if not isinstance(slope, float):
            adjoint = adjoint * finite(slope)[..., None, :]
        elif slope != 1:
            adjoint = adjoint * slope
        if shape == argument:
            return adjoint
        summed: Floats = adjoint.sum(axis=broadcast_axes)
        return summed.reshape(argument + adjoint.shape[-2:])

    return pullback


def _segment_slopes(node: graph.Interpolation) -> Callable[..., Floats]:
    slopes = np.r_[0, np.diff(node.ys) / np.diff(node.xs), 0]
    # The first and the last point belong to the segments inside, which show a solver the way.
    edges = np.r_[node.xs[:-1], np.nextafter(node.xs[-1], np.inf)]
    return lambda _, x: slopes[edges.searchsorted(x, side="right")]


def _rearranged(node: graph.Rearranged) -> list[Pullback | None]:
    order = np.argsort(node.positions, axis=None, kind="stable")
    positions = node.positions.ravel()[order]
    starts = np.cumsum([0, *(argument.size for argument in node.arguments)])
    cuts = positions.searchsorted(starts)
    return [
        _scattered(argument, order[first:last], positions[first:last] - start)
        if first < last and not isinstance(argument, graph.Constant)
        else None
        for argument, start, first, last in zip(
            node.arguments, starts, cuts, cuts[1:], strict=False
        )
    ]


def _scattered(argument: Node, sources: Indices, targets: Indices) -> Pullback:
    add, size = scatter(sources, targets), argument.size

    def pullback(adjoint: Floats, *_: Floats) -> Floats:
        add(total := np.zeros((size, *adjoint.shape[-2:])), adjoint)
        return total.reshape(argument.shape + adjoint.shape[-2:])

    return pullback


def _lookup(adjoint: Floats, result: Floats, array: Floats, *indices: Floats) -> Floats:
    outputs, designs = adjoint.shape[-2:]
    with np.errstate(invalid="ignore"):
        positions, is_valid = lookup_positions(array.shape[:-1], indices)
    within = np.arange(outputs * designs).reshape(outputs, designs)
    places = np.broadcast_to(positions[..., None, :] * within.size + within, adjoint.shape)
    shares = adjoint * is_valid[..., None, :]
    total = np.bincount(places.ravel(), shares.ravel(), minlength=array.size * outputs)
    return np.asarray(total, float).reshape(*array.shape[:-1], outputs, designs)


def _reduction(node: graph.Reduction, adjoint: Floats, result: Floats, parts: Floats) -> Floats:
    axis = node.axis
    if node.name == "cumsum":
        return np.flip(np.flip(adjoint, axis).cumsum(axis), axis)
    adjoint = np.expand_dims(adjoint, axis)
    if node.name == "sum":
        return adjoint.repeat(parts.shape[axis], axis)
    if node.name == "prod":
        # Not the result over each factor, which fails where one is 0.
        after = np.flip(_products_before(np.flip(parts, axis), axis), axis)
        slopes = _products_before(parts, axis) * after
    else:
        is_extreme = parts == np.expand_dims(result, axis)
        slopes = is_extreme / is_extreme.sum(axis, keepdims=True)
    return adjoint * finite(slopes)[..., None, :]


def _products_before(factors: Floats, axis: int) -> Floats:
    return np.delete(np.cumulative_prod(factors, axis=axis, include_initial=True), -1, axis)


def _left_factor(adjoint: Floats, result: Floats, left: Floats, right: Floats) -> Floats:
    inner, batch = len(right), adjoint.shape[-2:]
    matrix = finite(right).reshape(inner, -1, right.shape[-1])
    return _applied(matrix, adjoint.reshape(-1, matrix.shape[1], *batch)).reshape(
        left.shape[:-1] + batch
    )


def _right_factor(adjoint: Floats, result: Floats, left: Floats, right: Floats) -> Floats:
    inner, batch = len(right), adjoint.shape[-2:]
    matrix = finite(left).reshape(-1, inner, left.shape[-1]).swapaxes(0, 1)
    shares = _applied(matrix, adjoint.reshape(matrix.shape[1], -1, *batch).swapaxes(0, 1))
    return shares.swapaxes(0, 1).reshape(right.shape[:-1] + batch)


def _applied(matrix: Floats, stack: Floats) -> Floats:
    """`matrix` (i, j, designs or 1) times each of `stack` (count, j, outputs, designs)."""
    if matrix.shape[-1] == 1:
        product = matrix[..., 0] @ stack.reshape(*stack.shape[:2], -1)
        return product.reshape(len(stack), len(matrix), *stack.shape[2:])
    summed: Floats = np.einsum("ijd,cjod->ciod", matrix, stack)
    return summed
