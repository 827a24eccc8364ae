"""Solutions as a few arrays with one row each."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct

from bcemo_server.arrays import Floats, Indices, are_alike, farthest_first, row_keys
from bcemo_server.problems.criteria import Criteria
from bcemo_server.problems.problem import Problem
from bcemo_server.search.duplicates import canonical_order, novel_rows


class Estimates(NamedTuple):
    """How well solutions' raw objectives are known. Equal ends mean that one is exact."""

    lows: Floats  # (solutions, objectives); NaN if the range is unknown
    highs: Floats
    measurement_counts: Indices  # (solutions,); 0 for a design that is only predicted


class Solutions(Struct, frozen=True, omit_defaults=True):
    variables: Floats  # (solutions, variables)
    objectives: Floats  # (solutions, objectives), as costs: lower is better
    constraints: Floats  # (solutions, constraints)
    raw_objectives: Floats  # (solutions, objectives), as people see them
    estimates: Estimates | None = None  # Only under the surrogate strategy.

    @staticmethod
    def of(designs: Floats, values: Floats, criteria: Criteria) -> "Solutions":
        """`values` has the raw objectives, then the constraints."""
        raw, constraints = values[:, : len(criteria)], values[:, len(criteria) :]
        return Solutions(designs, criteria.costs(raw), constraints, raw)

    def __len__(self) -> int:
        return len(self.variables)

    def take(self, rows: Indices) -> "Solutions":
        return Solutions(
            self.variables.take(rows, axis=0),
            self.objectives.take(rows, axis=0),
            self.constraints.take(rows, axis=0),
            self.raw_objectives.take(rows, axis=0),
            self.estimates and Estimates._make(part.take(rows, axis=0) for part in self.estimates),
        )

    def joined(self, other: "Solutions") -> "Solutions":
        variables = np.concatenate((self.variables, other.variables))
        constraints = variables[:, :0]  # Most searches have none, and a view costs less to make.
        if self.constraints.shape[1]:
            constraints = np.concatenate((self.constraints, other.constraints))
        estimates = None
        if self.estimates or other.estimates:
            parts = zip(self.known_estimates(), other.known_estimates(), strict=True)
            estimates = Estimates._make(map(np.concatenate, parts))
        return Solutions(
            variables,
            np.concatenate((self.objectives, other.objectives)),
            constraints,
            np.concatenate((self.raw_objectives, other.raw_objectives)),
            estimates,
        )

    def known_estimates(self) -> Estimates:
        raw = self.raw_objectives
        return self.estimates or Estimates(raw, raw, np.ones(len(raw), np.intp))

    def union(self, other: "Solutions") -> "Solutions":
        """These solutions, then those of `other` whose designs are new."""
        return self.joined(other.other_than(self))

    def other_than(self, known: "Solutions") -> "Solutions":
        """Those of these solutions whose designs are new."""
        rows = novel_rows(self.variables, known.variables)
        return self if rows is None else self.take(rows)

    def rows_of(self, wanted: "Solutions") -> Indices:
        """(wanted,): where each one's design is among these, or -1."""
        likely = np.flatnonzero(np.isin(self.variables[:, 0], wanted.variables[:, 0]))
        rows = dict(zip(row_keys(self.variables[likely]), likely.tolist(), strict=True))
        return np.array([rows.get(key, -1) for key in row_keys(wanted.variables)], np.intp)

    def holds(self, wanted: "Solutions") -> bool:
        """Whether all of `wanted` are among these, with the same raw values."""
        if ((rows := self.rows_of(wanted)) < 0).any():
            return False
        return bool(are_alike(self.raw_objectives[rows], wanted.raw_objectives).all())

    def distinct(self) -> "Solutions":
        """The first of each group of solutions with equal objectives."""
        order = canonical_order(self.objectives)
        ordered, is_first = self.objectives.take(order, axis=0), np.ones(len(order), np.bool_)
        is_first[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
        return self.take(np.sort(order[is_first]))

    def width(self) -> int:
        """How many variables, objectives and constraints one solution has."""
        return int(self.variables.shape[1] + self.objectives.shape[1] + self.constraints.shape[1])

    def head(self, count: int) -> "Solutions":
        return self.take(np.arange(min(len(self), count)))

    def spread(self, count: int) -> "Solutions":
        """Up to `count` solutions that are far apart in objective space."""
        return self.take(farthest_first(self.objectives, count))

    def finite(self) -> "Solutions":
        """The solutions whose evaluation did not fail."""
        finite = np.isfinite(self.objectives)
        if self.constraints.size:
            finite = np.concatenate((finite, np.isfinite(self.constraints)), axis=1)
        if np.count_nonzero(finite) == finite.size:
            return self
        return self.take(np.flatnonzero(finite.all(axis=1)))


class Population(Struct, frozen=True):
    """Solutions in selection order, best first, so the feasible ones lead."""

    solutions: Solutions
    fronts: Indices  # (solutions,): each one's non-domination rank, from 0
    feasible_count: int

    def __len__(self) -> int:
        return len(self.fronts)

    def best_front(self) -> Solutions:
        """The feasible, non-dominated solutions."""
        return self.solutions.take(np.flatnonzero(self.fronts[: self.feasible_count] == 0))


def evaluated(problem: Problem, designs: Floats, criteria: Criteria) -> Solutions:
    """Those of `designs` that did not fail."""
    objectives, constraints = problem.evaluate(designs)
    return Solutions(designs, criteria.costs(objectives), constraints, objectives).finite()
