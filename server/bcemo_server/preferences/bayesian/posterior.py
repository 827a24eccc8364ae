"""Equally likely particles, and how an answer moves them."""

import functools
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.random import Generator
from numpy.typing import NDArray

from bcemo_server.arrays import Floats, Singles, column_bounds
from bcemo_server.preferences.answers import Feedback
from bcemo_server.preferences.bayesian import sampling
from bcemo_server.preferences.bayesian.evidence import Evidence
from bcemo_server.preferences.bayesian.frame import Frame
from bcemo_server.preferences.bayesian.tastes import Tastes, latent_count

_PARTICLES = 600
_SWEEPS = 12
_STEPS, _REACH = 4096, 8  # Latents are stored in 16 bits: 4,096 steps to the unit, from -8 to 8.


def prior_latents(objective_count: int, rng: Generator) -> Singles:
    return rng.standard_normal((latent_count(objective_count), _PARTICLES), np.float32)


class Posterior(Struct, frozen=True, dict=True):
    lesson_count: int
    frame: Frame
    front: Frame  # The front as it was when `frame` was last chosen.
    log_evidence: float  # How likely the lessons were beforehand, in this frame.
    codes: NDArray[np.uint16]  # (latents, particles)

    @functools.cached_property
    def latents(self) -> Singles:
        return (self.codes / np.float32(_STEPS) - _REACH).astype(np.float32, copy=False)


def posterior_after(
    before: Posterior | None, lessons: Sequence[Feedback], rng: Generator
) -> Posterior:
    """Given all `lessons`, of which `before` has seen all but the last."""
    front = Frame.around(_bounds(lessons))
    if before and before.front.is_near(front):
        return _learned(before, lessons, before.frame, before.front, rng)
    # Answers are kept in their own units, so they can be learned again in any frame.
    fresh = _learned(None, lessons, front, front, rng)
    if before and before.frame.is_dwarfed_by(front):
        # The person may still think on the former scale, and then it explains them better.
        kept = _learned(before, lessons, before.frame, front, rng)
        if kept.log_evidence > fresh.log_evidence + 1:
            return kept
    return fresh


def _learned(
    before: Posterior | None,
    lessons: Sequence[Feedback],
    frame: Frame,
    front: Frame,
    rng: Generator,
) -> Posterior:
    evidence = Evidence(lessons, frame)
    if before and not evidence.ends_emphatically:
        latents, seen, log_evidence = before.latents, before.lesson_count, before.log_evidence
    else:
        latents, seen, log_evidence = prior_latents(len(frame.half_lows), rng), 0, 0.0
    parts = np.array([evidence.answers < seen, evidence.answers >= seen], np.float32)

    def likelihood(latents: Singles) -> Singles:
        return parts @ evidence.log_likelihoods(Tastes(latents))

    latents, gain = sampling.absorbed(latents, likelihood, _SWEEPS, rng)
    codes = np.rint((latents + _REACH) * _STEPS).clip(0, 65535).astype(np.uint16)
    return Posterior(len(lessons), frame, front, log_evidence + gain, codes)


def _bounds(lessons: Sequence[Feedback]) -> Floats:
    """Of the latest front. A limit hides part of a front, but changes nobody's taste."""
    unlimited = [lesson.front_bounds for lesson in lessons if not lesson.limited]
    return column_bounds(np.concatenate([lessons[-1].front_bounds, *unlimited[-1:]]))
