"""Distances from targets as SLSQP takes them.

A distance has a kink just where its optimum tends to be. So each becomes one more variable, which
two smooth rows hold at or above it: one for each side of the target.
"""

from typing import NamedTuple, Self

import numpy as np

from bcemo_server.arrays import Floats
from bcemo_server.problems.criteria import Criteria


class Distances(NamedTuple):
    """A point is the distances' changes from `origin`, in `units`. Each is (targets,)."""

    criteria: Criteria
    origin: Floats
    units: Floats

    @classmethod
    def of(cls, criteria: Criteria, outputs: Floats, slopes: Floats) -> Self:
        """In units that make each one as steep as its output, which has these `slopes`."""
        lengths = np.linalg.norm(slopes[criteria.targeted], axis=1)
        origin = np.abs(outputs[criteria.targeted] - criteria.targets)
        return cls(criteria, origin, np.where(lengths > 0, lengths, 1.0))

    def costs(self, point: Floats, outputs: Floats, slopes: Floats) -> tuple[Floats, Floats]:
        """With their slopes, by the variables of the outputs' `slopes` and then by the point."""
        count, targeted = len(self.criteria), self.criteria.targeted
        signs = self.criteria.slopes(outputs[:count])
        signs[targeted] = 0
        costs = signs * outputs[:count]
        costs[targeted] = self.origin + point * self.units
        own = np.eye(count)[:, targeted] * self.units
        return costs, np.hstack((signs[:, None] * slopes[:count], own))

    def rows(self, point: Floats, outputs: Floats, slopes: Floats) -> tuple[Floats, Floats]:
        """What must be at least 0, with slopes as for `costs`."""
        targeted, own = self.criteria.targeted, np.eye(len(point))
        distances = self.origin / self.units + point
        misses = (outputs[targeted] - self.criteria.targets) / self.units
        steepness = slopes[targeted] / self.units[:, None]
        values = np.concatenate((distances - misses, distances + misses))
        return values, np.block([[-steepness, own], [steepness, own]])
