"""Objectives, and the limits on them. Where a grade is meant, its word may stand for its index."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from bcemo.v1 import problem_pb2, run_pb2
from bcemo_formats import criteria

# An objective's value as a caller may give it: a number, a grade's word, or None for a gap.
Value = float | str | None


@dataclass(frozen=True)
class Objective:
    name: str
    unit: str
    maximize: bool  # True with grades, and False with a target.
    target: float | None = None
    grades: tuple[str, ...] = ()  # The worst first. A solution's value is an index of these.
    noisy: bool = False

    @classmethod
    def from_message(cls, message: problem_pb2.Objective) -> Self:
        return cls(
            message.name,
            message.unit,
            message.direction == problem_pb2.DIRECTION_MAXIMIZE,
            message.target if message.HasField("target") else None,
            tuple(message.grades),
            noisy=message.noisy,
        )

    def cost(self, value: float) -> float:
        """A number by which to compare values, where lower is better. A gap's is NaN."""
        if self.target is not None:
            return abs(value - self.target)
        return -value if self.maximize else value

    def number(self, value: Value) -> float:
        """The value as messages have it."""
        return criteria.read_value(self.name, self.grades, value, self.name)

    def text(self, value: float) -> str:
        """The value in full, as a person would write it."""
        if math.isnan(value):
            return criteria.GAP
        return self.grades[int(value)] if self.grades else f"{value:.12g}"


@dataclass(frozen=True)
class Limit:
    """The acceptable values of an objective, such as Limit(upper=1680) or Limit(lower="Good")."""

    lower: float | str | None = None
    upper: float | str | None = None

    @classmethod
    def from_message(cls, message: run_pb2.Limit, objective: Objective) -> Self:
        return cls(
            criteria.cell(objective, message.lower) if message.HasField("lower") else None,
            criteria.cell(objective, message.upper) if message.HasField("upper") else None,
        )

    def __str__(self) -> str:
        lower, upper = (
            end if end is None or isinstance(end, str) else f"{end:.12g}"
            for end in (self.lower, self.upper)
        )
        if lower and lower == upper:
            return f"exactly {lower}"
        ends = (("at least", lower), ("at most", upper))
        return " and ".join(f"{words} {end}" for words, end in ends if end)


def grade_words(values: Mapping[str, float], objectives: Iterable[Objective]) -> dict[str, str]:
    """Of the graded objectives that have no gap in `values`."""
    graded = (objective for objective in objectives if objective.grades)
    return {o.name: o.text(values[o.name]) for o in graded if not math.isnan(values[o.name])}
