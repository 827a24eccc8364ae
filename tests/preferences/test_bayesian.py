import itertools

import moocore
import numpy as np
import pytest
from msgspec.structs import replace

from bcemo_server.arrays import column_bounds, unit_scaled
from bcemo_server.engine.randomness import for_learning
from bcemo_server.preferences.answers import Best, Comparisons, Feedback, Pair, Ranking, Skip
from bcemo_server.preferences.bayesian import Bayesian, BayesianSettings
from bcemo_server.preferences.bayesian.likelihood import Likelihood
from bcemo_server.preferences.bayesian.prior.features import Features
from bcemo_server.preferences.bayesian.prior.latents import from_standard, latent_count
from bcemo_server.preferences.bayesian.prior.tastes import Tastes
from bcemo_server.preferences.bayesian.value_model import round_robin_ranks
from bcemo_server.store.encoding import decode, encode

RANDOMNESS = for_learning(1)
WEIGHTS = np.array([0.6, 0.3, 0.1])


def sphere(count, objective_count=3, seed=0):
    """A convex front."""
    points = np.abs(np.random.default_rng(seed).normal(size=(count, objective_count)))
    return 1 - points / np.linalg.norm(points, axis=1, keepdims=True)


FRONT = sphere(150)
BOUNDS = column_bounds(FRONT)


def linear(objectives):
    return objectives @ WEIGHTS


def taught(history):
    learner = BayesianSettings().start()
    for end in range(len(history)):
        learner = learner.updated(history[: end + 1], RANDOMNESS)
    return learner


def random_answers(count, cost=linear, flipped=()):
    pairs = (FRONT[[2 * i, 2 * i + 1]] for i in range(count))
    return [
        Feedback(Best(int(cost(pair).argmin()) ^ (i in flipped)), pair, BOUNDS)
        for i, pair in enumerate(pairs)
    ]


def converse(cost, count, flipped=(), front=FRONT):
    learner, history = BayesianSettings().start(), []
    for i in range(count):
        shown = front[learner.choose_query(front, history, 2, np.random.default_rng(i))]
        best = int(cost(shown).argmin()) ^ (i in flipped)
        history.append(Feedback(Best(best), shown, column_bounds(front)))
        learner = learner.updated(history, RANDOMNESS)
    return learner, history


def regret(learner, cost, front=FRONT):
    return unit_scaled(cost(front)[:, None])[learner.value_model.values(front).argmax(), 0]


@pytest.mark.parametrize("objective_count", [2, 5, 32])
def test_no_taste_likes_an_objective_to_worsen(objective_count):
    rng = np.random.default_rng(0)
    latents = (2 * rng.normal(size=(latent_count(objective_count), 500))).clip(-8, 8)
    tastes = Tastes(latents.astype(np.float32))
    points = rng.uniform(-1, 2, (200, objective_count)).astype(np.float32)
    worse = (
        points + 0.3 * np.eye(objective_count, dtype=np.float32)[np.arange(200) % objective_count]
    )
    rises = tastes.costs(Features.of(worse)) - tastes.costs(Features.of(points))
    assert rises.min() > -1e-5
    assert rises.mean() > 0.1 / objective_count


@pytest.mark.parametrize("objective_count", [1, 2, 7])
def test_grouping_tastes_changes_no_cost(objective_count):
    rng = np.random.default_rng(0)
    latents = rng.standard_normal((latent_count(objective_count), 40), np.float32)
    scaled = rng.uniform(-1, 2, (3000, objective_count)).astype(np.float32)
    alone = np.hstack([Tastes(one).costs(Features.of(scaled)) for one in np.hsplit(latents, 40)])
    grouped = Tastes.grouped(latents)
    np.testing.assert_allclose(np.sort(grouped.costs_in_blocks(scaled)), np.sort(alone), atol=1e-4)
    np.testing.assert_allclose(grouped.mean_costs(scaled), alone.mean(axis=1), atol=1e-4)


@pytest.mark.parametrize("count", [1, 7, 256])
def test_round_robin_ranks_each_solution_by_its_first_pick(count):
    costs = np.random.default_rng(0).integers(-50, 50, (count, 5)).astype(np.float32)
    tastes = [costs.sum(axis=1), *costs.T[1:]]
    orders = [sorted(range(count), key=taste.__getitem__) for taste in tastes]
    picks = list(itertools.chain(*zip(*orders, strict=True)))
    assert round_robin_ranks(costs).tolist() == [picks.index(point) for point in range(count)]


def test_particles_agree_with_brute_force_weighting_of_the_prior():
    history = random_answers(10, flipped={3})
    posterior = taught(history).posterior
    draws = np.random.default_rng(0).standard_normal((latent_count(3), 60_000), np.float32)
    prior, points = Tastes(from_standard(draws)), Features.of(posterior.scale.scaled(FRONT[-20:]))
    weights = np.exp(Likelihood(history, posterior.scale).log_likelihoods(prior).sum(axis=0))

    def moments(tastes, weights):
        gaps = np.diff(tastes.costs(points), axis=0)
        means = np.average(gaps, axis=1, weights=weights)
        return means, np.average((gaps - means[:, None]) ** 2, axis=1, weights=weights) ** 0.5

    means, spreads = moments(Tastes(posterior.latents), None)
    true_means, true_spreads = moments(prior, weights)
    assert np.abs(moments(prior, None)[0] - true_means).max() > true_spreads.max()
    assert (np.abs(means - true_means) < 0.3 * true_spreads).all()
    assert spreads == pytest.approx(true_spreads, rel=0.25)


@pytest.mark.parametrize(
    "cost",
    [
        linear,
        lambda z: (z * WEIGHTS).max(axis=1),
        lambda z: np.tanh(5 * (z - [0.6, 0.2, 0.4])).sum(axis=1),
        lambda z: -np.prod(1.2 - z, axis=1),
    ],
)
def test_favourite_is_found_in_fifteen_answers(cost):
    assert regret(converse(cost, 15)[0], cost) < 0.02


@pytest.mark.parametrize("wrong", [0, 2])
def test_early_wrong_answer_is_overcome(wrong):
    assert regret(converse(linear, 20, {wrong})[0], linear) < 0.02


def test_careless_person_is_recognised():
    def lapse_rate(flipped):
        posterior = taught(random_answers(30, flipped=flipped)).posterior
        return Tastes(posterior.latents).lapse_rates.mean()

    assert lapse_rate(range(0, 30, 5)) > 3 * lapse_rate(())


def test_ties_place_the_exchange_rate():
    level = np.array([[0.2, 0.7], [0.4, 0.3]])  # 1 of the first is worth 2 of the second.
    bounds, tie = np.array([[0.0, 0], [1, 1]]), Comparisons((Pair(0, 1, tie=True),))
    learner = taught([Feedback(tie, level + shift, bounds) for shift in (0, -0.1, 0.1, 0.2)])
    both, first, second = learner.value_model.values(np.array([[0.3, 0.5], [0.4, 0.5], [0.3, 0.7]]))
    assert (both - first) / (both - second) == pytest.approx(1, abs=0.25)


def test_one_long_ranking_is_enough():
    shown = FRONT[:30]
    ranking = Ranking(tuple((place,) for place in linear(shown).argsort().tolist()))
    assert regret(taught([Feedback(ranking, shown, BOUNDS)]), linear) < 0.01


def test_long_ranking_on_many_objectives_is_not_taken_for_noise():
    rng = np.random.default_rng(0)
    points, weights = rng.random((240, 12)), rng.dirichlet(np.full(12, 3))
    costs = np.square(points) @ weights
    ranking = Ranking(tuple((place,) for place in costs[:40].argsort().tolist()))
    history = [Feedback(ranking, points[:40], column_bounds(points))]
    learner = taught(history)
    assert np.corrcoef(-learner.value_model.values(points[40:]), costs[40:])[0, 1] > 0.95
    assert learner.slip_chances(history)[0] < 0.5


def test_person_who_slips_once_in_five_answers_is_not_called_inconsistent():
    for first in range(5):
        learner, history = converse(linear, 15, range(first, 15, 5))
        assert not learner.is_inconsistent(history)


@pytest.mark.parametrize("factor", [100, 0.01])
def test_earlier_answers_keep_their_meaning_when_the_front_changes_size(factor):
    history = random_answers(10)
    moved = FRONT[20:22] * factor
    learner = taught(
        [*history, Feedback(Best(int(linear(moved).argmin())), moved, BOUNDS * factor)]
    )
    agreed = [learner.value_model.values(f.objectives).argmax() == f.answer.place for f in history]
    assert sum(agreed) >= 9


@pytest.mark.parametrize("size", [2, 3, 8, 25])
@pytest.mark.parametrize("objective_count", [2, 10])
def test_query_has_its_size_and_no_near_duplicates(size, objective_count):
    front = sphere(400, objective_count)
    front = np.concatenate((front, front + 1e-6 * np.resize([1, -1], objective_count)))
    front = front[moocore.is_nondominated(front)]
    learner, history = converse(lambda z: z.sum(axis=1), 6, front=front)
    shown = unit_scaled(front)[learner.choose_query(front, history, size, np.random.default_rng(0))]
    assert len(shown) == size
    assert min(np.abs(a - b).max() for a, b in itertools.combinations(shown, 2)) >= 0.02


def test_sure_learner_still_finds_a_query_among_near_duplicates_of_its_favourite():
    first = np.concatenate((np.linspace(0, 1e-4, 280), np.linspace(0.1, 1, 10)))
    front = np.column_stack((first, -first))
    ranking = Ranking(tuple((place,) for place in range(11)))
    history = [Feedback(ranking, front[-11:], column_bounds(front))] * 3
    learner = taught(history)
    for seed in range(10):
        assert len(learner.choose_query(front, history, 2, np.random.default_rng(seed))) == 2


def test_skipped_query_does_not_come_back():
    learner, history = converse(linear, 2)
    asked = set()
    for _ in range(10):
        rows = learner.choose_query(FRONT, history, 2, np.random.default_rng(0))
        history.append(Feedback(Skip(), FRONT[rows], BOUNDS))
        assert learner.updated(history, RANDOMNESS) is learner
        asked.add(frozenset(rows.tolist()))
    assert len(asked) == 10


def test_rebuilt_learner_is_the_one_that_saw_only_these_answers_even_after_storage():
    history = random_answers(6)
    stored = decode(encode(taught(history[:5])), Bayesian)
    rebuilt = taught(random_answers(3, flipped={0})).rebuilt(history, RANDOMNESS)
    assert encode(stored.updated(history, RANDOMNESS)) == encode(rebuilt)


@pytest.mark.parametrize("stretch", [1, 1.5, 10])
@pytest.mark.parametrize("correction", [1, 4])
def test_rebuilding_skips_no_work_that_matters_around_a_correction_or_a_new_front(
    stretch, correction
):
    history = random_answers(6)
    history[correction] = replace(history[correction], volunteered=True, firm=True)
    history[3:] = [replace(answer, front_bounds=BOUNDS * stretch) for answer in history[3:]]
    rebuilt = BayesianSettings().start().rebuilt(history, RANDOMNESS)
    assert encode(rebuilt) == encode(taught(history))


def test_long_history_is_rebuilt_as_well_as_it_was_learned():
    history = random_answers(70, flipped=range(0, 70, 10))
    assert regret(BayesianSettings().start().rebuilt(history, RANDOMNESS), linear) < 0.02
