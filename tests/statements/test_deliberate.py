import numpy as np
import pytest

from bcemo.v1 import preference_pb2 as effects
from bcemo.v1 import recommendation_pb2 as bases
from bcemo.v1 import run_pb2
from tests.statements.people import CRASH, OFFICES, THRIFTY, Run, linear
from tests.support import QUICK, TRADE_OFF, table


def places(run):
    return {solution.id: place for place, solution in enumerate(run.ranking())}


@pytest.fixture
def finished(api):
    run = Run(api, OFFICES)
    run.answer(linear(THRIFTY))
    assert run.best().label == "Campus East"
    return run


@pytest.mark.parametrize("seed", range(3))
def test_preference_before_any_question_displaces_the_rejected_solution(api, seed):
    run = Run(api, CRASH, seed)
    run.GetQuery()
    for picked in (30, 60):
        rejected, wanted = run.ranking()[0], run.ranking()[picked]
        assert run.prefer(wanted, rejected).effect == effects.EFFECT_CHANGED
        assert places(run)[wanted.id] < places(run).get(rejected.id, 1000)


@pytest.mark.parametrize("learner", [{}, {"svm_rank": {}}], ids=["bayesian", "svm_rank"])
def test_no_rejected_solution_comes_back_however_many_corrections_follow(api, learner):
    run, rng, said = Run(api, OFFICES, **learner), np.random.default_rng(0), []
    run.answer(linear(THRIFTY), most=4)
    for _ in range(12):
        first, *others = run.ranking()
        fresh = [s for s in others if s.id not in {rejected for _, rejected in said}]
        wanted = fresh[rng.integers(len(fresh))]
        run.prefer(wanted, first)
        said.append((wanted.id, first.id))
        now = places(run)
        assert all(now[better] < now[worse] for better, worse in said)


def test_later_statement_overrules_an_earlier_one_until_it_is_taken_back(finished):
    a, b, c = map(finished.named, ["Old Mill", "Print House", "Garden Court"])
    finished.prefer(a, b)
    finished.prefer(b, c)
    circular = finished.prefer(c, a).preference_id
    now = places(finished)
    assert now[b.id] < now[c.id] < now[a.id]
    finished.RetractPreference(preference_id=circular)
    now = places(finished)
    assert now[a.id] < now[b.id] < now[c.id]


def test_later_answer_to_a_query_releases_a_statement(api):
    run = Run(api, table([[0, 1], [1, 0]]))
    query = run.GetQuery().query
    one, other = query.solutions
    run.prefer(one, other)
    api.answer(run.id, query, best_id=other.id)
    for _ in range(2):
        run.observe([one.objectives, other.objectives], 1)
    assert run.best().id == other.id


def test_preferred_row_leads_even_the_one_that_dominates_it_and_no_proof_is_claimed(finished):
    assert finished.info.search_status == run_pb2.SEARCH_STATUS_PROVEN_BEST
    finished.prefer(finished.named("Ring Road One"), finished.best())
    advice, ranking = finished.advice(), finished.ranking()
    assert (advice.solution.label, advice.basis) == ("Ring Road One", bases.BASIS_PREFERRED)
    assert finished.info.search_status == run_pb2.SEARCH_STATUS_OVERRULED
    assert [s.score for s in ranking] == sorted((s.score for s in ranking), reverse=True)


def test_preferred_solution_survives_the_search_and_leads_the_rejected_ones_copies(api):
    run = Run(api, TRADE_OFF, **QUICK | {"final_generations": 40})
    query = run.GetQuery().query
    run.answer(linear([-1, -1]), most=3)
    rejected = run.best()
    wanted = max(query.solutions, key=lambda s: sum(s.objectives))
    run.prefer(wanted, rejected)
    run.Step(stop_asking=True, generations=7)
    assert wanted.id in places(run)
    run.Step()
    ahead = run.ranking()[: places(run)[wanted.id]]
    assert all(np.abs(np.subtract(s.objectives, rejected.objectives)).max() > 0.01 for s in ahead)


def test_latest_aspiration_gets_the_row_that_meets_it(finished):
    for row in [solution for solution in finished.ranking() if not solution.front][::-1]:
        finished.aspire(row.objectives)
        assert finished.best().label == row.label


def test_aspiration_on_a_finished_search_gets_a_solution_that_meets_it(api):
    run = Run(api, TRADE_OFF, **QUICK)
    run.answer(linear([-3, -1]))
    for wish in ([0.5, 0.12], [0.02, 0.8], [0.3, 0.25]):
        run.aspire(wish)
        assert np.less_equal(run.best().objectives, wish).all()


def test_preference_after_an_aspiration_overrules_it(finished):
    tower, mill = finished.named("Exchange Tower"), finished.named("Old Mill")
    finished.aspire(tower.objectives)
    finished.prefer(mill, tower)
    assert places(finished)[mill.id] < places(finished)[tower.id]
    finished.aspire(tower.objectives)
    assert finished.best().id == tower.id


def test_statement_that_changes_nothing_says_why(finished):
    best, tower = finished.best(), finished.named("Exchange Tower")
    *_, poor, poorest = (s for s in finished.ranking() if s.objectives[0] <= 20_000)
    finished.limit(rent={"upper": 20_000})
    replies = {
        effects.EFFECT_ALREADY_MET: finished.prefer(best, poor, request_id="a"),
        effects.EFFECT_STILL_BEST: finished.prefer(poor, poorest),
        effects.EFFECT_OUTWEIGHED: finished.observe([poor.objectives, best.objectives], 0),
        effects.EFFECT_OUT_OF_REACH: finished.aspire([10_300, 770, 43, 80]),
    }
    assert finished.best().id == best.id
    assert [reply.effect for reply in replies.values()] == list(replies)
    assert len({reply.explanation for reply in replies.values()} - {""}) == len(replies)
    assert finished.prefer(best, poor, request_id="a").effect == effects.EFFECT_ALREADY_MET
    finished.limit(rent={"lower": 10_400, "upper": 10_400})
    assert finished.prefer(tower, best).effect == effects.EFFECT_INFEASIBLE
    assert finished.aspire(tower.objectives).effect == effects.EFFECT_INFEASIBLE
    finished.limit()
    assert finished.best().id == tower.id
