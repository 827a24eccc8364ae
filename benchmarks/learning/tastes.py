"""Random cost functions of objectives that span [0, 1] on the true front. Lower is better.

Each is defined everywhere, and never falls as an objective worsens.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.special import expit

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


def budget(count: int, rng: Generator) -> Cost:
    """Indifferent to one objective up to a level, and averse beyond it."""
    weights, priced = _weights(count, rng), rng.integers(count)
    level, aversion = rng.uniform(0.1, 0.7), rng.uniform(1, 6)
    weights[priced] *= 0.01
    return lambda u: u @ weights + aversion * (u[:, priced] - level).clip(0)


def veto(count: int, rng: Generator) -> Cost:
    """A weighted sum, but anything past a level on one or two objectives is all but ruled out."""
    weights, vetoed = _weights(count, rng), rng.permutation(count)[: rng.integers(1, 3)]
    levels, penalty = rng.uniform(0.25, 0.8, len(vetoed)), rng.uniform(0.3, 1)
    return lambda u: u @ weights + penalty * expit(100 * (u[:, vetoed] - levels)).sum(axis=1)


def lexicographic(count: int, rng: Generator) -> Cost:
    """Nearly so: each objective counts several times the next. The first may be good enough."""
    weights = rng.uniform(3, 10) ** -rng.permutation(count).astype(float)
    enough = np.where(weights == 1, rng.choice([-np.inf, rng.uniform(0.05, 0.3)]), -np.inf)
    return lambda u: (np.maximum(u, enough) + 0.01 * u) @ weights


def satisficing(count: int, rng: Generator) -> Cost:
    """The chance that some objective is judged not good enough."""
    weights = _weights(count, rng)
    levels, slopes = rng.uniform(0.4, 0.9, count), rng.uniform(5, 25, count)
    return lambda u: 0.1 * u @ weights - expit(slopes * (levels - u)).prod(axis=1)


def prospect(count: int, rng: Generator) -> Cost:
    """Prospect theory: gains and losses from a reference point taper off, and losses count more."""
    weights, reference = _weights(count, rng), rng.uniform(0.2, 0.7, count)
    power, aversion = rng.uniform(0.5, 0.9), rng.uniform(1.5, 3)
    return lambda u: (
        (np.where(u > reference, aversion, -1) * np.abs(u - reference) ** power) @ weights
    )


TUNING = (
    *(linear, chebyshev, quadratic, sigmoids, distance, cobb_douglas),
    *(goals, budget, veto, lexicographic),
)
HELD_OUT = (choquet, network, satisficing, prospect)  # No constant was chosen on these.
TASTES = {taste.__name__: taste for taste in TUNING + HELD_OUT}
