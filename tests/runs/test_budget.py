import pytest

from bcemo_client import Problem, Settings, SimulatedDecisionMaker, Worker
from tests.external import SHORT, RawRun, external
from tests.simulators import simulate, values
from tests.support import KINDS, TRADE_OFF


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"table"} | {"external"}))
@pytest.mark.parametrize("budget", [1, 37])
def test_budget_is_spent_exactly_and_raising_it_reopens_the_run(client, kind, budget):
    settings = Settings(seed=1, max_evaluations=budget, max_queries=0)
    run = client.create_run(Problem(KINDS.get(kind) or external()), settings)
    run.use(Worker(simulate) if kind == "external" else None)
    for total in (budget, budget + 5):
        run.update(max_evaluations=total)
        assert run.next_query() is None
        if (kind, total) == ("knapsack", 6):
            # Most children of a population of two are repaired into copies of their parents, which
            # cost nothing. So the final search can run out of generations before evaluations.
            assert 3 <= run.info.evaluation_count <= total
        else:
            assert run.info.evaluation_count == total


def test_budget_overrules_a_stated_schedule_and_the_queries_are_still_asked(client):
    settings = Settings(**SHORT | {"initial_generations": 500, "max_evaluations": 50})
    run = client.create_run(Problem(TRADE_OFF), settings)
    assert len([query.skip() for query in run.queries()]) == 2
    assert (run.info.evaluation_count, run.info.finish_reason) == (50, "evaluations_spent")
    assert run.info.settings.initial_generations == 500


def test_five_hundred_evaluations_give_a_steered_search(client):
    for weight, favourite in ((4, 0.8), (0.25, 0.2)):
        run = client.create_run(Problem(TRADE_OFF), Settings(seed=1, max_evaluations=500))
        run.next_query()
        assert run.info.evaluation_count <= 250
        person = SimulatedDecisionMaker(lambda z, w=weight: -z["f1"] - w * z["f2"])
        assert person.solve(run).variables == pytest.approx({"x": favourite, "y": 0}, abs=0.1)
        assert run.info.evaluation_count == 500


def test_only_a_simulator_with_no_schedule_has_a_default_budget(client):
    def settings(problem, **given):
        return client.create_run(Problem(problem), Settings(**given)).info.settings

    assert settings(external()).max_evaluations == 1000
    assert settings(external(), population_size=100).max_evaluations == 2500
    assert settings(external(), initial_generations=500).max_evaluations is None
    assert settings(KINDS["table"], max_evaluations=3).max_evaluations is None
    ample, unlimited = settings(TRADE_OFF, max_evaluations=10**9), settings(TRADE_OFF)
    assert unlimited.max_evaluations is None
    assert ample.final_generations == unlimited.final_generations


def test_budget_set_on_a_finished_run_reopens_it_and_a_lower_one_does_not(client):
    run = client.create_run(Problem(TRADE_OFF), Settings(**SHORT | {"max_queries": 0}))
    budget = run.step().evaluation_count + 30
    assert run.update(max_evaluations=budget).state == "ready"
    assert run.step().evaluation_count == budget
    assert run.update(max_evaluations=40).state == "finished"


def test_lowered_budget_cuts_the_open_batch_and_loses_no_result(api):
    run = RawRun(api, settings=SHORT | {"max_queries": 0})
    *wanted, late = run.lease(3)
    assert run.UpdateRun(max_evaluations=2).run.batch_size == 2
    assert run.lease() == []
    assert run.report(wanted).run.finish_reason
    assert not run.report([late]).ignored_candidate_ids
    run.UpdateRun(max_evaluations=9)
    assert run.finish().evaluation_count == len(run.evaluated) == len(set(run.evaluated)) == 9


def test_known_designs_beyond_a_small_population_are_not_lost(api):
    known = [{"variables": [i / 60, 0], "objectives": values(i / 60, 0)} for i in range(60)]
    run = RawRun(api, settings={"seed": 1, "max_evaluations": 7}, starting_solutions=known)
    run.finish()
    assert api.population(run.id)[0].variables[0] == pytest.approx(0.25, abs=0.05)


@pytest.mark.parametrize("pilot", [9, 20])
def test_pilot_with_a_much_larger_budget_explores_and_asks_again(api, pilot):
    run = RawRun(
        api, settings={"seed": 1, "max_evaluations": pilot, "strategy": "STRATEGY_EVOLUTION"}
    )
    asked = run.finish().answer_count
    run.UpdateRun(max_evaluations=300)
    assert run.finish().answer_count > asked
    assert api.population(run.id)[0].variables[0] == pytest.approx(0.25, abs=0.07)
