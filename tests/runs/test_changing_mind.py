import itertools

import pytest

from bcemo_client import (
    Limit,
    NoSolutionError,
    NotFoundError,
    Problem,
    Settings,
    SimulatedDecisionMaker,
    StateError,
    load_problem,
)
from tests.support import CRASHWORTHINESS, KINDS, QUICK, RefusedError, formula, real, table

LINE = formula([real("x")], ["x"], ["x"])  # f1 is minimised and f2 maximised.
LOWEST_F1 = SimulatedDecisionMaker(lambda z: -z["f1"])


@pytest.fixture
def start(client):
    return lambda problem=LINE, **more: client.create_run(
        Problem(problem), Settings(**QUICK | more)
    )


def ids(solutions):
    return [solution.id for solution in solutions]


def choose_first(run):
    query = run.next_query()
    return query, query.choose(query.solutions[0])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("searched_on", [False, True])
def test_undo_asks_the_same_solutions_again_and_forgets_the_answer(start, kind, searched_on):
    run = start(KINDS[kind])
    first, preference_id = choose_first(run)
    withdrawn = run.next_query() if searched_on else None
    generation = run.info.generation
    info = run.retract(preference_id)
    assert (info.generation, info.spent_query_count, info.answer_count) == (generation, 0, 0)
    assert all(solution.value is None for solution in run.population())
    again = run.next_query()
    assert (again.solutions, run.info.generation) == (first.solutions, generation)
    for stale in filter(None, [first, withdrawn]):
        assert stale.id != again.id
        with pytest.raises(StateError):
            stale.choose(stale.solutions[0])
    assert run.retract(preference_id) == info


def test_retracting_an_earlier_answer_withdraws_the_query_and_keeps_the_others(start):
    run = start()
    (first, preference_id), (second, _) = choose_first(run), choose_first(run)
    third = run.next_query()
    run.retract(preference_id)
    assert run.next_query().id != third.id
    history = run.preferences()
    assert [(entry.retracted, entry.solutions) for entry in history] == [
        (True, first.solutions),
        (False, second.solutions),
    ]
    assert history[1].best_id == second.solutions[0].id
    with pytest.raises(NotFoundError):
        run.retract("p9")


def test_finished_run_is_only_re_ranked(start):
    run = start()
    assert LOWEST_F1.solve(run).variables["x"] == 0
    before, population = run.info, run.population()
    for preference in run.preferences():
        run.retract(preference.id)
    run.volunteer.rank(sorted(population, key=lambda s: -s.objectives["f1"])[:8])
    assert run.best().variables["x"] == 1
    run.update(limits={"f2": Limit(0.4, 0.6)})
    assert 0.55 < run.best().variables["x"] <= 0.6
    assert (run.info.state, run.info.evaluation_count) == ("finished", before.evaluation_count)
    assert sorted(ids(run.population())) == sorted(ids(population))


def test_volunteered_answer_may_name_anything_seen_and_spends_nothing(start):
    run = start(population_size=10)
    answered = run.next_query()
    LOWEST_F1.answer(answered)
    withdrawn = run.next_query()
    run.update(limits={"f1": Limit(upper=0.001)})
    run.update(limits={})
    query = run.next_query()
    assert query.id != withdrawn.id
    named = {
        s.id: s for s in [*answered.solutions, *withdrawn.solutions, *query.solutions, run.best()]
    }
    run.volunteer.rank(named.values())
    assert (run.info.answer_count, run.info.spent_query_count) == (2, 1)
    assert run.next_query().id == query.id
    entry = run.preferences()[-1]
    assert (entry.query_id, entry.tiers) == (None, [[name] for name in named])


@pytest.mark.parametrize("wish", [0.2, 0.45, 0.9])
@pytest.mark.parametrize("to_a_query", [False, True])
def test_aspiration_draws_the_search_to_it(start, wish, to_a_query):
    run = start()
    query = run.next_query()
    (query if to_a_query else run.volunteer).aspire({"f1": wish - 0.05, "f2": wish + 0.05})
    assert run.finish().variables["x"] == pytest.approx(wish, abs=0.05)
    assert run.preferences()[0].aspiration == {"f1": wish - 0.05, "f2": wish + 0.05}


@pytest.mark.parametrize("kind", KINDS)
def test_limit_binds_queries_and_the_result(start, kind):
    run = start(KINDS[kind])
    first = run.next_query()
    objective = run.info.objectives[0]
    values = sorted(solution.objectives[objective.name] for solution in first.solutions)
    run.update(limits={objective.name: Limit(lower=values[1], upper=values[-2])})
    seen = []
    for query in run.queries():
        assert query.id != first.id
        seen += query.solutions
        query.choose(min(query.solutions, key=lambda s: s.objectives[objective.name]))
    assert seen
    assert all(values[1] <= s.objectives[objective.name] <= values[-2] for s in [*seen, run.best()])


def test_lifting_a_limit_brings_back_what_it_excluded(start):
    run = start()
    run.step(10)
    run.update(limits={"f1": Limit(lower=0.8)})
    assert LOWEST_F1.solve(run).variables["x"] == pytest.approx(0.8, abs=0.01)
    run.update(limits={})
    assert run.best().variables["x"] == 0


@pytest.mark.parametrize("finished", [False, True])
def test_impossible_limit_is_named_and_the_nearest_solutions_lead(start, finished):
    cap = [{"name": "cap", "formula": "x", "upper": 0.9}]
    run = start(formula([real("x")], ["x"], ["x"], constraints=cap))
    LOWEST_F1.solve(run) if finished else run.next_query()
    info = run.update(limits={"f1": Limit(lower=-5), "f2": Limit(lower=2)})
    assert (info.unmet_limits, info.unmet_constraints) == (("f2",), ())
    with pytest.raises(NoSolutionError, match="f2 at least 2"):
        run.finish()
    assert run.info.finish_reason == "no_feasible_solution"
    assert run.population()[0].variables["x"] == pytest.approx(0.9, abs=0.01)
    assert run.update(limits={}).finish_reason != "no_feasible_solution"


@pytest.mark.parametrize("problem", [LINE, table([[i, -i] for i in range(40)])])
def test_finished_run_asks_the_further_queries_that_were_requested(start, problem):
    run = start(problem, max_queries=20)
    LOWEST_F1.solve(run)
    assert run.info.finish_reason == "learner_settled"
    answered = run.info.answer_count
    assert run.update(max_queries=20).state == "finished"
    assert run.ask_more(3).finish_reason is None
    LOWEST_F1.solve(run)
    assert (run.info.answer_count, run.info.finish_reason) == (answered + 3, "queries_spent")


def test_final_search_can_be_lengthened_and_cut_short(start):
    run = start(max_queries=0)
    assert run.step().generation == 30
    assert run.update(final_generations=5).state == "finished"
    assert run.update(final_generations=100).state == "ready"
    assert run.step(40).generation == 70
    assert run.update(final_generations=0).state == "finished"
    run.update(final_generations=100)
    assert run.step().generation == 120


def test_late_repeat_of_an_update_does_not_undo_a_later_one(api):
    run_id = api.create()
    api.UpdateRun(run_id=run_id, request_id="a", max_queries=8)
    later = api.UpdateRun(run_id=run_id, max_queries=9).run
    assert api.UpdateRun(run_id=run_id, request_id="a", max_queries=8).run == later


@pytest.mark.parametrize("problem", [LINE, KINDS["table"]])
@pytest.mark.parametrize("generations", [0, 7, 28])
def test_lifting_an_impossible_limit_gives_back_the_queries_it_cost(start, problem, generations):
    run = start(problem, final_generations=50)
    run.next_query()
    assert run.update(limits={"f1": Limit(upper=-5)}).state == "ready"
    run.step(generations)
    info = run.update(limits={})
    assert info.spent_query_count == 0
    assert run.next_query() is not None


@pytest.mark.parametrize("reachable", [False, True])
def test_unmet_limit_on_a_finished_run_costs_it_nothing_once_lifted(start, reachable):
    run = start()
    best = SimulatedDecisionMaker(lambda z: -abs(z["f1"] - 0.2)).solve(run)
    held = sorted(solution.objectives["f1"] for solution in run.population())
    below, above = max(itertools.pairwise(held), key=lambda gap: gap[1] - gap[0])
    limit = Limit(below + 1e-9, above - 1e-9) if reachable else Limit(upper=-5)
    assert run.update(limits={"f1": limit}).unmet_limits == (() if reachable else ("f1",))
    run.update(limits={})
    # Rounding in single precision depends on which other solutions are valued.
    assert (run.best().id, run.best().value) == (best.id, pytest.approx(best.value))


@pytest.mark.parametrize("seed", range(3))
def test_volunteered_correction_is_not_outvoted_by_earlier_answers(client, seed):
    run = client.create_run(load_problem(CRASHWORTHINESS), Settings(seed=seed))
    rejected = SimulatedDecisionMaker(lambda z: -z["mass"] / 30 - z["intrusion"] / 0.2).solve(run)
    wanted = min(run.population(), key=lambda solution: solution.objectives["deceleration"])
    run.volunteer.compare([(wanted, rejected)])
    order = ids(run.population())
    assert order.index(wanted.id) < order.index(rejected.id)


@pytest.mark.parametrize("seed", range(3))
def test_reachable_aspiration_given_before_any_search_is_met(client, seed):
    run = client.create_run(load_problem(CRASHWORTHINESS), Settings(seed=seed, max_queries=0))
    wish = {"mass": 1685, "deceleration": 7, "intrusion": 0.1}
    run.volunteer.aspire(wish)
    run.step()
    assert all(value <= wish[name] for name, value in run.best().objectives.items())


def test_asking_for_more_is_one_update_that_a_repeat_does_not_double(api):
    run_id = api.create(max_queries=9)
    api.answer(run_id, api.GetQuery(run_id=run_id).query, skip={})
    api.Step(run_id=run_id, stop_asking=True)
    request = {"run_id": run_id, "request_id": "a", "more_queries": 2}
    assert api.UpdateRun(**request).run.remaining_query_count == 2
    api.answer(run_id, api.GetQuery(run_id=run_id).query, skip={})
    assert api.UpdateRun(**request).run.remaining_query_count == 1
    with pytest.raises(RefusedError, match="cannot be combined"):
        api.UpdateRun(run_id=run_id, more_queries=1, max_queries=5)


@pytest.mark.parametrize("is_stopped", [False, True])
def test_undo_can_reopen_a_run_that_the_answer_ended(client, is_stopped):
    run = client.create_run(Problem(LINE), Settings(**QUICK | {"max_queries": 1 + is_stopped}))
    query = run.next_query()
    query.choose(query.solutions[0])
    run.finish() if is_stopped else run.next_query()
    assert run.info.state == "finished"
    run.undo(ask_again=True)
    again = run.next_query()
    assert (again and again.solutions) == (None if is_stopped else query.solutions)
