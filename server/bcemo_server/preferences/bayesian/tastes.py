"""The prior: how standard normal numbers become a person's cost function and way of erring.

A taste's cost never falls as an objective worsens, and is about 0 at the frame's best corner and 1
at its worst. It blends three parts: a sum of one curve for each objective, the worst weighted miss
of a reference point, and a few smooth steps along mixtures of objectives. Each complication is
absent over a stretch of its number, so simple tastes keep a high probability, and a Metropolis
step can still slide from one kind of taste to another.

The last axis of every array runs over the particles.
"""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from bcemo_server.arrays import Singles
from bcemo_server.preferences.bayesian.points import KNOTS, Points

_BLOCK_NUMBERS = 50_000
_RIDGES = 2
_WORRIED, _ROUGH = 0.2, 0.5  # The latents above which a taste has misses, and steps.
_OWN = 4 + _RIDGES  # Latents for each objective.

# The logarithm of the slope is a combination of these.
_PROFILES = np.stack([np.log(KNOTS + 0.04), -np.log(1.15 - KNOTS), KNOTS, np.square(KNOTS)], axis=1)
_WHOLE_AREAS = Points.of(np.ones((1, 1), np.float32)).areas


class _Shared(NamedTuple):
    """The latents of a taste as a whole."""

    blur: Singles
    lapse: Singles
    unevenness: Singles  # Of the weights.
    bend: Singles  # High is convex, and low is concave.
    variety: Singles  # Of the bend, from one objective to another.
    lateness: Singles  # Whether curves bend near the best value or near the worst.
    steepness: Singles  # Of S-shaped curves.
    worry: Singles  # About the worst miss.
    modesty: Singles  # Of the reference point.
    roughness: Singles


def latent_count(objective_count: int) -> int:
    return len(_Shared._fields) + 2 * _RIDGES + _OWN * objective_count


class Tastes:
    def __init__(self, latents: Singles) -> None:
        shared = _Shared(*latents[: len(_Shared._fields)])
        ridge_latents, own = np.split(latents[len(shared) :], [2 * _RIDGES])
        weight, bend, middle, reference, *_ = own = own.reshape(_OWN, -1, latents.shape[1])

        self.blur: Singles = np.exp(1.2 * shared.blur - 5)  # The cost gap that gets confused.
        # The chance of an answer at random.
        self.lapse = np.asarray(0.002 + 0.48 * _uniform(shared.lapse) ** 1.7, np.float32)

        # Exponential numbers, once normalised, are uniform on the simplex.
        log_weights = np.log(np.log(1.00001 + np.exp(1.7 * weight)))
        log_weights *= np.exp(0.35 * shared.unevenness - 0.3)
        log_weights -= log_weights.max(axis=0)
        miss_share = ((shared.worry - _WORRIED) / 0.6).clip(0, 0.995)
        ridge_share = (0.6 * (shared.roughness - _ROUGH)).clip(0, 0.8) * (1 - miss_share)

        self._slopes = _slopes(shared, log_weights, bend, middle, 1 - miss_share - ridge_share)
        self._worried, self._rough = worried, rough = _span(miss_share), _span(ridge_share)
        self._miss_lines = _miss_lines(shared, log_weights, reference, miss_share)[..., worried]
        self._ridge_lines, rises = _ridges(
            ridge_latents[:, rough], own[-_RIDGES:, :, rough], log_weights[:, rough]
        )
        self._heights = ridge_share[rough] / (_RIDGES * rises)

    @classmethod
    def grouped(cls, latents: Singles) -> Self:
        """In an order that lets `costs` pass over the tastes that lack a complication."""
        shared = _Shared(*latents[: len(_Shared._fields)])
        is_worried, is_rough = shared.worry > _WORRIED, shared.roughness > _ROUGH
        groups = np.where(is_worried, is_rough, 3 - is_rough)
        return cls(latents.take(groups.argsort(kind="stable"), axis=1))

    def costs(self, points: Points) -> Singles:
        """(points, particles)"""
        costs: Singles = points.areas.dot(self._slopes)
        costs[:, self._worried] += self._misses(points)
        steps = self._steps(points)
        steps *= self._heights[:, None]
        costs[:, self._rough] += np.add.reduce(steps)
        return costs

    def costs_in_blocks(self, scaled: Singles) -> Singles:
        return np.concatenate([self.costs(block) for block in self._blocks(scaled)])

    def mean_costs(self, scaled: Singles) -> Singles:
        """The mean of each row of `costs`, for a fraction of the work."""
        slopes, ones = self._slopes.sum(axis=1), np.ones_like(self.blur)[self._worried]
        totals = [
            block.areas.dot(slopes)
            + self._misses(block).dot(ones)
            + np.matvec(self._steps(block), self._heights).sum(axis=0)
            for block in self._blocks(scaled)
        ]
        means: Singles = np.concatenate(totals) / len(self.blur)
        return means

    def _misses(self, points: Points) -> Singles:
        worst: Singles = points.column(0) @ self._miss_lines[0]
        for objective in range(1, len(self._miss_lines)):
            np.maximum(worst, points.column(objective) @ self._miss_lines[objective], out=worst)
        return worst

    def _steps(self, points: Points) -> Singles:
        return _step(points.together @ self._ridge_lines)

    def _blocks(self, scaled: Singles) -> Iterator[Points]:
        """Few enough points at a time for their costs to stay in cache."""
        count = 1 + len(scaled) * len(self.blur) // _BLOCK_NUMBERS
        return map(Points.of, np.array_split(scaled, count))


def _span(shares: Singles) -> slice:
    """The particles from the first that has any share to the last."""
    places = shares.nonzero()[0]
    return slice(places[0], places[-1] + 1) if len(places) else slice(0)


def _slopes(
    shared: _Shared, log_weights: Singles, own_bend: Singles, middle: Singles, share: Singles
) -> Singles:
    """(knots * objectives, particles): the weighted slopes of the curves."""
    bend = np.maximum(shared.bend - 0.1, 0) + 0.7 * np.minimum(shared.bend + 1, 0)
    variety = 0.8 * np.maximum(shared.variety - 0.5, 0) + 0.12 * np.abs(bend)
    bends, lateness = (bend + variety * own_bend).clip(-6, 6), _uniform(shared.lateness)
    steepness = np.broadcast_to(25 * (shared.steepness - 0.7).clip(0, 1.5), middle.shape)
    factors = (
        bends * (1 - lateness),
        bends * lateness,
        steepness * (1 + 0.4 * middle).clip(0, 2),
        -steepness,
    )
    slopes: Singles = _PROFILES @ np.reshape(factors, (len(factors), -1))
    np.exp(slopes, out=slopes)
    # A weighted p-norm has its weights raised to the power p as well.
    weights = np.exp(log_weights * (1 + 0.5 * bend.clip(0, 3)))
    weights = (weights * (share / weights.sum(axis=0))).ravel()
    slopes *= weights / (_WHOLE_AREAS @ slopes)
    slopes += 0.01 * weights  # No objective is ever worthless.
    return slopes.reshape(-1, len(share))


def _miss_lines(
    shared: _Shared, log_weights: Singles, reference: Singles, share: Singles
) -> Singles:
    """(objectives, 2, particles): the slope and the intercept of each weighted miss."""
    references = (0.35 * (shared.modesty + 0.2)).clip(0, 0.7) * _uniform(reference)
    weights = np.exp(log_weights)
    weights *= share / (weights * (1 - references)).max(axis=0)
    return np.stack((weights, -weights * references), axis=1)


def _ridges(latents: Singles, mixture: Singles, log_weights: Singles) -> tuple[Singles, Singles]:
    """(ridges, objectives + 1, particles): each step's argument; and its rise across the frame."""
    centres, sharpness = latents.reshape(2, _RIDGES, latents.shape[1])
    sharpness = np.exp(1.3 + 0.4 * sharpness)
    centres = sharpness * (0.5 + 0.35 * centres).clip(-0.2, 1.2)
    mixtures = np.exp(1.2 * mixture + 0.5 * log_weights)
    mixtures *= (sharpness / mixtures.sum(axis=1))[:, None]
    lines = np.concatenate((mixtures, -centres[:, None]), axis=1)
    return lines, _step(sharpness - centres) + _step(centres)


def _uniform(normal: Singles) -> Singles:
    """Nearly the normal distribution function."""
    return np.asarray(1 / (1 + np.exp(-1.7 * normal)), np.float32)


def _step(x: Singles) -> Singles:
    """An S-curve that is several times quicker than tanh."""
    size: Singles = np.abs(x)
    size += 1
    np.divide(x, size, out=size)
    return size
