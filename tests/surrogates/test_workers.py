import numpy as np
import pytest
from google.protobuf.json_format import MessageToDict

from bcemo.v1 import run_pb2, settings_pb2
from bcemo_server.store.database import Database
from bcemo_server.store.records import Result
from bcemo_server.store.runs.candidates import CandidateStore
from tests.external import OBJECTIVES, RawRun, external
from tests.simulators import values
from tests.support import TRADE_OFF, Api, RefusedError, Server, real

SMALL = {"seed": 1, "max_evaluations": 32}
NOISY = external(objectives=[OBJECTIVES[0] | {"noisy": True}, OBJECTIVES[1]])
ORDER = external([{"name": "order", "permutation": {"size": 4}}])
SURROGATE = {"strategy": "STRATEGY_SURROGATE"}


def work_singly(run, most=1000):
    for _ in range(most):
        if not (candidates := run.lease(1)):
            return
        run.report(candidates)


def test_absent_person_keeps_half_the_budget_and_is_shown_marked_predictions(api):
    run = RawRun(api, settings=SMALL)
    work_singly(run, 8)
    query = run.GetQuery().query
    work_singly(run)
    assert len(run.evaluated) == run.GetRun().run.evaluation_count == 16
    assert run.GetQuery().query == query
    for solution in query.solutions:
        assert solution.estimated == (tuple(solution.variables) not in run.evaluated[:8])
        assert solution.objectives == pytest.approx(values(*solution.variables), abs=0.1)
    predicted = next(solution for solution in query.solutions if solution.estimated)
    assert (predicted.measurement_count, len(predicted.ranges)) == (0, 2)
    run.answer(query)
    assert predicted in run.ListPreferences().preferences[0].solutions
    assert not any(solution.estimated for solution in api.population(run.id))


def test_slow_worker_holds_nobody_up(api):
    run = RawRun(api, settings=SMALL)
    slow = run.lease(1)
    while len(run.evaluated) < 31:
        if (reply := run.GetQuery()).HasField("query"):
            run.answer(reply.query)
        else:
            work_singly(run, 1)
    waiting = run.GetRun().run
    assert (waiting.evaluation_count, waiting.batch_size) == (31, 1)
    assert waiting.answer_count
    run.report(slow)
    assert run.finish().state == run_pb2.RUN_STATE_FINISHED


def test_designs_are_proposed_only_as_workers_ask_and_never_twice(api):
    run = RawRun(api, settings=SMALL)
    assert (run.created.state, run.created.batch_size) == (
        run_pb2.RUN_STATE_AWAITING_EVALUATIONS,
        0,
    )
    first = run.lease(3, request_id="once")
    assert run.lease(3, request_id="once") == first
    assert run.GetRun().run.batch_size == 3
    run.RenewLeases(lease_ids=[first[0].lease_id], release=True)
    assert [candidate.id for candidate in run.lease(2)] == ["c1", "c4"]
    assert len(run.lease(1000)) == 4  # population_size is 8.


def test_deliberately_preferred_prediction_is_evaluated_and_recommended(api):
    run = RawRun(api, settings=SMALL)
    work_singly(run, 8)
    shown = run.GetQuery().query.solutions
    liked = max((s for s in shown if s.estimated), key=lambda s: s.objectives[1])
    other = api.population(run.id)[0]
    tiers = [{"solution_ids": [liked.id]}, {"solution_ids": [other.id]}]
    run.SubmitPreference(answer={"ranking": {"tiers": tiers}})
    assert liked.id not in [solution.id for solution in api.population(run.id)]
    work_singly(run, 1)
    ids = [solution.id for solution in api.population(run.id)]
    assert ids.index(liked.id) < ids.index(other.id)


def test_enough_starting_solutions_bring_a_question_before_any_budget_is_spent(api):
    designs = np.random.default_rng(0).random((300, 2)).tolist()
    known = [{"variables": design, "objectives": values(*design)} for design in designs]
    run = RawRun(api, settings={"seed": 1, "max_evaluations": 4}, starting_solutions=known)
    assert run.created.state == run_pb2.RUN_STATE_AWAITING_PREFERENCE
    run.finish()
    assert len(api.population(run.id)) == 304


def test_results_that_a_crash_kept_from_being_taken_in_change_nothing(tmp_path, database_url):
    """They are written straight to the store, where a call leaves them before it goes on."""
    outcomes = []
    with Server(tmp_path, url=database_url) as server:
        store = CandidateStore(Database(database_url))
        for has_crashed in (False, True):
            run = RawRun(Api(server.address), NOISY, {"seed": 1, "max_evaluations": 12})
            for time, candidate in enumerate(run.lease(7)[::-1]):
                if has_crashed:
                    result = Result(tuple(values(*candidate.variables)))
                    store.report(run.id, {int(candidate.id[1:]) - 1: result}, time + 1)
                else:
                    run.report([candidate])
            run.finish()
            outcomes.append(run.outcome())
    assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize(
    ("problem", "settings", "is_surrogate"),
    [
        (external(), {"max_evaluations": 2000, "population_size": 32}, True),
        (external(), {"max_evaluations": 2001}, False),
        (external(), {}, False),
        (external(), SURROGATE, True),
        (external(), SMALL | {"initial_generations": 1}, False),
        (external(), SMALL | {"svm_rank": {}}, False),
        (ORDER, SMALL, False),
        (NOISY, {}, True),
    ],
)
def test_default_strategy(api, problem, settings, is_surrogate):
    chosen = RawRun(api, problem, settings).created.settings
    assert (chosen.strategy == settings_pb2.STRATEGY_SURROGATE) == is_surrogate
    assert RawRun(api, problem, MessageToDict(chosen)).created.settings == chosen


@pytest.mark.parametrize(
    ("problem", "settings", "cause"),
    [
        (TRADE_OFF, SURROGATE, "is for external problems"),
        (ORDER, SURROGATE, "cannot search permutations"),
        (external(), SURROGATE | {"final_generations": 5}, "leave out final_generations"),
        (external(), SURROGATE | {"max_evaluations": 10_001}, "at most 10,000 evaluations"),
        (external([real("x") | {"count": 201}]), SURROGATE, "at most 200 variables"),
        (NOISY, {"strategy": "STRATEGY_EVOLUTION"}, "is noisy, which needs the surrogate"),
    ],
)
def test_strategy_that_cannot_work_is_refused_with_the_cause(api, problem, settings, cause):
    with pytest.raises(RefusedError, match=cause):
        RawRun(api, problem, settings)
