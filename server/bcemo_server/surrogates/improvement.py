"""What evaluating a design is worth: its expected improvement, if it proves feasible."""

import math
from collections.abc import Callable

import numpy as np
import scipy

from bcemo_server.arrays import Floats
from bcemo_server.search.feasibility import Feasibility
from bcemo_server.search.population import Solutions
from bcemo_server.surrogates.emulator import Emulator

# Costs (solutions, objectives) to values (solutions, tastes), higher being better.
Tastes = Callable[[Floats], Floats]

# The power of the chance of success, since a failure also teaches nothing about the objectives.
# It grows with each failure in a row, so that only a broken simulator pauses a run.
_CAUTION = 3
_LEAST_DOUBT = 1e-6  # Of a value's range. Values have single precision, so less is rounding error.
_LOWEST_SCORE = -6  # In standard deviations. Below it, improvement is as good as nil,
_FAINT = 1e-12  # and only this much of a slope is left, to lead towards where there is some.


class Improvement:
    """Each taste compares with its own best so far, as a share of its own range over `front`."""

    def __init__(
        self,
        emulator: Emulator,
        tastes: Tastes,
        evaluated: Solutions,
        front: Floats,
        feasibility: Feasibility,
    ) -> None:
        self._emulator, self._tastes = emulator, tastes
        ranges = np.ptp(tastes(front if len(front) > 1 else evaluated.objectives), axis=0)
        self._ranges = np.where(ranges > 0, ranges, 1)
        counted = evaluated.joined(emulator.predicted(emulator.history.pending_designs()))
        values, is_feasible = self._values(counted.objectives), feasibility.met_by(counted)
        self._best = (
            values[is_feasible].max(axis=0) if is_feasible.any() else values.min(axis=0) - 1
        )
        count = len(emulator.criteria)
        # Sigma points: each objective in turn, to either side of its prediction.
        self._offsets = math.sqrt(count) * np.concatenate((np.eye(count), -np.eye(count)))[:, None]
        self._noise = emulator.is_noisy * [one.noise for one in emulator.processes[:count]]
        self._caution = _CAUTION * (1 + emulator.history.failures_in_a_row())
        self._lower, self._upper = self._warped_bounds(feasibility)

    def log_gains(self, boldness: float, designs: Floats) -> Floats:
        """(designs,). `boldness` multiplies the doubt, which makes unknown designs attract."""
        basis, count = self._emulator.basis(designs), len(self._noise)
        means, deviations = self._emulator.predict(basis)
        daring = max(boldness, 1)
        margins = np.stack((means - self._lower, self._upper - means)) / (daring * deviations)
        is_bound = np.isfinite([self._lower, self._upper])
        log_chances = scipy.special.log_ndtr(margins.transpose(1, 0, 2)[:, is_bound]).sum(axis=1)
        caution = self._caution / min(daring, _CAUTION)
        log_chances += caution * self._emulator.log_success_chances(basis)
        # One noisy result moves an estimate by only part of its doubt.
        moves = np.square(deviations[:, :count]) / np.hypot(deviations[:, :count], self._noise)
        gains: Floats = np.log(self._gains(means[:, :count], boldness * moves)) + log_chances
        return gains

    def _gains(self, means: Floats, moves: Floats) -> Floats:
        raw = self._emulator.raw(means + self._offsets * moves)
        costs = self._emulator.criteria.costs(raw.reshape(-1, raw.shape[2]))
        values = self._values(costs).reshape(*raw.shape[:2], -1)
        doubts = values.std(axis=0) + _LEAST_DOUBT
        scores = (values.mean(axis=0) - self._best) / doubts
        near = np.maximum(scores, _LOWEST_SCORE)
        gains = near * scipy.special.ndtr(near) + np.exp(-np.square(near) / 2) / math.sqrt(math.tau)
        gains = doubts * np.where(
            scores > _LOWEST_SCORE, gains, _FAINT / np.square(scores - near - 1)
        )
        return np.asarray(gains.mean(axis=1))

    def _values(self, costs: Floats) -> Floats:
        return self._tastes(costs) / self._ranges

    def _warped_bounds(self, feasibility: Feasibility) -> Floats:
        """(2, outcomes), of the limits and then the constraints."""
        limits, constraints = feasibility.limits, feasibility.constraints
        unlimited = np.tile([[-np.inf], [np.inf]], len(self._noise))
        bounds = np.hstack(
            (
                (limits.lower, limits.upper) if limits else unlimited,
                (constraints.lower, constraints.upper),
            )
        )
        pairs = zip(self._emulator.processes, bounds.T, strict=True)
        return np.transpose([process.warp.applied(ends) for process, ends in pairs])
