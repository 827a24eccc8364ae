"""A simulator: the external problem as bcemo is given it, and the function that a worker runs.

A design is a vector in the order of `Run.variables`, with a categorical as the index of its choice.
Its outcome is the objectives and then the constraints, all NaN where the simulator fails.
"""

import functools
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from benchmarks.models.model import TOLERANCE, Column, columns_of
from benchmarks.models.tastes import Floats
from benchmarks.models.writing import Entry
from benchmarks.simulators.tastes import Taste, drawn_taste

TRUTHS = Path(__file__).parent / "truths"
Bound = tuple[int, float]  # 1 and an upper bound, or -1 and a lower one.


def at_most(bound: float) -> Bound:
    return 1, bound


def at_least(bound: float) -> Bound:
    return -1, bound


@dataclass(frozen=True, eq=False, kw_only=True)
class Simulator:
    name: str
    variables: Sequence[Entry]  # No arrays.
    minimize: Sequence[str]  # These objectives come first.
    maximize: Sequence[str] = ()
    constraints: Mapping[str, Bound] = field(default_factory=dict)
    # From a column of values for each variable to one for each objective and constraint.
    function: Callable[..., Sequence[Floats]]
    # The standard deviation of each measured objective, as a share of its range over the front.
    noise: float = 0
    is_slow: bool = False  # Too slow to be solved for each taste.
    can_fail: bool = False

    @property
    def objectives(self) -> list[str]:
        return [*self.minimize, *self.maximize]

    @property
    def signs(self) -> Floats:
        """1 for each objective that is minimised, and -1 for each that is maximised."""
        return np.r_[np.ones(len(self.minimize)), -np.ones(len(self.maximize))]

    @functools.cached_property
    def columns(self) -> list[Column]:
        return [column for variable in self.variables for column in columns_of(variable)]

    @functools.cached_property
    def truth(self) -> dict[str, Any]:
        return json.loads((TRUTHS / f"{self.name}.json").read_text())

    def document(self, declares_noise: bool = True) -> Entry:
        """For `bcemo_client.Problem`. Evolution refuses objectives that are declared noisy."""
        objectives = [
            {"name": name, "direction": direction, "noisy": declares_noise and self.noise > 0}
            for direction, names in (("minimize", self.minimize), ("maximize", self.maximize))
            for name in names
        ]
        constraints = [
            {"name": name, "upper" if sign > 0 else "lower": bound}
            for name, (sign, bound) in self.constraints.items()
        ]
        parts = {"objectives": objectives, "constraints": constraints}
        return {"external": {"variables": list(self.variables), **parts}}

    def exact(self, designs: ArrayLike) -> Floats:
        """The noise-free outcome of one design, or of each row."""
        designs = np.asarray(designs, float)
        outcomes = np.stack(self.function(*np.atleast_2d(designs).T), axis=1)
        outcomes[np.isnan(outcomes).any(axis=1)] = np.nan
        return outcomes if designs.ndim == 2 else outcomes[0]

    def measure(self, designs: ArrayLike, rng: Generator) -> Floats:
        """The outcomes as a worker reports them. Only objectives are noisy."""
        outcomes = self.exact(designs)
        objectives = self.objectives_of(outcomes)
        spans = np.abs(np.subtract(self.truth["nadir"], self.truth["ideal"]))
        objectives += self.noise * spans * rng.standard_normal(objectives.shape)
        return outcomes

    def objectives_of(self, outcomes: Floats) -> Floats:
        return outcomes[..., : len(self.objectives)]

    def excesses(self, outcomes: Floats) -> Floats:
        """For each constraint, above 0 if it is broken; relative to its bound, unless that is 0."""
        signs, bounds = np.reshape(list(self.constraints.values()), (-1, 2)).T
        values = outcomes[..., len(self.objectives) :]
        return signs * (values - bounds) / np.where(bounds, np.abs(bounds), 1)

    def is_feasible(self, outcomes: Floats) -> NDArray[np.bool_]:
        return ~np.isnan(outcomes[..., 0]) & (self.excesses(outcomes) <= TOLERANCE).all(axis=-1)

    def from_unit(self, points: Floats) -> Floats:
        """The designs that the rows of `points`, in the unit cube, stand for."""
        return np.stack(list(map(_from_unit, self.columns, points.T)), axis=1)

    def vector(self, design: Mapping[str, Any]) -> Floats:
        """Of a design by name, as the client gives it."""
        return np.array(
            [_number(variable, design[variable["name"]]) for variable in self.variables]
        )

    def taste(self, name: str) -> Taste:
        truth = self.truth
        taste = drawn_taste(self.name, name, np.array(truth["ideal"]), np.array(truth["nadir"]))
        return taste._replace(best=truth[name]["best"], range=truth[name]["range"])

    def regret(self, taste: Taste, design: ArrayLike | None) -> float:
        """From 0 to 1, by the noise-free outcome. It is 1 for no design, or an infeasible one."""
        if design is None or not self.is_feasible(outcome := self.exact(design)):
            return 1.0
        return float(np.clip(taste.shortfall(self.objectives_of(outcome)), 0, 1))


def _from_unit(column: Column, shares: Floats) -> Floats:
    if column.levels is not None and not column.log:
        count = len(column.levels)
        return column.levels[np.minimum(shares * count, count - 1).astype(int)]
    if column.log:
        values = column.lower * (column.upper / column.lower) ** shares
    else:
        values = column.lower + (column.upper - column.lower) * shares
    return (values if column.levels is None else values.round()).clip(column.lower, column.upper)


def _number(variable: Entry, value: float | str) -> float:
    return float(
        variable["categorical"]["choices"].index(value) if isinstance(value, str) else value
    )
