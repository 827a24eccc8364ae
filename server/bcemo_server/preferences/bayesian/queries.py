"""Which solutions to show: the query whose answer is expected to reduce a variance the most.

The variance is in how good the contenders are, the solutions that might be recommended in
the end. Two usual criteria do not suit. Information gain about the whole taste spends answers on
solutions that nobody would choose, and the one-step expected value of information is zero whenever
a single answer cannot change the recommendation.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.random import Generator

from bcemo_server.arrays import Floats, Indices, Mask, Singles, farthest_first, row_keys
from bcemo_server.preferences.answers import Feedback, Skip
from bcemo_server.preferences.bayesian.regrets import RegretTable
from bcemo_server.preferences.bayesian.scale import ObjectiveScale
from bcemo_server.preferences.bayesian.shortlists import (
    membership_targets,
    trading_off,
    without_dominated,
)

# The solutions that a query is chosen from.
_FAVOURITES = 40  # At most this many of the particles' favourites are contenders,
_LOWEST_EXPECTED_REGRETS = 8  # and so are this many solutions with the lowest expected regret.
_EXTRA_OPTIONS = 12  # Other solutions, which may be worth comparing the contenders with.
_LEAST_DISTANCE = 0.02  # Any two shown differ by this share of some objective's range.

# The regret at which a contender's nearness to the favourite falls to 1 / e.
_REACH = 3  # Times the expected loss, so that queries get finer as it falls,
_LEAST_REACH = 0.01  # but no finer than this.

# The search for the best query.
_SCREENING_PARTICLES = 200  # All pairs are scored roughly, with this many particles.
_SCREENED_PAIRS = 100  # This many of the best are then scored with all particles.
_RAMP_HALF_WIDTH = 2.6  # Screening approximates tanh(logit / 2) by a line that is 1 at this logit.
_MOST_OPTIMISED = 8  # Further solutions add little, so they only spread the query over the front.
_LOWEST_LOGIT = -30  # Keeps exp from underflow in single precision.

# Repeats.
_NEAR_SKIPPED = 0.05  # Within this share of each range, a solution counts as a skipped one.
_SLIP_CHANCE_TO_REPEAT = 0.25  # From this chance that its answer was a slip, a query may recur.


def choose_query(
    points: Floats,
    table: RegretTable,
    excluded: Mask,
    size: int,
    rng: Generator,
    shortlist_size: int = 1,
) -> Indices:
    """Up to `size` rows of `points`, the scaled front: the best pair, then greedy additions.

    That pair lies in none of the `excluded` groups (groups, rows of the table).
    """
    contenders, targets = (
        _targets(table) if shortlist_size == 1 else membership_targets(table.costs, shortlist_size)
    )
    for extras in _extra_options(points[table.rows], rng):
        options = np.union1d(contenders, extras)
        rows = table.rows[options]
        apart = _chebyshev_distances(points[rows], points[rows]) >= _LEAST_DISTANCE
        if shortlist_size > 1:
            apart &= trading_off(points[rows])
        allowed_pairs = np.triu(apart & ~(excluded[:, options].T @ excluded[:, options]))
        if allowed_pairs.any():
            break
    else:
        return np.empty(0, np.intp)
    logits = -table.costs[options] / table.tastes.noise_scales  # (options, particles)
    lapse_rates = table.tastes.lapse_rates
    chosen = _best_pair(logits, lapse_rates, targets, *allowed_pairs.nonzero())
    while len(chosen) < min(size, _MOST_OPTIMISED):
        additions = np.flatnonzero(apart[chosen].all(axis=0))
        if not len(additions):
            break
        queries = np.array([[*chosen, addition] for addition in additions])
        best = _explained_variances(logits[queries], lapse_rates, targets).argmax()
        chosen = queries[best].tolist()
    shown = _filled_farthest_first(rows[chosen].tolist(), points, size)
    return shown if shortlist_size == 1 else without_dominated(shown, points)


def excluded_groups(
    objectives: Floats,
    scale: ObjectiveScale,
    history: Sequence[Feedback],
    slip_chances: Mapping[int, float],
) -> Mask:
    """(answers, rows of `objectives`): for each answer, solutions not to ask about together again.

    They are those near a skipped query's, or those of an answered query, unless it was asked only
    once and its answer looks like a slip.
    """
    shown = [frozenset(row_keys(f.objectives if f.shown is None else f.shown)) for f in history]
    times_shown, rows = Counter(shown), {key: row for row, key in enumerate(row_keys(objectives))}
    groups = np.zeros((len(history), len(objectives)), np.bool_)
    for place, (feedback, keys) in enumerate(zip(history, shown, strict=True)):
        if isinstance(feedback.answer, Skip):
            differences = scale.scaled(objectives)[:, None] - scale.scaled(feedback.objectives)
            groups[place] = np.abs(differences).max(axis=2).min(axis=1) < _NEAR_SKIPPED
        elif not feedback.volunteered:
            is_done = times_shown[keys] > 1 or slip_chances.get(place, 0) < _SLIP_CHANCE_TO_REPEAT
            groups[place, [rows[key] for key in keys if key in rows]] = is_done
    return groups


def _extra_options(points: Floats, rng: Generator) -> Iterator[Indices]:
    """Random rows and then, in case those gave no pair that may be asked, well-spread ones."""
    yield rng.permutation(len(points))[:_EXTRA_OPTIONS]
    yield farthest_first(points, _EXTRA_OPTIONS)


def _targets(table: RegretTable) -> tuple[Indices, Singles]:
    """The contenders, and (particles, contenders): the quantities whose variance is to be reduced.

    Those say how much nearer to a particle's favourite a contender is than the other contenders.
    They are centred, and scaled so that a contender's variance counts by the number of particles
    whose favourite it is, plus one.
    """
    favourites = table.regrets.argmin(axis=0)
    lowest = table.expected_regrets.argsort(kind="stable")[:_LOWEST_EXPECTED_REGRETS]
    contenders = np.union1d(list(dict.fromkeys(favourites.tolist()))[:_FAVOURITES], lowest)
    votes = np.bincount(favourites, minlength=len(table.rows))[contenders] + 1
    # Bounded, which keeps the few particles with huge regrets from deciding every query.
    reach = max(_REACH * float(table.expected_regrets.min()), _LEAST_REACH)
    nearness = np.exp(np.maximum(-table.regrets[contenders].T / reach, _LOWEST_LOGIT))
    nearness -= nearness.mean(axis=1, keepdims=True)
    return contenders, (nearness - nearness.mean(axis=0)) * np.sqrt(votes, dtype=np.float32)


def _best_pair(
    logits: Singles, lapse_rates: Singles, targets: Singles, first: Indices, second: Indices
) -> list[int]:
    """Of the pairs (first[i], second[i]), which are screened cheaply before the exact score."""
    few = slice(_SCREENING_PARTICLES)
    ramps = logits[:, few] / _RAMP_HALF_WIDTH
    # (pairs, particles): the chance that the first wins, less the chance that the second does.
    margins = (ramps[first] - ramps[second]).clip(-1, 1) * (1 - lapse_rates[few])
    # A binary answer explains its squared covariance with a target, over its own variance.
    covariances = margins @ (targets[few] - targets[few].mean(axis=0))
    rough = np.square(covariances).sum(axis=1) / (1 - np.square(margins.mean(axis=1)))
    pairs = np.stack((first, second), axis=1)[(-rough).argsort(kind="stable")[:_SCREENED_PAIRS]]
    best = _explained_variances(logits[pairs], lapse_rates, targets).argmax()
    pair: list[int] = pairs[best].tolist()
    return pair


def _explained_variances(logits: Singles, lapse_rates: Singles, targets: Singles) -> Singles:
    """(queries,), for `logits` (queries, shown, particles).

    Each is Var(E[target | winner]), summed over the targets, times the number of particles.
    """
    count, size, _ = logits.shape
    chances = np.exp((logits - logits.max(axis=1, keepdims=True)).clip(_LOWEST_LOGIT))
    chances *= (1 - lapse_rates) / chances.sum(axis=1, keepdims=True)
    chances = (chances + lapse_rates / size).reshape(count * size, -1)
    by_winner = np.square(chances @ targets).sum(axis=1) / chances.sum(axis=1)
    explained: Singles = by_winner.reshape(count, size).sum(axis=1)
    return explained


def _filled_farthest_first(chosen: list[int], points: Floats, size: int) -> Indices:
    if len(chosen) < size:
        distances = _chebyshev_distances(points, points[chosen]).min(axis=1)
        while len(chosen) < size and distances.max() >= _LEAST_DISTANCE:
            chosen.append(int(distances.argmax()))
            to_newest = _chebyshev_distances(points, points[chosen[-1:]])[:, 0]
            np.minimum(distances, to_newest, out=distances)
    return np.array(chosen, np.intp)


def _chebyshev_distances(points: Floats, others: Floats) -> Floats:
    """(points, others)"""
    distances: Floats = np.abs(points[:, None] - others).max(axis=2)
    return distances
