"""Finds the values of single variables at which outputs jump, as in `w > 0` or `abs(w) > 1e-4`."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bcemo_server.arrays import Floats, Indices, Mask
from bcemo_server.problems.algebra import Thresholds
from bcemo_server.problems.formula import graph
from bcemo_server.problems.formula.analysis.dependence import (
    CONSTANT,
    DEGREE,
    dependence,
    sole_variables,
)
from bcemo_server.problems.formula.evaluation import Program
from bcemo_server.problems.formula.graph import Node
from bcemo_server.problems.schema import ProblemSchema

# Sets of variables, each a Python integer with one bit for each variable.
Sets = NDArray[np.object_]

_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_TESTED_AGAINST_ZERO = {"sign": 1, "not": 1, "if": 1, "and": 2, "or": 2}  # How many arguments.
_NONE: Sets = np.zeros((), object)
_ZERO: Node = graph.Constant((), (), np.zeros(1))


class _Test(NamedTuple):
    """`node` jumps where `subject` equals `sign * limit`."""

    node: Node
    subject: Node
    limit: Node
    sign: float = 1.0


def find_thresholds(outputs: Sequence[Node], schema: ProblemSchema) -> Thresholds:
    nodes, count = graph.in_order(outputs), len(schema.variables)
    own: dict[Node, Sets] = {}
    pairs = [np.empty((0, 2))]
    tests = [test for node in nodes for test in _tests(node)]
    for node, variables, values in _jumps(tests, schema):
        bits = [0 if variable < 0 else 1 << variable for variable in variables.ravel().tolist()]
        own[node] = _union([own.get(node, 0), np.array(bits, object).reshape(node.shape)])
        pairs.append(np.c_[variables[variables >= 0], values[variables >= 0]])
    variables, values = np.unique(np.concatenate(pairs) + 0.0, axis=0).T
    sets = _spread(nodes, own)
    tested = [_mask(sets.get(node), node.size, count) for node in outputs]
    return Thresholds(variables.astype(np.intp), values, np.concatenate(tested))


def _tests(node: Node) -> Iterator[_Test]:
    if not isinstance(node, graph.Elementwise):
        return
    sides = [
        (subject, _ZERO) for subject in node.arguments[: _TESTED_AGAINST_ZERO.get(node.name, 0)]
    ]
    if node.name in _COMPARISONS:
        left, right = node.arguments
        sides = [(left, right), (right, left)]
    for subject, limit in sides:
        if isinstance(subject, graph.Elementwise) and subject.name == "abs":
            yield from (_Test(node, subject.arguments[0], limit, sign) for sign in (1.0, -1.0))
        elif not isinstance(subject, graph.Constant):
            yield _Test(node, subject, limit)


def _jumps(tests: list[_Test], schema: ProblemSchema) -> Iterator[tuple[Node, Indices, Floats]]:
    """For each element of a test's node: the variable, or -1 if there is none, and its value."""
    sides = [side for test in tests for side in (test.subject, test.limit)]
    found, program = dependence(sides), Program(sides)
    # Its values at 0 and at 1 give an affine element's offset and slope.
    probes = np.repeat([[0.0], [1.0]], len(schema.variables), axis=1)
    values = dict(zip(program.nodes, program.values(probes), strict=True))
    lower, upper = _ordered_ranges(schema)
    for node, subject, limit, sign in tests:
        variables = sole_variables(found[subject])
        at_zero, at_one = values[subject][..., 0], values[subject][..., -1]
        with np.errstate(all="ignore"):
            where = (sign * values[limit][..., 0] - at_zero) / (at_one - at_zero)
        is_jump = (lower[variables] <= where) & (where <= upper[variables])
        is_jump = is_jump & (variables >= 0) & (found[limit][..., DEGREE] == CONSTANT)
        if is_jump.any():
            variables = np.broadcast_to(np.where(is_jump, variables, -1), node.shape)
            yield node, variables, np.broadcast_to(where, node.shape)


def _ordered_ranges(schema: ProblemSchema) -> Floats:
    """(2, variables): their bounds, or NaN for those whose values have no order."""
    ranges = np.array([(variable.lower, variable.upper) for variable in schema.variables], float)
    ranges[[variable.kind == "categorical" for variable in schema.variables]] = np.nan
    for array in schema.variable_arrays:
        if array.is_permutation:
            ranges[array.start : array.start + array.count] = np.nan
    return ranges.T


def _spread(nodes: list[Node], own: dict[Node, Sets]) -> dict[Node, Sets]:
    """The tested variables behind each element, for those nodes that have any."""
    sets: dict[Node, Sets] = {}
    for node in nodes:
        if node in own or any(argument in sets for argument in node.arguments):
            arguments = [sets.get(argument, _empty(argument)) for argument in node.arguments]
            both = _union([own.get(node, 0), _inherited(node, arguments)])
            sets[node] = np.broadcast_to(both, node.shape)
    return sets


def _inherited(node: Node, arguments: list[Sets]) -> Any:
    match node:
        case graph.Rearranged():
            return np.concatenate([part.ravel() for part in arguments]).take(node.positions)
        case graph.Reduction(name="cumsum"):
            return np.bitwise_or.accumulate(arguments[0], axis=node.axis)
        case graph.Reduction():
            return np.bitwise_or.reduce(arguments[0], axis=node.axis, initial=0)
        case graph.Lookup():
            return _union([np.bitwise_or.reduce(arguments[0], axis=None), *arguments[1:]])
        case graph.MatrixProduct():
            return _matrix_product(node, *arguments).reshape(node.shape)
    return _union(arguments)


def _matrix_product(node: Node, left: Sets, right: Sets) -> Sets:
    """A constant factor's zeros pass nothing on."""
    left, right = left.reshape(-1, len(right)), right.reshape(len(right), -1)
    first, second = node.arguments
    if isinstance(first, graph.Constant):
        return _selected(first.value.reshape(left.shape) != 0, right)
    if isinstance(second, graph.Constant):
        return _selected(second.value.reshape(right.shape).T != 0, left.T).T
    return _union([np.bitwise_or.reduce(left, axis=1)[:, None], np.bitwise_or.reduce(right)])


def _selected(pattern: Mask, sets: Sets) -> Sets:
    return np.array([np.bitwise_or.reduce(sets[row], initial=0) for row in pattern], object)


def _empty(node: Node) -> Sets:
    return np.broadcast_to(_NONE, node.shape)


def _union(parts: list[Any]) -> Sets:
    # NumPy turns an array without axes into a plain integer, which may not fit its own types.
    return functools.reduce(
        lambda a, b: np.asarray(a | np.asarray(b, object), object), parts, _NONE
    )


def _mask(sets: Sets | None, size: int, count: int) -> Mask:
    """(size, count)"""
    if sets is None:
        return np.zeros((size, count), np.bool_)
    width = count // 8 + 1
    packed = np.frombuffer(
        b"".join(bits.to_bytes(width, "little") for bits in sets.ravel().tolist()), np.uint8
    )
    return np.unpackbits(packed.reshape(size, width), 1, count, "little").view(np.bool_)
