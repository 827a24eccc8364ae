"""Variables: from messages to checked plain data, element by element."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from bcemo.v1 import problem_pb2 as pb
from bcemo_server.errors import invalid, over_quota, quoted, within
from bcemo_server.problems import domains
from bcemo_server.problems.schema import Array, Variable, VariableKind, element_names
from bcemo_server.service.messages.problems.schemas import read_bounds, read_labels
from bcemo_server.service.validation import checks, quotas


class Variables(NamedTuple):
    elements: tuple[Variable, ...]
    arrays: tuple[Array, ...]
    conditions: dict[str, str]  # By declared name.


def read_variables(messages: Sequence[pb.Variable]) -> Variables:
    declared = checks.each("variables", messages, _declared, quotas.VARIABLES)
    checks.distinct("variables[{}].name", (variable.name for variable, _ in declared))
    _check_totals(messages, [array.count if array else 1 for _, array in declared])
    names = {variable.name for variable, _ in declared}
    elements, arrays = list[Variable](), []
    for i, (variable, array) in enumerate(declared):
        if array is None:
            elements.append(variable)
            continue
        own_names = element_names(array.name, (array.count,))
        if taken := names.intersection(own_names):
            message = f"its element {quoted(min(taken))} has the name of another variable"
            raise invalid(f"variables[{i}].name", message)
        arrays.append(replace(array, start=len(elements)))
        elements += (replace(variable, name=name) for name in own_names)
    conditions = {m.name: m.active_if for m in messages if m.active_if.strip()}
    return Variables(tuple(elements), tuple(arrays), conditions)


def _check_totals(messages: Sequence[pb.Variable], counts: Sequence[int]) -> None:
    if sum(counts) > quotas.VARIABLE_ELEMENTS:
        raise over_quota("variables", "elements", sum(counts), quotas.VARIABLE_ELEMENTS)
    # A run repeats these for each element, so they could be huge by the time it is measured.
    size = sum(
        (count - 1) * (message.categorical.ByteSize() + message.ordinal.ByteSize())
        for message, count in zip(messages, counts, strict=True)
    )
    if size > quotas.RUN_BYTES:
        what = "bytes of choices and values, counted for each element"
        raise over_quota("variables", what, size, quotas.RUN_BYTES)


def _declared(message: pb.Variable) -> tuple[Variable, Array | None]:
    """An array comes with the variable that each of its elements is."""
    name = checks.text("name", message.name, required=True)
    if (kind := message.WhichOneof("domain")) is None:
        raise invalid("", "needs one of real, integer, binary, categorical, ordinal or permutation")
    with within(kind):
        variable = _domain(message, name, kind)
    variable = replace(variable, unit=checks.text("unit", message.unit))
    if is_permutation := kind == "permutation":
        if message.HasField("count") or message.active_if.strip():
            raise invalid(
                "count" if message.HasField("count") else "active_if", "is not for a permutation"
            )
        count = message.permutation.size
    elif message.HasField("count"):
        count = checks.between("count", message.count, 1, quotas.VARIABLE_ELEMENTS)
    elif message.labels:
        raise invalid("labels", "are for an array or a permutation; give a count")
    else:
        return variable, None
    if labels := read_labels(message.labels):
        checks.one_each("labels", labels, count, "item" if is_permutation else "element")
    return variable, Array(name, 0, count, labels, is_permutation)


def _domain(message: pb.Variable, name: str, kind: str) -> Variable:
    match kind:
        case "real":
            return _range(name, "real", message.real, quotas.MAGNITUDE)
        case "integer":
            return _range(name, "integer", message.integer, quotas.WHOLE_MAGNITUDE)
        case "binary":
            return Variable(name, "binary", 0, 1)
        case "categorical":
            choices = checks.each("choices", message.categorical.choices, _choice, quotas.CHOICES)
            checks.distinct("choices[{}]", choices)
            return Variable(name, "categorical", 0, len(choices) - 1, choices=choices)
        case "ordinal":
            values = checks.each("values", message.ordinal.values, _value, quotas.CHOICES)
            checks.distinct("values[{}]", map(repr, values))
            return Variable(name, "ordinal", min(values), max(values), values=tuple(sorted(values)))
    size = checks.between("size", message.permutation.size, 1, quotas.VARIABLES)
    return Variable(name, "integer", 0, size - 1)


def _choice(choice: str) -> str:
    return checks.text("", choice, required=True)


def _value(value: float) -> float:
    return checks.between("", value, -quotas.MAGNITUDE, quotas.MAGNITUDE)


def _range(
    name: str, kind: VariableKind, domain: pb.RealDomain | pb.IntegerDomain, magnitude: float
) -> Variable:
    lower, upper = read_bounds(domain, magnitude)
    if lower is None or upper is None:
        field = "lower" if lower is None else "upper"
        raise invalid(field, "is required; a search needs both bounds")
    if domain.log and lower <= 0:
        raise invalid("lower", f"must be above 0 on a log scale, not {domain.lower}")
    variable = Variable(name, kind, lower, upper, log=domain.log)
    if not domain.HasField("step") or (kind == "integer" and domain.step == 1):
        return variable
    return _stepped(variable, domain.step)


def _stepped(variable: Variable, step: float) -> Variable:
    if not 0 < step < math.inf:
        raise invalid("step", f"must be a number above 0, not {step}")
    if max(abs(variable.lower), abs(variable.upper)) / step > quotas.STEPS:
        message = f"{step} is too fine: the bounds must be within {quotas.STEPS:,} steps of 0"
        raise invalid("step", f"{message}; leave it out to allow any value", "LIMIT_EXCEEDED")
    stepped = replace(variable, step=float(step))
    last = domains.values_at(stepped, np.array([domains.whole_steps(stepped)], np.float64))
    return replace(stepped, upper=last.item())
