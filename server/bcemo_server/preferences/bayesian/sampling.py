"""Sequential Monte Carlo under a standard normal prior. Latents are (numbers, particles)."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from bcemo_server.arrays import Indices, Singles

_MOST_STAGES = 80
_EFFECTIVE_SHARE = 0.4
_SHORTEST_STEP = 0.3

# Latents to log-likelihoods (2, particles): of what the particles have seen, and of what is new.
Likelihood = Callable[[Singles], Singles]


def absorbed(
    latents: Singles, likelihood: Likelihood, sweeps: int, rng: Generator
) -> tuple[Singles, float]:
    """Particles that have seen the new evidence too, and the logarithm of its probability.

    A surprise is let in by degrees.
    """
    logs, power, stages, log_evidence = likelihood(latents), 0.0, 0, 0.0
    while power < 1:
        stages += 1
        step = 1 - power if stages == _MOST_STAGES else _bearable_step(logs[1], 1 - power)
        power = 1.0 if step == 1 - power else power + step
        log_evidence += float(np.logaddexp.reduce(step * logs[1]) - np.log(logs.shape[1]))
        kept = _resampled(step * logs[1], rng)
        latents, logs = latents.take(kept, axis=1), logs.take(kept, axis=1)
        count = sweeps if power == 1 else max(sweeps // 3, 1)
        latents, logs = _moved(latents, logs, likelihood, power, count, rng)
    return latents, log_evidence


def _bearable_step(logs: Singles, most: float) -> float:
    """The largest power of the likelihood that leaves enough effective particles."""
    steps = most * 0.7 ** np.arange(30)
    weights = np.exp(steps.astype(np.float32)[:, None] * (logs - logs.max()).clip(-1e4))
    effective = np.square(weights.sum(axis=1)) / np.square(weights).sum(axis=1)
    return float(steps[np.append(effective[:-1] >= _EFFECTIVE_SHARE * len(logs), True).argmax()])


def _resampled(log_weights: Singles, rng: Generator) -> Indices:
    """Systematic resampling, shuffled so that any stretch of particles is a fair sample."""
    totals = np.exp(log_weights - log_weights.max(), dtype=np.float64).cumsum()
    marks = (np.arange(len(totals)) + rng.random()) * (totals[-1] / len(totals))
    return rng.permutation(totals[:-1].searchsorted(marks))


def _moved(
    latents: Singles,
    logs: Singles,
    likelihood: Likelihood,
    power: float,
    sweeps: int,
    rng: Generator,
) -> tuple[Singles, Singles]:
    """After Metropolis steps that would keep a Gaussian fitted to the particles as it is.

    Unlike a random walk, such steps (preconditioned Crank-Nicolson) stay long in many dimensions.
    """
    size, count = latents.shape
    mean = latents.mean(axis=1, keepdims=True)
    covariance = np.cov(latents)
    # Widened, or each fit would pass its sampling error on to the next.
    covariance += np.diag(0.1 * covariance.diagonal() + 0.002)
    root = np.linalg.cholesky(covariance)
    root, whitening = root.astype(np.float32), np.linalg.inv(root).astype(np.float32)

    def density(latents: Singles, white: Singles, logs: Singles) -> Singles:
        """The logarithm of the target over the Gaussian."""
        squares = np.einsum("ij,ij->j", white, white) - np.einsum("ij,ij->j", latents, latents)
        ratio: Singles = logs[0] + power * logs[1] + squares / 2
        return ratio

    white = whitening @ (latents - mean)
    densities = density(latents, white, logs)
    noise = rng.standard_normal((size, count + sweeps), np.float32)  # Passed along, for speed.
    for sweep in range(sweeps):
        steps = (_SHORTEST_STEP ** rng.random(count)).astype(np.float32)
        new_white = np.sqrt(1 - np.square(steps)) * white + steps * noise[:, sweep : sweep + count]
        proposed = root @ new_white + mean
        new_logs = likelihood(proposed)
        new_densities = density(proposed, new_white, new_logs)
        accepted = new_densities - densities > -rng.standard_exponential(count)
        for old, new in ((white, new_white), (logs, new_logs), (densities, new_densities)):
            np.copyto(old, new, where=accepted)
    return root @ white + mean, logs
