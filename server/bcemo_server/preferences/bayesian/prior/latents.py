"""What each latent stands for, and its normal distribution. Arrays are (latents, particles)."""

import functools
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np

from bcemo_server.arrays import Singles

RIDGES = 2  # Sigmoids in each taste.
WAVES = 4  # Latents that make the curve of an objective with grades uneven.
LOGISTIC_SCALE = 1.7  # The usual factor that fits the logistic curve to the normal distribution.

Each = TypeVar("Each")
Graded = tuple[int, ...]  # The objectives whose values are grades, with steps of unknown worth.


class Shared(NamedTuple, Generic[Each]):
    """The first latents, which concern all objectives."""

    noise_scale: Each
    lapse_rate: Each
    weight_power: Each
    curvature: Each
    curvature_variety: Each
    curvature_end: Each  # Whether curves bend near the best value or near the worst.
    s_curve_steepness: Each
    chebyshev_share: Each
    reference_bound: Each
    ridge_share: Each
    goal_share: Each
    goal_focus: Each  # Whether every objective has a goal, or only one.
    goal_steepness: Each  # Whether a penalty keeps growing, or is a step.
    priority: Each  # How nearly lexicographic the weights are.
    tail_variety: Each


# The mean and standard deviation of each; all other latents are standard normal. These began as the
# fit, by marginal likelihood, to simulated people and to real travellers. Goals, vetoes and lapses
# were then made likelier, since missing one costs much regret.
_DISTRIBUTIONS = Shared(
    noise_scale=(0.05, 1.05),
    lapse_rate=(-0.35, 1.1),
    weight_power=(-0.3, 1.3),
    curvature=(0.25, 0.9),
    curvature_variety=(-0.15, 0.95),
    curvature_end=(-0.15, 1.1),
    s_curve_steepness=(0.0, 1.1),
    chebyshev_share=(-0.35, 1.15),
    reference_bound=(-0.05, 1.15),
    ridge_share=(0.1, 1.0),
    goal_share=(0.0, 1.0),
    goal_focus=(0.5, 1.2),
    goal_steepness=(0.2, 1.1),
    priority=(0.15, 1.15),
    tail_variety=(0.0, 1.0),
)

_SHARED_COUNT = len(Shared._fields)
_COMMON_COUNT = _SHARED_COUNT + 2 * RIDGES
_COUNT_PER_OBJECTIVE = 5 + RIDGES
_FIRST_RELEASE_SHARED_COUNT = 10
_BELOW_EVERY_ONSET = -4


class Latents(NamedTuple):
    """Views of the rows of an array of latents, in their order."""

    shared: Shared[Singles]  # Each (particles,)
    ridge_shapes: Singles  # (2, ridges, particles): centres, then sharpness
    weight: Singles  # (objectives, particles), as are the next three and `goal`
    curvature: Singles
    threshold: Singles  # Where an S-shaped curve is steepest, and where a goal lies.
    reference: Singles
    ridge_directions: Singles  # (ridges, objectives, particles)
    goal: Singles
    waves: Singles  # (waves, graded objectives, particles)
    graded: Graded

    @classmethod
    def of(cls, latents: Singles, graded: Graded = ()) -> Self:
        count, end = latents.shape[1], len(latents) - WAVES * len(graded)
        shapes = latents[_SHARED_COUNT:_COMMON_COUNT].reshape(2, RIDGES, count)
        own = latents[_COMMON_COUNT:end].reshape(_COUNT_PER_OBJECTIVE, -1, count)
        shared = Shared(*latents[:_SHARED_COUNT])
        waves = latents[end:].reshape(WAVES, len(graded), count)
        return cls(
            shared, shapes, own[0], own[1], own[2], own[3], own[4:-1], own[-1], waves, graded
        )


def latent_count(objective_count: int, graded: Graded = ()) -> int:
    return _COMMON_COUNT + _COUNT_PER_OBJECTIVE * objective_count + WAVES * len(graded)


def from_standard(normals: Singles) -> Singles:
    """The latents that independent standard normal numbers stand for."""
    means, deviations = _moments(len(normals))
    return np.asarray(normals * deviations + means)


def to_standard(latents: Singles) -> Singles:
    means, deviations = _moments(len(latents))
    return np.asarray((latents - means) / deviations)


def from_first_release(latents: Singles, objective_count: int) -> Singles:
    """The same tastes, from a layout that had no goals, priorities or tails."""
    places = [_FIRST_RELEASE_SHARED_COUNT] * (_SHARED_COUNT - _FIRST_RELEASE_SHARED_COUNT)
    places += [len(latents)] * objective_count
    return np.insert(latents, places, _BELOW_EVERY_ONSET, axis=0)


def uniform(normal: Singles) -> Singles:
    """Nearly uniform on (0, 1), by the logistic approximation to the normal distribution."""
    return np.asarray(1 / (1 + np.exp(-LOGISTIC_SCALE * normal)), np.float32)


@functools.cache
def _moments(count: int) -> Singles:
    """(2, latents, 1)"""
    moments = [*_DISTRIBUTIONS, *[(0, 1)] * (count - _SHARED_COUNT)]
    return np.array(moments, np.float32).T[..., None]
