"""Repair by real variables: least-norm Newton steps onto equalities and broken inequalities."""

import numpy as np

from bcemo_server.arrays import Floats, Indices, Mask
from bcemo_server.solvers.model import Model, Ranges

_MOST_STEPS = 8
_HOLDING_STEPS = 1  # For this many, a variable at a bound stays there, so sparse designs stay so.
# As a share of the size of a row's terms: how near an equality must come, and how far inside an
# inequality a step aims, so that rounding cannot leave it outside.
PRECISION = 1e-12
_OVERSHOOT = 0.01  # A curved inequality is aimed at this share of its violation further inside.
_DAMPING = 1e-13  # Levenberg's, which lets rows repeat each other.
_MOST_SHRINKING = 0.1  # A variable on a log scale keeps at least this share of itself in a step.
_BLOCK_NUMBERS = 1 << 21  # Bounds the memory of the slopes of one block of designs.


class Newton:
    def __init__(self, model: Model, ranges: Ranges, rows: Indices) -> None:
        self._model = model
        is_affine = model.algebra.is_affine[rows]
        straight, curved = rows[is_affine], rows[~is_affine]
        self._slopes, self._offsets = (part[straight] for part in model.affine)
        self._sizes = np.abs(self._slopes.T)
        self._tangents = model.algebra.tangents(curved) if len(curved) else None
        rows = np.concatenate((straight, curved))
        self._lower, self._upper = ranges.lower[rows], ranges.upper[rows]
        self._is_equality = self._lower == self._upper
        self._overshoots = _OVERSHOOT * (np.arange(len(rows)) >= len(straight))
        self._has_log_scales = bool(model.genes.logarithmic.any())

    def repaired(self, designs: Floats, lower: Floats, upper: Floats) -> Floats:
        """`lower` and `upper` (designs, variables) are equal where a design is to stay."""
        designs = np.minimum(np.maximum(designs, lower), upper)
        if row_count := len(self._lower):
            size = max(_BLOCK_NUMBERS // (row_count * max(designs.shape[1], row_count)), 1)
            with np.errstate(all="ignore"):
                for start in range(0, len(designs), size):
                    block = slice(start, start + size)
                    self._repair(designs[block], lower[block], upper[block])
        return designs

    def _repair(self, designs: Floats, lower: Floats, upper: Floats) -> None:
        points, places = designs, np.arange(len(designs))
        # An inequality that was once broken stays in the system, or steps would zigzag.
        is_active = np.tile(self._is_equality, (len(designs), 1))
        for step in range(_MOST_STEPS):
            values, sizes, curved = self._linearised(points)
            excess = values - np.minimum(np.maximum(values, self._lower), self._upper)
            margins = PRECISION * sizes
            is_broken = np.abs(excess) > margins * self._is_equality
            goes_on = is_broken.any(axis=1) & np.isfinite(excess + margins).all(axis=1)
            if not goes_on.any():
                return
            is_active |= is_broken
            inward = np.minimum(
                margins + self._overshoots * np.abs(excess), (self._upper - self._lower) / 2
            )
            misses = values - np.minimum(
                np.maximum(values, self._lower + inward), self._upper - inward
            )
            if not goes_on.all():
                points, places, lower, upper, is_active, misses, curved = (
                    part[goes_on]
                    for part in (points, places, lower, upper, is_active, misses, curved)
                )
            points = self._stepped(
                points, lower, upper, misses * is_active, is_active, curved, step
            )
            designs[places] = points

    def _linearised(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """Each row's value and the size of its terms, and the curved rows' slopes."""
        values = points @ self._slopes.T + self._offsets
        sizes = np.abs(points) @ self._sizes + np.abs(self._offsets)
        if self._tangents is None:
            return values, sizes, np.empty((len(points), 0, points.shape[1]))
        curved_values, slopes = self._tangents(points)
        curved_sizes = np.matvec(np.abs(slopes), np.abs(points)) + np.abs(curved_values)
        return np.hstack((values, curved_values)), np.hstack((sizes, curved_sizes)), slopes

    def _stepped(
        self,
        points: Floats,
        lower: Floats,
        upper: Floats,
        misses: Floats,
        is_active: Mask,
        curved: Floats,
        step: int,
    ) -> Floats:
        scales = self._model.scales(points)
        # Only active rows enter each design's system, padded to the largest number of them.
        counts = is_active.sum(axis=1)
        rows = np.argsort(~is_active, axis=1, kind="stable")[:, : counts.max()]
        slopes = self._slopes_of(rows, curved) * scales[:, None]
        norms = np.sqrt(np.einsum("drv,drv->dr", slopes, slopes))
        factors = np.where((np.arange(rows.shape[1]) < counts[:, None]) & (norms > 0), 1 / norms, 0)
        misses = np.take_along_axis(misses, rows, axis=1) * factors
        can_fall, can_rise = points > lower, points < upper
        is_free = can_fall & can_rise
        if step >= _HOLDING_STEPS:
            pushes = np.vecmat(misses * factors, slopes)
            is_free |= (can_fall & (pushes > 0)) | (can_rise & (pushes < 0))
        slopes *= is_free[:, None]
        gram = slopes @ slopes.mT * factors[:, None] * factors[:, :, None]
        diagonal = np.einsum("drr->dr", gram)
        diagonal += _DAMPING * diagonal + (diagonal == 0)
        multipliers = np.linalg.solve(np.nan_to_num(gram), misses[..., None])[..., 0]
        moved: Floats = points - np.nan_to_num(scales * np.vecmat(multipliers * factors, slopes))
        if self._has_log_scales:
            lower = np.where(
                self._model.genes.logarithmic, np.maximum(lower, _MOST_SHRINKING * points), lower
            )
        return np.minimum(np.maximum(moved, lower), upper)

    def _slopes_of(self, rows: Indices, curved: Floats) -> Floats:
        """(designs, rows, variables)"""
        if self._tangents is None:
            return self._slopes[rows]
        straight = np.broadcast_to(self._slopes, (len(rows), *self._slopes.shape))
        return np.concatenate((straight, curved), axis=1)[np.arange(len(rows))[:, None], rows]
