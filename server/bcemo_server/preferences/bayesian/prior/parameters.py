"""A particle's noise, its weights and the shares of its terms, and so all of its parameters."""

from typing import NamedTuple

import numpy as np

from bcemo_server.arrays import Indices, Singles
from bcemo_server.preferences.bayesian.prior.curves import curve_slopes
from bcemo_server.preferences.bayesian.prior.goals import Goals, penalties_and_relief
from bcemo_server.preferences.bayesian.prior.interactions import chebyshev_lines, ridges
from bcemo_server.preferences.bayesian.prior.latents import (
    LOGISTIC_SCALE,
    Graded,
    Latents,
    Shared,
    uniform,
)

# The noise scale is the cost difference that gives odds of e to 1. It is log-normal.
_LOG_NOISE_MEAN = -5  # 0.7% of the range of costs, at a latent of 0.
_LOG_NOISE_SD = 1.2

# The lapse rate is the chance of an answer at random.
_LEAST_LAPSE = 0.002  # So that no particle takes a wrong answer to be impossible.
_LAPSE_RANGE = 0.48  # The highest rate, less the lowest.
_LAPSE_SKEW = 1.7  # The power of a uniform number; above 1 it favours low rates.

# The weights are uniform on the simplex, then raised to a log-normal power.
_LOG_WEIGHT_POWER_MEAN = -0.3  # Below 0, it favours even weights.
_LOG_WEIGHT_POWER_SD = 0.35
_JUST_OVER_ONE = 1.00001  # In place of softplus's 1, so that no weight rounds to 0.
_PRIORITY_ONSET = 1.0  # Above it, the power rises until each weight is several times the next.
_PRIORITY_GAIN = 2.0
_MOST_PRIORITY = 1.6  # What that can add to the power's logarithm.
_LEAST_LOG_WEIGHT = -9  # So that every objective still counts in single precision.

# The terms' shares. One named `_RAMP` is how far past the onset a share would reach 1.
_CHEBYSHEV_ONSET = 0.2
_CHEBYSHEV_RAMP = 0.6
_MOST_CHEBYSHEV_SHARE = 0.995  # The remainder breaks ties, as in an augmented Chebyshev function.
_RIDGE_ONSET = 0.5
_RIDGE_GAIN = 0.6
_MOST_RIDGE_SHARE = 0.8  # Of what the Chebyshev term leaves.
_GOAL_RAMP = 0.7  # From an onset of 0.
_MOST_GOAL_SHARE = 0.9  # The other three share the remainder.

# By 4 * Chebyshev + 2 * goal + ridge, each 1 for a particle with that term: its place in an order
# that keeps together all with a Chebyshev term, and all with a goal term.
_GROUP_PLACES = np.array([7, 6, 4, 5, 0, 1, 3, 2])


class Parameters(NamedTuple):
    """Of each particle. Every term is already multiplied by its share of the cost.

    All terms but the additive cover only a slice of the particles, outside which they are 0.
    """

    noise_scales: Singles  # (particles,)
    lapse_rates: Singles  # (particles,)
    slopes: Singles  # (knots * objectives, particles): of the additive term's curves
    with_chebyshev: slice
    chebyshev_lines: Singles  # (objectives, 2, slice): each weighted excess's slope and intercept
    with_ridges: slice
    ridge_planes: Singles  # (ridges, objectives + 1, slice): each sigmoid's affine argument
    ridge_heights: Singles  # (ridges, slice)
    with_goals: slice
    goals: Goals  # Of that slice.


def parameters(array: Singles, graded: Graded) -> Parameters:
    """For an `array` of latents (latent count, particles)."""
    latents = Latents.of(array, graded)
    shared, log_weights = latents.shared, _log_weights(latents)
    additive_share, chebyshev_share, ridge_share, goal_share = _shares(shared)
    penalties, relief = penalties_and_relief(latents, log_weights, goal_share)
    log_weights -= relief
    with_chebyshev, with_ridges = _nonzero_slice(chebyshev_share), _nonzero_slice(ridge_share)
    with_goals = _nonzero_slice(goal_share)
    planes, heights = ridges(latents, log_weights, ridge_share)
    lapse_rates = _LEAST_LAPSE + _LAPSE_RANGE * uniform(shared.lapse_rate) ** _LAPSE_SKEW
    return Parameters(
        noise_scales=np.exp(_LOG_NOISE_SD * shared.noise_scale + _LOG_NOISE_MEAN),
        lapse_rates=np.asarray(lapse_rates, np.float32),
        slopes=curve_slopes(latents, log_weights, additive_share),
        with_chebyshev=with_chebyshev,
        chebyshev_lines=chebyshev_lines(latents, log_weights, chebyshev_share)[..., with_chebyshev],
        with_ridges=with_ridges,
        ridge_planes=planes[..., with_ridges],
        ridge_heights=heights[:, with_ridges],
        with_goals=with_goals,
        goals=Goals(*(part[..., with_goals] for part in Goals.of(latents, penalties))),
    )


def order_by_terms(array: Singles, graded: Graded) -> Indices:
    """The particles in an order that makes the slices of `Parameters` short."""
    _, chebyshev, ridge, goal = (share > 0 for share in _shares(Latents.of(array, graded).shared))
    order: Indices = _GROUP_PLACES[4 * chebyshev + 2 * goal + ridge].argsort(kind="stable")
    return order


def _log_weights(latents: Latents) -> Singles:
    """(objectives, particles), with a largest weight of 1."""
    shared, weight = latents.shared, latents.weight
    # This softplus makes a normal number nearly exponential, and normalised exponential numbers
    # are uniform on the simplex.
    log_weights: Singles = np.log(np.log(_JUST_OVER_ONE + np.exp(LOGISTIC_SCALE * weight)))
    priority = (_PRIORITY_GAIN * (shared.priority - _PRIORITY_ONSET)).clip(0, _MOST_PRIORITY)
    log_weights *= np.exp(
        _LOG_WEIGHT_POWER_SD * shared.weight_power + _LOG_WEIGHT_POWER_MEAN + priority
    )
    log_weights -= log_weights.max(axis=0)
    return np.maximum(log_weights, _LEAST_LOG_WEIGHT, out=log_weights)


def _shares(shared: Shared[Singles]) -> tuple[Singles, Singles, Singles, Singles]:
    """Of the additive, Chebyshev, ridge and goal terms. They sum to 1."""
    chebyshev = (shared.chebyshev_share - _CHEBYSHEV_ONSET) / _CHEBYSHEV_RAMP
    chebyshev = chebyshev.clip(0, _MOST_CHEBYSHEV_SHARE)
    ridge = (_RIDGE_GAIN * (shared.ridge_share - _RIDGE_ONSET)).clip(0, _MOST_RIDGE_SHARE)
    ridge *= 1 - chebyshev
    goal = (shared.goal_share / _GOAL_RAMP).clip(0, _MOST_GOAL_SHARE)
    rest = 1 - goal
    return rest * (1 - chebyshev - ridge), rest * chebyshev, rest * ridge, goal


def _nonzero_slice(shares: Singles) -> slice:
    """The particles from the first that has any share to the last."""
    places = shares.nonzero()[0]
    return slice(places[0], places[-1] + 1) if len(places) else slice(0)
