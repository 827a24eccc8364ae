"""Choices made, and tastes used, outside a run."""

import math

import numpy as np
import pytest

from tests.statements.people import OFFICES, THRIFTY, Run, linear
from tests.support import QUICK, TRADE_OFF, RefusedError, formula, real, table

WEIGHTS = np.array([-0.7, -0.2, -0.1])
ROWS = np.random.default_rng(0).dirichlet(np.ones(3), 40)


def observing(api, count, slip_share=0.0, **settings):
    run, rng = Run(api, table(ROWS.tolist()), **settings), np.random.default_rng(1)
    for options in rng.random((count, 3, 3)):
        slips = rng.random() < slip_share
        run.observe(options, int(rng.integers(3) if slips else (options @ WEIGHTS).argmax()))
    return run


def test_observed_choices_teach_a_taste_whose_chances_are_calibrated(api):
    run = observing(api, 40, slip_share=0.2)
    assert (run.info.answer_count, run.info.spent_query_count) == (40, 0)
    assert np.dot(run.best().objectives, WEIGHTS) > np.sort(ROWS @ WEIGHTS)[-5]
    before, hits, claims = run.info, [], []
    for options in np.random.default_rng(2).random((40, 2, 3)):
        chances = [score.chance for score in run.scores(options)]
        assert sum(chances) == pytest.approx(1)
        # A fifth of this person's choices are random, so a tenth of those between two are wrong.
        hits.append(0.9 if np.argmax(chances) == (options @ WEIGHTS).argmax() else 0.1)
        claims.append(max(chances))
    assert np.mean(hits) > 0.8
    assert np.mean(claims) == pytest.approx(np.mean(hits), abs=0.08)
    assert run.info == before


def test_one_observed_choice_is_no_more_binding_than_an_answer(api):
    run = Run(api, OFFICES)
    run.answer(linear(THRIFTY))
    best, *_, worst = run.ranking()
    slip = run.observe([best.objectives, worst.objectives], 1).preference_id
    assert run.best().id == best.id
    assert slip in [suspect.preference_id for suspect in run.advice().suspected_slips]
    observed = run.ListPreferences().preferences[-1].answer.observed
    assert [o.objectives for o in observed.options] == [best.objectives, worst.objectives]


def test_scores_follow_each_objectives_direction_and_agree_with_the_ranking(api):
    run = Run(api, OFFICES)
    small, large = run.scores([[9000, 400, 30, 100], [9000, 800, 30, 100]])
    assert 0.5 < large.chance < 1
    assert large.value > small.value
    run.answer(linear(THRIFTY))
    ranking = run.ranking()
    values = [score.value for score in run.scores([s.objectives for s in ranking])]
    assert values == pytest.approx([s.value for s in ranking], abs=1e-5)
    assert run.scores([[1e308, -1e308, 0, 0]])[0].chance == pytest.approx(1)


def test_svm_rank_scores_without_chances(api):
    assert not observing(api, 0, svm_rank={}).scores([[0, 0, 0]])[0].HasField("value")
    good, bad = observing(api, 8, svm_rank={}).scores([[0, 0.5, 0.5], [1, 0.5, 0.5]])
    assert good.value > bad.value
    assert not good.HasField("chance")


def test_run_that_awaits_its_first_evaluations_learns_and_scores(api):
    objectives = [{"name": name, "direction": "DIRECTION_MINIMIZE"} for name in "ab"]
    run = Run(api, {"external": {"variables": [real("x")], "objectives": objectives}})
    assert run.scores([[0, 1], [1, 0]])[0].chance == pytest.approx(0.5, abs=0.1)
    for _ in range(3):
        run.observe([[0, 1], [1, 0]], 0)
    assert run.scores([[0, 1], [1, 0]])[0].chance > 0.7


@pytest.mark.parametrize(
    ("call", "field"),
    [
        (lambda run: run.observe([[0, 1]], 0), "answer.observed.options"),
        (lambda run: run.observe([[0, 1], [1, 0]], 2), "answer.observed.chosen"),
        (lambda run: run.observe([[0, 1], [1]], 0), "answer.observed.options[1].objectives"),
        (lambda run: run.observe([[0, 1], [1, 0]], 0, query_id="q1"), "query_id"),
        (lambda run: run.scores([]), "options"),
        (lambda run: run.scores([[0, 0]] * 10_001), "options"),
        (lambda run: run.scores([[0, "NaN"]]), "options[0].objectives[1]"),
    ],
)
def test_bad_options_are_refused_by_field(api, call, field):
    with pytest.raises(RefusedError) as refusal:
        call(Run(api, TRADE_OFF))
    assert refusal.value.fields == [field]


def test_answers_carry_over_when_a_criterion_is_added(api):
    rng, saved, regrets = np.random.default_rng(3), 0, []
    for seed in range(3):
        rows, weights = rng.random((80, 5)), -rng.dirichlet(np.full(5, 2))
        earlier = Run(api, table(rows[:, :4].tolist()), seed)
        count = earlier.answer(linear(weights[:4]))
        fresh = Run(api, table(rows.tolist()), seed)
        later = Run(api, table(rows.tolist()), seed, answers_from=earlier.id)
        assert later.info.answer_count == count
        assert later.advice().expected_loss > 0.005  # Nothing is known of the new criterion.
        assert math.isnan(later.ListPreferences().preferences[0].solutions[0].objectives[4])
        saved += fresh.answer(linear(weights)) - later.answer(linear(weights))
        values = rows @ weights
        regrets.append((values.max() - np.dot(later.best().objectives, weights)) / np.ptp(values))
    assert saved > 0
    assert np.mean(regrets) < 0.03


def test_every_kind_of_answer_carries_over_to_a_search_with_more_objectives(api):
    run = Run(api, TRADE_OFF, **QUICK)
    run.answer(linear([-9, -1]), most=2)
    run.observe([[0, 1], [1, 0]], 0)
    run.aspire([0.05, 0.9])
    run.prefer(*run.ranking()[:2])
    for added in (["y"], ["y", "y^2"]):
        problem = formula([real("x"), real("y")], ["x^2 + y", "(1 - x)^2 + y", *added])
        run = Run(api, problem, answers_from=run.id, **QUICK | {"max_queries": 0})
        run.Step()
        assert len(run.ListPreferences().preferences) == 5
        assert run.best().objectives[0] < 0.1


def test_scoring_for_a_participant_that_the_run_lacks_is_refused(api):
    run, options = Run(api, OFFICES), [{"objectives": [9000, 400, 30, 100]}]
    assert run.ScoreOptions(participant_id="", options=options).scores[0].chance == 1
    with pytest.raises(RefusedError, match="no participant"):
        run.ScoreOptions(participant_id="ann", options=options)
