import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern

from bcemo_server.surrogates.failures import best_classifier
from bcemo_server.surrogates.fitting import fitted, negative_log_likelihood
from bcemo_server.surrogates.history import Fit
from bcemo_server.surrogates.inputs import Features
from bcemo_server.surrogates.kernel import Basis
from bcemo_server.surrogates.process import GaussianProcess
from bcemo_server.surrogates.warps import Warp, plausible_warps

POINTS = np.random.default_rng(0).random((130, 3)) - 0.5
SEEN, UNSEEN = POINTS[:30], POINTS[30:]


def basis(points, log_count=0):
    return Basis(Features(points, np.sin(points[:, :log_count])))


def wave(points):
    return np.sin(4 * points[:, 0]) + points[:, 1] * points[:, 2]


def test_gradient_is_that_of_finite_differences():
    parameters = np.random.default_rng(1).normal(-1, 0.5, 4 + 4)

    def misfit(at):
        return negative_log_likelihood(at, basis(SEEN, 1), wave(SEEN))

    numerical = approx_fprime(parameters, lambda at: misfit(at)[0], 1e-6)
    assert misfit(parameters)[1] == pytest.approx(numerical, abs=1e-4)


def test_predictions_are_those_of_scikit_learn():
    lengths, noise, straight = np.array([0.5, 1, 2]), 1e-3, Warp(0, 1e6)
    fit = Fit(np.r_[np.log(lengths), [-50] * 3, np.log(noise)], straight)
    values = wave(SEEN) - wave(SEEN).mean()
    means, deviations = GaussianProcess(fit, basis(SEEN), values).predict(basis(UNSEEN))
    kernel = Matern(lengths, nu=2.5) + ConstantKernel(1)
    peer = GaussianProcessRegressor(kernel, alpha=noise, optimizer=None).fit(SEEN, values)
    expected_means, expected_deviations = peer.predict(UNSEEN, return_std=True)
    assert straight.undone(means) == pytest.approx(expected_means, abs=1e-6)
    # Ours also estimates the overall variance.
    assert deviations / deviations[0] == pytest.approx(
        expected_deviations / expected_deviations[0], rel=1e-4
    )


def test_design_under_way_narrows_the_doubt_near_it_and_moves_no_mean():
    fit = fitted(basis(SEEN), wave(SEEN), False, None)
    before, after = (
        GaussianProcess(fit, basis(POINTS[:count]), wave(SEEN)).predict(basis(UNSEEN))
        for count in (30, 31)
    )
    assert after[0] == pytest.approx(before[0], abs=1e-9)
    assert after[1][0] < before[1][0] / 2


@pytest.mark.parametrize("outcome", [lambda z: 10**z, lambda z: 1 - 10**z, lambda z: 1e-12 * 10**z])
def test_outcome_that_spans_decades_is_predicted_in_every_decade(outcome):
    seen, unseen = (outcome(3 * wave(points)) for points in (SEEN, UNSEEN))
    fit = fitted(basis(SEEN), seen, False, fitted(basis(SEEN), seen, False, None))
    predicted = fit.warp.undone(GaussianProcess(fit, basis(SEEN), seen).means(basis(UNSEEN)))
    ranks = [values.argsort().argsort() for values in (predicted, unseen)]
    assert np.corrcoef(ranks)[0, 1] > 0.9


def test_floor_of_zeros_is_not_taken_for_the_tail_of_a_logarithm():
    values = np.r_[np.cos(np.pi / 2) * np.arange(1, 5), np.linspace(0.1, 3, 20)]
    assert all(warp.width > 0.1 for warp in plausible_warps(values) if warp.centre < 1)


def test_sharp_edge_of_failure_is_found_and_a_failed_design_is_given_no_chance():
    def works(points):
        return points[:, 0] + 0.5 * points[:, 1] < 0.1

    classifier = best_classifier(basis(SEEN), works(SEEN))
    chances = np.exp(classifier.log_success_chances(basis(UNSEEN)))
    assert np.mean((chances > 0.5) == works(UNSEEN)) > 0.9
    assert np.exp(classifier.log_success_chances(basis(SEEN[~works(SEEN)]))).mean() < 0.05


def test_failures_at_random_rule_out_no_region():
    classifier = best_classifier(basis(UNSEEN), np.random.default_rng(2).random(100) < 0.7)
    chances = np.exp(classifier.log_success_chances(basis(SEEN)))
    assert chances.mean() == pytest.approx(0.7, abs=0.08)
    assert np.quantile(chances, 0.1) > 0.4
