"""Computes the nodes of a graph for many designs at once."""

import functools
from collections.abc import Callable, Sequence

import numpy as np

from bcemo_server.arrays import Floats, Indices, Mask
from bcemo_server.problems.formula import graph
from bcemo_server.problems.formula.graph import Node, Shape
from bcemo_server.problems.formula.operations import ELEMENTWISE

_REDUCTIONS: dict[str, Callable[..., Floats]] = {
    "sum": np.add.reduce,
    "min": np.minimum.reduce,
    "max": np.maximum.reduce,
    "prod": np.multiply.reduce,
    "cumsum": np.add.accumulate,
}


class Program:
    """The steps that compute some nodes."""

    def __init__(self, results: Sequence[Node]) -> None:
        self.nodes = graph.in_order(results)
        # Place 0 holds the designs, which are an input's one argument.
        places = {node: place for place, node in enumerate(self.nodes, 1)}
        self._steps = [
            (operation(node), [places[argument] for argument in node.arguments] or [0])
            for node in self.nodes
        ]
        self._results = [(places[node], node.size) for node in results]

    def values(self, designs: Floats) -> list[Floats]:
        """The value of each of `nodes`, for `designs` (designs, variables)."""
        values = [designs.T.copy()]
        with np.errstate(all="ignore"):
            for compute, places in self._steps:
                values.append(compute(*[values[place] for place in places]))
        return values[1:]

    def results(self, designs: Floats) -> Floats:
        """(designs, elements): the results, flattened and joined end to end."""
        values, end = self.values(designs), 0
        joined = np.empty((sum(size for _, size in self._results), len(designs)))
        for place, size in self._results:
            value, start, end = values[place - 1], end, end + size
            joined[start:end] = value.reshape(size, value.shape[-1])
        return joined.T


def operation(node: Node) -> Callable[..., Floats]:
    """What gives a node's value from its arguments', or an input's from (variables, designs)."""
    match node:
        case graph.Constant():
            return lambda *_: node.value
        case graph.Input():
            return lambda variables: variables.take(node.columns, axis=0)
        case graph.Elementwise():
            return ELEMENTWISE[node.name]
        case graph.Among():
            return lambda index: np.where(np.isnan(index), np.nan, np.isin(index, node.choices))
        case graph.Rearranged():
            return lambda *parts: _joined(parts).take(node.positions, axis=0)
        case graph.Lookup():
            return _looked_up
        case graph.Reduction():
            return functools.partial(_REDUCTIONS[node.name], axis=node.axis)
        case graph.MatrixProduct():
            return functools.partial(_matrix_product, node.shape)
        case graph.Interpolation():
            return lambda x: np.interp(x, node.xs, node.ys)
    raise TypeError(type(node))


def lookup_positions(shape: Shape, indices: Sequence[Floats]) -> tuple[Indices, Mask]:
    """Places in a flattened array of this shape, and which of them the `indices` really name."""
    positions, is_valid = np.zeros(1, np.intp), np.ones(1, np.bool_)
    for length, index in zip(shape, indices, strict=True):
        whole = index.astype(np.intp).clip(-length, length - 1)
        is_valid = is_valid & (whole == index)
        positions = positions * length + np.where(whole < 0, whole + length, whole)
    return positions, is_valid


def _joined(parts: Sequence[Floats]) -> Floats:
    """(elements, designs)"""
    flat = [part.reshape(np.prod(part.shape[:-1], dtype=int), part.shape[-1]) for part in parts]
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
