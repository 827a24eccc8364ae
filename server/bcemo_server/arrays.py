"""Array types, and the scaling that makes objectives in different units comparable."""

from typing import cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

# A range below this share of the values themselves is rounding error, as in sin(x)^2 + cos(x)^2.
_ROUNDING = 1e-13


def varies(low: Floats, high: Floats) -> Mask:
    """Where `high` exceeds `low` by more than rounding error."""
    return high - low > _ROUNDING * np.abs(high)


def unit_scaled(points: Floats) -> Floats:
    """`points` (count, columns) with each column spanning [0, 1], or 0 if it is constant."""
    halves = points / 2  # The range of finite values can overflow; half of it cannot.
    low, high = halves.min(axis=0), halves.max(axis=0)
    scaled: Floats = (halves - low) / np.where(varies(low, high), high - low, np.inf)
    return scaled


def column_bounds(points: Floats) -> Floats:
    """(2, columns): the lowest and the highest values of `points`."""
    return np.array([points.min(axis=0), points.max(axis=0)])


def farthest_first(points: Floats, count: int) -> Indices:
    """Up to `count` well-spread rows of `points`, by farthest-first traversal.

    It starts from each column's lowest row, then adds the row farthest from all those chosen.
    """
    if len(points) <= count:
        return np.arange(len(points))
    scaled = unit_scaled(points)
    squares, ones = np.square(scaled).sum(axis=1), np.ones(len(points))
    # left[i] . right[j] is the squared distance between points i and j.
    left, right = np.c_[scaled, squares, ones], np.c_[-2 * scaled, ones, squares]
    distances = np.full(len(points), np.inf)
    chosen = list(dict.fromkeys(scaled.argmin(axis=0).tolist()))[:count]
    for place in range(count - 1):
        np.minimum(distances, left.dot(right[chosen[place]]), out=distances)
        distances[chosen[place]] = -1
        if place + 1 == len(chosen):
            chosen.append(int(distances.argmax()))
    return np.array(chosen, np.intp)


def row_keys(rows: Floats) -> list[bytes]:
    """A hashable key for each row; equal keys mean bit-identical rows."""
    row_type = np.dtype((np.void, rows.shape[1] * rows.itemsize))
    return cast(list[bytes], np.ascontiguousarray(rows).view(row_type).ravel().tolist())


def distinct_rows(rows: Floats) -> tuple[Floats, Indices]:
    """The first of each, and where each row is among them. `np.unique` takes five times as long."""
    places: dict[bytes, int] = {}
    found = [places.setdefault(key, len(places)) for key in row_keys(rows)]
    return np.frombuffer(b"".join(places), rows.dtype).reshape(len(places), -1), np.array(found)


def are_alike(first: Floats, second: Floats) -> Mask:
    """Element by element, whether they are equal or both NaN."""
    return np.asarray((first == second) | (np.isnan(first) & np.isnan(second)))
