"""A resample-move sequential Monte Carlo sampler, for a standard normal prior.

Latents are (latent count, particles), and particles have equal weights between calls.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from bcemo_server.arrays import Indices, Singles

# Tempering.
_LEAST_EFFECTIVE_SHARE = 0.4  # The effective sample size that a stage keeps, over the particles.
_MOST_STAGES = 80  # The last takes all of the exponent that is left, to bound the time.
_INCREMENT_SHARES = 0.7 ** np.arange(30)  # Of the exponent that is left: what a stage may add.
_LOWEST_LOG_WEIGHT = -1e4  # Lower ones are clipped while an increment is being chosen.
_EARLY_STAGE_DIVISOR = 2  # Stages before the last take this many times fewer Metropolis steps.

# The bounds of a Metropolis proposal's log-uniform settings. With these, the marginal likelihood
# matches that from five times as many particles.
_MOVED_SHARES = (0.05, 0.25)  # Of the latents.
_STEP_SIZES = (0.2, 5.0)  # Cut off at 1, which draws those latents afresh from the prior.

# From latents to (2, particles): the log-likelihoods of the old data and of the new.
LogLikelihoods = Callable[[Singles], Singles]


def updated(
    latents: Singles, log_likelihoods: LogLikelihoods, step_count: int, rng: Generator
) -> tuple[Singles, float]:
    """Particles given the new data as well as the old, and the new data's log marginal likelihood.

    Adaptive tempering: the new likelihood is raised to an exponent that grows from 0 to 1 in
    stages, so that enough particles survive each. A stage reweights, resamples and moves them.
    """
    logs, exponent, stage, log_evidence = log_likelihoods(latents), 0.0, 0, 0.0
    while exponent < 1:
        stage += 1
        left = 1 - exponent
        increment = left if stage == _MOST_STAGES else _tempering_increment(logs[1], left)
        exponent = 1.0 if increment == left else exponent + increment
        log_weights = increment * logs[1]
        log_evidence += float(np.logaddexp.reduce(log_weights) - np.log(len(log_weights)))
        kept = _resampled(log_weights, rng)
        latents, logs = latents.take(kept, axis=1), logs.take(kept, axis=1)
        steps = step_count if exponent == 1 else max(step_count // _EARLY_STAGE_DIVISOR, 1)
        latents, logs = _moved(latents, logs, log_likelihoods, exponent, steps, rng)
    return latents, log_evidence


def _tempering_increment(new_logs: Singles, most: float) -> float:
    """The largest increment on a grid that keeps the effective sample size, or else the least."""
    increments = most * _INCREMENT_SHARES
    relative = (new_logs - new_logs.max()).clip(_LOWEST_LOG_WEIGHT)
    weights = np.exp(increments.astype(np.float32)[:, None] * relative)
    effective_sizes = np.square(weights.sum(axis=1)) / np.square(weights).sum(axis=1)
    is_enough = effective_sizes[:-1] >= _LEAST_EFFECTIVE_SHARE * len(new_logs)
    return float(increments[np.append(is_enough, True).argmax()])


def _resampled(log_weights: Singles, rng: Generator) -> Indices:
    """Systematic resampling, shuffled so that the first few particles are a fair sample too."""
    totals = np.exp(log_weights - log_weights.max(), dtype=np.float64).cumsum()
    positions = (np.arange(len(totals)) + rng.random()) * (totals[-1] / len(totals))
    return rng.permutation(totals[:-1].searchsorted(positions))


def _moved(
    latents: Singles,
    logs: Singles,
    log_likelihoods: LogLikelihoods,
    exponent: float,
    step_count: int,
    rng: Generator,
) -> tuple[Singles, Singles]:
    """The latents and their log-likelihoods after preconditioned Crank-Nicolson Metropolis steps.

    A proposal leaves the prior invariant, so only the likelihood decides on it. It moves a random
    few latents, since the posterior has many modes and most latents matter in only some of them.
    """
    dimensions, count = latents.shape
    # Drawn once for speed. Each step shifts them by a column, so no particle uses a column twice.
    shape = dimensions, count + step_count
    is_moved = rng.random(shape, np.float32) < _log_uniform(_MOVED_SHARES, shape[1], rng)
    sizes = is_moved * np.minimum(_log_uniform(_STEP_SIZES, shape[1], rng), 1)
    kept, noise = np.sqrt(1 - np.square(sizes)), sizes * rng.standard_normal(shape, np.float32)
    for step in range(step_count):
        proposed = kept[:, step : step + count] * latents + noise[:, step : step + count]
        new_logs = log_likelihoods(proposed)
        old_gains, new_gains = new_logs - logs
        accepted = old_gains + exponent * new_gains > -rng.standard_exponential(count)
        latents, logs = np.where(accepted, proposed, latents), np.where(accepted, new_logs, logs)
    return latents, logs


def _log_uniform(bounds: tuple[float, float], count: int, rng: Generator) -> Singles:
    low, high = np.log(bounds)
    return np.asarray(np.exp(rng.uniform(low, high, count)), np.float32)
