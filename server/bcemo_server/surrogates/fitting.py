"""Chooses the most probable kernel parameters and warp for one outcome."""

import math

import numpy as np
import scipy

from bcemo_server.arrays import Floats
from bcemo_server.surrogates.history import Fit
from bcemo_server.surrogates.kernel import TREND_COUNT, Basis, Kernel, matern
from bcemo_server.surrogates.warps import Warp, plausible_warps

# Normal priors on the logarithmic parameters, each as its mean and standard deviation.
_LENGTH = 0.0, 1.3  # Of a length over the root of the feature count.
_TREND = -1.5, 2.0
_EXACT_NOISE = -12.0, 3.0  # A little noise absorbs the steps and kinks of an exact simulator.
_NOISE = -4.0, 2.0
_PRIOR_REACH = 3  # Standard deviations, beyond which no parameter goes.
_BEND_PENALTY = 1.5  # The log odds by which a warp must beat the straight one.
_STEPS = 20  # Of L-BFGS. The next fit goes on from this one.
_TOLERANCE = 1e-3
_MOST_JITTER_DECADES = 16


def fitted(basis: Basis, values: Floats, is_noisy: bool, earlier: Fit | None) -> Fit:
    means, deviations = _prior(basis, is_noisy)
    parameters = earlier.parameters if earlier else means
    warp = _best_warp(parameters, basis, values)
    if not np.ptp(warped := warp.applied(values)):
        return Fit(parameters, warp)
    targets = (warped - warped.mean()) / warped.std()

    def loss(scores: Floats) -> tuple[float, Floats]:
        misfit, slopes = negative_log_likelihood(means + deviations * scores, basis, targets)
        return misfit + float(scores @ scores) / 2, deviations * slopes + scores

    # The last fit may be stuck with what a few results suggested, so the prior's mean competes.
    start = min((parameters - means) / deviations, 0 * means, key=lambda scores: loss(scores)[0])
    found = scipy.optimize.minimize(
        loss,
        start,
        jac=True,
        method="L-BFGS-B",
        bounds=[(-_PRIOR_REACH, _PRIOR_REACH + 1)] * len(means),
        options={"maxfun": _STEPS, "ftol": _TOLERANCE / 10, "gtol": _TOLERANCE},
    )
    return Fit(means + deviations * found.x, warp)


def negative_log_likelihood(
    parameters: Floats, basis: Basis, targets: Floats
) -> tuple[float, Floats]:
    """And its gradient. The overall variance takes its best value, and so is no parameter."""
    kernel, count = Kernel(parameters), len(targets)
    distances = kernel.distances(basis, basis)
    decays, trends = np.exp(-distances), kernel.weighted_trends(basis)
    factor = cholesky(matern(distances, decays) + trends @ trends.T, kernel.noise)
    inverse = scipy.linalg.lapack.dpotri(factor, lower=True)[0]
    inverse += np.tril(inverse, -1).T
    weights = inverse @ targets
    energy = max(targets @ weights, np.finfo(float).tiny)
    misfit = count / 2 * math.log(energy) + np.log(factor.diagonal()).sum()

    # Each slope is half the sum of these times the slopes of the covariances.
    pulls = inverse - np.outer(weights * (count / energy), weights)
    radial, columns = pulls * (1 + distances) * decays, basis.columns
    spreads = radial.sum(axis=1) @ np.square(columns) - (columns * (radial @ columns)).sum(axis=0)
    of_trends = [(trend * (pulls @ trend)).sum() for trend in basis.trends]
    slopes = (
        spreads * np.square(kernel.stretches) / 3,
        kernel.trend_variances * of_trends / 2,
        [math.exp(parameters[-1]) * pulls.trace() / 2],
    )
    return misfit, np.concatenate(slopes)


def cholesky(covariances: Floats, noise: float | Floats) -> Floats:
    """The lower factor with `noise` on the diagonal, or as much more as rounding calls for."""
    factor: Floats
    for decades in range(_MOST_JITTER_DECADES):
        noisy = covariances + 10**decades * noise * np.eye(len(covariances))
        factor, failed = scipy.linalg.lapack.dpotrf(noisy, lower=True, overwrite_a=True)
        if not failed:
            return factor
    raise ArithmeticError("the covariances are not finite")


def _prior(basis: Basis, is_noisy: bool) -> Floats:
    """(2, parameters): means and standard deviations."""
    count = basis.columns.shape[1]
    length = _LENGTH[0] + math.log(count or 1) / 2, _LENGTH[1]
    noise = _NOISE if is_noisy else _EXACT_NOISE
    return np.transpose([length] * count + [_TREND] * TREND_COUNT + [noise])


def _best_warp(parameters: Floats, basis: Basis, values: Floats) -> Warp:
    warps, kernel = plausible_warps(values), Kernel(parameters)
    if len(warps) == 1:
        return warps[0]
    warped = np.transpose([warp.applied(values) for warp in warps])
    factor = cholesky(kernel.covariances(basis, basis), kernel.noise)
    whitened = scipy.linalg.lapack.dtrtrs(factor, warped - warped.mean(axis=0), lower=True)[0]
    energies = np.square(whitened).sum(axis=0) + np.finfo(float).tiny
    misfits = len(values) / 2 * np.log(energies) - [w.log_slopes(values).sum() for w in warps]
    misfits[0] -= _BEND_PENALTY
    return warps[int(misfits.argmin())]
