"""Parsed formulas: a graph of array operations, each with a shape that is known beforehand.

A node's *value* for many designs is an array of its shape with one more, last axis for the designs.
That axis has length 1 in a constant, so that NumPy's broadcasting does the rest.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from bcemo_server.arrays import Floats, Indices

Shape = tuple[int, ...]


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Node:
    """Nodes are compared by identity. One whose arguments are all constant is made a `Constant`."""

    shape: Shape
    arguments: tuple["Node", ...]

    @property
    def size(self) -> int:
        return math.prod(self.shape)


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Constant(Node):
    value: Floats  # (*shape, 1)


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Input(Node):
    columns: Indices  # Of this shape: the variable that each element is.


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Elementwise(Node):
    """Its arguments' shapes broadcast to its own."""

    name: str  # A key of `operations.ELEMENTWISE`.


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Among(Node):
    """1 where its argument, a categorical variable's index, is one of the `choices`."""

    choices: Floats


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Rearranged(Node):
    """Slices, constant indices, lists, roll and reshape: each element is one of the arguments'."""

    positions: Indices  # Of this shape: places in the arguments, flattened and joined end to end.


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Lookup(Node):
    """Indexing by variables. The first argument is the array, and the rest index its axes.

    There is one index for each axis, and their shapes broadcast to this node's. A negative one
    counts from the end, and one that is out of range or not whole gives NaN.
    """


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Reduction(Node):
    """Along one axis of its argument, which only cumsum keeps."""

    name: Literal["sum", "min", "max", "prod", "cumsum"]
    axis: int  # From 0.


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class MatrixProduct(Node):
    """Of two arguments with one or two axes each."""


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Interpolation(Node):
    """Piecewise linear in its argument, and constant beyond the first and the last point."""

    xs: Floats  # Strictly ascending.
    ys: Floats


def in_order(results: Iterable[Node]) -> list[Node]:
    """All the nodes that `results` need, each after its arguments. It does not recurse."""
    ordered: dict[Node, None] = {}
    pending = [(node, False) for node in results][::-1]
    while pending:
        node, is_ready = pending.pop()
        if is_ready:
            ordered[node] = None
        elif node not in ordered:
            pending.append((node, True))
            pending.extend((argument, False) for argument in reversed(node.arguments))
    return list(ordered)
