"""Increasing maps under which a skewed or heavy-tailed outcome looks more like a normal one."""

import numpy as np
from msgspec import Struct

from bcemo_server.arrays import Floats

# A logarithm starts this far outside the measured values, as a share of their range.
_LOG_OFFSETS = 0.003, 0.02, 0.1, 0.5
_STRAIGHT = 1e3  # With a width of this many ranges, a warp is as good as a straight line.
_SHARP = 1e-3  # With this share of the distance to the nearest value, it is a logarithm.
_TIE = 1e-9  # Values within this share of the range differ only by rounding.
_MOST_TIED = 2  # More at one end are a floor or a ceiling, and no logarithm's tail.
_LARGEST_WARPED = 700  # Beyond this, sinh overflows.


class Warp(Struct, frozen=True):
    """asinh((value - centre) / width): straight near the centre, and logarithmic far from it."""

    centre: float
    width: float

    def applied(self, values: Floats) -> Floats:
        return np.arcsinh((values - self.centre) / self.width)

    def undone(self, warped: Floats) -> Floats:
        bounded = warped.clip(-_LARGEST_WARPED, _LARGEST_WARPED)
        return np.asarray(self.centre + self.width * np.sinh(bounded))

    def log_slopes(self, values: Floats) -> Floats:
        return np.asarray(-np.log(np.hypot(values - self.centre, self.width)))


def plausible_warps(values: Floats) -> list[Warp]:
    """The first is straight."""
    low, lower, middle, upper, high = np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist()
    span = high - low
    warps = [Warp(middle, _STRAIGHT * (span or abs(middle) or 1))]
    # With many equal values, a sharp bend beside them would explain them suspiciously well.
    if len(np.unique(values)) <= max(len(values) // 2, 3):
        return warps
    for end, outwards in ((low, -1), (high, 1)):
        if np.count_nonzero(np.abs(values - end) <= _TIE * span) > _MOST_TIED:
            continue
        centres = [end + outwards * share * span for share in _LOG_OFFSETS]
        if -outwards * end > _TIE * span:  # Then zero lies beyond this end.
            centres.append(0)
        warps += [Warp(centre, _SHARP * abs(end - centre)) for centre in centres]
    if bulk := upper - lower:  # For a few values that are far from all the others.
        warps += [Warp(centre, bulk) for centre in (low, middle, high)]
    return [warp for warp in warps if warp.width > 0]
