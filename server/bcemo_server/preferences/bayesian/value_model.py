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
# The status, the stopping rule and the next query all read the same regret table. It is too large
# to keep with every run that a process holds, so only the latest few are kept.
_KEPT_TABLES = 2


class PosteriorValues:
    knows_trade_offs = True
    respects_dominance = True

    def __init__(self, posterior: Posterior) -> None:
        self._posterior = posterior
        self.scale = posterior.scale

    def values(self, objectives: Floats) -> Floats:
        costs = self.particles.mean_costs(self.scale.scaled(objectives))
        return -costs.astype(np.float64)

    def value_draws(self, objectives: Floats) -> Floats:
        scaled = self.scale.scaled(objectives)
        return -self._in_stored_order.costs_in_blocks(scaled).astype(np.float64)

    def sampled_values(self, objectives: Floats) -> Floats:
        return -self._training_sample.costs(self._features(objectives)).astype(np.float64)

    def choice_chances(self, options: Floats, front_bounds: Floats) -> Floats:
        front_range = float(np.ptp(self.scale.scaled(front_bounds), axis=0).mean())
        return choice_chances(self.particles, self.scale.scaled(options), front_range)

    def training_scores(self, objectives: Floats) -> Floats:
        costs = self._training_sample.costs(self._features(objectives))
        return -round_robin_ranks(costs).astype(np.float64)

    def final_scores(self, objectives: Floats) -> Floats:
        return -self.sample.mean_costs(self.scale.scaled(objectives)).astype(np.float64)

    def plausible_favourites(self, front: Floats) -> Indices:
        ranks = round_robin_ranks(self.sample.costs(self._features(front)))
        return ranks.argsort()[:_PLAUSIBLE_FAVOURITES]

    def regrets(self, front: Floats) -> Regrets:
        table = self.regret_table(front)
        return Regrets(table.rows, table.cautious_regrets)

    def regret_table(self, front: Floats) -> RegretTable:
        scaled = self.scale.scaled(front)
        return _regret_table(self, scaled.tobytes("F"), scaled.shape)

    @functools.cached_property
    def particles(self) -> Tastes:
        return Tastes.grouped(self._posterior.latents, self._posterior.graded)

    @functools.cached_property
    def sample(self) -> Tastes:
        return Tastes.grouped(self._posterior.latents[:, :_SAMPLE_SIZE], self._posterior.graded)

    @functools.cached_property
    def _in_stored_order(self) -> Tastes:
        """So that the first few draws are a fair sample."""
        return Tastes(self._posterior.latents, self._posterior.graded)

    @functools.cached_property
    def _training_sample(self) -> Tastes:
        front_dimensions = max(len(self.scale.half_lows) - 1, 1)
        if (count := _TRAINING_PARTICLES_PER_DIMENSION * front_dimensions) >= _SAMPLE_SIZE:
            return self.sample
        return Tastes.grouped(self._posterior.latents[:, :count], self._posterior.graded)

    def _features(self, objectives: Floats) -> Features:
        return Features.of(self.scale.scaled(objectives))


@functools.lru_cache(_KEPT_TABLES)
def _regret_table(model: PosteriorValues, packed: bytes, shape: tuple[int, ...]) -> RegretTable:
    scaled_front = np.frombuffer(packed, np.float32).reshape(shape, order="F")
    return RegretTable(scaled_front, model.particles, model.sample)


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
