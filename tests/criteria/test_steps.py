"""The Bayesian learner's prior on what the steps between grades are worth."""

import numpy as np

from bcemo_server.preferences.bayesian import BayesianSettings

# A price, and the cost of each of five grades, from the best to the worst.
FRONT = np.column_stack((np.arange(5.0)[::-1], np.arange(-4.0, 1)))


def steps(graded):
    """(steps, tastes): the value lost from each grade to the next, at the same price."""
    model = BayesianSettings(graded=graded).start().prior_model(FRONT, np.random.default_rng(1))
    return -np.diff(model.value_draws(FRONT * [0, 1] + [2, 0]), axis=0)


def test_better_grade_is_always_better_but_a_step_may_be_small_between_two_large_ones():
    def share_with_a_dip(graded):
        lost = steps(graded)
        return np.mean((2 * lost[1:-1] < np.minimum(lost[:-2], lost[2:])).any(axis=0))

    assert (steps((1,)) > 0).all()
    assert share_with_a_dip((1,)) > 0.04 > 0.01 > share_with_a_dip(())
