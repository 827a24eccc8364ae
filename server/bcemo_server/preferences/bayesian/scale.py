"""The normalisation that tastes are stated in: 0 at a front's ideal point and 1 at its nadir."""

from typing import Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bcemo_server.arrays import Floats, Mask, Singles, column_bounds, varies

_MOST_SCALED = 1e4  # Scaled values are clipped here, so that costs stay finite in single precision.
_MUCH_WIDER = 2.5  # The ratio of ranges beyond which one scale is much wider than another.
_MOST_DRIFT = 0.25  # Near scales differ by at most this share of a range, in origin and in range.
_MARGIN = (
    0.25  # A value is extreme if it lies this share of the range outside every answer's front.
)


class ObjectiveScale(Struct, frozen=True):
    """Its values are halved, since the difference of two finite values can overflow."""

    half_lows: Floats  # (objectives,)
    half_spans: Floats  # (objectives,)
    # (2, objectives), scaled. Beyond these the scale turns logarithmic, so that the few particles
    # that love or hate an extreme solution cannot outweigh all the others.
    linear_bounds: Floats | None = None

    @classmethod
    def of(cls, bounds: Floats, *other_bounds: Floats) -> Self:
        """For a front's `bounds` (2, objectives). It is linear within any `other_bounds` too."""
        low, high = bounds / 2
        # An objective that is constant on the front may still vary among dominated solutions, so
        # its magnitude stands in for its range.
        magnitudes = np.where(high == 0, 1.0, np.abs(high))
        linear = cls(low, np.where(varies(low, high), high - low, magnitudes))
        ends = column_bounds(linear.scaled(np.concatenate((bounds, *other_bounds))).astype(float))
        return replace(linear, linear_bounds=ends + np.array([[-_MARGIN], [_MARGIN]]))

    def scaled(self, objectives: Floats) -> Singles:
        # In column order, since broadcasting along short rows is several times slower.
        points = np.multiply(objectives, 0.5, order="F")
        with np.errstate(over="ignore"):
            points -= self.half_lows
            points /= self.half_spans
        np.maximum(points, -_MOST_SCALED, out=points)
        np.minimum(points, _MOST_SCALED, out=points)
        if self.linear_bounds is not None:
            within = np.minimum(np.maximum(points, self.linear_bounds[0]), self.linear_bounds[1])
            if (beyond := points - within).any():
                points = within + np.arcsinh(beyond)
        return points.astype(np.float32)

    def spread_out(self, front: Floats) -> Floats:
        """`front` on its own scale, which limits may have narrowed, with extreme rows outside."""
        own = self.of(column_bounds(front[ordinary_rows(self.scaled(front))]))
        return own.scaled(front).astype(np.float64)

    def is_much_wider_than(self, other: Self) -> bool:
        """On any objective."""
        return bool((self.half_spans / _MUCH_WIDER > other.half_spans).any())

    def is_near(self, other: Self) -> bool:
        """On every objective."""
        shifts = np.abs(other.half_lows / 2 - self.half_lows / 2) * 2
        stretches = np.abs(other.half_spans - self.half_spans)
        tolerance = _MOST_DRIFT * np.minimum(self.half_spans, other.half_spans)
        return bool((np.maximum(shifts, stretches) <= tolerance).all())


def ordinary_rows(scaled: Singles) -> Mask:
    """Those that are not far worse than the nadir on any objective, or all if that leaves one."""
    is_ordinary: Mask = scaled.max(axis=1) <= 1 + _MARGIN
    return is_ordinary | (np.count_nonzero(is_ordinary) < 2)
