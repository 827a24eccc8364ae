"""Scalarisations: one number to minimise, made from the objectives' costs."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from bcemo_server.arrays import Floats, column_bounds

_AUGMENTATION = (
    1e-3  # Every objective has at least this share in an aim, so no optimum is dominated.
)
# Of the differences that give a taste's slopes, as a share of each range. It is wide enough for
# single precision, and to smooth the kinks of single particles.
_SLOPE_STEP = 2e-3
# An objective that varies by less than the first share of its size is taken to span the second.
_NARROWEST, _POINT_SPAN = 1e-7, 1e-2
_SPAN_BOUNDS = (1e-300, 1e300)
_FLATTEST = 0.05  # A taste's range over a front counts as at least this share of ideal to nadir.
_ROUNDING = 5e-5  # By which a tangent may cross its aim, as single precision makes it.


class Frame(NamedTuple):
    """A front's best costs and their ranges, each (objectives,)."""

    ideal: Floats
    spans: Floats

    @classmethod
    def of(cls, front: Floats) -> "Frame":
        low, high = column_bounds(front / 2)  # Halved, so that no difference overflows.
        sizes = np.where(high == 0, 1.0, np.abs(high))
        spans = np.where(high - low > _NARROWEST * sizes, high - low, _POINT_SPAN * sizes)
        return cls(2 * low, 2 * spans.clip(_SPAN_BOUNDS[0], _SPAN_BOUNDS[1]))

    def scaled(self, costs: Floats) -> Floats:
        with np.errstate(over="ignore"):
            scaled: Floats = costs / self.spans - self.ideal / self.spans
        return scaled.clip(-_SPAN_BOUNDS[1], _SPAN_BOUNDS[1])


class Aim(Protocol):
    """Its values span about 1 over the front."""

    def __call__(self, costs: Floats) -> Floats:
        """(solutions,), for `costs` (solutions, objectives)."""

    def planes(self, costs: Floats) -> "Planes":
        """Planes whose highest agrees with the aim near `costs` (objectives,)."""


class Planes(NamedTuple):
    """The highest of some linear functions of the costs, as an `Aim`."""

    slopes: Floats  # (planes, objectives)
    offsets: Floats  # (planes,)

    def __call__(self, costs: Floats) -> Floats:
        values: Floats = (costs @ self.slopes.T + self.offsets).max(axis=1)
        return values

    def planes(self, costs: Floats) -> "Planes":
        return self

    def heights(self, costs: Floats) -> Floats:
        """(planes,), at one point."""
        heights: Floats = self.slopes @ costs + self.offsets
        return heights


def weighted_sum(weights: Floats, frame: Frame) -> Planes:
    slopes = (weights / weights.sum() + _AUGMENTATION) / frame.spans
    return Planes(slopes[None], -slopes[None] @ frame.ideal)


def chebyshev(reference: Floats, frame: Frame) -> Planes:
    """Wierzbicki's achievement function, which also reaches the hollows of a front."""
    slopes = (np.eye(len(reference)) + _AUGMENTATION) / frame.spans
    return Planes(slopes, -slopes @ reference)


class Taste:
    """A learned value function as an `Aim`."""

    def __init__(self, values: Callable[[Floats], Floats], front: Floats) -> None:
        frame = Frame.of(front)
        ideal, nadir, *others = values(np.vstack((frame.ideal, frame.ideal + frame.spans, front)))
        self._values, self._best = values, max(others)
        self._span = max(self._best - min(others), _FLATTEST * abs(ideal - nadir)) or 1.0
        self._steps = _SLOPE_STEP * frame.spans
        steps = np.diag(self._steps)
        self._probes = np.vstack((0 * frame.spans, steps, -steps))

    def __call__(self, costs: Floats) -> Floats:
        shortfalls: Floats = (self._best - self._values(costs)) / self._span
        return shortfalls

    def is_rising_at(self, costs: Floats) -> bool:
        return bool((self.planes(costs).slopes * self._steps > -_ROUNDING).all())

    def planes(self, costs: Floats) -> Planes:
        values = self(costs + self._probes)
        above, below = values[1:].reshape(2, -1)
        slopes = (above - below) / (2 * self._steps)
        return Planes(slopes[None], values[:1] - slopes @ costs)


def bundle(aim: Aim, points: Floats) -> Planes:
    """The aim's tangents at `points`, but for those that lie above it at the first."""
    if isinstance(aim, Planes):
        return aim
    ceiling = aim(points[:1]).item() + _ROUNDING
    tangents = [plane for plane in map(aim.planes, points) if plane(points[:1]).item() <= ceiling]
    slopes, offsets = map(np.concatenate, zip(*tangents, strict=True))
    rising = slopes.clip(0)  # Rounding can tip a flat slope over.
    return Planes(rising, offsets - (rising - slopes) @ points[0])
