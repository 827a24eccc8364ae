"""The functions that formulas may call."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from bcemo_server.problems.formula import operations
from bcemo_server.problems.formula.graph import Interpolation
from bcemo_server.problems.formula.language import arrays
from bcemo_server.problems.formula.language.builder import Builder, ReductionName
from bcemo_server.problems.formula.language.indexing import indexed
from bcemo_server.problems.formula.language.terms import MisuseError, Term, constant


class Function(NamedTuple):
    build: Callable[..., Term]  # From a builder and the arguments.
    fewest: int = 1
    most: int | None = 1
    has_axis: bool = False  # Which may also be given after the `most` arguments, without its name.


def called(builder: Builder, name: str, arguments: Sequence[Term], axis: Term | None) -> Term:
    build, fewest, most, has_axis = FUNCTIONS[name.lower()]
    if has_axis and axis is None and most and len(arguments) == most + 1:
        *arguments, axis = arguments
    if not fewest <= len(arguments) <= (most or len(arguments)):
        wanted = f"{fewest} or more" if not most else f"{fewest} to {most}"
        wanted = str(most) if most == fewest else wanted
        advice = "list numbers in square brackets, as in sum([a, b])" * (has_axis and most == 1)
        raise MisuseError(f"{name} takes {wanted} argument(s), but has {len(arguments)}", advice)
    if axis is None:
        return build(builder, *arguments)
    if not has_axis:
        raise MisuseError(f"{name} takes no axis")
    shape, number = arguments[0].shape, axis.whole_number(f"the axis of {name}")
    if not -len(shape) <= number < len(shape):
        raise MisuseError(f"shape {shape} has no axis {number}", "axes count from 0")
    return build(builder, *arguments, axis=number % len(shape))


def _elementwise(name: str, builder: Builder, *arguments: Term) -> Term:
    return Term(builder.elementwise(name, *(argument.number() for argument in arguments)))


def _pairwise(name: str, builder: Builder, *arguments: Term) -> Term:
    return functools.reduce(functools.partial(_elementwise, name, builder), arguments)


def _if(builder: Builder, test: Term, *branches: Term) -> Term:
    """With tests as branches it is a test, and so is if(open, x >= 5, 1)."""
    others = [branch.fixed for branch in branches if not branch.is_test]
    is_test = len(others) < 2 and all(
        value is not None and not value.shape and value.item() in (0, 1) for value in others
    )
    return Term(_elementwise("if", builder, test, *branches).node, is_test=is_test)


def _reduced(name: ReductionName, builder: Builder, array: Term, axis: int | None = None) -> Term:
    return Term(builder.reduction(name, array.number(), axis))


def _extreme(
    name: ReductionName, builder: Builder, *arguments: Term, axis: int | None = None
) -> Term:
    """`min` and `max`: of one array's elements, or of several arguments element by element."""
    first, last = arguments[0], arguments[-1].fixed
    if len(arguments) == 1:
        if not first.shape:
            raise MisuseError(f"{name} takes 2 or more argument(s), or an array, but has 1")
        return _reduced(name, builder, first, axis)
    if axis is not None:
        raise MisuseError(f"{name} takes an axis only with a single array")
    axes = range(-len(first.shape), len(first.shape))
    number = last.item() if last is not None and not last.shape else None
    if len(arguments) == 2 and len(first.shape) > 1 and number in axes:  # To NumPy it is an axis.
        advice = f"write {name}(a, axis={number:g}), or {name}imum(a, {number:g}) for each element"
        raise MisuseError(f"{name}(a, {number:g}) is ambiguous for shape {first.shape}", advice)
    return _pairwise(name, builder, *arguments)


def _quantified(
    name: ReductionName, builder: Builder, array: Term, axis: int | None = None
) -> Term:
    """`any` is the max of tests, and `all` their min."""
    node = array.number()
    tests = node if array.is_test else builder.elementwise("!=", node, constant(0))
    comparisons = array.comparisons if name == "min" else ()
    return Term(builder.reduction(name, tests, axis), None, True, comparisons)


def _mean(builder: Builder, array: Term, axis: int | None = None) -> Term:
    total = builder.reduction("sum", array.number(), axis)
    return Term(builder.elementwise("/", total, constant(array.node.size // total.size)))


def _variance(builder: Builder, array: Term, axis: int | None = None) -> Term:
    mean = _mean(builder, array, axis).node
    if axis is not None:
        mean = builder.joined([mean], (*mean.shape[:axis], 1, *mean.shape[axis:]))
    squares = builder.elementwise("^", builder.elementwise("-", array.node, mean), constant(2))
    return _mean(builder, Term(squares), axis)


def _deviation(builder: Builder, array: Term, axis: int | None = None) -> Term:
    return _elementwise("sqrt", builder, _variance(builder, array, axis))


def _diff(builder: Builder, array: Term, *order: Term, axis: int = -1) -> Term:
    if order or not array.shape:
        raise MisuseError(
            "diff takes one array, and perhaps axis=", "for more, write diff(diff(x))"
        )
    before = [slice(None)] * (axis % len(array.shape))
    ends = (indexed(builder, array, [*before, part]) for part in (slice(1, None), slice(-1)))
    return _elementwise("-", builder, *ends)


def _dot(builder: Builder, left: Term, right: Term) -> Term:
    if left.shape and right.shape:
        return Term(builder.matrix_product(left.number(), right.number()))
    return _elementwise("*", builder, left, right)


def _interp(builder: Builder, x: Term, xs: Term, ys: Term) -> Term:
    if xs.fixed is None or ys.fixed is None:
        raise MisuseError(
            "the points of interp cannot depend on a variable", "write interp(x, xs, ys)"
        )
    if len(xs.shape) != 1 or xs.shape != ys.shape:
        raise MisuseError(
            f"interp needs two equally long lists, not shapes {xs.shape} and {ys.shape},"
        )
    builder.spend(xs.node.size)
    if not (np.isfinite([xs.fixed, ys.fixed]).all() and (xs.fixed[1:] > xs.fixed[:-1]).all()):
        raise MisuseError("the points of interp must be finite, with rising xs,")
    return Term(builder.add(Interpolation(x.shape, (x.number(),), xs.fixed, ys.fixed)))


def _as_operation(name: str) -> Function:
    if count := operations.FUNCTIONS[name].argument_count:
        known_as = {"ln": "log", "pow": "^"}.get(name, name)
        return Function(functools.partial(_elementwise, known_as), count, count)
    return Function(functools.partial(_pairwise, name), 2, None)


def _along_axis(build: Callable[..., Term], *bound: str) -> Function:
    return Function(functools.partial(build, *bound), has_axis=True)


FUNCTIONS: dict[str, Function] = {
    **{name: _as_operation(name) for name in operations.FUNCTIONS},
    **dict.fromkeys(["if", "where"], Function(_if, 3, 3)),
    **{name: _along_axis(_reduced, name) for name in ("sum", "prod", "cumsum")},
    "min": _along_axis(_extreme, "min")._replace(most=None),
    "max": _along_axis(_extreme, "max")._replace(most=None),
    "minimum": _as_operation("min"),
    "maximum": _as_operation("max"),
    "any": _along_axis(_quantified, "max"),
    "all": _along_axis(_quantified, "min"),
    "mean": _along_axis(_mean),
    "var": _along_axis(_variance),
    "std": _along_axis(_deviation),
    "diff": _along_axis(_diff)._replace(most=None),
    "dot": Function(_dot, 2, 2),
    "interp": Function(_interp, 3, 3),
    "append": Function(arrays.append, 2, 2),
    "arange": Function(arrays.arange, 1, 3),
    "len": Function(arrays.length),
    "reshape": Function(arrays.reshape, 2, None),
    "roll": Function(arrays.roll, 2, 2, has_axis=True),
    "transpose": Function(arrays.transpose, 1, None),
}
