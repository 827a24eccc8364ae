"""The posterior as a `Learner`."""

import functools
from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.random import Generator

from bcemo_server.arrays import Floats, Indices, column_bounds, unit_scaled
from bcemo_server.preferences.answers import Feedback
from bcemo_server.preferences.bayesian.choices import teaches
from bcemo_server.preferences.bayesian.evidence import Evidence
from bcemo_server.preferences.bayesian.frame import Frame
from bcemo_server.preferences.bayesian.points import Points
from bcemo_server.preferences.bayesian.posterior import Posterior, posterior_after, prior_latents
from bcemo_server.preferences.bayesian.prospects import Prospects
from bcemo_server.preferences.bayesian.queries import choose_query
from bcemo_server.preferences.bayesian.repeats import stale_groups
from bcemo_server.preferences.bayesian.tastes import Tastes
from bcemo_server.preferences.bayesian.turns import first_turns
from bcemo_server.preferences.learner import Outlook, Randomness

_REPLAYED = 40  # A rebuild takes any answers before these in one batch, to bound its time.
_GUIDES = 64  # The particles that steer the search.
_EXPLORERS_PER_DIMENSION = 16
_EQUALLY = np.ones(_GUIDES, np.float32)
_HOPEFULS = 50
# The first answers cannot show how reliable the person is, so the loss must be this far below its
# target. The margin halves with each answer.
_FIRST_MARGIN = 0.05


class BayesianSettings(Struct, frozen=True, tag="bayesian"):
    target_loss: float = 0.005

    def start(self) -> "Bayesian":
        return Bayesian(self)


class Bayesian(Struct, frozen=True, tag="bayesian", dict=True):
    settings: BayesianSettings
    posterior: Posterior | None = None

    spreads_by_direction: ClassVar[bool] = True

    @property
    def taught(self) -> bool:
        return self.posterior is not None

    @property
    def knows_trade_offs(self) -> bool:
        return True

    def report(self) -> None:
        return None

    def is_settled(self, front: Floats) -> bool:
        margin = _FIRST_MARGIN * 0.5 ** (self._known().lesson_count - 1)
        allowed = self.settings.target_loss - margin
        return allowed > 0 and len(front) > 1 and self.outlook(front).expected_loss() < allowed

    def updated(self, history: Sequence[Feedback], randomness: Randomness) -> Self:
        if not teaches(history[-1]):
            return self
        lessons = list(filter(teaches, history))
        posterior = posterior_after(self.posterior, lessons, randomness(len(lessons)))
        return replace(self, posterior=posterior)

    def rebuilt(self, history: Sequence[Feedback], randomness: Randomness) -> Self:
        lessons, posterior = list(filter(teaches, history)), None
        for end in range(1 if len(lessons) <= _REPLAYED else len(lessons), len(lessons) + 1):
            posterior = posterior_after(posterior, lessons[:end], randomness(end))
        return replace(self, posterior=posterior)

    def values(self, objectives: Floats) -> Floats:
        costs = self._particles.mean_costs(self._known().frame.scaled(objectives))
        return -costs.astype(np.float64)

    def value_draws(self, objectives: Floats) -> Floats:
        known = self._known()
        costs = Tastes(known.latents).costs_in_blocks(known.frame.scaled(objectives))
        return -costs.astype(np.float64)

    def training_scores(self, objectives: Floats) -> Floats:
        return -first_turns(self._explorers.costs(self._points(objectives))).astype(np.float64)

    def final_scores(self, objectives: Floats) -> Floats:
        return np.asarray(-self._guides.costs(self._points(objectives)).dot(_EQUALLY), np.float64)

    def hopefuls(self, front: Floats) -> Indices:
        return first_turns(self._guides.costs(self._points(front))).argsort()[:_HOPEFULS]

    def outlook(self, front: Floats) -> Outlook:
        known = self._known()
        prospects = Prospects(known.frame.scaled(front), known.latents)
        return Outlook(prospects.rows, prospects.regrets)

    def slip_chances(self, history: Sequence[Feedback]) -> dict[int, float]:
        return Evidence(history, self._known().frame).slip_chances(self._particles)

    def ask(self, front: Floats, history: Sequence[Feedback], size: int, rng: Generator) -> Indices:
        if self.posterior is None:
            frame, latents = Frame.around(column_bounds(front)), prior_latents(front.shape[1], rng)
        else:
            frame, latents = self.posterior.frame, self.posterior.latents
        doubts = Evidence(history, frame).slip_chances(self._guides) if self.taught else {}
        prospects = Prospects(frame.scaled(front), latents)
        stale = stale_groups(front[prospects.rows], frame, history, doubts)
        return choose_query(unit_scaled(front), prospects, stale, size, rng)

    @functools.cached_property
    def _particles(self) -> Tastes:
        return Tastes.grouped(self._known().latents)

    @functools.cached_property
    def _guides(self) -> Tastes:
        return Tastes.grouped(self._known().latents[:, :_GUIDES])

    @functools.cached_property
    def _explorers(self) -> Tastes:
        """The guides between queries. Fewer can cover a front of few dimensions."""
        known = self._known()
        count = min(_EXPLORERS_PER_DIMENSION * max(len(known.frame.half_lows) - 1, 1), _GUIDES)
        return Tastes.grouped(known.latents[:, :count])

    def _points(self, objectives: Floats) -> Points:
        return Points.of(self._known().frame.scaled(objectives))

    def _known(self) -> Posterior:
        if self.posterior is None:
            raise ValueError("no answer has taught this learner yet")
        return self.posterior
