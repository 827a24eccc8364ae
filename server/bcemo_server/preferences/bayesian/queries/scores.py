"""How much the answer to a query would help in choosing among the contenders.

The contenders are the solutions that might be recommended in the end. Information gain about the
whole taste spends answers on solutions that nobody would choose. The one-step expected value of
information is zero whenever a single answer cannot change the recommendation. So a score is the
product of a smoothed value of information and the spread that the answer explains, which
together gave less regret than either alone.
"""

from typing import NamedTuple

import numpy as np

from bcemo_server.arrays import Indices, Singles
from bcemo_server.preferences.bayesian.regrets import RegretTable

_FAVOURITES = 32  # At most this many of the particles' favourites are contenders,
_LOWEST_EXPECTED_REGRETS = 8  # and so are this many solutions with the lowest expected regret.
_LEAST_REGRET = 1e-4  # Added to each, so that their negative powers are finite.
_LEAST_GAIN = 1e-4  # Where no answer has more value than this, the variance decides.
_RAMP_HALF_WIDTH = 2.6  # A rough score takes tanh(logit / 2) for a line that is 1 at this logit.
_LOWEST_LOGIT = -30  # Keeps exp from underflow in single precision.


class Aim(NamedTuple):
    contenders: Indices  # Rows of the regret table.
    targets: Singles  # (particles, contenders): their variance is to be explained
    regrets: Singles | None = None  # (particles, contenders), if only one will be recommended

    def scores(self, logits: Singles, lapse_rates: Singles) -> Singles:
        """(queries,), for `logits` (queries, shown, particles). Higher is better."""
        count, size, particle_count = logits.shape
        chances = _winning_chances(logits, lapse_rates).reshape(count * size, particle_count)
        return self._scores((chances @ self._columns(slice(None))).reshape(count, size, -1))

    def rough_scores(
        self, logits: Singles, lapse_rates: Singles, pairs: Indices, particles: Indices
    ) -> Singles:
        """Of `pairs` (pairs, 2) of the rows of `logits`, from only some `particles`."""
        ramps, columns = logits.take(particles, axis=1) / _RAMP_HALF_WIDTH, self._columns(particles)
        # (pairs, particles): the chance that the first wins, less the chance that the second does.
        margins = ramps.take(pairs[:, 0], axis=0)
        margins -= ramps.take(pairs[:, 1], axis=0)
        margins.clip(-1, 1, out=margins)
        leads, sums = margins @ (columns * (1 - lapse_rates[particles, None])), columns.sum(axis=0)
        return self._scores(np.stack((sums + leads, sums - leads), axis=1))

    def _columns(self, particles: Indices | slice) -> Singles:
        """(particles, columns): ones, the centred targets, and any regrets."""
        targets = self.targets[particles]
        regrets = [] if self.regrets is None else [self.regrets[particles] + _LEAST_REGRET]
        ones = np.ones((len(targets), 1), np.float32)
        return np.hstack((ones, targets - targets.mean(axis=0), *regrets))

    def _scores(self, sums: Singles) -> Singles:
        """From `sums` (queries, shown, columns), each weighted by the chance of that winner."""
        weights, targets, regrets = np.split(sums, [1, 1 + len(self.contenders)], axis=2)
        # The standard deviation of E[target | winner] over all targets, up to a constant factor.
        scores: Singles = np.sqrt((np.vecdot(targets, targets) / weights[..., 0]).sum(axis=1))
        if self.regrets is not None:
            # A soft minimum grows in proportion, so it needs no division by the weights.
            gains = 1 - _soft_minima(regrets).sum(axis=1) / _soft_minima(regrets[0].sum(axis=0))
            scores *= gains + _LEAST_GAIN
        return scores


def aim_at_favourite(table: RegretTable, shuffled: Indices) -> Aim:
    """The targets are each contender's lead over the best so far, as a signed square root.

    The root keeps a few particles with huge regrets from deciding every query. A target's variance
    counts by the number of particles whose favourite it is, plus one.
    """
    favourites = table.regrets.argmin(axis=0)[shuffled]
    lowest = table.expected_regrets.argsort(kind="stable")[:_LOWEST_EXPECTED_REGRETS]
    contenders = np.union1d(list(dict.fromkeys(favourites.tolist()))[:_FAVOURITES], lowest)
    votes = np.bincount(favourites, minlength=len(table.rows))[contenders].astype(np.float32)
    regrets = table.regrets[contenders].T
    leads = table.regrets[lowest[0]][:, None] - regrets
    targets = np.copysign(np.sqrt(np.abs(leads)), leads)
    return Aim(contenders, targets * np.sqrt(votes + 1), regrets)


def _winning_chances(logits: Singles, lapse_rates: Singles) -> Singles:
    chances: Singles = logits - logits.max(axis=1, keepdims=True)
    np.exp(chances.clip(_LOWEST_LOGIT, 0, out=chances), out=chances)
    chances *= (1 - lapse_rates) / chances.sum(axis=1, keepdims=True)
    chances += lapse_rates / logits.shape[1]
    return chances


def _soft_minima(regrets: Singles) -> Singles:
    """Along the last axis: a power mean with exponent -4, up to a constant factor.

    It falls with every contender's regret, and most with the lowest. An exponent of -2 did as well.
    """
    squares = 1 / np.square(np.maximum(regrets, _LEAST_REGRET**2))
    return np.asarray(np.vecdot(squares, squares) ** -0.25)
