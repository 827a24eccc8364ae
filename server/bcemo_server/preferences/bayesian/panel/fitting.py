"""Fits a panel's prior to its members' posteriors, by expectation-maximisation.

No answer is read again. A member's particles, divided by the prior that they were drawn under, are
an importance sample of that member's likelihood, and so give their posterior under any other prior.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from bcemo_server.arrays import Floats, Singles, unit_scaled
from bcemo_server.preferences.bayesian.panel.mixture import Mixture, statistics_of
from bcemo_server.preferences.bayesian.posterior import Posterior, Prior
from bcemo_server.preferences.bayesian.prior.latents import Latents, to_standard
from bcemo_server.preferences.bayesian.scale import ObjectiveScale

# In a smaller group nobody is learned from anybody else, so that nobody is anchored or revealed.
SMALLEST_PANEL = 25
_MOST_MEMBERS = 400  # Of a larger panel, those with the most answers. It bounds a fit's time.
_FEWEST_IN_A_CAMP = 5  # A smaller one is dropped, so that no component describes an individual.
# These were chosen with benchmarks/groups, on other seeds than it reports.
_MOST_CAMPS, _MEMBERS_FOR_A_CAMP = 3, 12
_ITERATIONS = 30
_IMAGINED_MEMBERS = 1.0  # Each camp also has this many from the default prior, against overfitting.
# The default prior keeps this share, or that of this many members if that is more, so that someone
# who is like no camp is soon learned all the same.
_LEAST_DEFAULT_SHARE, _FEWEST_DEFAULT_MEMBERS = 0.05, 6


class Member(NamedTuple):
    posterior: Posterior
    prior: Prior  # Under which that was inferred.


def fitted_mixture(members: Sequence[Member]) -> Mixture | None:
    """None if too few are on one scale. Each has the same number of particles."""
    if not members:
        return None
    scale = _typical_scale([member.posterior.scale for member in members])
    members = [member for member in members if scale.is_near(member.posterior.scale)]
    if len(members) < SMALLEST_PANEL:
        return None
    members = sorted(members, key=lambda member: -member.posterior.answer_count)[:_MOST_MEMBERS]
    normals = [to_standard(member.posterior.latents) for member in members]
    old_logs = np.array(list(map(_log_prior_ratios, members, normals)))
    statistics = statistics_of(np.hstack(normals))
    weights = _first_weights([member.posterior for member in members], old_logs.shape[1])
    mixture = _maximised(weights, statistics, scale)
    for _ in range(_ITERATIONS):
        mixture = _maximised(_expected(mixture, statistics, old_logs), statistics, scale)
    return mixture


def _typical_scale(scales: Sequence[ObjectiveScale]) -> ObjectiveScale:
    """The one whose origins and ranges are nearest to the medians."""
    points = unit_scaled(np.array([np.append(one.half_lows, one.half_spans) for one in scales]))
    return scales[int(np.abs(points - np.median(points, axis=0)).sum(axis=1).argmin())]


def _log_prior_ratios(member: Member, normals: Singles) -> Singles:
    mixture = member.prior.mixture(member.posterior.scale)
    return mixture.log_ratios(normals) if mixture else np.zeros_like(normals[0])


def _first_weights(posteriors: Sequence[Posterior], particle_count: int) -> Singles:
    """Each member's particles go to one camp, by Ward's clustering of their mean weights."""
    count = min(len(posteriors) // _MEMBERS_FOR_A_CAMP, _MOST_CAMPS)
    means = [Latents.of(one.latents, one.graded).weight.mean(axis=1) for one in posteriors]
    hierarchy = scipy.cluster.hierarchy
    camps = hierarchy.fcluster(hierarchy.ward(np.array(means)), count, "maxclust")
    belongs = np.arange(camps.max() + 1)[:, None] == camps
    return np.asarray(belongs.repeat(particle_count, axis=1) / particle_count, np.float32)


def _expected(mixture: Mixture, statistics: Singles, old_logs: Singles) -> Singles:
    """(components, all members' particles): weights, of which each member's add up to 1."""
    logs = mixture.component_log_ratios(statistics).reshape(-1, *old_logs.shape) - old_logs
    weights = np.exp(logs - logs.max(axis=(0, 2), keepdims=True))
    weights /= weights.sum(axis=(0, 2), keepdims=True)
    return np.asarray(weights.reshape(len(weights), -1))


def _maximised(weights: Singles, statistics: Singles, scale: ObjectiveScale) -> Mixture:
    totals: Floats = (weights[1:] @ statistics.T).astype(np.float64)
    totals = totals[totals[:, 0] >= _FEWEST_IN_A_CAMP]
    sizes, (sums, squares) = totals[:, :1], np.hsplit(totals[:, 1:], 2)
    means = sums / (sizes + _IMAGINED_MEMBERS)
    variances = (squares + _IMAGINED_MEMBERS) / (sizes + _IMAGINED_MEMBERS) - np.square(means)
    member_count = float(weights.sum())
    reserved = max(_LEAST_DEFAULT_SHARE, _FEWEST_DEFAULT_MEMBERS / member_count)
    shares = sizes[:, 0] / max(member_count, sizes.sum() / (1 - reserved))
    zeros = np.zeros(means.shape[1])
    return Mixture(
        scale,
        np.append(1 - shares.sum(), shares),
        np.vstack((zeros, means)),
        np.vstack((zeros + 1, variances)),
    )
