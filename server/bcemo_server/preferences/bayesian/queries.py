"""Which solutions to show: those whose winner says most about what each contender would lose.

Information about the taste as a whole wastes answers on solutions that nobody would choose. The
gain in the very next recommendation is zero whenever one answer cannot change it.
"""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from bcemo_server.arrays import Floats, Indices, Mask, Singles, farthest_first
from bcemo_server.preferences.bayesian.prospects import Prospects

_NOTICEABLE = 0.02  # Shown solutions differ by this share of its range on some objective.
_FAVOURITES, _SAFEST, _OUTSIDERS = 40, 8, 12  # The candidates for a query.
_SCREENING_PARTICLES, _FINALISTS = 200, 100
_OPTIMISED_SIZE = 8  # Further solutions add little, and only spread the query out.


def choose_query(
    points: Floats, prospects: Prospects, stale: Mask, size: int, rng: Generator
) -> Indices:
    """Up to `size` rows of `points`, the scaled front. Two of them share no `stale` group."""
    contenders, stakes = _stakes(prospects)
    for outsiders in _outsiders(points[prospects.rows], rng):
        places = np.union1d(contenders, outsiders)
        rows = prospects.rows[places]
        apart = _distances(points[rows], points[rows]) >= _NOTICEABLE
        fresh = np.triu(apart & ~(stale[:, places].T @ stale[:, places]))
        if fresh.any():
            break
    else:
        return np.empty(0, np.intp)
    tastes = prospects.tastes
    appeals = -prospects.costs[places] / tastes.blur
    chosen = _best_pair(appeals, tastes.lapse, stakes, *fresh.nonzero())
    while len(chosen) < min(size, _OPTIMISED_SIZE):
        open_places = np.flatnonzero(apart[chosen].all(axis=0))
        if not len(open_places):
            break
        queries = np.array([[*chosen, place] for place in open_places])
        chosen = queries[_worth(appeals[queries], tastes.lapse, stakes).argmax()].tolist()
    return _spread_out(rows[chosen].tolist(), points, size)


def _outsiders(points: Floats, rng: Generator) -> Iterator[Indices]:
    """Random ones and, should those all be twins of the contenders, a spread."""
    yield rng.permutation(len(points))[:_OUTSIDERS]
    yield farthest_first(points, _OUTSIDERS)


def _stakes(prospects: Prospects) -> tuple[Indices, Singles]:
    """The contenders, and (particles, contenders): the centred losses that are worth predicting."""
    favourites = prospects.regrets.argmin(axis=0)
    safest = prospects.losses.argsort(kind="stable")[:_SAFEST]
    contenders = np.union1d(list(dict.fromkeys(favourites.tolist()))[:_FAVOURITES], safest)
    votes = np.bincount(favourites, minlength=len(prospects.rows))[contenders] + 1
    # The root keeps the few particles with huge losses from deciding every query.
    losses = np.sqrt(prospects.regrets[contenders].T)
    return contenders, (losses - losses.mean(axis=0)) * np.sqrt(votes, dtype=np.float32)


def _best_pair(
    appeals: Singles, lapses: Singles, stakes: Singles, first: Indices, second: Indices
) -> list[int]:
    """Screens all pairs with a few particles and a ramp for the logistic curve."""
    few = slice(_SCREENING_PARTICLES)
    ramps = appeals[:, few] / 2.6
    leans = (ramps[first] - ramps[second]).clip(-1, 1) * (1 - lapses[few])
    explained = np.square(leans @ (stakes[few] - stakes[few].mean(axis=0))).sum(axis=1)
    rough = explained / (1 - np.square(leans.mean(axis=1)))
    finalists = np.stack((first, second), axis=1)[(-rough).argsort(kind="stable")[:_FINALISTS]]
    pair: list[int] = finalists[_worth(appeals[finalists], lapses, stakes).argmax()].tolist()
    return pair


def _worth(appeals: Singles, lapses: Singles, stakes: Singles) -> Singles:
    """For `appeals` (queries, shown, particles): the stakes' variance that a winner explains."""
    count, size, _ = appeals.shape
    chances = np.exp((appeals - appeals.max(axis=1, keepdims=True)).clip(-30))
    chances *= (1 - lapses) / chances.sum(axis=1, keepdims=True)
    chances = (chances + lapses / size).reshape(count * size, -1)
    explained = np.square(chances @ stakes).sum(axis=1) / chances.sum(axis=1)
    worth: Singles = explained.reshape(count, size).sum(axis=1)
    return worth


def _spread_out(chosen: list[int], points: Floats, size: int) -> Indices:
    if len(chosen) < size:
        distances = _distances(points, points[chosen]).min(axis=1)
        while len(chosen) < size and distances.max() >= _NOTICEABLE:
            chosen.append(int(distances.argmax()))
            np.minimum(distances, _distances(points, points[chosen[-1:]])[:, 0], out=distances)
    return np.array(chosen, np.intp)


def _distances(points: Floats, others: Floats) -> Floats:
    distances: Floats = np.abs(points[:, None] - others).max(axis=2)
    return distances
