"""Starting solutions, whose values people give by name and the server takes by position."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, Protocol, runtime_checkable

from bcemo.v1 import problem_pb2 as pb
from bcemo_formats.documents import (
    as_list,
    in_order,
    invalid,
    is_list,
    key_for,
    read_document,
    read_number,
)
from bcemo_formats.errors import InvalidInputError
from bcemo_formats.names import hint, quoted

_MOST_NUMBERS = 10_000_000  # In all the starting solutions. No server takes more.


@runtime_checkable
class EarlierSolution(Protocol):
    """A solution of an earlier run, such as the client's `Solution`."""

    @property
    def id(self) -> str: ...

    @property
    def variables(self) -> Mapping[str, Any]: ...


# A starting solution as a caller may give it.
Start = EarlierSolution | Mapping[str, Any]


def read_starts(starts: Iterable[Start], problem: pb.Problem) -> list[pb.StartingSolution]:
    if not is_list(starts):
        raise InvalidInputError("starting_solutions: must be a list")
    starts, kind = list(starts), problem.WhichOneof("kind")
    named = getattr(problem, kind) if kind in ("formula", "external") else None
    if named and len(starts) * sum(map(_length, named.variables)) > _MOST_NUMBERS:
        raise invalid("starting_solutions", f"have more than {_MOST_NUMBERS:,} values in all")
    return [_read_start(start, named, f"starting_solutions[{i}]") for i, start in enumerate(starts)]


def _read_start(start: Start, named: pb.ExternalProblem | None, path: str) -> pb.StartingSolution:
    if isinstance(start, EarlierSolution):
        start = _document(start, named)
    if not (named and isinstance(start, Mapping)):
        return read_document(start, pb.StartingSolution(), path)
    start = dict(start)
    variables = start.pop(key_for(start, "variables"), None)
    for part in ("objectives", "constraints"):
        if isinstance(values := start.get(key := key_for(start, part)), Mapping):
            start[key] = in_order(values, [x.name for x in getattr(named, part)], f"{path}.{part}")
    message = read_document(start, pb.StartingSolution(), path)
    if variables is not None:
        message.variables.extend(_design(variables, named.variables, f"{path}.variables"))
    return message


def _document(solution: EarlierSolution, named: pb.ExternalProblem | None) -> dict[str, Any]:
    if not named:
        return {"label": solution.id, "variables": list(solution.variables.values())}
    variables = _gathered(solution.variables, named.variables)
    # By label where possible, since the rows of a sheet may have been sorted since.
    labelled = getattr(solution, "labelled", {})
    variables |= {
        v.name: labelled[v.name] for v in named.variables if v.labels and v.name in labelled
    }
    document = {"label": solution.id, "variables": variables}
    if not isinstance(named, pb.ExternalProblem):
        return document
    # An earlier run's evaluation may have failed, or have no result yet.
    parts = ("objectives", "constraints", "failure", "attributes")
    return document | {part: getattr(solution, part, None) or None for part in parts}


def _is_array(variable: pb.Variable) -> bool:
    return variable.HasField("count") or variable.HasField("permutation")


def _length(variable: pb.Variable) -> int:
    return max(variable.permutation.size, variable.count, 1)


def _gathered(values: Mapping[str, Any], declared: Sequence[pb.Variable]) -> dict[str, Any]:
    """`values`, with elements such as "w[0]" and "w[1]" gathered into a list under "w"."""
    values = dict(values)
    for variable in filter(_is_array, declared):
        if f"{variable.name}[0]" in values and variable.name not in values:
            names = (f"{variable.name}[{i}]" for i in range(_length(variable)))
            values[variable.name] = [values.pop(name, None) for name in names]
    return values


def _design(values: Any, declared: Sequence[pb.Variable], path: str) -> list[float]:
    """From values by name, or a list with one for each variable or one for each element."""
    if isinstance(values, Mapping):
        optional = {v.name for v in declared if v.active_if}
        names = [v.name for v in declared]
        values = in_order(_gathered(values, declared), names, path, optional=optional)
    elif not is_list(values := as_list(values)):
        raise invalid(path, "must be a table of names and values, or a list")
    elif not any(is_list(value) or isinstance(value, Mapping) for value in values):
        if len(values) != sum(map(_length, declared)):  # The server says how many it needs.
            return [read_number(value, False, f"{path}[{i}]") for i, value in enumerate(values)]
        rest = iter(values)
        return [x for v in declared for x in _encoded(v, islice(rest, _length(v)), path)]
    elif len(values) != len(declared):
        raise invalid(path, f"has {len(values)} entries for {len(declared)} variables")
    return [x for pair in zip(declared, values, strict=True) for x in _elements(*pair, path)]


def _elements(variable: pb.Variable, value: Any, path: str) -> list[float]:
    if not _is_array(variable) or (value is None and variable.active_if):
        return _encoded(variable, [value], path) * _length(variable)
    if hasattr(value, "axes") and all(isinstance(label, str) for label in value.axes[0]):
        value = value.to_dict() if value.ndim == 1 and variable.labels else value  # A Series.
    if isinstance(value, Mapping) and variable.labels and not variable.HasField("permutation"):
        # A label that is left out has 0, if the domain has it.
        rest = _resting_value(variable)
        may_lack = variable.active_if or (rest == 0 and not variable.HasField("categorical"))
        optional = set(variable.labels if may_lack else ())
        found = in_order(value, variable.labels[:], f"{path}.{variable.name}", optional=optional)
        given = iter(_encoded(variable, (item for item in found if item is not None), path))
        return [rest if item is None else next(given) for item in found]
    rows = as_list(value) if is_list(value) else []
    items = [item for row in rows for item in (as_list(row) if is_list(row) else [row])]
    if len(items) != _length(variable):
        found_count = f", not {len(items)}" * bool(items)
        raise invalid(
            path, f'"{variable.name}" needs a list of {_length(variable)} values{found_count}'
        )
    return _encoded(variable, items, path)


def _encoded(variable: pb.Variable, values: Iterable[Any], path: str) -> list[float]:
    names = variable.labels if variable.HasField("permutation") else variable.categorical.choices
    indices = {name: index for index, name in enumerate(names)}
    return [_number(variable, indices, value, path) for value in values]


def _number(variable: pb.Variable, indices: Mapping[str, int], value: Any, path: str) -> float:
    """The value as the API takes it: a choice or an item becomes its index, and a bool 0 or 1."""
    if value is None and variable.active_if:
        return _resting_value(variable)
    is_item = variable.HasField("permutation")
    if str(value) in indices and (isinstance(value, str) or not is_item):
        return indices[str(value)]
    if indices and isinstance(value, str):
        lacks = f'"{variable.name}" has no {"item" if is_item else "choice"} {quoted(value)}'
        raise InvalidInputError(f"{path}: {lacks}{hint(value, indices)}")
    if variable.HasField("binary") and isinstance(as_list(value), bool):
        return int(value)
    return read_number(value, False, f"{path}.{variable.name}")


def _resting_value(variable: pb.Variable) -> float:
    """The value of an inactive variable: the one that is nearest to 0, or the first choice."""
    if variable.ordinal.values:
        return min(variable.ordinal.values, key=abs)
    domain = variable.real if variable.HasField("real") else variable.integer
    nearest = min(max(0, domain.lower), domain.upper)
    steps = (nearest - domain.lower) / domain.step if domain.step > 0 else math.nan
    if not math.isfinite(steps):
        return nearest
    value = domain.lower + round(steps) * domain.step
    return value if value <= domain.upper else value - domain.step
