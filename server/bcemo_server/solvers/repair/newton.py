"""Repair by real variables: least-norm Newton steps onto equalities and broken inequalities."""

import numpy as np

from bcemo_server.arrays import Floats, Indices, Mask
from bcemo_server.solvers.model import Model
from bcemo_server.solvers.ranges import Ranges

_MOST_STEPS = 8
_STRAGGLERS = 0.15  # Steps end once only this share of the designs is left, as most of those fail.
# As a share of the size of a row's terms: how near an equality must come, and how far inside an
# inequality a step aims, so that rounding cannot leave it outside.
_PRECISION = 1e-13
_NEARLY = 1e4  # Times that precision, and so a little more than any tolerance.
_OVERSHOOT = 0.05  # A curved inequality is aimed at this share of its violation further inside.
_LEAST_RELEASE = (
    1e-8  # No variable leaves its bound for a step shorter than this share of its range.
)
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
        self._tangents = model.tangents_of(tuple(curved.tolist())) if len(curved) else None
        rows = np.concatenate((straight, curved))
        self._lower, self._upper = ranges.lower[rows], ranges.upper[rows]
        self._is_equality = self._lower == self._upper
        self._half_widths = (self._upper - self._lower) / 2
        self._overshoots = _OVERSHOOT * (np.arange(len(rows)) >= len(straight))
        self._has_log_scales = bool(model.genes.logarithmic.any())
        # One design's work in a step, counted in numbers. Few of the inequalities are active.
        active = np.count_nonzero(self._is_equality) + len(rows) ** 0.5
        self.work = int(active * (len(model.lower) + active) + len(curved) * len(model.lower))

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
            values, margins, curved = self._linearised(points)
            excess = np.maximum(self._lower - values, values - self._upper)
            is_broken = excess > margins * self._is_equality
            left = (is_broken.any(axis=1) & np.isfinite(margins.sum(axis=1))).nonzero()[0]
            if len(left) <= _STRAGGLERS * len(designs) * (step > 0):
                # One that is nearly there goes on, or selection would favour its small error.
                left = left[(excess[left] <= _NEARLY * margins[left]).all(axis=1)]
                if not len(left):
                    return
            is_active |= is_broken
            inward = np.minimum(margins + self._overshoots * excess * is_broken, self._half_widths)
            misses = values - np.minimum(
                np.maximum(values, self._lower + inward), self._upper - inward
            )
            if len(left) < len(points):
                points, places, lower, upper, is_active, misses, curved = [
                    part.take(left, axis=0)
                    for part in (points, places, lower, upper, is_active, misses, curved)
                ]
            slopes, misses = self._active_rows(is_active, misses, curved)
            points = designs[places] = self._stepped(points, lower, upper, slopes, misses, step > 0)

    def _linearised(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """Each row's value and its margin, and the curved rows' slopes."""
        values = points @ self._slopes.T + self._offsets
        sizes = np.abs(points) @ self._sizes + np.abs(self._offsets)
        if self._tangents is None:
            return values, _PRECISION * sizes, np.empty((len(points), 0, points.shape[1]))
        curved_values, slopes = self._tangents(points)
        curved_sizes = np.matvec(np.abs(slopes), np.abs(points)) + np.abs(curved_values)
        sizes = np.concatenate((sizes, curved_sizes), axis=1)
        return np.concatenate((values, curved_values), axis=1), _PRECISION * sizes, slopes

    def _active_rows(
        self, is_active: Mask, misses: Floats, curved: Floats
    ) -> tuple[Floats, Floats]:
        """Slopes (designs, rows, variables) and misses, padded with zeros to the most rows."""
        counts, designs = is_active.sum(axis=1), np.arange(len(misses))[:, None]
        rows = (~is_active).argsort(axis=1, kind="stable")[:, : counts.max()]
        if self._tangents is None:
            slopes = self._slopes.take(rows, axis=0)
        else:
            straight = self._slopes[None].repeat(len(rows), axis=0)
            slopes = np.concatenate((straight, curved), axis=1)[designs, rows]
        is_padding = ~is_active[designs, rows]
        slopes[is_padding] = 0
        return slopes, np.where(is_padding, 0, misses[designs, rows])

    def _stepped(
        self,
        points: Floats,
        lower: Floats,
        upper: Floats,
        slopes: Floats,
        misses: Floats,
        releases: bool,
    ) -> Floats:
        """Unless it `releases` them, variables at a bound stay, so that sparse designs stay so."""
        model = self._model
        scales = model.scales(points) if self._has_log_scales else model.widths
        slopes *= scales[..., None, :]
        can_fall, can_rise = points > lower, points < upper
        is_free = can_fall & can_rise
        if releases:
            pushes = np.vecmat(misses / (np.vecdot(slopes, slopes) + 1e-300), slopes)
            is_free |= can_fall & (pushes > _LEAST_RELEASE) | can_rise & (pushes < -_LEAST_RELEASE)
        slopes *= is_free[:, None]
        gram = slopes @ slopes.mT
        gram[~np.isfinite(gram)] = 0
        diagonal = np.einsum("drr->dr", gram)
        diagonal += _DAMPING * diagonal + (diagonal < 1e-280)
        changes = scales * np.vecmat(_multipliers(gram, misses), slopes)
        moved: Floats = np.where(np.isfinite(changes), points - changes, points)
        if self._has_log_scales:
            lower = np.maximum(
                lower, np.where(model.genes.logarithmic, _MOST_SHRINKING * points, lower)
            )
        return np.minimum(np.maximum(moved, lower), upper)


def _multipliers(gram: Floats, misses: Floats) -> Floats:
    try:
        solved = np.linalg.solve(gram, misses[..., None])
    except np.linalg.LinAlgError:  # Rounding can undo the damping where rows differ vastly in size.
        solved = np.linalg.pinv(gram, hermitian=True) @ misses[..., None]
    return np.asarray(solved[..., 0], np.float64)
