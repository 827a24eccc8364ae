"""Regret: how much more a solution costs a particle than that particle's favourite on the front."""

import functools

import numpy as np

from bcemo_server.arrays import Indices, Mask, Singles
from bcemo_server.preferences.bayesian.prior.features import Features
from bcemo_server.preferences.bayesian.prior.tastes import Tastes
from bcemo_server.preferences.bayesian.scale import ordinary_rows

_MOST_ROWS = 300  # A larger front is cut to a shortlist before all the particles value it.
_NEAR_FAVOURITES = 150  # That holds this many rows with the lowest regret for any one particle,
_LOWEST_MEAN_REGRETS = 75  # this many with the lowest mean regret,
_EVENLY_SPACED = 50  # and about this many from all over the front.
_LEAST_RANGE = 1e-12  # Avoids 0 / 0 for a particle to which all rows cost the same.
# Choices show the order of solutions, but hardly how far apart they feel. To someone who finds all
# poor ones about equally useless, a small loss is a larger share of the range. So a regret x is
# told as (1 + k) x / (1 + k x), with this k. At 0, such people lost three times what they were
# told. At 1 they lose 1.4 times, and everyone gets one or two more questions.
_CAUTION = 1.0


class RegretTable:
    """Each particle's cost and regret for some `rows` of a front: all, or a shortlist."""

    def __init__(self, scaled_front: Singles, tastes: Tastes, sample: Tastes) -> None:
        """A `sample` of the `tastes` values all of a large front, to draw up the shortlist."""
        self.rows, is_ordinary = np.arange(len(scaled_front)), ordinary_rows(scaled_front)
        if len(scaled_front) > _MOST_ROWS:
            self.rows = _shortlist(sample.costs_in_blocks(scaled_front), is_ordinary)
        self.tastes = tastes
        self._features = Features.of(scaled_front[self.rows])
        self._is_ordinary = is_ordinary[self.rows]
        self.costs = self.tastes.costs(self._features)  # (rows, particles)
        self.regrets = regret_shares(self.costs, self._is_ordinary)  # (rows, particles)
        self.expected_regrets = self.regrets.mean(axis=1)  # (rows,)
        for shared in (self.rows, self.costs, self.regrets):
            shared.flags.writeable = False

    @functools.cached_property
    def cautious_regrets(self) -> Singles:
        """(rows, particles): `regrets`, had each taste levelled off among the poor solutions."""
        shares: Singles = self.regrets + np.float32(1 / _CAUTION)
        np.divide(self.regrets, shares, out=shares)  # In place, since the table is large.
        shares *= 1 + 1 / _CAUTION
        shares.flags.writeable = False
        return shares

    def regrets_of(self, others: Tastes) -> Singles:
        """(rows, particles of `others`)"""
        return regret_shares(others.costs(self._features), self._is_ordinary)


def regret_shares(costs: Singles, is_ordinary: Mask) -> Singles:
    """(rows, particles), as shares of each particle's range of costs, and at most 1.

    The range ends at the worst ordinary row, or one extreme row would make every regret look small.
    """
    excess: Singles = costs - costs.min(axis=0)
    if is_ordinary.all():
        excess /= np.maximum(excess.max(axis=0), _LEAST_RANGE)
        return excess
    excess /= np.maximum(excess[is_ordinary].max(axis=0), _LEAST_RANGE)
    return np.minimum(excess, 1, out=excess)


def _shortlist(costs: Singles, is_ordinary: Mask) -> Indices:
    regrets = regret_shares(costs, is_ordinary)
    # In column order, since reducing along short rows is several times slower.
    near_favourites = (
        np.asfortranarray(regrets).min(axis=1).argsort(kind="stable")[:_NEAR_FAVOURITES]
    )
    lowest_means = regrets.mean(axis=1).argsort(kind="stable")[:_LOWEST_MEAN_REGRETS]
    # Kept so that each particle's range of costs stays the same.
    worst = np.flatnonzero(is_ordinary)[costs[is_ordinary].argmax(axis=0)]
    spaced = np.arange(0, len(costs), len(costs) // _EVENLY_SPACED)
    return np.unique(np.concatenate((near_favourites, lowest_means, worst, spaced)))
