"""The Chebyshev and ridge terms, in which an objective's worth depends on the others."""

import numpy as np

from bcemo_server.arrays import Singles
from bcemo_server.preferences.bayesian.prior.latents import RIDGES, Latents, uniform

# The Chebyshev term.
_REFERENCE_ONSET = -0.2  # Below it, the reference point is the ideal point.
_REFERENCE_GAIN = 0.35  # Of the upper bound of the reference point's uniform coordinates.
_FARTHEST_REFERENCE = 0.7  # The most that this bound can be.

# The ridge term.
_LOG_SHARPNESS_MEAN = 1.3  # Sharpness is the rise of a sigmoid's argument from ideal to nadir.
_LOG_SHARPNESS_SD = 0.4
_CENTRE_MEAN = 0.5  # Where a sigmoid is steepest, from 0 at the ideal point to 1 at the nadir.
_CENTRE_SD = 0.35
_CENTRE_BOUNDS = (-0.2, 1.2)  # A centre outside [0, 1] gives a purely concave or convex ridge.
_LOG_DIRECTION_SD = 1.2  # Of each objective's part in a ridge's direction.
_DIRECTION_WEIGHT_POWER = 0.5  # How strongly that direction follows the taste's weights.


def chebyshev_lines(latents: Latents, log_weights: Singles, share: Singles) -> Singles:
    """(objectives, 2, particles), scaled so that the highest line is `share` at the nadir."""
    bound = _REFERENCE_GAIN * (latents.shared.reference_bound - _REFERENCE_ONSET)
    reference_point = bound.clip(0, _FARTHEST_REFERENCE) * uniform(latents.reference)
    weights = np.exp(log_weights)
    weights *= share / (weights * (1 - reference_point)).max(axis=0)
    return np.stack((weights, -weights * reference_point), axis=1)


def ridges(latents: Latents, log_weights: Singles, share: Singles) -> tuple[Singles, Singles]:
    """Their planes, and their heights, at which they rise by `share` from ideal to nadir."""
    centres, sharpness = latents.ridge_shapes
    sharpness = np.exp(_LOG_SHARPNESS_MEAN + _LOG_SHARPNESS_SD * sharpness)
    offsets = sharpness * (_CENTRE_MEAN + _CENTRE_SD * centres).clip(*_CENTRE_BOUNDS)
    logs = _LOG_DIRECTION_SD * latents.ridge_directions
    directions = np.exp(logs + _DIRECTION_WEIGHT_POWER * log_weights)
    directions *= (sharpness / directions.sum(axis=1))[:, None]
    planes = np.concatenate((directions, -offsets[:, None]), axis=1)
    rises = softsign(sharpness - offsets) + softsign(offsets)
    return planes, np.asarray(share / (RIDGES * rises), np.float32)


def softsign(x: Singles) -> Singles:
    """x / (1 + |x|), the ridges' sigmoid. It is several times quicker than tanh."""
    result: Singles = np.abs(x)
    result += 1
    np.divide(x, result, out=result)
    return result
