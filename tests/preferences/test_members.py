"""The learner of a group's member: under a panel's prior, and when they may be guessing."""

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.stats import norm

from bcemo_server.arrays import column_bounds
from bcemo_server.engine.randomness import for_learning
from bcemo_server.preferences.answers import Best, Feedback
from bcemo_server.preferences.bayesian import BayesianSettings
from bcemo_server.preferences.bayesian.likelihood import Likelihood
from bcemo_server.preferences.bayesian.panel.mixture import Mixture, PanelPrior
from bcemo_server.preferences.bayesian.prior.latents import from_standard, latent_count, to_standard
from bcemo_server.preferences.bayesian.prior.tastes import Tastes
from bcemo_server.preferences.bayesian.scale import ObjectiveScale

_DIRECTIONS = np.abs(np.random.default_rng(0).normal(size=(40, 3)))
FRONT = 1 - _DIRECTIONS / np.linalg.norm(_DIRECTIONS, axis=1, keepdims=True)
BOUNDS = column_bounds(FRONT)
SCALE = ObjectiveScale.of(BOUNDS)
MEMBER = replace(BayesianSettings().start(), is_member=True)
HISTORY = [Feedback(Best(0), FRONT[rows], BOUNDS) for rows in ([0, 1], [2, 3], [4, 5])]


@pytest.fixture
def mixture():
    rng, count = np.random.default_rng(1), latent_count(3)
    means = np.vstack((np.zeros(count), rng.normal(0, 0.6, (2, count))))
    variances = np.vstack((np.ones(count), rng.uniform(0.3, 1.2, (2, count))))
    return Mixture(SCALE, np.array([0.1, 0.6, 0.3]), means, variances)


def test_a_mixtures_density_is_that_of_its_normal_components(mixture):
    normals = mixture.sample(20, np.random.default_rng(0))
    densities = norm.pdf(normals, mixture.means[..., None], np.sqrt(mixture.variances)[..., None])
    expected = np.log(mixture.shares @ densities.prod(axis=1) / norm.pdf(normals).prod(axis=0))
    assert mixture.log_ratios(normals) == pytest.approx(expected, abs=1e-3)


def test_the_posterior_under_a_panels_prior_agrees_with_importance_sampling(mixture):
    normals = mixture.sample(20_000, np.random.default_rng(0))
    logs = Likelihood(HISTORY, SCALE).log_likelihoods(Tastes(from_standard(normals)))
    weights = np.exp(logs.sum(axis=0))
    learner = replace(MEMBER, panel=PanelPrior(100, mixture)).rebuilt(HISTORY, for_learning(0))
    errors = to_standard(learner.posterior.latents).mean(axis=1) - normals @ weights / weights.sum()
    assert np.abs(errors).mean() < 0.08
    assert learner.posterior.log_evidence == pytest.approx(np.log(weights.mean()), abs=0.25)


def test_a_prior_from_another_scale_is_left_unused(mixture):
    panel = PanelPrior(100, replace(mixture, scale=ObjectiveScale.of(3 * BOUNDS)))
    learners = (
        replace(MEMBER, panel=one).rebuilt(HISTORY, for_learning(0)) for one in (panel, None)
    )
    assert np.array_equal(*(one.posterior.latents for one in learners))


def interviewed(choose, seed):
    learner, history, rng = MEMBER, [], np.random.default_rng(seed)
    while len(history) < 25 and not (history and learner.is_settled(FRONT)):
        shown = FRONT[rng.permutation(learner.choose_query(FRONT, history, 3, rng))]
        history.append(Feedback(Best(int(choose(shown, rng))), shown, BOUNDS))
        learner = learner.updated(history, for_learning(seed))
    return learner, history


def test_most_guessers_lose_their_say():
    ends = (interviewed(lambda shown, rng: rng.integers(len(shown)), seed) for seed in range(5))
    assert np.median([learner.reliability(history) for learner, history in ends]) < 0.05


@pytest.mark.parametrize("weights", [(1, 1, 1), (1, 0, 0), (1, 5, 20)])
def test_any_consistent_taste_settles_with_a_full_say(weights):
    learner, history = interviewed(lambda shown, _: (shown @ weights).argmin(), 0)
    assert learner.is_settled(FRONT)
    assert learner.reliability(history) == 1


def test_a_change_of_mind_is_not_taken_for_guessing():
    learner, history = interviewed(lambda shown, _: shown[:, 0].argmin(), 0)
    for earlier in history[:4]:
        worst = Best(int(earlier.objectives[:, 0].argmax()))
        history.append(replace(earlier, answer=worst, volunteered=True, firm=True))
        learner = learner.updated(history, for_learning(0))
    assert learner.reliability(history) == 1
