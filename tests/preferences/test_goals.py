"""Tastes with a budget, a veto or one overriding objective, and posteriors that had none."""

import numpy as np
import pytest

from bcemo_server.preferences.bayesian import Bayesian, BayesianSettings
from bcemo_server.preferences.bayesian.posterior import Posterior
from bcemo_server.preferences.bayesian.scale import ObjectiveScale
from bcemo_server.store.encoding import encode
from tests.preferences.test_bayesian import RANDOMNESS, converse, random_answers, regret, sphere

FRONT = sphere(250)
TASTES = {
    "budget": lambda z, level: 3 * (z[:, 0] - level).clip(0) + z[:, 1:] @ [0.6, 0.4],
    "veto": lambda z, level: (z[:, 0] > level) + z @ [0.1, 0.5, 0.4],
    "priority": lambda z, level: z[:, 0].clip(level / 3) + z @ [0.01, 0.1, 0.02],
}


@pytest.mark.parametrize("name", TASTES)
def test_regret_is_small_and_no_more_than_twice_what_is_claimed(name):
    regrets, claims = [], []
    for level in np.linspace(0.2, 0.5, 10):

        def cost(z, level=level):
            return TASTES[name](z, level)

        learner, _ = converse(cost, 18, front=FRONT)
        regrets.append(regret(learner, cost, FRONT))
        claims.append(learner.value_model.regrets(FRONT).expected_loss())
    assert np.mean(regrets) < min(0.02, 2 * np.mean(claims))


def test_values_fall_with_every_objective_however_far_out():
    model = converse(lambda z: TASTES["veto"](z, 0.4), 10)[0].value_model
    steps = np.r_[
        -np.geomspace(1000, 0.5, 20), np.arange(-0.4, 1.4, 0.002), np.geomspace(1.5, 1000)
    ]
    for direction in np.eye(3):
        line = 0.3 * (1 - direction) + np.outer(steps, direction)
        assert (np.diff(model.values(line)) < 0).all()


def first_release_learner():
    """Fifty particles of every kind that there was, as the first release stored them."""
    codes = 4096 * (8 + 2 * np.sin(np.arange(32 * 50) ** 2).reshape(32, 50))
    scale = ObjectiveScale(np.zeros(3), np.full(3, 0.5))
    return Bayesian(BayesianSettings(), Posterior(3, scale, scale, -2.0, codes.astype(np.uint16)))


def test_first_releases_posterior_gives_the_values_that_it_gave_then():
    points = np.array([[0, 0, 0], [0.1, 0.5, 0.9], [0.8, 0.3, 0.02], [-2, 1.3, 4]])
    values = first_release_learner().value_model.values(points)
    assert values[1:] - values[0] == pytest.approx([-0.52309, -0.44797, -1.78553], abs=1e-4)


def test_first_releases_posterior_is_learned_again_at_the_next_answer():
    history = random_answers(4)
    updated = first_release_learner().updated(history, RANDOMNESS)
    assert encode(updated) == encode(BayesianSettings().start().updated(history, RANDOMNESS))
