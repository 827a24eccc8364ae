"""Which solutions to show: the query with the best score, of those that are fit to ask."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.random import Generator

from bcemo_server.arrays import Floats, Indices, Mask, Singles, farthest_first, row_keys
from bcemo_server.preferences.answers import Feedback, Skip
from bcemo_server.preferences.bayesian.queries.compromises import with_compromises
from bcemo_server.preferences.bayesian.queries.scores import aim_at_favourite
from bcemo_server.preferences.bayesian.queries.shortlists import (
    aim_at_shortlist,
    trading_off,
    without_dominated,
)
from bcemo_server.preferences.bayesian.regrets import RegretTable
from bcemo_server.preferences.bayesian.scale import ObjectiveScale

# The solutions that a query is chosen from.
_EXTRA_OPTIONS = 12  # Other solutions, which may be worth comparing the contenders with.
_LEAST_DISTANCE = 0.02  # Any two shown differ by this share of some objective's range.

# The search for the best query.
_SCREENING_PARTICLES = 300  # All pairs are scored roughly, with this many particles.
_SCREENED_PAIRS = 60  # This many of the best are then scored with all particles.
_MOST_OPTIMISED = 8  # Further solutions add little, so they only spread the query over the front.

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
    others: Singles | None = None,
) -> Indices:
    """Up to `size` rows of `points`, the scaled front: the best pair, then greedy additions.

    That pair lies in none of the `excluded` groups (groups, rows of the table). For a member of
    a group, `others` (rows of the table, tastes) has the regrets of people who might be in it.
    """
    shuffled = rng.permutation(table.costs.shape[1])  # The table groups its particles by kind.
    aim = (
        aim_at_favourite(table, shuffled)
        if shortlist_size == 1
        else aim_at_shortlist(table.costs, shortlist_size)
    )
    if others is not None:
        aim = with_compromises(aim, table.regrets, others, rng)
    for extras in _extra_options(points[table.rows], rng):
        options = np.union1d(aim.contenders, extras)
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
    pairs = np.argwhere(allowed_pairs)
    rough = aim.rough_scores(logits, lapse_rates, pairs, shuffled[:_SCREENING_PARTICLES])
    pairs = pairs[(-rough).argsort(kind="stable")[:_SCREENED_PAIRS]]
    chosen: list[int] = pairs[aim.scores(logits[pairs], lapse_rates).argmax()].tolist()
    while len(chosen) < min(size, _MOST_OPTIMISED):
        additions = np.flatnonzero(apart[chosen].all(axis=0))
        if not len(additions):
            break
        queries = np.array([[*chosen, addition] for addition in additions])
        chosen = queries[aim.scores(logits[queries], lapse_rates).argmax()].tolist()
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
    differences = points.T.copy()[:, :, None] - others.T.copy()[:, None]
    distances: Floats = np.abs(differences).max(axis=0)
    return distances
