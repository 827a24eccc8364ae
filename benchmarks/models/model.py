"""A model: the problem as bcemo is given it, and an evaluation that owes nothing to bcemo."""

import functools
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from benchmarks.models.tastes import Floats, Taste, drawn_taste

TOLERANCE = 1e-6  # Of a constraint, relative to its larger side or to 1.
TRUTHS = Path(__file__).parent / "truths"
Sides = tuple[ArrayLike, ArrayLike]


class Evaluation:
    """Of n designs. Each constraint is a left and a right side, which broadcast to (n, ...)."""

    def __init__(
        self,
        objectives: Sequence[Floats],
        at_most: Sequence[Sides] = (),
        equal: Sequence[Sides] = (),
    ) -> None:
        self.objectives = np.stack(objectives, axis=1)
        count = len(self.objectives)
        pairs = [np.reshape(np.broadcast_arrays(*s), (2, count, -1)) for s in (*at_most, *equal)]
        self._sides = np.concatenate([np.empty((2, count, 0)), *pairs], axis=2)
        self.excess = self._sides[0] - self._sides[1]
        inequality_count = sum(pair.shape[2] for pair in pairs[: len(at_most)])
        self.is_equality = np.arange(self.excess.shape[1]) >= inequality_count

    def sizes(self) -> Floats:
        return np.abs(self._sides).max(axis=0).clip(1)

    def violations(self, equality_tolerance: float = TOLERANCE) -> Floats:
        """(n, constraints), relative. Above 0 where one is broken by more than its tolerance."""
        excess = self.excess / self.sizes()
        return np.where(self.is_equality, np.abs(excess) - equality_tolerance, excess - TOLERANCE)

    def feasible(self, equality_tolerance: float = TOLERANCE) -> NDArray[np.bool_]:
        return (self.violations(equality_tolerance) <= 0).all(axis=1)


class Column(NamedTuple):
    """One number of a design. `levels` lists its values, unless it is continuous."""

    kind: str
    lower: float
    upper: float
    levels: Floats | None = None
    log: bool = False

    def allows(self, value: float) -> bool:
        if self.levels is None:
            return self.lower <= value <= self.upper
        return bool(np.isclose(self.levels, value, rtol=1e-9, atol=0).any())


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    document: dict[str, Any]
    # Of designs (n, columns). Solvers take slopes from it with complex steps.
    evaluate: Callable[[Floats], Evaluation]
    solver: Callable[["Model", Taste], Floats]  # Gives the best design for a taste.

    @functools.cached_property
    def columns(self) -> list[Column]:
        variables = self.document["formula"]["variables"]
        return [column for variable in variables for column in columns_of(variable)]

    @functools.cached_property
    def signs(self) -> Floats:
        """1 for each objective that is minimised, and -1 for each that is maximised."""
        objectives = self.document["formula"]["objectives"]
        return np.array([1.0 if o["direction"] == "minimize" else -1.0 for o in objectives])

    def bounds(self) -> Floats:
        return np.array([(column.lower, column.upper) for column in self.columns], float).T

    def random_designs(self, count: int, rng: np.random.Generator) -> Floats:
        """Within the variables' domains, but seldom feasible."""
        designs = rng.uniform(*self.bounds(), (count, len(self.columns)))
        order = [column.kind == "permutation" for column in self.columns]
        designs[:, order] = designs[:, order].argsort(axis=1)
        for place, column in enumerate(self.columns):
            if column.levels is not None and not order[place]:
                designs[:, place] = rng.choice(column.levels, count)
        return designs

    def allows(self, design: Floats) -> bool:
        """Whether every variable is in its domain and every constraint is met."""
        pairs = list(zip(self.columns, design, strict=True))
        order = [value for column, value in pairs if column.kind == "permutation"]
        return (
            all(column.allows(value) for column, value in pairs)
            and len(set(order)) == len(order)
            and bool(self.evaluate(design[None]).feasible()[0])
        )

    def taste(self, number: int) -> Taste:
        """Tastes 0 and 1 are linear, and 2 and 3 concave."""
        truth = json.loads((TRUTHS / f"{self.name}.json").read_text())
        taste = drawn_taste(self.name, number, np.array(truth["ideal"]), np.array(truth["nadir"]))
        return taste._replace(least=truth["least"][number], range=truth["range"][number])


def columns_of(variable: dict[str, Any]) -> list[Column]:
    kind = next(key for key, value in variable.items() if isinstance(value, dict))
    domain = variable[kind]
    levels = _levels(kind, domain)
    bounds = (domain["lower"], domain["upper"]) if levels is None else (levels[0], levels[-1])
    column = Column(kind, *bounds, levels, domain.get("log", False))
    return [column] * domain.get("size", variable.get("count", 1))


def _levels(kind: str, domain: dict[str, Any]) -> Floats | None:
    if kind == "ordinal":
        return np.sort(np.array(domain["values"], float))
    if kind == "real" and "step" not in domain:
        return None
    if "lower" in domain:
        step = domain.get("step", 1)
        return np.arange(domain["lower"], domain["upper"] + step / 2, step, dtype=float)
    return np.arange(domain.get("size") or len(domain.get("choices", (0, 1))), dtype=float)
