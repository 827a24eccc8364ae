"""The goal term: on each objective, a penalty that is zero up to a level and linear beyond it.

It may stop growing after a short width, which makes it a veto. Otherwise it is a budget or a goal.
"""

from typing import NamedTuple, Self

import numpy as np

from bcemo_server.arrays import Floats, Singles
from bcemo_server.preferences.bayesian.prior.features import Features
from bcemo_server.preferences.bayesian.prior.latents import Latents, uniform

_LOWEST_LEVEL, _LEVEL_RANGE = 0.05, 0.78  # Levels are uniform; one at the nadir would do nothing.
_MOST_FOCUS = 5.0  # The standard deviation of the log penalties, at which one has nearly all.
_RELIEF = 3.0  # A lone goal lowers its objective's log weight: within a budget, price matters less.
_STEP_GAIN = 6.0  # Of the fall in the log width, from a latent of 0.
_LOG_WIDTHS = (-3.3, 1.5)  # From 4% of the range, to more than any ordinary solution reaches.


class Goals(NamedTuple):
    lines: Singles  # (objectives, 2, particles): each penalty's slope and intercept
    caps: Singles  # (objectives, particles): where it stops growing

    @classmethod
    def of(cls, latents: Latents, penalties: Singles) -> Self:
        """For the `penalties` (objectives, particles) at the nadir."""
        levels = _LOWEST_LEVEL + _LEVEL_RANGE * uniform(latents.threshold)
        log_widths = _LOG_WIDTHS[1] - _STEP_GAIN * latents.shared.goal_steepness
        widths = np.exp(log_widths.clip(*_LOG_WIDTHS))
        slopes = penalties / np.minimum(widths, 1 - levels)
        return cls(np.stack((slopes, -slopes * levels), axis=1), slopes * widths)

    def costs(self, features: Features) -> Singles:
        """(solutions, particles)"""
        zeros = np.zeros((len(features.affine), self.caps.shape[1]), np.float32)
        totals = zeros.copy()
        for objective, (lines, caps) in enumerate(zip(self.lines, self.caps, strict=True)):
            penalties = features.affine_of(objective) @ lines
            np.maximum(penalties, zeros, out=penalties)
            totals += np.minimum(penalties, caps, out=penalties)
        return totals


class GoalTotals:
    """The goal term summed over the particles: one piecewise linear curve for each objective."""

    def __init__(self, goals: Goals) -> None:
        slopes, intercepts = goals.lines.astype(np.float64).transpose(1, 0, 2)
        self._curves = list(map(_summed_ramps, slopes, intercepts, goals.caps))

    def at(self, scaled: Singles) -> Floats:
        """(solutions,), for `scaled` (solutions, objectives)."""
        totals = np.zeros(len(scaled))
        for column, curve in zip(scaled.T, self._curves, strict=True):
            totals += np.interp(column, *curve)
        return totals


def _summed_ramps(slopes: Floats, intercepts: Floats, caps: Singles) -> tuple[Floats, Floats]:
    """The corners of the sum of lines that are each clipped to lie between 0 and their cap."""
    rising = slopes > 0
    slopes, intercepts, caps = slopes[rising], intercepts[rising], caps[rising]
    corners = np.concatenate(([0], -intercepts / slopes, (caps - intercepts) / slopes))
    order = corners.argsort()
    corners, slopes_after = corners[order], np.concatenate(([0], slopes, -slopes))[order].cumsum()
    rises = slopes_after[:-1] * (corners[1:] - corners[:-1])
    return corners, np.concatenate(([0], rises.cumsum()))


def penalties_and_relief(
    latents: Latents, log_weights: Singles, share: Singles
) -> tuple[Singles, Singles]:
    """Each (objectives, particles): parts of `share`, and what to take off the log weights.

    Without focus the penalties follow the weights. With it, one at random outweighs the others.
    """
    focus = uniform(latents.shared.goal_focus)
    penalties = np.exp(_MOST_FOCUS * focus * latents.goal + (1 - focus) * log_weights)
    penalties *= share / penalties.sum(axis=0)
    return penalties, _RELIEF * focus * penalties
