"""The posterior as a `Learner`."""

import functools
import statistics
from collections.abc import Sequence
from typing import ClassVar, Self

from msgspec import Struct
from msgspec.structs import replace
from numpy.random import Generator

from bcemo_server.arrays import Floats, Indices
from bcemo_server.preferences.answers import Aspiration, Feedback
from bcemo_server.preferences.bayesian import guessing
from bcemo_server.preferences.bayesian.choices import is_informative
from bcemo_server.preferences.bayesian.likelihood import Likelihood
from bcemo_server.preferences.bayesian.panel.mixture import PanelPrior
from bcemo_server.preferences.bayesian.posterior import (
    Posterior,
    Prior,
    posterior_after,
    replayed,
    without_answers,
)
from bcemo_server.preferences.bayesian.prior.latents import Graded
from bcemo_server.preferences.bayesian.prior.tastes import Tastes
from bcemo_server.preferences.bayesian.queries.choosing import choose_query, excluded_groups
from bcemo_server.preferences.bayesian.scale import ObjectiveScale
from bcemo_server.preferences.bayesian.value_model import PosteriorValues
from bcemo_server.preferences.learner import Randomness
from bcemo_server.preferences.outliers import ordinary_bounds

# A rebuild replays up to this many answers one by one, which gives exactly the same particles. It
# learns a longer history in one batch, to bound its time.
_MOST_REPLAYED = 40
# The first answers cannot show how reliable the person is, so queries stop only once the expected
# loss is below its target by a margin.
_FIRST_MARGIN = 0.05  # After one answer.
_MARGIN_DECAY = 0.5  # Each further answer multiplies it by this.
# Queries are chosen to be toss-ups, so guessing explains even a careless person's answers nearly as
# well as a taste does. Of 25 answers to queries of three, four in five random people pass both of
# these marks, and hardly any who slip 15% of the time.
_GUESSING_LOG_BAYES_FACTOR = 1.5
_MANY_SLIPS = 0.3
_FEWEST_INCONSISTENT = 4  # Among fewer answers, a single slip would be that many.
_IMAGINED_OTHERS = 128  # Tastes from the prior, which stand for the rest of a member's group.
_THINNED_PARTICLES = 128  # For a group's result, which averages over its members too.


class BayesianSettings(Struct, frozen=True, tag="bayesian"):
    target_loss: float = 0.005
    graded: Graded = ()

    def start(self) -> "Bayesian":
        return Bayesian(self)


class Bayesian(Struct, frozen=True, tag="bayesian", dict=True):
    settings: BayesianSettings
    posterior: Posterior | None = None
    is_member: bool = False  # Of a group.
    panel: PanelPrior | None = None

    uses_reference_directions: ClassVar[bool] = True

    @functools.cached_property
    def value_model(self) -> PosteriorValues | None:
        return PosteriorValues(self.posterior) if self.posterior else None

    @property
    def prior(self) -> Prior:
        return Prior(self.settings.graded, self.panel)

    def report(self) -> None:
        return None

    def is_settled(self, front: Floats) -> bool:
        return self._knows_favourite(front) and not self._needs_checks(front)

    def _needs_checks(self, front: Floats) -> bool:
        return self.is_member and guessing.is_unproven(self._learned()[0], len(front))

    def _knows_favourite(self, front: Floats) -> bool:
        posterior, model = self._learned()
        margin = _FIRST_MARGIN * _MARGIN_DECAY ** (posterior.answer_count - 1)
        allowed = self.settings.target_loss - margin
        return allowed > 0 and len(front) > 1 and model.regrets(front).expected_loss() < allowed

    def updated(self, history: Sequence[Feedback], randomness: Randomness) -> Self:
        if not is_informative(history[-1]):
            return self
        answers = list(filter(is_informative, history))
        rng = randomness(len(answers))
        posterior = posterior_after(self.posterior, answers, rng, self.prior)
        return replace(self, posterior=posterior)

    def rebuilt(self, history: Sequence[Feedback], randomness: Randomness) -> Self:
        answers, prior = list(filter(is_informative, history)), self.prior
        if len(answers) > _MOST_REPLAYED:
            posterior = posterior_after(None, answers, randomness(len(answers)), prior)
            return replace(self, posterior=posterior)
        return replace(self, posterior=replayed(answers, randomness, prior) if answers else None)

    def slip_chances(self, history: Sequence[Feedback]) -> dict[int, float]:
        posterior, model = self._learned()
        return Likelihood(history, posterior.scale).slip_chances(model.particles)

    def is_inconsistent(self, history: Sequence[Feedback]) -> bool:
        """Whether guessing explains them much better than any taste, and many look like slips.

        Choices from before a statement are left out, since that may be a change of mind.
        """
        if self.posterior is None or self.posterior.answer_count < _FEWEST_INCONSISTENT:
            return False
        posterior, model = self._learned()
        likelihood = Likelihood(history, posterior.scale)
        if likelihood.log_chance_of_guesses - posterior.log_evidence < _GUESSING_LOG_BAYES_FACTOR:
            return False
        stated = [i for i, f in enumerate(history) if f.firm or isinstance(f.answer, Aspiration)]
        chances = [
            chance
            for place, chance in likelihood.slip_chances(model.particles).items()
            if history[place].volunteered or place >= max(stated, default=0)
        ]
        return len(chances) >= _FEWEST_INCONSISTENT and statistics.fmean(chances) >= _MANY_SLIPS

    def reliability(self, history: Sequence[Feedback]) -> float:
        return guessing.reliability(self._learned()[0])

    def thinned(self) -> Self:
        if self.posterior is None:
            return self
        few = self.posterior.quantised_latents[:, :_THINNED_PARTICLES].copy()
        return replace(self, posterior=replace(self.posterior, quantised_latents=few))

    def prior_model(self, front: Floats, rng: Generator) -> PosteriorValues:
        """Never a panel's, which would show its taste to a member who has yet to answer."""
        return _unanswered(Prior(self.settings.graded), front, rng)

    def choose_query(
        self,
        front: Floats,
        history: Sequence[Feedback],
        size: int,
        rng: Generator,
        shortlist_size: int = 1,
    ) -> Indices:
        model = self.value_model or _unanswered(self.prior, front, rng)
        scale, table, slip_chances = model.scale, model.regret_table(front), {}
        if self.posterior:
            if self._needs_checks(front) and (
                guessing.is_suspected(self.posterior) or self._knows_favourite(front)
            ):
                return guessing.check(table, size, rng)
            slip_chances = Likelihood(history, scale).slip_chances(model.sample)
        excluded = excluded_groups(front[table.rows], scale, history, slip_chances)
        others = None
        if self.is_member:
            imagined = Tastes(self.prior.latents(scale, rng, _IMAGINED_OTHERS), self.prior.graded)
            others = table.regrets_of(imagined)
        points = scale.spread_out(front)
        return choose_query(points, table, excluded, size, rng, shortlist_size, others)

    def _learned(self) -> tuple[Posterior, PosteriorValues]:
        if self.posterior is None or self.value_model is None:
            raise ValueError("no answer has informed this learner yet")
        return self.posterior, self.value_model


def _unanswered(prior: Prior, front: Floats, rng: Generator) -> PosteriorValues:
    return PosteriorValues(without_answers(ObjectiveScale.of(ordinary_bounds(front)), rng, prior))
