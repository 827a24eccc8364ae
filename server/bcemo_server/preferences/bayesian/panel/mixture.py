"""A panel's prior: a mixture of the default prior and a normal distribution for each camp.

It is over `normals` (latent count, particles), in which the default prior is standard normal.
"""

import functools

import numpy as np
from msgspec import Struct
from numpy.random import Generator

from bcemo_server.arrays import Floats, Singles
from bcemo_server.preferences.bayesian.scale import ObjectiveScale


class Mixture(Struct, frozen=True, dict=True):
    """Within a component the latents are independent. The first component is the default prior."""

    scale: ObjectiveScale  # That its tastes are stated in.
    shares: Floats  # (components,)
    means: Floats  # (components, latent count)
    variances: Floats  # (components, latent count)

    def sample(self, count: int, rng: Generator) -> Singles:
        chosen = rng.choice(len(self.shares), count, p=self.shares)
        normals = rng.normal(self.means[chosen], np.sqrt(self.variances[chosen]))
        return np.ascontiguousarray(normals.T, np.float32)

    def log_ratios(self, normals: Singles) -> Singles:
        """(particles,): its density over the default prior's."""
        logs = self.component_log_ratios(statistics_of(normals))
        highest = logs.max(axis=0)
        return np.asarray(highest + np.log(np.exp(logs - highest).sum(axis=0)))

    def component_log_ratios(self, statistics: Singles) -> Singles:
        """(components, particles): the terms of that ratio, from `statistics_of` the normals."""
        return self._coefficients @ statistics

    @functools.cached_property
    def _coefficients(self) -> Singles:
        slopes = self.means / self.variances
        constants = np.log(self.shares) - (slopes * self.means + np.log(self.variances)).sum(1) / 2
        return np.column_stack((constants, slopes, (1 - 1 / self.variances) / 2)).astype(np.float32)


def statistics_of(normals: Singles) -> Singles:
    """Ones, the normals and their squares, in which a normal log density is linear."""
    return np.vstack((np.ones_like(normals[:1]), normals, np.square(normals)))


class PanelPrior(Struct, frozen=True):
    answer_count: int  # The panel's when this was fitted, which tells one fit from another.
    mixture: Mixture | None  # None if too few members counted.

    def on(self, scale: ObjectiveScale) -> Mixture | None:
        """None if the same latents would mean other tastes on `scale`."""
        return self.mixture if self.mixture and self.mixture.scale.is_near(scale) else None
