"""What "better" means for each objective."""

import functools
import math
from typing import Protocol

import numpy as np

from bcemo_server.arrays import Floats, Indices
from bcemo_server.problems.schema import Objective, ProblemSchema

# A distance is rounded to this many of its target's digits, so that 61.4 and 61.6 are equally near
# 61.5. A float holds nearly 16.
_DISTANCE_DIGITS = 13


class Criterion(Protocol):
    def costs(self, values: Floats) -> Floats:
        """One objective's raw values as costs: lower is better, and a failure's NaN stays NaN.

        Several values may have one cost, since nothing turns a cost back into a value. A cost is in
        the objective's own unit, in which exchange rates are told.
        """


class LowerIsBetter:
    def costs(self, values: Floats) -> Floats:
        return values


class HigherIsBetter:
    def costs(self, values: Floats) -> Floats:
        return -values


class NearerIsBetter:
    def __init__(self, target: float) -> None:
        self._target = target
        self._decimals = _DISTANCE_DIGITS - math.ceil(math.log10(abs(target))) if target else None

    def costs(self, values: Floats) -> Floats:
        distances = np.abs(values - self._target)
        if self._decimals is None:
            return distances
        with np.errstate(all="ignore"):
            rounded = distances.round(self._decimals)
        return np.where(np.isfinite(rounded), rounded, distances)


class WithGaps:
    """For a table that keeps gaps, where NaN is no failure but counts as `gap_value`."""

    def __init__(self, criterion: Criterion, gap_value: float) -> None:
        self._criterion, self._gap_value = criterion, gap_value

    def costs(self, values: Floats) -> Floats:
        return self._criterion.costs(np.where(np.isnan(values), self._gap_value, values))


def criterion_of(objective: Objective) -> Criterion:
    criterion: Criterion = HigherIsBetter() if objective.maximize else LowerIsBetter()
    if objective.target is not None:
        criterion = NearerIsBetter(objective.target)
    return criterion if objective.gap_value is None else WithGaps(criterion, objective.gap_value)


class Criteria:
    """Those of all of a problem's objectives."""

    def __init__(self, schema: ProblemSchema) -> None:
        criteria = list(map(criterion_of, schema.objectives))
        self.objectives = schema.objectives
        # This runs for every generation, so columns that would stay as they are are skipped.
        self._changing = [
            pair for pair in enumerate(criteria) if type(pair[1]) is not LowerIsBetter
        ]

    def __len__(self) -> int:
        return len(self.objectives)

    def costs(self, values: Floats) -> Floats:
        """`values` has a column for each objective."""
        costs = values.copy("K")
        for column, criterion in self._changing:
            costs[:, column] = criterion.costs(values[:, column])
        return costs

    def slopes(self, values: Floats) -> Floats:
        """Of each cost in its raw value, at one solution's `values`: 1 or -1, or 0 on a target."""
        signs = np.array([-1.0 if objective.maximize else 1.0 for objective in self.objectives])
        signs[self.targeted] = np.sign(values[self.targeted] - self.targets)
        return signs

    @functools.cached_property
    def targeted(self) -> Indices:
        """The objectives that have a target."""
        return np.flatnonzero([objective.target is not None for objective in self.objectives])

    @functools.cached_property
    def targets(self) -> Floats:
        """Of those that have one."""
        return np.array([self.objectives[i].target for i in self.targeted], np.float64)

    def without_gaps(self, values: Floats) -> Floats:
        """With each gap as the value that it counts as."""
        gap_values = np.array([objective.gap_value for objective in self.objectives], np.float64)
        return np.where(np.isnan(values), gap_values, values)
