"""Spreads a search over reference directions. From four objectives, crowding rewards outliers."""

import functools

import numpy as np

from bcemo_server.arrays import Floats, Singles, farthest_first

_DIRECTIONS = 100
_OUTLIERS = 3  # Of each objective; they do not set its scale.
_PENALTY = 5  # For straying from a direction, against distance along it.


def niching(objectives: Floats) -> Floats:
    """Scores that take the best solution of every direction, then the second best, and so on."""
    columns = np.multiply(objectives.T, 0.5, order="C")
    ascending = columns.copy()
    ascending.sort()
    lowest = ascending[:, :1]
    columns -= lowest
    spans = np.maximum(ascending[:, -min(_OUTLIERS + 1, len(objectives)) :] - lowest, 1e-300)
    columns /= spans[:, -1:]
    # Each objective's corner is best at all the others. Without it the front folds flat.
    corners = _corner_weights(len(columns)).dot(columns).argmin(axis=1)
    columns /= np.maximum(spans[:, :1] / spans[:, -1:], 1e-3)
    points = columns.astype(np.float32).T
    reaches = points.dot(_directions(len(columns)))
    niches, rows = reaches.argmax(axis=1), np.arange(len(points))
    along = reaches[rows, niches]
    across = np.sqrt(np.abs(np.add.reduce(np.square(points.T)) - along * along))
    penalties = along + _PENALTY * across
    penalties /= 1 + penalties  # Below 1, so that it only breaks ties between whole numbers.
    order = (niches + penalties).argsort()
    ordered = niches.take(order)
    scores = np.empty(len(order))
    scores[order] = ordered.searchsorted(ordered) - rows
    scores -= penalties
    scores[corners] = 1
    return scores


@functools.cache
def _corner_weights(objective_count: int) -> Floats:
    return 1 - 0.95 * np.eye(objective_count)


@functools.cache
def _directions(objective_count: int) -> Singles:
    """(objectives, directions): unit vectors through the simplex's corners, faces and inside."""
    drawn = np.random.default_rng(0).dirichlet(np.full(objective_count, 0.5), 20 * _DIRECTIONS)
    points = np.concatenate((np.eye(objective_count), drawn))
    chosen = points[farthest_first(points, _DIRECTIONS)]
    return np.asarray(chosen.T / np.linalg.norm(chosen, axis=1), np.float32)
