"""The posterior as a `ValueModel`.

While more answers may come, a sample of the particles picks survivors in a round robin. As in
Thompson sampling, the population then covers whatever might still be the favourite. The final
search follows the sample's mean instead.
"""

import functools

import numpy as np
from numpy.typing import NDArray

from bcemo_server.arrays import Floats, Indices, Singles
from bcemo_server.preferences.bayesian.likelihood import choice_chances
from bcemo_server.preferences.bayesian.posterior import Posterior
from bcemo_server.preferences.bayesian.prior.features import Features
from bcemo_server.preferences.bayesian.prior.tastes import Tastes
from bcemo_server.preferences.bayesian.regrets import RegretTable
from bcemo_server.preferences.value_model import Regrets

_SAMPLE_SIZE = 64  # The particles that stand for the posterior where all would be too slow.
_TRAINING_PARTICLES_PER_DIMENSION = 16  # Of the front: fewer can cover one of few dimensions.
_PLAUSIBLE_FAVOURITES = 50  # The first picks of a round robin, which the archive keeps.
_ONES = np.ones(_SAMPLE_SIZE, np.float32)  # A product with these sums each row.


class PosteriorValues:
    knows_trade_offs = True
    respects_dominance = True

    def __init__(self, posterior: Posterior) -> None:
        self._posterior = posterior

    def values(self, objectives: Floats) -> Floats:
        costs = self.particles.mean_costs(self._posterior.scale.scaled(objectives))
        return -costs.astype(np.float64)

    def value_draws(self, objectives: Floats) -> Floats:
        scaled = self._posterior.scale.scaled(objectives)
        return -Tastes(self._posterior.latents).costs_in_blocks(scaled).astype(np.float64)

    def sampled_values(self, objectives: Floats) -> Floats:
        return -self._training_sample.costs(self._features(objectives)).astype(np.float64)

    def choice_chances(self, options: Floats, front_bounds: Floats) -> Floats:
        scale = self._posterior.scale
        front_range = float(np.ptp(scale.scaled(front_bounds), axis=0).mean())
        return choice_chances(self.particles, scale.scaled(options), front_range)

    def training_scores(self, objectives: Floats) -> Floats:
        costs = self._training_sample.costs(self._features(objectives))
        return -round_robin_ranks(costs).astype(np.float64)

    def final_scores(self, objectives: Floats) -> Floats:
        return np.asarray(-self.sample.costs(self._features(objectives)).dot(_ONES), np.float64)

    def plausible_favourites(self, front: Floats) -> Indices:
        ranks = round_robin_ranks(self.sample.costs(self._features(front)))
        return ranks.argsort()[:_PLAUSIBLE_FAVOURITES]

    def regrets(self, front: Floats) -> Regrets:
        table = RegretTable(self._posterior.scale.scaled(front), self._posterior.latents)
        return Regrets(table.rows, table.regrets)

    @functools.cached_property
    def particles(self) -> Tastes:
        return Tastes.grouped(self._posterior.latents)

    @functools.cached_property
    def sample(self) -> Tastes:
        return Tastes.grouped(self._posterior.latents[:, :_SAMPLE_SIZE])

    @functools.cached_property
    def _training_sample(self) -> Tastes:
        front_dimensions = max(len(self._posterior.scale.half_lows) - 1, 1)
        count = min(_TRAINING_PARTICLES_PER_DIMENSION * front_dimensions, _SAMPLE_SIZE)
        return Tastes.grouped(self._posterior.latents[:, :count])

    def _features(self, objectives: Floats) -> Features:
        return Features.of(self._posterior.scale.scaled(objectives))


def round_robin_ranks(costs: Singles) -> NDArray[np.int32]:
    """(solutions,), for `costs` (solutions, particles): the number of each solution's first pick.

    Every particle picks its favourite, then every particle its second favourite, and so on. The sum
    of all particles stands in for the first, so the lowest mean cost is picked before any other.
    """
    count, particle_count = costs.shape
    costs = costs.T.copy()
    costs[0] = np.add.reduce(costs)
    costs -= np.minimum.reduce(costs, axis=1, keepdims=True)
    # An argsort by way of a plain sort, which is many times quicker. Non-negative floats sort as
    # their bits do, so each solution's row number can replace the lowest bits of its cost.
    row_bits = (1 << count.bit_length()) - 1
    keys, rows = costs.view(np.int32), np.arange(count, dtype=np.int32)
    keys &= ~row_bits
    keys |= rows
    keys.sort()
    keys &= row_bits
    picks = rows * particle_count + np.arange(particle_count, dtype=np.int32)[:, None]
    first_picks = np.full(count, keys.size, np.int32)
    np.minimum.at(first_picks, keys.ravel(), picks.ravel())
    return first_picks
