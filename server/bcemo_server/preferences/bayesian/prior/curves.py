"""The additive term: one increasing curve for each objective, given by its slopes at the knots."""

import numpy as np

from bcemo_server.arrays import Singles
from bcemo_server.preferences.bayesian.prior.features import KNOTS, Features
from bcemo_server.preferences.bayesian.prior.latents import WAVES, Latents, uniform

# Curvature is 0 for a straight line, and about p - 1 for the power x^p.
_CONVEX_ONSET = 0.1  # Above it, curvature grows one for one with its latent.
_CONCAVE_ONSET = -1  # Below it, curvature is negative.
_CONCAVE_GAIN = 0.7
_VARIETY_ONSET = 0.5  # Above it, the objectives' curvatures differ even if their mean is 0.
_VARIETY_GAIN = 0.8
_RELATIVE_VARIETY = 0.12  # They always differ by this share of their mean.
_MOST_CURVATURE = 6  # Of either sign.
_BEST_END_OFFSET = 0.04  # Keeps the slope (x + offset)^curvature finite and positive at x = 0.
_WORST_END_POLE = 1.15  # Where the slope (pole - x)^-curvature would be infinite.
_NORM_POWER_GAIN = 0.5  # Convexity raises the weights to a power, as a weighted p-norm does.
_MOST_NORM_CURVATURE = 3  # Curvature beyond this raises them no further.
_LEAST_SLOPE = 0.01  # As a share of the weight, so that no curve is flat anywhere.

# An S-shaped curve has a Gaussian bump in its slope, which acts as a soft threshold.
_S_CURVE_ONSET = 0.7
_S_CURVE_GAIN = 25  # Of the steepness, which is 1 / (2 * the bump's variance).
_S_CURVE_SATURATION = 1.5  # The steepness stops growing this far past the onset.
_THRESHOLD_SD = 0.2  # Of the bump's position, about the middle of the objective's range.

# Beyond the ordinary solutions a curve's slope changes by a log-normal factor, so that what a
# person thinks of an extreme solution says little about the others.
_TAIL_ONSET = -1.0  # Above it, that factor's standard deviation grows one for one with its latent.
_MOST_TAIL_SD = 1.5

# The steps between grades need not be equal, so the logarithm of such a curve's slope also has a
# cosine series with random coefficients. Chosen with benchmarks/grades.py.
_WAVE_SD = 0.8

_INNER = KNOTS.clip(0, 1)  # The outer knots start from the slope of their neighbour.
# (knots, 5): the logarithm of a curve's slope is a linear combination of these columns.
_LOG_SLOPE_BASIS = np.stack(
    [
        np.log(_INNER + _BEST_END_OFFSET),
        -np.log(_WORST_END_POLE - _INNER),
        _INNER,
        np.square(_INNER),
        np.sign(KNOTS - _INNER),
    ],
    axis=1,
)
_WAVE_BASIS = _WAVE_SD * np.cos(np.pi * np.outer(_INNER, 1 + np.arange(WAVES))).astype(np.float32)
# (1, knots): its product with a curve's slopes is the curve's rise from 0 to 1.
_WHOLE_INTEGRALS = Features.of(np.ones((1, 1), np.float32)).integrals


def curve_slopes(latents: Latents, log_weights: Singles, share: Singles) -> Singles:
    """(knots * objectives, particles). Each curve is scaled to rise by its objective's weight."""
    shared = latents.shared
    curvature = np.maximum(shared.curvature - _CONVEX_ONSET, 0)
    curvature += _CONCAVE_GAIN * np.minimum(shared.curvature - _CONCAVE_ONSET, 0)
    slopes = _unscaled_slopes(latents, curvature)
    weights = np.exp(log_weights * (1 + _NORM_POWER_GAIN * curvature.clip(0, _MOST_NORM_CURVATURE)))
    weights = (weights * (share / weights.sum(axis=0))).ravel()
    slopes *= weights / (_WHOLE_INTEGRALS @ slopes)
    slopes += _LEAST_SLOPE * weights
    return slopes.reshape(-1, len(share))


def _unscaled_slopes(latents: Latents, mean_curvature: Singles) -> Singles:
    """(knots, objectives * particles)"""
    shared, own_curvature, threshold = latents.shared, latents.curvature, latents.threshold
    variety = _VARIETY_GAIN * np.maximum(shared.curvature_variety - _VARIETY_ONSET, 0)
    variety += _RELATIVE_VARIETY * np.abs(mean_curvature)
    curvatures = (mean_curvature + variety * own_curvature).clip(-_MOST_CURVATURE, _MOST_CURVATURE)
    at_worst_end = uniform(shared.curvature_end)
    past_onset = (shared.s_curve_steepness - _S_CURVE_ONSET).clip(0, _S_CURVE_SATURATION)
    steepness = np.broadcast_to(_S_CURVE_GAIN * past_onset, threshold.shape)
    coefficients = (
        curvatures * (1 - at_worst_end),
        curvatures * at_worst_end,
        # These two are -steepness * (x - position)^2, expanded and without its constant.
        steepness * (1 + 2 * _THRESHOLD_SD * threshold).clip(0, 2),
        -steepness,
        own_curvature * (shared.tail_variety - _TAIL_ONSET).clip(0, _MOST_TAIL_SD),
    )
    slopes: Singles = _LOG_SLOPE_BASIS @ np.reshape(coefficients, (len(coefficients), -1))
    if latents.graded:
        by_objective = slopes.reshape(len(KNOTS), *threshold.shape)
        by_objective[:, list(latents.graded)] += np.tensordot(_WAVE_BASIS, latents.waves, 1)
    return np.exp(slopes, out=slopes)
