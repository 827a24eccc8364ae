"""How far solutions are from meeting the problem's constraints and the person's limits."""

import numpy as np
from msgspec import Struct

from bcemo_server.arrays import Floats, Mask
from bcemo_server.search.population import Solutions

# The tolerance by which a discrete problem's bounds are widened.
_RELATIVE_TOLERANCE = 1e-15  # As a share of the bound: a few units in its last place.
_UNIT_TOLERANCE = 8e-15  # As a share of the column's unit, for bounds at or near 0.
_MOST_TOLERANCE = 0.25  # Below 1, so that a whole number past a bound never meets it.

# A violation is clipped to these, so that it never underflows to 0 and sums stay finite.
_VIOLATION_BOUNDS = (1e-300, 1e300)
# A table's gap meets no limit. This many units put it behind the rows that miss by a known amount.
_GAP_VIOLATION = 1e6


class Bounds(Struct, frozen=True):
    """For each column: its bounds (infinite where absent) and the unit of its violation."""

    lower: Floats
    upper: Floats
    units: Floats

    @classmethod
    def calibrated(cls, lower: Floats, upper: Floats, sample: Floats, discrete: bool) -> "Bounds":
        """Scales violations by half the interquartile range of `sample` (count, constraints).

        Otherwise a constraint near 1e9 would hide one near 1e-6 until it was met.

        A `discrete` problem cannot approach a bound in small steps, so its bounds allow for
        rounding error: 0.1 + 0.2 meets an upper bound of 0.3.
        """
        units = np.ones(len(lower))
        if sample.size:
            quartiles = np.quantile(sample / 2, [0.25, 0.75], axis=0, method="nearest")
            spreads = quartiles[1] - quartiles[0]
            sizes = np.abs(sample).max(axis=0)
            units = np.where(spreads > 0, spreads, np.where(sizes > 0, sizes, 1.0))
        tolerances = _RELATIVE_TOLERANCE * np.abs([lower, upper]) + _UNIT_TOLERANCE * units
        below, above = np.minimum(tolerances, _MOST_TOLERANCE) * discrete
        return cls(lower - below, upper + above, units)

    def violations(self, values: Floats) -> Floats:
        """(count, columns): 0 where a value is within its bounds, and positive where it is not."""
        with np.errstate(over="ignore"):
            excess = np.maximum(self.lower - values, values - self.upper)
            return np.where(excess > 0, np.clip(excess / self.units, *_VIOLATION_BOUNDS), 0.0)


class Feasibility(Struct, frozen=True):
    constraints: Bounds
    limits: Bounds | None = None  # On the objectives' raw values.

    def violations(self, solutions: Solutions) -> tuple[Floats, Floats]:
        """Of the constraints and of the limits, each with a row for every solution."""
        of_constraints = self.constraints.violations(solutions.constraints)
        if self.limits is None:
            return of_constraints, solutions.objectives[:, :0]
        of_limits = self.limits.violations(solutions.raw_objectives)
        if (gaps := np.isnan(solutions.raw_objectives)).any():
            is_limited = np.isfinite([self.limits.lower, self.limits.upper]).any(axis=0)
            of_limits[gaps & is_limited] = _GAP_VIOLATION
        return of_constraints, of_limits

    def is_unconstrained(self) -> bool:
        return self.limits is None and not len(self.constraints.units)

    def met_by(self, solutions: Solutions) -> Mask:
        return np.asarray(~np.hstack(self.violations(solutions)).any(axis=1))

    def feasible(self, solutions: Solutions) -> Solutions:
        return solutions.take(np.flatnonzero(self.met_by(solutions)))
