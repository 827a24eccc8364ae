"""The costs that many particles give to many solutions. The package describes a cost's terms."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from bcemo_server.arrays import Singles
from bcemo_server.preferences.bayesian.prior import parameters as prior
from bcemo_server.preferences.bayesian.prior.features import Features
from bcemo_server.preferences.bayesian.prior.interactions import softsign

_COSTS_PER_BLOCK = 50_000  # Few enough to stay in the processor's cache.


class Tastes:
    """The particles whose `latents` (latent count, particles) are given, ready to evaluate."""

    def __init__(self, latents: Singles) -> None:
        parameters = prior.parameters(latents)
        self.noise_scales = parameters.noise_scales
        self.lapse_rates = parameters.lapse_rates
        self._slopes = parameters.slopes
        self._with_chebyshev = parameters.with_chebyshev
        self._chebyshev_lines = parameters.chebyshev_lines
        self._with_ridges = parameters.with_ridges
        self._ridge_planes = parameters.ridge_planes
        self._ridge_heights = parameters.ridge_heights
        self._with_goals = parameters.with_goals
        self._goals = parameters.goals

    @classmethod
    def grouped(cls, latents: Singles) -> Self:
        """The same particles, reordered so that `costs` can skip those that lack a term."""
        return cls(latents.take(prior.order_by_terms(latents), axis=1))

    def costs(self, features: Features) -> Singles:
        """(solutions, particles)"""
        costs: Singles = features.integrals.dot(self._slopes)
        costs[:, self._with_chebyshev] += self._chebyshev_terms(features)
        ridges = self._sigmoids(features)
        ridges *= self._ridge_heights[:, None]
        costs[:, self._with_ridges] += np.add.reduce(ridges)
        costs[:, self._with_goals] += self._goals.costs(features)
        return costs

    def costs_in_blocks(self, scaled: Singles) -> Singles:
        """`costs` for any number of solutions, from their `scaled` (solutions, objectives)."""
        return np.concatenate([self.costs(block) for block in self._blocks(scaled)])

    def mean_costs(self, scaled: Singles) -> Singles:
        """(solutions,): the mean of `costs` over the particles, for a fraction of the work."""
        slopes = self._slopes.sum(axis=1)
        ones = np.ones_like(self.noise_scales)
        totals = [
            block.integrals.dot(slopes)
            + self._chebyshev_terms(block).dot(ones[self._with_chebyshev])
            + self._goals.costs(block).dot(ones[self._with_goals])
            + np.matvec(self._sigmoids(block), self._ridge_heights).sum(axis=0)
            for block in self._blocks(scaled)
        ]
        means: Singles = np.concatenate(totals) / len(self.noise_scales)
        return means

    def _chebyshev_terms(self, features: Features) -> Singles:
        """(solutions, particles with the term)"""
        lines = self._chebyshev_lines
        largest: Singles = features.affine_of(0) @ lines[0]
        for objective in range(1, len(lines)):
            np.maximum(largest, features.affine_of(objective) @ lines[objective], out=largest)
        return largest

    def _sigmoids(self, features: Features) -> Singles:
        """(ridges, solutions, particles with the term)"""
        return softsign(features.affine @ self._ridge_planes)

    def _blocks(self, scaled: Singles) -> Iterator[Features]:
        count = 1 + len(scaled) * len(self.noise_scales) // _COSTS_PER_BLOCK
        return map(Features.of, np.array_split(scaled, count))
