"""Small, seeded versions of the two reproductions."""

import numpy as np
import pytest

from benchmarks.papers import landscape_study, noise_study
from benchmarks.papers.noise_study import Condition


def median_error(client, condition, runs):
    return noise_study.median_error(
        [noise_study.one_run(client, condition, seed) for seed in range(runs)]
    )


def test_gold_standard_is_the_least_cost_on_the_true_front():
    z1 = np.linspace(0, 1, 10**6)
    z2 = 4 - z1 * (1 + np.sin(3 * np.pi * z1))
    assert noise_study.cost({"f1": z1, "f2": z2}).min() == pytest.approx(
        noise_study.OPTIMUM, abs=1e-6
    )


def test_linear_kernel_alone_misses_by_the_papers_three_percent(client):
    assert median_error(client, noise_study.LINEAR_ALONE, 3) == pytest.approx(2.904, abs=0.01)


@pytest.mark.parametrize("noise", noise_study.NOISES)
def test_enough_examples_overcome_the_most_noise(client, noise):
    # With 25 examples, too many runs end at the linear kernel's error for a few to show anything.
    assert median_error(client, Condition(noise, 0.3, 50), 5) < noise_study.NEAR


def test_default_learner_overcomes_the_most_noise_with_25_examples(client):
    assert median_error(client, Condition("inattention", 0.3, 25, is_bayesian=True), 5) < 0.5


def test_landscape_findings_hold(client):
    results = landscape_study.study(client, instances=10, sigmas=[10])
    divergences = landscape_study.by_order(results, landscape_study.kl)
    assert divergences[0] < 1e-12
    assert divergences[1] == pytest.approx(0.0141, rel=0.25)
    assert landscape_study.peak_order(results, "default", 10) == 2
    overlaps = landscape_study.by_order(results, lambda a: a.factorized_pareto_set.jaccard_index)
    assert overlaps[0] == 1
    assert max(overlaps[1:]) < 0.25
    sizes = landscape_study.by_order(results, lambda analysis: analysis.pareto_set_size)
    assert min(sizes[0:6:2]) > max(sizes[1:6:2])
