"""Random cost functions of objectives that span [0, 1] on the true front. Lower is better.

Each is defined everywhere, and never falls as an objective worsens.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from bcemo_server.arrays import Floats

Cost = Callable[[Floats], Floats]


def _weights(count: int, rng: Generator) -> Floats:
    return rng.dirichlet(np.full(count, rng.choice([1.0, 2.0, 4.0])))


def linear(count: int, rng: Generator) -> Cost:
    weights = _weights(count, rng)
    return lambda u: u @ weights


def chebyshev(count: int, rng: Generator) -> Cost:
    weights = _weights(count, rng)
    reference = rng.uniform(0, 0.3, count) * rng.integers(2)
    return lambda u: ((u - reference) * weights).max(axis=1) + 0.01 * u @ weights


def quadratic(count: int, rng: Generator) -> Cost:
    weights = _weights(count, rng)
    products = rng.random((count, count)) / count + np.diag(_weights(count, rng))
    share = rng.uniform(0.1, 1)
    return lambda u: share * u @ weights + (u.clip(0) @ products * u.clip(0)).sum(axis=1)


def sigmoids(count: int, rng: Generator) -> Cost:
    weights = _weights(count, rng)
    middles, slopes = rng.uniform(0.2, 0.8, count), rng.uniform(4, 14, count)
    return lambda u: (np.tanh(slopes * (u - middles) / 2) + 0.01 * u) @ weights


def distance(count: int, rng: Generator) -> Cost:
    """To the ideal point, in a weighted p-norm."""
    weights, order = _weights(count, rng), rng.uniform(1.5, 4)
    return lambda u: np.linalg.norm(weights * (u + 0.02).clip(0), order, axis=1)


def cobb_douglas(count: int, rng: Generator) -> Cost:
    weights, slack = _weights(count, rng), rng.uniform(0.05, 0.5)
    return lambda u: 1e-3 * u @ weights - np.exp(np.log((1 + slack - u).clip(1e-3)) @ weights)


def goals(count: int, rng: Generator) -> Cost:
    """Missing a goal hurts several times as much as beating it pleases."""
    weights, levels = _weights(count, rng), rng.uniform(0.1, 0.7, count)
    aversion = rng.uniform(2, 10)
    return lambda u: np.maximum(u - levels, aversion * (u - levels)) @ weights


def choquet(count: int, rng: Generator) -> Cost:
    """Pairs of objectives that complement or replace each other."""
    weights, pairs = _weights(count, rng), rng.integers(count, size=(2 * count, 2))
    strengths, replace = _weights(len(pairs), rng), rng.random(len(pairs)) < 0.4

    def cost(u: Floats) -> Floats:
        both = u[:, pairs]
        return 0.5 * u @ weights + np.where(replace, both.min(axis=2), both.max(axis=2)) @ strengths

    return cost


def network(count: int, rng: Generator) -> Cost:
    """A small neural network with positive weights."""
    inner, outer = rng.dirichlet(np.full(count, 0.4), 6).T, _weights(6, rng)
    middles, slopes = rng.uniform(0.1, 0.7, 6), rng.uniform(2, 6, 6)
    return lambda u: np.arcsinh(2 * slopes * (u @ inner - middles)) @ outer


TUNING = (linear, chebyshev, quadratic, sigmoids, distance, cobb_douglas)
HELD_OUT = (goals, choquet, network)  # No constant of the learner was chosen on these.
TASTES = {taste.__name__: taste for taste in TUNING + HELD_OUT}
