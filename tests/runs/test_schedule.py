import itertools

import pytest
from google.protobuf.json_format import MessageToDict

from bcemo.v1 import run_pb2 as pb
from tests.support import dominates, table


def place(run):
    state, phase = pb.RunState.Name(run.state), pb.RunPhase.Name(run.phase)
    return state.removeprefix("RUN_STATE_"), phase.removeprefix("RUN_PHASE_"), run.generation


def test_api_reports_each_state_and_phase(api):
    run_id = api.create(max_queries=2)
    assert place(api.Step(run_id=run_id, generations=7).run) == ("READY", "INITIAL_SEARCH", 7)
    assert place(api.Step(run_id=run_id, generations=99).run) == (
        "AWAITING_PREFERENCE",
        "TRAINING",
        20,
    )
    query = api.GetQuery(run_id=run_id).query
    assert place(api.answer(run_id, query, skip={}).run) == ("READY", "TRAINING", 20)
    reply = api.GetQuery(run_id=run_id)
    assert place(reply.run) == ("AWAITING_PREFERENCE", "TRAINING", 25)
    assert place(api.answer(run_id, reply.query, skip={}).run) == ("READY", "FINAL_SEARCH", 25)
    reply = api.GetQuery(run_id=run_id)
    assert place(reply.run) == ("FINISHED", "FINAL_SEARCH", 35)
    assert not reply.HasField("query")
    assert reply.run.finish_reason == pb.FINISH_REASON_QUERIES_SPENT


def test_waiting_or_finished_run_is_not_changed_by_asking_again(api):
    run_id = api.create()
    first = api.GetQuery(run_id=run_id)
    assert api.Step(run_id=run_id, request_id="a").run == first.run
    assert api.GetQuery(run_id=run_id) == first
    finished = api.Step(run_id=run_id, stop_asking=True).run
    assert place(finished) == ("FINISHED", "FINAL_SEARCH", 30)
    assert finished.finish_reason == pb.FINISH_REASON_STOPPED_ASKING
    assert api.Step(run_id=run_id, stop_asking=True).run == finished


def test_queries_end_once_the_model_predicts_the_answers(api):
    run_id = api.create(max_queries=30, svm_rank={})
    while (reply := api.GetQuery(run_id=run_id)).HasField("query"):
        best = min(reply.query.solutions, key=lambda solution: solution.objectives[0])
        api.answer(run_id, reply.query, best_id=best.id)
    assert reply.run.finish_reason == pb.FINISH_REASON_LEARNER_SETTLED
    assert reply.run.svm_rank_model.accuracy == 1
    assert 4 <= reply.run.answer_count < 30


@pytest.mark.parametrize(
    "problem",
    [{"benchmark": {"name": "dtlz2"}}, table([[i % 7, i % 5, (5 - i) % 11] for i in range(60)])],
)
@pytest.mark.parametrize("learner", ["bayesian", "svm_rank"])
def test_population_is_in_order_as_soon_as_an_answer_is_acknowledged(api, problem, learner):
    run_id = api.create(problem, initial_generations=2, query_size=3, **{learner: {}})
    query = api.GetQuery(run_id=run_id).query
    assert not any(solution.HasField("value") for solution in api.population(run_id))
    api.answer(run_id, query, best_id=query.solutions[1].id)
    population = api.population(run_id)
    keys = [(s.front * (learner == "svm_rank"), -s.value) for s in population]
    assert keys == sorted(keys)
    assert any(solution.front > 0 for solution in population)
    assert not any(
        dominates(b.objectives, a.objectives) for a, b in itertools.combinations(population, 2)
    )
    assert len({solution.id for solution in population}) == len(population)


def test_without_answers_the_recommendation_is_balanced(api):
    run_id = api.create(max_queries=0)
    api.Step(run_id=run_id)
    assert api.population(run_id)[0].variables[0] == pytest.approx(0.5, abs=0.05)


def test_table_keeps_every_complete_row_with_its_number(api):
    problem = table([[1, 2], ["NaN", 0], [1, 2], [5, 5], [2, 1]])
    problem["table"]["rows"][3] |= {"label": "=1+1", "attributes": {"colour": "red"}}
    run = api.CreateRun(problem=problem).run
    assert (run.skipped_rows, run.state) == ([2], pb.RUN_STATE_AWAITING_PREFERENCE)
    *leaders, last = api.population(run.id)
    assert sorted(solution.row_number for solution in leaders) == [1, 3, 5]
    assert (last.row_number, last.label, last.attributes) == (4, "=1+1", {"colour": "red"})
    assert not last.variables
    assert api.Step(run_id=run.id, stop_asking=True).run.generation == 0


def test_reported_settings_reproduce_the_run(api):
    problem = {"benchmark": {"name": "ZDT1"}}
    first = api.CreateRun(problem=problem).run
    unset = [
        f.name for f in first.settings.DESCRIPTOR.fields if not first.settings.HasField(f.name)
    ]
    for_groups = ["group_rule", "open_to_join", "max_participants", "show_group_result"]
    assert set(unset) == {"max_evaluations", "svm_rank", *for_groups}
    assert first.settings.bayesian.target_loss > 0
    second = api.CreateRun(problem=problem, settings=MessageToDict(first.settings)).run
    assert api.GetQuery(run_id=first.id).query == api.GetQuery(run_id=second.id).query
    assert api.CreateRun(problem=problem).run.settings.seed != first.settings.seed
