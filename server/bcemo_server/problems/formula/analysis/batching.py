"""Rewrites formulas that were written out term by term as a few operations on arrays.

NumPy's cost for each call outweighs the arithmetic on a single element. So a chain of additions
becomes one sum, and like operations at the same depth of the graph become one operation.
"""

import dataclasses
import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from bcemo_server.problems.formula import graph
from bcemo_server.problems.formula.analysis.elements import Element, gathered, weighted_sum
from bcemo_server.problems.formula.graph import Node, Shape

# With fewer operations than this, gathering their arguments costs more than batching saves.
_SMALLEST_BATCH = 4

Addends = list[tuple[float, Node]]  # Each with its sign.


def batched(result: Node) -> Node:
    """A node with the same value, up to the rounding of sums."""
    nodes = graph.in_order([result])
    sums = _long_sums(nodes)
    rewriter = _Rewriter()
    for group in _groups(nodes, sums):
        if group[0] in sums:
            rewriter.add_sums(group, [sums[node] for node in group])
        elif len(group) >= _SMALLEST_BATCH:
            rewriter.add_batch(group)
        else:
            for node in group:
                rewriter.add(node)
    return rewriter.node(result)


def _is_addition(node: Node) -> bool:
    return isinstance(node, graph.Elementwise) and node.name in ("+", "-") and not node.shape


def _long_sums(nodes: list[Node]) -> dict[Node, Addends]:
    """The last addition of each long chain, with the chain's addends. Its others have none."""
    uses = Counter(argument for node in nodes for argument in node.arguments)
    sums: dict[Node, Addends] = {}
    for node in reversed(nodes):
        if node in sums or not _is_addition(node):
            continue
        chain = [node]
        while _is_addition(left := chain[-1].arguments[0]) and uses[left] == 1:
            chain.append(left)
        if len(chain) >= _SMALLEST_BATCH:
            sums.update((link, []) for link in chain)
            sums[node] = [(1.0, left), *map(_right_addend, reversed(chain))]
    return sums


def _right_addend(addition: Node) -> tuple[float, Node]:
    is_difference = isinstance(addition, graph.Elementwise) and addition.name == "-"
    return -1.0 if is_difference else 1.0, addition.arguments[1]


def _groups(nodes: list[Node], sums: dict[Node, Addends]) -> list[list[Node]]:
    """Nodes that can be computed together, each group after those that it needs."""
    depths: dict[Node, int] = {}
    groups: dict[tuple[int, object], list[Node]] = defaultdict(list)
    for node in nodes:
        arguments, kind = node.arguments, object()
        if node in sums:
            arguments, kind = tuple(addend for _, addend in sums[node]), len(sums[node])
        elif isinstance(node, graph.Elementwise) and not node.shape:
            kind = node.name
        if arguments:
            depths[node] = 1 + max(depths.get(argument, 0) for argument in arguments)
            groups[depths[node], kind].append(node)
    return [groups[key] for key in sorted(groups, key=lambda key: key[0])]


class _Rewriter:
    def __init__(self) -> None:
        self._nodes: dict[Node, Node] = {}
        self._in_batches: dict[Node, Element] = {}

    def node(self, old: Node) -> Node:
        if old in self._in_batches and old not in self._nodes:
            self._nodes[old] = gathered([self._in_batches[old]], ())
        return self._nodes.get(old, old)

    def add(self, old: Node) -> None:
        if isinstance(old, graph.Rearranged) and not any(part.shape for part in old.arguments):
            picked = [old.arguments[position] for position in old.positions.flat]
            self._nodes[old] = self._array(picked, old.shape)
        else:
            arguments = tuple(map(self.node, old.arguments))
            self._nodes[old] = dataclasses.replace(old, arguments=arguments)

    def add_batch(self, group: list[Node]) -> None:
        shape = (len(group),)
        columns = zip(*(node.arguments for node in group), strict=True)
        arguments = tuple(_one_if_alike(self._array(column, shape)) for column in columns)
        self._place(group, dataclasses.replace(group[0], shape=shape, arguments=arguments))

    def add_sums(self, group: list[Node], sums: list[Addends]) -> None:
        shape = (len(sums[0]), len(sums))
        signs, addends = zip(*itertools.chain(*zip(*sums, strict=True)), strict=True)
        self._place(group, weighted_sum(self._array(addends, shape), np.reshape(signs, shape)))

    def _place(self, group: list[Node], batch: Node) -> None:
        self._in_batches.update((node, (batch, place)) for place, node in enumerate(group))

    def _array(self, scalars: Sequence[Node], shape: Shape) -> Node:
        if leaves := _joined_leaves(scalars, shape):
            return leaves
        elements: dict[Node, Element] = {}
        for kind in (graph.Constant, graph.Input):
            alike = [node for node in scalars if isinstance(node, kind)]
            if alike and (leaves := _joined_leaves(alike, (len(alike),))):
                elements.update((leaf, (leaves, place)) for place, leaf in enumerate(alike))
        found = [
            elements.get(node) or self._in_batches.get(node) or (self.node(node), 0)
            for node in scalars
        ]
        return gathered(found, shape)


def _joined_leaves(scalars: Sequence[Node], shape: Shape) -> Node | None:
    """One constant if they are all constants, or one input if they are all inputs."""
    values = [node.value for node in scalars if isinstance(node, graph.Constant)]
    if len(values) == len(scalars):
        return graph.Constant(shape, (), np.reshape(values, (*shape, 1)))
    columns = [node.columns for node in scalars if isinstance(node, graph.Input)]
    if len(columns) == len(scalars):
        return graph.Input(shape, (), np.reshape(columns, shape))
    return None


def _one_if_alike(array: Node) -> Node:
    """NumPy squares much faster when the exponent is a single number."""
    if isinstance(array, graph.Constant) and (array.value == array.value[0]).all():
        return graph.Constant((), (), array.value[0])
    return array
