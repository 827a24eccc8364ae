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
    columns -= columns.min(axis=1, keepdims=True)
    columns /= np.maximum(columns.max(axis=1, keepdims=True), 1e-300)
    # Each objective's corner is best at all the others. Without it the front folds flat.
    corners = (columns.sum(axis=0) - 0.95 * columns).argmin(axis=1)
    rank = -min(_OUTLIERS + 1, len(objectives))
    columns /= np.maximum(np.partition(columns, rank, axis=1)[:, rank, None], 1e-3)
    points = columns.astype(np.float32).T
    reaches = points @ _directions(len(columns))
    niches = reaches.argmax(axis=1)
    along = reaches[np.arange(len(points)), niches]
    across = np.sqrt(np.maximum(np.einsum("ij,ij->i", points, points) - along * along, 0))
    penalties = along + _PENALTY * across
    order = np.lexsort((penalties, niches))
    ordered = niches.take(order)
    places = np.empty(len(order))
    places[order] = np.arange(len(order)) - ordered.searchsorted(ordered)
    places += penalties / (1 + penalties)
    places[corners] = -1
    return -places


@functools.cache
def _directions(objective_count: int) -> Singles:
    """(objectives, directions): unit vectors through the simplex's corners, faces and inside."""
    drawn = np.random.default_rng(0).dirichlet(np.full(objective_count, 0.5), 20 * _DIRECTIONS)
    points = np.concatenate((np.eye(objective_count), drawn))
    chosen = points[farthest_first(points, _DIRECTIONS)]
    return np.asarray(chosen.T / np.linalg.norm(chosen, axis=1), np.float32)
