"""How alike two designs' outcomes are: a Matérn 5/2 kernel, plus trends and noise.

The parameters are logarithms: a length for each feature, then the variances of the trends and of
the noise, each relative to the Matérn part.
"""

import math

import numpy as np

from bcemo_server.arrays import Floats
from bcemo_server.surrogates.inputs import Features

TREND_COUNT = 3
_JITTER = 1e-9  # The least noise, which keeps the Cholesky factorisation stable.


class Basis:
    """What the kernel needs of some designs, whatever its parameters."""

    def __init__(self, features: Features) -> None:
        plain, logs = features.plain, features.logs
        self.columns = np.hstack((plain, logs))
        # Straight, quadratic and logarithmic in each variable. With few results these carry further
        # than the Matérn part does.
        self.trends = plain, 2 * np.square(plain) - 0.25, logs

    def __len__(self) -> int:
        return len(self.columns)


class Kernel:
    def __init__(self, parameters: Floats) -> None:
        self.stretches = math.sqrt(5) * np.exp(-parameters[: -TREND_COUNT - 1])
        self.trend_variances = np.exp(parameters[-TREND_COUNT - 1 : -1])
        self.noise = math.exp(parameters[-1]) + _JITTER

    def distances(self, one: Basis, other: Basis) -> Floats:
        left, right = one.columns * self.stretches, other.columns * self.stretches
        squares = left @ (-2 * right.T)
        squares += np.square(left).sum(axis=1)[:, None]
        squares += np.square(right).sum(axis=1)
        distances: Floats = np.sqrt(np.abs(squares, out=squares), out=squares)
        return distances

    def covariances(self, one: Basis, other: Basis) -> Floats:
        """(one, other), without noise."""
        distances = self.distances(one, other)
        covariances = matern(distances, np.exp(-distances))
        covariances += self.weighted_trends(one) @ self.weighted_trends(other).T
        return covariances

    def variances(self, basis: Basis) -> Floats:
        variances: Floats = 1 + np.square(self.weighted_trends(basis)).sum(axis=1)
        return variances

    def weighted_trends(self, basis: Basis) -> Floats:
        """The last column stands for an unknown constant."""
        weights = np.sqrt(self.trend_variances)
        trends = (weight * trend for weight, trend in zip(weights, basis.trends, strict=True))
        return np.hstack((*trends, np.ones((len(basis), 1))))


def matern(distances: Floats, decays: Floats) -> Floats:
    """`decays` are exp(-distances)."""
    values = distances / 3
    values += 1
    values *= distances
    values += 1
    values *= decays
    return values
