"""A run's variables and shown definitions, and the arrays that they make up."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Literal, Self, TypeVar, cast

from bcemo.v1 import problem_pb2, run_pb2
from bcemo_formats.exports.elements import decoded

Kind = Literal["real", "integer", "binary", "categorical", "ordinal"]
VariableValue = float | int | str
# An array's values by label, with None for an inactive one; or a permutation's labels in order.
Labelled = dict[str, VariableValue | None] | list[str]
Item = TypeVar("Item")


@dataclass(frozen=True)
class Variable:
    """One variable, or one element of an array, such as "w[0]". A permutation's are integers."""

    name: str
    unit: str
    kind: Kind
    choices: tuple[str, ...]
    bounds: tuple[float, float] | None  # Of a real or integer variable, as are `log` and `step`.
    log: bool = False
    step: float | None = None
    values: tuple[float, ...] = ()  # Of an ordinal.

    @classmethod
    def from_message(cls, message: problem_pb2.Variable) -> Self:
        kind = cast(Kind, message.WhichOneof("domain") or "real")
        domain = message.real if kind == "real" else message.integer
        return cls(
            message.name,
            message.unit,
            kind,
            tuple(message.categorical.choices),
            (domain.lower, domain.upper) if kind in ("real", "integer") else None,
            domain.log,
            domain.step or None,
            tuple(message.ordinal.values),
        )

    def decode(self, number: float) -> VariableValue:
        """The value that the API's number stands for: a float, an int or a choice's name."""
        return decoded(self, number)


@dataclass(frozen=True)
class Definition:
    """A definition that is marked `show`, or one element of it."""

    name: str
    unit: str


@dataclass(frozen=True)
class Array:
    """Consecutive variables, or definitions, that were declared as one."""

    name: str
    start: int
    count: int
    labels: tuple[str, ...]  # Empty, or one for each element; a permutation's name its items.
    is_permutation: bool

    @classmethod
    def from_message(cls, message: run_pb2.Array) -> Self:
        labels = tuple(message.labels)
        return cls(message.name, message.start, message.count, labels, message.permutation)

    def part_of(self, elements: Sequence[Item]) -> list[Item]:
        """This array's part of a list with an entry for each variable, or each definition."""
        return list(elements[self.start : self.start + self.count])

    def by_label(self, values: Sequence[VariableValue], inactive: Container[int] = ()) -> Labelled:
        """`values` are the array's own, and `inactive` holds places among all the variables."""
        if self.is_permutation:
            return [self.labels[int(item)] for item in values]
        pairs = enumerate(zip(self.labels, values, strict=True), self.start)
        return {label: None if place in inactive else value for place, (label, value) in pairs}


def as_declared(elements: Sequence[Item], arrays: Sequence[Array]) -> list[Item | Array]:
    """`elements`, with each array in the place of its own."""
    declared: list[Item | Array] = list(elements)
    for array in sorted(arrays, key=lambda array: -array.start):
        declared[array.start : array.start + array.count] = [array]
    return declared
