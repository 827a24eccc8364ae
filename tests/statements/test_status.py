import numpy as np
import pytest

from bcemo.v1 import recommendation_pb2 as pb
from tests.statements.people import CRASH, OFFICES, THRIFTY, Run, linear
from tests.support import table

TASTE = linear(THRIFTY)


@pytest.mark.parametrize(
    ("problem", "taste"), [(OFFICES, TASTE), (CRASH, linear([-1 / 40, -1 / 5, -4]))]
)
def test_run_is_called_settled_only_once_it_asks_no_more_and_meets_its_target(api, problem, taste):
    run, seen = Run(api, problem), []
    while run.GetQuery().query.id:
        seen.append(run.status)
        assert run.info.learning_progress < 1
        run.answer(taste, most=1)
    assert seen[0] == "NOTHING_LEARNED"
    assert set(seen[1:]) <= {"OPEN", "TAKING_SHAPE", "NEARLY_SETTLED"}
    assert (run.status, run.reason) == ("SETTLED", "LEARNER_SETTLED")
    assert run.advice().expected_loss <= 0.005


def test_finished_run_stops_claiming_to_be_settled_when_its_answers_are_taken_back(api):
    run = Run(api, OFFICES)
    for number in range(run.answer(TASTE), 0, -1):
        run.RetractPreference(preference_id=f"p{number}")
        assert run.reason != "LEARNER_SETTLED" or run.advice().expected_loss <= 0.005
    assert (run.status, run.info.no_longer_settled) == ("NOTHING_LEARNED", True)


def test_run_that_settled_under_a_limit_is_unsettled_by_lifting_it(api):
    run = Run(api, OFFICES)
    run.limit(rent={"upper": 9500})
    run.answer(TASTE)
    run.limit()
    assert run.advice().expected_loss > 0.005
    assert run.status != "SETTLED"
    assert run.reason != "LEARNER_SETTLED"


def test_skips_are_counted_apart(api):
    run = Run(api, OFFICES)
    api.answer(run.id, run.GetQuery().query, skip={})
    assert run.status == "NOTHING_LEARNED"
    run.answer(TASTE, most=2)
    assert (run.info.answer_count, run.info.skip_count) == (3, 1)


def test_row_that_beats_all_leaves_no_choice(api):
    assert Run(api, table([[0, 0], [1, 2], [2, 1]])).status == "NO_CHOICE"


def test_recommendation_that_is_not_the_likeliest_is_called_the_safest(api):
    run = Run(api, table([[0, 1], [0.45, 0.45], [1, 0], [1, 1]]))
    assert run.advice().basis == pb.BASIS_BALANCED
    bases = set()
    rng = np.random.default_rng(0)
    for seed in range(12):
        run = Run(api, table(rng.dirichlet(np.ones(4), 30).tolist()), seed)
        run.answer(linear(-rng.random(4)), most=1)
        advice = run.advice()
        is_likeliest = all(other.chance <= advice.chance for other in advice.runners_up)
        assert advice.basis == (pb.BASIS_BEST_FIT if is_likeliest else pb.BASIS_SAFEST)
        bases.add(advice.basis)
    assert len(bases) == 2


@pytest.mark.parametrize("seed", range(3))
def test_person_who_contradicts_every_answer_is_promised_nothing(api, seed):
    run = Run(api, OFFICES, seed)
    for _ in range(5):
        query = run.GetQuery().query
        api.answer(run.id, query, best_id=query.solutions[0].id)
        for chosen in range(1, len(query.solutions)):
            run.observe([solution.objectives for solution in query.solutions], chosen)
    assert run.status == "INCONSISTENT"
    assert run.advice().expected_loss > 0.1
    assert not run.advice().importances


def test_one_change_of_mind_is_no_inconsistency_but_endless_ones_are(api):
    run = Run(api, OFFICES)
    run.answer(TASTE)
    first, *_, last = run.ranking()
    run.prefer(last, first)
    assert run.status != "INCONSISTENT"
    for _ in range(4):
        run.prefer(first, last)
        run.prefer(last, first)
    assert run.status == "INCONSISTENT"


def test_person_who_answers_at_random_to_the_end_is_promised_nothing(api):
    run, rng = Run(api, OFFICES, bayesian={"target_loss": 0}), np.random.default_rng(0)
    run.answer(lambda _: rng.random())
    assert run.status == "INCONSISTENT"
    assert run.advice().expected_loss > 0.1
