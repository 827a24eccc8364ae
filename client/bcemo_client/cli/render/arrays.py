"""Arrays and orderings in few words: the non-zero values by name, or a tour as its stops."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from bcemo_client.models.run_info import RunInfo
from bcemo_client.models.solution import Solution
from bcemo_client.models.variables import Array, Definition, Variable, VariableValue
from bcemo_formats.numbers import brief, single


@dataclass(frozen=True)
class Listing:
    title: str
    entries: Sequence[str]
    kind: Literal["amounts", "names", "order"] = "amounts"

    def text(self, most: int | None) -> str:
        separator = " \N{RIGHTWARDS ARROW} " if self.kind == "order" else ", "
        listed = separator.join(self.entries[:most]) or "none"
        more = len(self.entries) - len(self.entries[:most])
        return f"{listed} and {more:,} more" if more else listed


def listings(solution: Solution, run: RunInfo) -> list[Listing]:
    """One for each array of variables, and then for each that is a shown definition."""
    if not solution.arrays:  # A solution in an answer from an earlier run has only objectives.
        return []
    return [
        *(_listing(array, array.part_of(run.variables), solution) for array in run.variable_arrays),
        *(_listing(a, a.part_of(run.definitions), solution) for a in run.definition_arrays),
    ]


def differences_first(options: Sequence[Listing]) -> list[Listing]:
    """Cut short, the lists of several options would otherwise tend to look the same."""
    shared = set.intersection(*(set(listing.entries) for listing in options))
    return [replace(o, entries=sorted(o.entries, key=shared.__contains__)) for o in options]


def title(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit else name


def _listing(
    array: Array, elements: Sequence[Variable | Definition], solution: Solution
) -> Listing:
    values, first = solution.arrays[array.name], elements[0]
    if array.is_permutation:
        stops = solution.labelled.get(array.name, values)
        return Listing(array.name, list(map(str, stops)), "order")
    names, inactive = array.labels or [element.name for element in elements], set(solution.inactive)
    active = [
        (name, value)
        for name, value, element in zip(names, values, elements, strict=True)
        if element.name not in inactive
    ]
    is_binary = isinstance(first, Variable) and first.kind == "binary"
    write = single if isinstance(first, Variable) else brief
    entries = _entries(active, is_binary, write) if active else ["not used"]
    has_names = is_binary or isinstance(values[0], str)
    return Listing(title(array.name, first.unit), entries, "names" if has_names else "amounts")


def _entries(
    values: Sequence[tuple[str, VariableValue]], is_binary: bool, write: Callable[[float], str]
) -> list[str]:
    if is_binary:
        return [name for name, value in values if value]
    if isinstance(values[0][1], str):
        return [f"{name}: {choice}" for name, choice in values]
    numbers = [(name, float(value)) for name, value in values if value]
    numbers.sort(key=lambda pair: 0 if math.isnan(pair[1]) else -abs(pair[1]))
    return [f"{name}: {write(number)}" for name, number in numbers]
