"""Exact slopes by reverse-mode differentiation, for many outputs and designs at once."""

from collections.abc import Sequence

import numpy as np

from bcemo_server.arrays import Floats, Indices
from bcemo_server.problems.algebra import Tangents
from bcemo_server.problems.formula import graph
from bcemo_server.problems.formula.analysis.adjoints import pullbacks, scatter
from bcemo_server.problems.formula.analysis.batching import batched
from bcemo_server.problems.formula.analysis.elements import Element, gathered
from bcemo_server.problems.formula.analysis.partials import finite
from bcemo_server.problems.formula.evaluation import Program
from bcemo_server.problems.formula.graph import Node

# How many numbers the values or the adjoints of one block may hold: 16 MB.
_BLOCK_SIZE = 2_000_000
# A sweep carries all its outputs through all its nodes, so many formulas get several sweeps.
_FORMULAS_PER_SWEEP = 32


def tangents_of(elements: Sequence[Element]) -> Tangents:
    numbers = {node: i for i, node in enumerate(dict.fromkeys(node for node, _ in elements))}
    groups = np.array([numbers[node] // _FORMULAS_PER_SWEEP for node, _ in elements], np.intp)
    sweeps = [
        (rows, _Sweep(batched(gathered([elements[row] for row in rows.tolist()], rows.shape))))
        for rows in (np.flatnonzero(groups == group) for group in np.unique(groups))
    ]

    def tangents(designs: Floats) -> tuple[Floats, Floats]:
        values = np.empty((len(designs), len(elements)))
        slopes = np.empty((*values.shape, designs.shape[1]))
        with np.errstate(all="ignore"):
            for rows, sweep in sweeps:
                sweep.fill(designs, rows, values, slopes)
        return values, slopes

    return tangents


class _Sweep:
    """Differentiates one node with one axis."""

    def __init__(self, result: Node) -> None:
        self._program = Program([result])
        nodes = self._program.nodes
        places = {node: place for place, node in enumerate(nodes)}
        self._size = sum(node.size for node in nodes if not isinstance(node, graph.Constant))
        self._steps, self._inputs, reached = [], [], {result}
        for node in (node for node in reversed(nodes) if node in reached):
            if isinstance(node, graph.Input):
                add = scatter(np.arange(node.size), node.columns.ravel())
                self._inputs.append((places[node], add))
                continue
            shares = pullbacks(node)
            reached.update(argument for argument, _ in shares)
            operands = [places[operand] for operand in (node, *node.arguments)]
            self._steps.append((operands, [(places[to], pullback) for to, pullback in shares]))

    def fill(self, designs: Floats, rows: Indices, values: Floats, slopes: Floats) -> None:
        """Writes the result's elements as these `rows` of the outputs, a block at a time."""
        count, variables = designs.shape
        room = max(1, _BLOCK_SIZE // (self._size + variables))
        row_step = min(len(rows), room)
        design_step = room // row_step
        for start in range(0, count, design_step):
            block = slice(start, start + design_step)
            computed = self._program.values(designs[block])
            values[block, rows] = computed[-1].T
            for first in range(0, len(rows), row_step):
                seed = np.eye(len(rows), min(row_step, len(rows) - first), -first)
                seed = seed[..., None].repeat(len(designs[block]), axis=2)
                found = self._slopes(computed, seed, variables)
                slopes[block, rows[first : first + row_step]] = found.T

    def _slopes(self, values: list[Floats], seed: Floats, variables: int) -> Floats:
        """(variables, outputs, designs), where `seed` is the result's adjoint."""
        adjoints = {len(values) - 1: seed}
        for operands, shares in self._steps:
            adjoint, known = adjoints.pop(operands[0]), [values[place] for place in operands]
            for place, pullback in shares:
                share = pullback(adjoint, *known)
                adjoints[place] = adjoints[place] + share if place in adjoints else share
        total = np.zeros((variables, *seed.shape[1:]))
        for place, add in self._inputs:
            add(total, adjoints[place])
        return finite(total)
