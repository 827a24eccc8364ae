"""The parts of a formula: each is a node, and what else the language needs to know about it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from bcemo_server.arrays import Floats
from bcemo_server.errors import quoted
from bcemo_server.problems.formula.graph import Constant, Node, Shape


class MisuseError(Exception):
    """A mistake in a formula, to which the parser adds the column."""

    def __init__(self, complaint: str, advice: str = "", reason: str = "INVALID_FORMULA") -> None:
        super().__init__(complaint, advice and f"; {advice}", reason)


class Source(NamedTuple):
    """The variable, or the array of variables, whose values a term holds."""

    name: str
    lower: float
    upper: float
    is_whole: bool
    choices: Mapping[str, int]  # The index of each. Variables with the same choices share this.
    offset: float = 0  # What has been added to them.


class Comparison(NamedTuple):
    left: Node
    operator: str
    right: Node


class Term(NamedTuple):
    node: Node
    source: Source | None = None
    is_test: bool = False
    comparisons: tuple[Comparison, ...] = ()  # If it is true just when all of these are.
    conjuncts: tuple["Term", ...] = ()  # If it is comparisons that `and` joins: each of them.

    @property
    def shape(self) -> Shape:
        return self.node.shape

    @property
    def choices(self) -> Mapping[str, int] | None:
        return (self.source.choices or None) if self.source else None

    @property
    def fixed(self) -> Floats | None:
        """Its value, if that depends on no variable."""
        return self.node.value[..., 0] if isinstance(self.node, Constant) else None

    def number(self) -> Node:
        """Its node, for arithmetic, in which a categorical variable's index must never be used."""
        if self.source and self.source.choices:
            name, choice = self.source.name, next(iter(self.source.choices))
            advice = f"test it, as in ({name} == {quoted(choice)}), or use it as an index"
            raise MisuseError(f"{quoted(name)} is categorical", advice)
        return self.node

    def whole_numbers(self, what: str) -> list[int]:
        """Its elements, as something that must be known before any design is."""
        if (values := self.fixed) is None:
            raise MisuseError(f"{what} cannot depend on a variable")
        if (wrong := values[~(np.isfinite(values) & (values == np.floor(values)))]).size:
            raise MisuseError(f"{what} must be a whole number, not {wrong[0]:g},")
        return list(map(int, values.flat))

    def whole_number(self, what: str) -> int:
        if self.shape:
            raise MisuseError(f"{what} must be a single number, not of shape {self.shape},")
        return self.whole_numbers(what)[0]

    def moved(self, node: Node) -> "Term":
        """The term for a node whose elements are taken from this one's."""
        return Term(node, self.source, self.is_test)


def constant(value: float | Floats) -> Constant:
    values = np.asarray(value, np.float64)
    return Constant(values.shape, (), values[..., None])
