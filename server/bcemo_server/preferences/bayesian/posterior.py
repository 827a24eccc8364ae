"""The posterior as equally weighted particles, and its update by an answer."""

import functools
import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct, field
from numpy.random import Generator
from numpy.typing import NDArray

from bcemo_server.arrays import Singles, column_bounds
from bcemo_server.preferences.answers import Aspiration, Feedback
from bcemo_server.preferences.bayesian import smc
from bcemo_server.preferences.bayesian.choices import is_sharp
from bcemo_server.preferences.bayesian.likelihood import Likelihood
from bcemo_server.preferences.bayesian.panel.mixture import Mixture, PanelPrior
from bcemo_server.preferences.bayesian.prior.latents import (
    Graded,
    from_first_release,
    from_standard,
    latent_count,
    to_standard,
)
from bcemo_server.preferences.bayesian.prior.tastes import Tastes
from bcemo_server.preferences.bayesian.scale import ObjectiveScale
from bcemo_server.preferences.learner import Randomness

_PARTICLES = 600  # A hundred times as many recommend no better.
_METROPOLIS_STEPS = 8  # For each particle after an answer. More gave no lower regret.
_LOG_BAYES_FACTOR = 1  # By which a former scale must beat the front's own to be kept.

# Latents are stored as 16-bit fixed-point numbers, so these are part of the stored format.
_LEVELS_PER_UNIT = 4096
_LATENT_BOUND = 8  # They run from minus this to plus this.
_HIGHEST_LEVEL = 2**16 - 1


class Prior(Struct, frozen=True):
    """What is known of a person before their first answer."""

    graded: Graded = ()
    panel: PanelPrior | None = None

    def mixture(self, scale: ObjectiveScale) -> Mixture | None:
        """None where the default prior holds."""
        return self.panel.on(scale) if self.panel else None

    def latents(self, scale: ObjectiveScale, rng: Generator, count: int = _PARTICLES) -> Singles:
        """(latent count, particles)"""
        if mixture := self.mixture(scale):
            return from_standard(mixture.sample(count, rng))
        shape = latent_count(len(scale.half_lows), self.graded), count
        return from_standard(rng.standard_normal(shape, np.float32))


class Posterior(Struct, frozen=True, dict=True):
    answer_count: int = field(name="lesson_count")  # Of informative answers only.
    scale: ObjectiveScale = field(name="frame")
    # The front's own scale when `scale` was last chosen. Its drift prompts the next choice.
    front_scale: ObjectiveScale = field(name="front")
    log_evidence: float  # The log marginal likelihood of the answers, on `scale`.
    quantised_latents: NDArray[np.uint16] = field(name="codes")
    graded: Graded = ()
    log_bayes_factor: float = 0.0  # That the answers follow some taste, and are not guesses.

    @functools.cached_property
    def latents(self) -> Singles:
        """(latent count, particles)"""
        levels = self.quantised_latents.astype(np.float32)
        latents = np.asarray(levels / _LEVELS_PER_UNIT - _LATENT_BOUND, np.float32)
        if self.is_from_first_release():
            return from_first_release(latents, len(self.scale.half_lows))
        return latents

    def is_from_first_release(self) -> bool:
        """If so its tastes still hold, but they follow another prior, so it cannot be updated."""
        return len(self.quantised_latents) < latent_count(len(self.scale.half_lows))


def posterior_after(
    before: Posterior | None, answers: Sequence[Feedback], rng: Generator, prior: Prior
) -> Posterior:
    """Given all `answers`, each informative, of which `before` has seen all but the last."""
    front_scale = _front_scale(answers)
    if before and before.is_from_first_release():
        before = None
    if before and before.front_scale.is_near(front_scale):
        return _inferred(before, answers, before.scale, before.front_scale, rng, prior)
    # The front has moved. Answers are kept unscaled, so all can be learned again on its new scale.
    rescaled = _inferred(None, answers, front_scale, front_scale, rng, prior)
    if before and front_scale.is_much_wider_than(before.scale):
        # The person may still think on the former scale, and then it explains their answers better.
        kept = _inferred(before, answers, before.scale, front_scale, rng, prior)
        if kept.log_evidence > rescaled.log_evidence + _LOG_BAYES_FACTOR:
            return kept
    return rescaled


def replayed(answers: Sequence[Feedback], randomness: Randomness, prior: Prior) -> Posterior:
    """What `posterior_after` gives one answer at a time, without the work that it would discard."""
    start, scale = _last_fresh_start(answers)
    posterior = _inferred(None, answers[:start], scale, scale, randomness(start), prior)
    for end in range(start + 1, len(answers) + 1):
        posterior = posterior_after(posterior, answers[:end], randomness(end), prior)
    return posterior


def _last_fresh_start(answers: Sequence[Feedback]) -> tuple[int, ObjectiveScale]:
    """The most answers after which inference surely starts from the prior, and on what scale."""
    start, scale = 1, _front_scale(answers[:1])
    for end in range(2, len(answers) + 1):
        front_scale = _front_scale(answers[:end])
        if front_scale.is_much_wider_than(scale):
            break  # From here on, only inference can tell which scale is used.
        if not scale.is_near(front_scale):
            start, scale = end, front_scale
        elif is_sharp(answers[end - 1]):
            start = end
    return start, scale


def _inferred(
    before: Posterior | None,
    answers: Sequence[Feedback],
    scale: ObjectiveScale,
    front_scale: ObjectiveScale,
    rng: Generator,
    prior: Prior,
) -> Posterior:
    likelihood, graded, mixture = Likelihood(answers, scale), prior.graded, prior.mixture(scale)
    # A nearly noiseless answer may contradict every particle, and leave the sampler no gradual way
    # towards it. So after one, inference starts again from the prior.
    if before and not is_sharp(answers[-1]):
        latents, seen, log_evidence = before.latents, before.answer_count, before.log_evidence
    else:
        latents, seen, log_evidence = prior.latents(scale, rng), 0, 0.0
    places = likelihood.answer_places
    old_and_new = np.array([places < seen, places >= seen], np.float32)  # (2, choices)

    def log_likelihoods(normals: Singles) -> Singles:
        logs: Singles = old_and_new @ likelihood.log_likelihoods(
            Tastes(from_standard(normals), graded)
        )
        if mixture:  # The sampler assumes the default prior, so a panel's counts as old data.
            logs[0] += mixture.log_ratios(normals)
        return logs

    normals, gain = smc.updated(to_standard(latents), log_likelihoods, _METROPOLIS_STEPS, rng)
    quantised = _quantised(from_standard(normals))
    log_evidence += gain
    factor = log_evidence - likelihood.log_chance_of_guesses + _gain_by_default(mixture, normals)
    if any(one.firm or isinstance(one.answer, Aspiration) for one in answers):
        factor = math.inf  # A statement is no guess, though a change of mind may look like one.
    return Posterior(len(answers), scale, front_scale, log_evidence, quantised, graded, factor)


def _gain_by_default(mixture: Mixture | None, normals: Singles) -> float:
    """By how much the default prior has the higher log evidence, as it does for a dissenter."""
    return math.log(max(np.exp(-mixture.log_ratios(normals)).mean(), 1)) if mixture else 0


def without_answers(scale: ObjectiveScale, rng: Generator, prior: Prior) -> Posterior:
    latents = prior.latents(scale, rng)
    return Posterior(0, scale, scale, 0.0, _quantised(latents), prior.graded)


def _quantised(latents: Singles) -> NDArray[np.uint16]:
    levels = np.rint((latents + _LATENT_BOUND) * _LEVELS_PER_UNIT).clip(0, _HIGHEST_LEVEL)
    return np.asarray(levels, np.uint16)


def _front_scale(answers: Sequence[Feedback]) -> ObjectiveScale:
    """Of the latest front, widened to hold the latest that had no limits.

    Limits hide part of a front, but do not change the person's taste.
    """
    unlimited = [answer.front_bounds for answer in answers if not answer.limited]
    bounds = column_bounds(np.concatenate([answers[-1].front_bounds, *unlimited[-1:]]))
    return ObjectiveScale.of(bounds, *(answer.front_bounds for answer in answers))
