"""Indexing, by NumPy's rules: https://numpy.org/doc/stable/user/basics.indexing.html"""

from collections.abc import Sequence

import numpy as np

from bcemo_server.errors import quoted
from bcemo_server.problems.formula.graph import Constant, Lookup, Node, Shape
from bcemo_server.problems.formula.kernels import lookup_positions
from bcemo_server.problems.formula.language.builder import Builder, broadcast_shape, check_size
from bcemo_server.problems.formula.language.terms import MisuseError, Source, Term, constant

Index = Term | slice | None  # None adds an axis.
_Resolved = Node | range | None


def indexed(builder: Builder, array: Term, indices: Sequence[Index]) -> Term:
    check_size((1,) * indices.count(None))  # Too many new axes, before they take any time.
    resolved = _resolved(builder, array.shape, indices)
    shape, axes_after = _layout(resolved)
    check_size(shape)
    # Each axis of the array gets an index that broadcasts to the result's shape.
    nodes = []
    for index, count in zip(resolved, axes_after, strict=True):
        if index is not None:
            node = constant(np.fromiter(index, float)) if isinstance(index, range) else index
            nodes.append(builder.joined([node], node.shape and node.shape + (1,) * count))
    fixed = [node.value for node in nodes if isinstance(node, Constant)]
    if len(fixed) < len(nodes):
        found = Lookup(broadcast_shape([node.shape for node in nodes]), (array.node, *nodes))
        return array.moved(builder.joined([builder.add(found)], shape))  # With any new first axes.
    positions, _ = lookup_positions(array.shape, fixed)
    return array.moved(builder.rearranged([array.node], positions.reshape(shape)))


def _layout(indices: Sequence[_Resolved]) -> tuple[Shape, list[int]]:
    """The result's shape, and for each index how many of its axes follow those of that index.

    Index arrays broadcast together. Their axes stay in place, unless a slice stands between two
    of them: then they come first.
    """
    arrays = {place: index.shape for place, index in enumerate(indices) if isinstance(index, Node)}
    first = min(arrays) if arrays and max(arrays) - min(arrays) < len(arrays) else -1
    groups = {first: broadcast_shape(list(arrays.values()))}
    for place, index in enumerate(indices):
        if not isinstance(index, Node):
            groups[place] = (1 if index is None else len(index),)
    shape: Shape = ()
    axes_after = {}
    for place in sorted(groups, reverse=True):
        axes_after[place], shape = len(shape), groups[place] + shape
    return shape, [axes_after[first if i in arrays else i] for i in range(len(indices))]


def _resolved(builder: Builder, shape: Shape, indices: Sequence[Index]) -> list[_Resolved]:
    """The indices, checked, with one for each axis."""
    count = sum(_axis_count(index) for index in indices)
    if count > len(shape):
        too_many = f"{count} indices are too many for shape {shape}"
        advice = "reshape makes a table of a list" * (len(shape) == 1)
        raise MisuseError(too_many if shape else "a single number cannot be indexed", advice)
    resolved: list[_Resolved] = []
    axis = 0
    for index in (*indices, *[slice(None)] * (len(shape) - count)):
        if index is None:
            resolved.append(None)
        elif isinstance(index, slice):
            resolved.append(range(shape[axis])[index])
        elif index.is_test:
            resolved += _where_true(builder, index, shape, axis)
        else:
            resolved.append(_checked(index, shape, axis))
        axis += _axis_count(index)
    return resolved


def _axis_count(index: Index) -> int:
    if isinstance(index, Term) and index.is_test:
        return len(index.shape)
    return int(index is not None)


def _where_true(builder: Builder, test: Term, shape: Shape, axis: int) -> list[Node]:
    if not test.shape:
        raise MisuseError("a single test cannot be an index", "write if(test, then, otherwise)")
    if (mask := test.fixed) is None:
        advice = "multiply by it instead, as in sum(x * (x > 0))"
        raise MisuseError("a test on variables cannot select elements", advice)
    if mask.shape != shape[axis : axis + mask.ndim]:
        raise MisuseError(f"a test of shape {mask.shape} cannot select from shape {shape}")
    if np.isnan(mask).any():
        raise MisuseError("a test that is undefined cannot select elements")
    builder.spend(mask.size)
    return [constant(places.astype(np.float64)) for places in mask.nonzero()]


def _checked(index: Term, shape: Shape, axis: int) -> Node:
    length = shape[axis]
    place = f"axis {axis} of shape {shape}"
    advice = f"its indices are from 0 to {length - 1}"
    if (values := index.fixed) is not None:
        if (wrong := values[values != np.floor(values)]).size:
            raise MisuseError(f"an index must be a whole number, not {wrong[0]:g},")
        if (wrong := values[(values < -length) | (values >= length)]).size:
            raise MisuseError(f"index {wrong[0]:.16g} is outside {place}", advice)
    elif source := index.source:
        if not source.is_whole:
            advice = "make it an integer, or use interp"
            raise MisuseError(
                f"{quoted(source.name)} is not whole, so cannot index {place}", advice
            )
        if source.lower + source.offset < -length or source.upper + source.offset >= length:
            raise MisuseError(f"{_extent(source)}, which do not all fit {place}", advice)
    return index.node


def _extent(source: Source) -> str:
    if source.choices:
        return f"{quoted(source.name)} has {len(source.choices)} choices"
    name = quoted(source.name) + (f" {source.offset:+.16g}" if source.offset else "")
    lower, upper = source.lower + source.offset, source.upper + source.offset
    return f"{name} has values from {lower:.16g} to {upper:.16g}"
