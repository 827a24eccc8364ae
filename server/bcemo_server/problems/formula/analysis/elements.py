"""Single elements of nodes, and new nodes that are made of them."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from bcemo_server.arrays import Floats
from bcemo_server.problems.formula import graph
from bcemo_server.problems.formula.graph import Node, Shape

Element = tuple[Node, int]  # A node, and a place in its flattened value.


def elements_of(nodes: Iterable[Node]) -> list[Element]:
    return [(node, place) for node in nodes for place in range(node.size)]


def gathered(elements: Sequence[Element], shape: Shape) -> Node:
    """A node of this shape whose elements, flattened, are these."""
    sources = tuple(dict.fromkeys(node for node, _ in elements))
    ends = itertools.accumulate((node.size for node in sources), initial=0)
    starts = dict(zip(sources, ends, strict=False))
    positions = np.array([starts[node] + place for node, place in elements], np.intp)
    is_whole_node = len(sources) == 1 and sources[0].shape == shape
    if is_whole_node and np.array_equal(positions, np.arange(len(positions))):
        return sources[0]
    return graph.Rearranged(shape, sources, positions.reshape(shape))


def weighted_sum(addends: Node, weights: Floats) -> Node:
    """Along the first axis of `addends`, whose shape the `weights` have too."""
    if (weights != 1).any():
        factors = graph.Constant(weights.shape, (), weights[..., None])
        addends = graph.Elementwise(addends.shape, (addends, factors), "*")
    return graph.Reduction(addends.shape[1:], (addends,), "sum", 0)
