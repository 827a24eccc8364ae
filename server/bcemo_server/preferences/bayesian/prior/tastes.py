"""The costs that many particles give to many solutions. The package describes a cost's terms."""

import functools
from collections.abc import Iterator
from typing import Self

import numpy as np

from bcemo_server.arrays import Singles
from bcemo_server.preferences.bayesian.prior import parameters as prior
from bcemo_server.preferences.bayesian.prior.features import Features
from bcemo_server.preferences.bayesian.prior.goals import GoalTotals
from bcemo_server.preferences.bayesian.prior.interactions import softsign
from bcemo_server.preferences.bayesian.prior.latents import Graded

_COSTS_PER_BLOCK = 50_000  # Few enough to stay in the processor's cache.
_ROWS_PER_MEAN_BLOCK = 400  # Likewise, for the terms that only some of the particles have.


class Tastes:
    """The particles whose `latents` (latent count, particles) are given, ready to evaluate."""

    def __init__(self, latents: Singles, graded: Graded = ()) -> None:
        self._parameters = parameters = prior.parameters(latents, graded)
        self.noise_scales = parameters.noise_scales
        self.lapse_rates = parameters.lapse_rates

    @classmethod
    def grouped(cls, latents: Singles, graded: Graded = ()) -> Self:
        """The same particles, reordered so that `costs` can skip those that lack a term."""
        return cls(latents.take(prior.order_by_terms(latents, graded), axis=1), graded)

    def costs(self, features: Features) -> Singles:
        """(solutions, particles)"""
        terms = self._parameters
        costs: Singles = features.integrals.dot(terms.slopes)
        costs[:, terms.with_chebyshev] += _largest_excesses(features, terms.chebyshev_lines)
        ridges = softsign(features.affine @ terms.ridge_planes)
        ridges *= terms.ridge_heights[:, None]
        costs[:, terms.with_ridges] += np.add.reduce(ridges)
        costs[:, terms.with_goals] += terms.goals.costs(features)
        return costs

    def costs_in_blocks(self, scaled: Singles) -> Singles:
        """`costs` for any number of solutions, from their `scaled` (solutions, objectives)."""
        blocks = _blocks(scaled, max(_COSTS_PER_BLOCK // len(self.noise_scales), 1))
        return np.concatenate([self.costs(block) for block in blocks])

    def mean_costs(self, scaled: Singles) -> Singles:
        """(solutions,): the mean of `costs` over the particles, for a fraction of the work."""
        return self._totals.at(scaled) / np.float32(len(self.noise_scales))

    @functools.cached_property
    def _totals(self) -> "_Totals":
        return _Totals(self._parameters)


class _Totals:
    """Costs summed over the particles. The additive and goal terms are summed ahead of time."""

    def __init__(self, parameters: prior.Parameters) -> None:
        self._slopes, self._goals = parameters.slopes.sum(axis=1), GoalTotals(parameters.goals)
        self._chebyshev_lines = parameters.chebyshev_lines
        self._ones = np.ones(self._chebyshev_lines.shape[-1], np.float32)
        has_height = parameters.ridge_heights > 0
        self._ridge_planes = parameters.ridge_planes.transpose(1, 0, 2)[:, has_height].copy()
        self._ridge_heights = parameters.ridge_heights[has_height]

    def at(self, scaled: Singles) -> Singles:
        """(solutions,)"""
        blocks = _blocks(scaled, _ROWS_PER_MEAN_BLOCK)
        totals: Singles = np.concatenate([self._without_goals(block) for block in blocks])
        totals += self._goals.at(scaled)
        return totals

    def _without_goals(self, features: Features) -> Singles:
        totals: Singles = features.integrals.dot(self._slopes)
        totals += _largest_excesses(features, self._chebyshev_lines).dot(self._ones)
        totals += softsign(features.affine @ self._ridge_planes).dot(self._ridge_heights)
        return totals


def _largest_excesses(features: Features, lines: Singles) -> Singles:
    """(solutions, particles with a Chebyshev term): that term."""
    largest: Singles = features.affine_of(0) @ lines[0]
    for objective in range(1, len(lines)):
        np.maximum(largest, features.affine_of(objective) @ lines[objective], out=largest)
    return largest


def _blocks(scaled: Singles, size: int) -> Iterator[Features]:
    return (Features.of(scaled[row : row + size]) for row in range(0, len(scaled) or 1, size))
