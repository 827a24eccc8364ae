"""Computes the nodes of a graph for many designs at once."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from bcemo_server.arrays import Floats
from bcemo_server.problems.formula import graph
from bcemo_server.problems.formula.graph import Node
from bcemo_server.problems.formula.kernels import lookup_positions as lookup_positions
from bcemo_server.problems.formula.kernels import operation as operation
from bcemo_server.problems.formula.kernels import work

# Designs are taken in blocks whose intermediate values hold about this many numbers (8 MB).
_BLOCK_NUMBERS = 1 << 20
# The search spends at least this many operations on each number that a solution holds.
_WORK_PER_NUMBER = 10


class _Plan(NamedTuple):
    """Steps that read and write numbered registers. Register 0 holds (variables, designs)."""

    registers: list[Any]  # As they are at first, with the constants in place.
    steps: list[tuple[Callable[..., Floats], int, list[int]]]  # Each with its target and sources.
    places: dict[Node, int]
    peak: int  # The most numbers held at once for each design.

    def run(self, designs: Floats) -> list[Floats]:
        registers = [designs.T.copy(), *self.registers]
        with np.errstate(all="ignore"):
            for compute, target, sources in self.steps:
                if len(sources) == 2:  # The usual case, which is much quicker without a list.
                    registers[target] = compute(registers[sources[0]], registers[sources[1]])
                else:
                    registers[target] = compute(*[registers[source] for source in sources])
        return registers


class Program:
    """The steps that compute some nodes."""

    def __init__(self, results: Sequence[Node]) -> None:
        self.nodes = graph.in_order(results)
        self._results = results
        self._size = sum(node.size for node in results)

    @property
    def scratch_width(self) -> int:
        """What its arrays cost for one design. The formulas' length accounts for the rest."""
        arrays = (work(node) - 1 for node in self.nodes if not isinstance(node, graph.Constant))
        return sum(arrays) // _WORK_PER_NUMBER

    def values(self, designs: Floats) -> list[Floats]:
        """The value of each of `nodes`, for `designs` (designs, variables)."""
        registers, places = self._keeping_all.run(designs), self._keeping_all.places
        return [registers[places[node]] for node in self.nodes]

    def results(self, designs: Floats) -> Floats:
        """(designs, elements): the results, flattened and joined end to end."""
        plan, joined = self._keeping_results, np.empty((len(designs), self._size))
        block_size = _BLOCK_NUMBERS // plan.peak + 1
        for first in range(0, len(designs), block_size):
            block, end = slice(first, first + block_size), 0
            registers, target = plan.run(designs[block]), joined[block].T
            for node in self._results:
                value = registers[plan.places[node]]
                if node.shape:
                    target[end : (end := end + node.size)] = value.reshape(node.size, -1)
                else:
                    target[end], end = value, end + 1
        return joined

    @functools.cached_property
    def _keeping_all(self) -> _Plan:
        return _plan(self.nodes, self.nodes)

    @functools.cached_property
    def _keeping_results(self) -> _Plan:
        return _plan(self.nodes, self._results)


def folded(node: Node) -> graph.Constant:
    """A node whose arguments are all constant, as a constant."""
    arguments = [_operand(node, argument) for argument in node.arguments]
    with np.errstate(all="ignore"):
        value = operation(node)(*arguments)
    return graph.Constant(node.shape, (), np.reshape(value, (*node.shape, 1)))


def _operand(node: Node, constant: Any) -> Floats:
    """NumPy is quicker with a single number that has no axes, and squares by multiplying."""
    value: Floats = constant.value
    return (
        value.reshape(()) if isinstance(node, graph.Elementwise) and not constant.shape else value
    )


def _plan(nodes: Sequence[Node], kept: Sequence[Node]) -> _Plan:
    """A register is used again once its node, unless it is `kept`, is no longer needed."""
    last_users: dict[Node, Node | None] = {used: node for node in nodes for used in node.arguments}
    last_users.update(dict.fromkeys(kept))
    registers: list[Any] = []
    steps, places, free = [], dict[Node, int](), list[int]()
    held = peak = 1

    def new_register(value: Floats | None = None) -> int:
        registers.append(value)
        return len(registers)

    for node in nodes:
        if isinstance(node, graph.Constant):
            if last_users[node] is None:
                places[node] = new_register(node.value)
            continue
        sources = [
            new_register(_operand(node, used)) if type(used) is graph.Constant else places[used]
            for used in node.arguments
        ]
        peak = max(peak, held := held + node.size)
        for used in dict.fromkeys(node.arguments):
            if last_users[used] is node and used in places:
                free.append(places[used])
                held -= used.size
        places[node] = free.pop() if free else new_register()
        steps.append((operation(node), places[node], sources or [0]))
    return _Plan(registers, steps, places, peak)
