"""The scale on which tastes are stated: 0 at the front's best value and 1 at its worst."""

from typing import Self

import numpy as np
from msgspec import Struct

from bcemo_server.arrays import Floats, Singles, varies

_FARTHEST = 1e4  # In spans. Keeps single precision finite.
_DWARFING = 2.5
_DRIFT = 0.25  # In spans. A front that has moved further needs a new frame.


class Frame(Struct, frozen=True):
    """Halved throughout, since the range of finite values can overflow."""

    half_lows: Floats
    half_spans: Floats

    @classmethod
    def around(cls, bounds: Floats) -> Self:
        low, high = bounds / 2
        # What is constant on the front may still vary behind it, and is judged by its own size.
        sizes = np.where(high == 0, 1.0, np.abs(high))
        return cls(low, np.where(varies(low, high), high - low, sizes))

    def scaled(self, objectives: Floats) -> Singles:
        # Column by column, since broadcasting along short rows is several times slower.
        points = np.multiply(objectives, 0.5, order="F")
        with np.errstate(over="ignore"):
            points -= self.half_lows
            points /= self.half_spans
        np.maximum(points, -_FARTHEST, out=points)
        return np.minimum(points, _FARTHEST, out=points).astype(np.float32)

    def is_dwarfed_by(self, other: Self) -> bool:
        return bool((other.half_spans / _DWARFING > self.half_spans).any())

    def is_near(self, other: Self) -> bool:
        shifts = np.abs(other.half_lows / 2 - self.half_lows / 2) * 2
        stretches = np.abs(other.half_spans - self.half_spans)
        tolerance = _DRIFT * np.minimum(self.half_spans, other.half_spans)
        return bool((np.maximum(shifts, stretches) <= tolerance).all())
