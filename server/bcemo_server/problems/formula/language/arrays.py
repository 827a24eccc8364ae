"""The functions that make arrays, or move their elements about."""

import math
from collections.abc import Sequence

import numpy as np

from bcemo_server.problems.formula.graph import Shape
from bcemo_server.problems.formula.language.builder import MAX_AXES, Builder, check_size
from bcemo_server.problems.formula.language.terms import MisuseError, Term, constant


def listed(builder: Builder, items: Sequence[Term]) -> Term:
    """The array [a, b, ...]."""
    for item in items:
        if item.shape != items[0].shape:
            raise MisuseError(f"a list cannot hold both shapes {items[0].shape} and {item.shape}")
    return _joined(builder, items, (len(items), *items[0].shape))


def append(builder: Builder, first: Term, second: Term) -> Term:
    return _joined(builder, [first, second], (first.node.size + second.node.size,))


def arange(builder: Builder, *arguments: Term) -> Term:
    numbers = [argument.whole_number("each argument of arange") for argument in arguments]
    start, stop, step = [0, *numbers, 1] if len(numbers) == 1 else [*numbers, 1][:3]
    if not step:
        raise MisuseError("the step of arange cannot be 0")
    count = max(0, -((start - stop) // step))
    check_size((count,))
    with np.errstate(all="ignore"):
        return Term(builder.add(constant(float(start) + float(step) * np.arange(count))))


def length(_: Builder, array: Term) -> Term:
    if not array.shape:
        raise MisuseError("a single number has no length")
    return Term(constant(array.shape[0]))


def reshape(builder: Builder, array: Term, *lengths: Term) -> Term:
    shape, size = _per_axis(lengths, "a length"), array.node.size
    asked = shape
    if shape.count(-1) == 1 and (known := -math.prod(shape)) > 0:
        shape = tuple(size // known if length == -1 else length for length in shape)
    if min(shape) < 1 or math.prod(shape) != size:
        raise MisuseError(f"shape {array.shape} cannot be reshaped to {asked}")
    return array.moved(builder.joined([array.node], shape))


def transpose(builder: Builder, array: Term, *axes: Term) -> Term:
    order = _per_axis(axes, "an axis") or None
    if order and sorted(order) != list(range(len(array.shape))):
        raise MisuseError(f"{order} is not an order of the axes of shape {array.shape}")
    return array.moved(builder.moved(array.node, lambda places: places.transpose(order).copy()))


def roll(builder: Builder, array: Term, shift: Term, axis: int | None = None) -> Term:
    steps = shift.whole_number("the shift of roll") % array.node.size
    return array.moved(builder.moved(array.node, lambda places: np.roll(places, steps, axis)))


def _joined(builder: Builder, items: Sequence[Term], shape: Shape) -> Term:
    """Categorical variables with the same choices stay categorical."""
    first = items[0]
    if first.choices and all(item.choices is first.choices for item in items):
        return first.moved(builder.joined([item.node for item in items], shape))
    node = builder.joined([item.number() for item in items], shape)
    source = first.source if all(item.source is first.source for item in items) else None
    return Term(node, source, all(item.is_test for item in items))


def _per_axis(arguments: Sequence[Term], what: str) -> Shape:
    """Whole numbers that are given one by one, or as a list."""
    if sum(argument.node.size for argument in arguments) > MAX_AXES:
        raise MisuseError(f"an array has more than {MAX_AXES} axes", reason="LIMIT_EXCEEDED")
    return tuple(number for argument in arguments for number in argument.whole_numbers(what))
