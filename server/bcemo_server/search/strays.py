"""Solutions that a search has left far from the front, and that nothing happens to dominate."""

import moocore
import numpy as np

from bcemo_server.arrays import Floats, Indices

_FEWEST = 30  # Among fewer solutions, nothing can be called unusual.
_BULK = 0.9
_FAR, _FARTHEST = 3, 10  # In spans of the bulk. However far out, a real gain is kept.
_WORST_TRADE = 0.03


def without_strays(front: Floats) -> Indices:
    """The rows of `front` but those far outside its bulk that gain next to nothing by it.

    One of them would stretch an objective's range a hundredfold, and hide all real differences.
    """
    rows = np.arange(len(front))
    if len(front) < _FEWEST:
        return rows
    excess = front / 2 - front.min(axis=0) / 2
    spans = np.quantile(excess, _BULK, axis=0, method="higher")
    with np.errstate(over="ignore"):
        points = (excess / np.where(spans > 0, spans, excess.max(axis=0) + 1e-300)).clip(
            0, _FARTHEST
        )
    is_near = points.max(axis=1) <= _FAR
    if is_near.all():
        return rows
    blended = points + _WORST_TRADE * points.sum(axis=1, keepdims=True)
    return np.flatnonzero(is_near | moocore.is_nondominated(blended))
