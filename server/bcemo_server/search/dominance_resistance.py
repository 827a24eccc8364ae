"""Removes dominance-resistant solutions by alpha-domination, after Ikeda et al.

Such a solution is far worse than the rest on some objective, and escapes being dominated only by a
tiny gain on another. One can stretch an objective's range a hundredfold, and so hide all the real
differences once objectives are scaled.
"""

import math

import moocore
import numpy as np

from bcemo_server.arrays import Floats, Indices

_FEWEST_SOLUTIONS = 30  # Among fewer, nothing can be called an outlier.
_SCALE_QUANTILE = 0.9  # Each objective is scaled to be 0 at its best value and 1 at this quantile.
_OUTLIER_BOUND = 3  # Only a solution with a scaled objective above this can be removed.
_MOST_SCALED = 10  # Scaled values are clipped here, so a real gain is kept however far out it lies.
_ALPHA = 0.03  # The share of the sum of the objectives that is added to each before comparing.
_LEAST_SPAN = 1e-300  # Avoids 0 / 0 for a constant objective.


def without_dominance_resistant(front: Floats) -> Indices:
    """The rows of `front` (solutions, objectives), except outliers that are alpha-dominated."""
    rows = np.arange(len(front))
    if len(front) < _FEWEST_SOLUTIONS:
        return rows
    excess = front / 2 - front.min(axis=0) / 2
    spans = np.sort(excess, axis=0)[math.ceil(_SCALE_QUANTILE * (len(front) - 1))]
    spans = np.where(spans > 0, spans, excess.max(axis=0) + _LEAST_SPAN)
    with np.errstate(over="ignore"):
        points = (excess / spans).clip(0, _MOST_SCALED)
    is_inlier = points.max(axis=1) <= _OUTLIER_BOUND
    if is_inlier.all():
        return rows
    blended = points + _ALPHA * points.sum(axis=1, keepdims=True)
    return np.flatnonzero(is_inlier | moocore.is_nondominated(blended))
