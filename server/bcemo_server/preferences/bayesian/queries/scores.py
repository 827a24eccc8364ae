"""How much the answer to a query would help in choosing among the contenders.

The contenders are the solutions that might be recommended in the end. Information gain about the
whole taste spends answers on solutions that nobody would choose. The one-step expected value of
information is zero whenever a single answer cannot change the recommendation. So a score is the
product of a smoothed value of information and the variance that the answer explains, which
together gave less regret than either alone.
"""

from typing import NamedTuple

import numpy as np

from bcemo_server.arrays import Floats, Indices, Singles
from bcemo_server.preferences.bayesian.regrets import RegretTable

_FAVOURITES = 32  # At most this many of the particles' favourites are contenders,
_LOWEST_EXPECTED_REGRETS = 8  # and so are this many solutions with the lowest expected regret.
_SOFT_MINIMUM_POWER = 4  # The higher, the nearer to the plain minimum. From 2 to 4 did as well.
_LEAST_REGRET = 1e-4  # Added to each, so that their negative powers are finite.
_LEAST_GAIN = 1e-4  # Where no answer has more value than this, the variance decides.
_LOWEST_LOGIT = -30  # Keeps exp from underflow in single precision.


class Aim(NamedTuple):
    contenders: Indices  # Rows of the regret table.
    targets: Singles  # (particles, contenders), centred: their variance is to be explained
    regrets: Singles | None = None  # (particles, contenders), if only one will be recommended

    def scores(self, logits: Singles, lapse_rates: Singles) -> Floats:
        """(queries,), for `logits` (queries, shown, particles). Higher is better."""
        count, size, particle_count = logits.shape
        chances = _winning_chances(logits, lapse_rates).reshape(count * size, particle_count)
        totals = chances.sum(axis=1, dtype=np.float64)
        # Var(E[target | winner]), summed over the targets, up to a constant factor.
        explained = np.square(chances @ self.targets).sum(axis=1) / totals
        scores: Floats = explained.reshape(count, size).sum(axis=1)
        if self.regrets is not None:
            losses = totals * _soft_minima(chances @ self.regrets / totals[:, None])
            after = losses.reshape(count, size).sum(axis=1) / particle_count
            now = _soft_minima(self.regrets.mean(axis=0, dtype=np.float64))
            scores *= 1 - after / now + _LEAST_GAIN
        return scores


def aim_at_favourite(table: RegretTable, shuffled: Indices) -> Aim:
    """The targets are each contender's lead over the best so far, as a signed square root.

    The root keeps a few particles with huge regrets from deciding every query. It has no bound, so
    a rival that one wrong answer has made unlikely is still worth asking about again.
    """
    favourites = table.regrets.argmin(axis=0)[shuffled]
    lowest = table.expected_regrets.argsort(kind="stable")[:_LOWEST_EXPECTED_REGRETS]
    contenders = np.union1d(list(dict.fromkeys(favourites.tolist()))[:_FAVOURITES], lowest)
    votes = np.bincount(favourites, minlength=len(table.rows))[contenders].astype(np.float32)
    regrets = table.regrets[contenders].T
    leads = table.regrets[lowest[0]][:, None] - regrets
    targets = np.copysign(np.sqrt(np.abs(leads)), leads)
    return Aim(contenders, (targets - targets.mean(axis=0)) * (votes + 1), regrets)


def _winning_chances(logits: Singles, lapse_rates: Singles) -> Singles:
    chances: Singles = logits - logits.max(axis=1, keepdims=True)
    np.exp(chances.clip(_LOWEST_LOGIT, 0, out=chances), out=chances)
    chances *= (1 - lapse_rates) / chances.sum(axis=1, keepdims=True)
    chances += lapse_rates / logits.shape[1]
    return chances


def _soft_minima(regrets: Floats) -> Floats:
    """Along the last axis. Each falls with every contender's regret, and most with the lowest."""
    powers = (regrets + _LEAST_REGRET) ** -_SOFT_MINIMUM_POWER
    return np.asarray(powers.sum(axis=-1) ** (-1 / _SOFT_MINIMUM_POWER))
