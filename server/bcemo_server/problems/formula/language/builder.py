"""Makes nodes: it checks their shapes, folds constants and keeps count of their size."""

import math
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from bcemo_server.arrays import Indices
from bcemo_server.problems.formula import graph
from bcemo_server.problems.formula.evaluation import folded
from bcemo_server.problems.formula.graph import Constant, Node, Shape
from bcemo_server.problems.formula.kernels import work
from bcemo_server.problems.formula.language.terms import MisuseError

MAX_AXES = 8
ARRAY_ELEMENTS = 2_000_000  # Of any one array.
TOTAL_WORK = 30_000_000  # Of all of a problem's nodes, folded ones too, as `work` counts it.

ReductionName = Literal["sum", "min", "max", "prod", "cumsum"]


class Builder:
    """One serves all the formulas of a problem."""

    def __init__(self) -> None:
        self._work = 0

    def spend(self, amount: int) -> None:
        self._work += amount
        if self._work > TOTAL_WORK:
            complaint = f"the formulas together pass the limit of {TOTAL_WORK:,} computed elements"
            raise MisuseError(complaint, reason="LIMIT_EXCEEDED")

    def add(self, node: Node) -> Node:
        if node.shape:
            check_size(node.shape)
        self.spend(work(node))
        for argument in node.arguments:
            if type(argument) is not Constant:
                return node
        return folded(node) if node.arguments else node

    def elementwise(self, name: str, *arguments: Node) -> Node:
        shape = broadcast_shape([argument.shape for argument in arguments])
        return self.add(graph.Elementwise(shape, arguments, name))

    def rearranged(self, parts: Sequence[Node], positions: Indices) -> Node:
        """Parts of variables stay inputs, which are simpler to compute and to analyse."""
        positions = np.asarray(positions)
        columns = [part.columns.ravel() for part in parts if isinstance(part, graph.Input)]
        if len(columns) < len(parts):
            return self.add(graph.Rearranged(positions.shape, tuple(parts), positions))
        joined = np.concatenate(columns) if len(columns) > 1 else columns[0]
        return self.add(graph.Input(positions.shape, (), np.asarray(joined[positions])))

    def moved(self, node: Node, move: Callable[[Indices], Indices]) -> Node:
        """The node with its elements moved as `move` moves those of any array."""
        return self.rearranged([node], move(np.arange(node.size).reshape(node.shape)))

    def joined(self, parts: Sequence[Node], shape: Shape) -> Node:
        """The elements of all the `parts`, in order, in this shape."""
        if len(parts) == 1 and parts[0].shape == shape:
            return parts[0]
        check_size(shape)
        return self.rearranged(parts, np.arange(math.prod(shape)).reshape(shape))

    def broadcast(self, node: Node, shape: Shape) -> Node:
        if node.shape == shape:
            return node
        return self.moved(node, lambda places: np.broadcast_to(places, shape).copy())

    def reduction(self, name: ReductionName, node: Node, axis: int | None) -> Node:
        if axis is None:
            node, axis = self.joined([node], (node.size,)), 0
        shape = node.shape if name == "cumsum" else node.shape[:axis] + node.shape[axis + 1 :]
        return self.add(graph.Reduction(shape, (node,), name, axis))

    def matrix_product(self, left: Node, right: Node) -> Node:
        complaint = f"shapes {left.shape} and {right.shape} have no matrix product"
        if not {len(left.shape), len(right.shape)} <= {1, 2}:
            raise MisuseError(complaint, "each needs one or two axes; * multiplies each element")
        if left.shape[-1] != right.shape[0]:
            advice = "the last axis on the left must be as long as the first on the right"
            raise MisuseError(complaint, advice)
        return self.add(graph.MatrixProduct(left.shape[:-1] + right.shape[1:], (left, right)))


def check_size(shape: Shape) -> None:
    if len(shape) > MAX_AXES:
        raise MisuseError(f"an array has more than {MAX_AXES} axes", reason="LIMIT_EXCEEDED")
    if not (size := math.prod(shape)):
        raise MisuseError(f"an array of shape {shape} has no elements")
    if size > ARRAY_ELEMENTS:
        complaint = f"an array of shape {shape} passes the limit of {ARRAY_ELEMENTS:,} elements"
        raise MisuseError(complaint, reason="LIMIT_EXCEEDED")


def broadcast_shape(shapes: Sequence[Shape]) -> Shape:
    result: Shape = ()
    for shape in shapes:
        if shape and shape != result:
            lengths = zip(reversed(result), reversed(shape), strict=False)
            if any(a != b and 1 not in (a, b) for a, b in lengths):
                advice = "counted from the last, their axes must be equally long, or of length 1"
                raise MisuseError(f"shapes {result} and {shape} do not match", advice)
            axes = max(len(result), len(shape))
            result = tuple(map(max, *((1,) * (axes - len(s)) + s for s in (result, shape))))
    return result
