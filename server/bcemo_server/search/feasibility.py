"""How far solutions are from meeting the problem's constraints and the person's limits."""

import numpy as np
from msgspec import Struct

from bcemo_server.arrays import Floats, Mask
from bcemo_server.search.population import Solutions

_SLACK = 1e-15


class Bounds(Struct, frozen=True):
    """For each column: its bounds (infinite where absent) and the unit of its violation."""

    lower: Floats
    upper: Floats
    units: Floats

    @classmethod
    def calibrated(cls, lower: Floats, upper: Floats, sample: Floats, discrete: bool) -> "Bounds":
        """Measures violations against the typical spread of `sample` (count, constraints).

        Otherwise a constraint near 1e9 would hide one near 1e-6 until it was met.
        A `discrete` problem cannot edge up to a bound, so its bounds allow for rounding: 0.1 + 0.2
        meets an upper bound of 0.3. A whole number past a bound never does.
        """
        units = np.ones(len(lower))
        if sample.size:
            quartiles = np.quantile(sample / 2, [0.25, 0.75], axis=0, method="nearest")
            spreads = quartiles[1] - quartiles[0]
            sizes = np.abs(sample).max(axis=0)
            units = np.where(spreads > 0, spreads, np.where(sizes > 0, sizes, 1.0))
        below, above = (
            np.minimum(_SLACK * np.abs(bound) + _SLACK * 8 * units, 0.25) * discrete
            for bound in (lower, upper)
        )
        return cls(lower - below, upper + above, units)

    def violations(self, values: Floats) -> Floats:
        """(count, columns): 0 where a value is within its bounds, and positive where it is not."""
        with np.errstate(over="ignore"):
            excess = np.maximum(self.lower - values, values - self.upper)
            return np.where(excess > 0, np.clip(excess / self.units, 1e-300, 1e300), 0.0)


class Feasibility(Struct, frozen=True):
    constraints: Bounds
    limits: Bounds | None = None  # On the objectives.

    def violations(self, solutions: Solutions) -> tuple[Floats, Floats]:
        """Of the constraints, and of the limits."""
        of_constraints = self.constraints.violations(solutions.constraints)
        if self.limits is None:
            return of_constraints, solutions.objectives[:, :0]
        return of_constraints, self.limits.violations(solutions.objectives)

    def is_unconstrained(self) -> bool:
        return self.limits is None and not len(self.constraints.units)

    def met_by(self, solutions: Solutions) -> Mask:
        return np.asarray(~np.hstack(self.violations(solutions)).any(axis=1))
