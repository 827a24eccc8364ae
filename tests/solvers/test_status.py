"""What a run says about its search, and the way on."""

import itertools

import numpy as np
import pytest

from bcemo_client import BcemoError, Limit, Problem, Settings, SimulatedDecisionMaker
from bcemo_server.engine.results.standings import Standings
from bcemo_server.preferences.answers import Best
from tests.engine.driving import Run
from tests.solvers.models import built, model, reals, wholes
from tests.support import KINDS

BLEND = model([reals("x", 4)], ["x @ [1, 2, 4, 8]", "x @ [8, 4, 2, 1]"], ["sum(x) == 1"])
BOWLS = model([reals("x", 4)], ["x @ x", "sum((x - 0.7)^2)"], ["sum(x^3) == 0.4"])
PERSON = SimulatedDecisionMaker(lambda z: -sum(z.values()))


def finished(client, problem, **settings):
    run = client.create_run(problem, Settings(seed=1, **settings))
    assert run.info.search_status is None
    PERSON.solve(run)
    return run


@pytest.mark.parametrize("count", [2, 3, 4])
def test_proven_best_has_the_highest_learned_value_of_all_designs(count):
    rng = np.random.default_rng(count)
    gains, sizes = rng.integers(1, 60, (count, 14)), rng.integers(1, 40, 14)
    objectives = [f"-gains[{i}] @ x" for i in range(count)]
    problem = model([wholes("x", 14)], objectives, ["sizes @ x <= 130"], gains=gains, sizes=sizes)
    # So short a search leaves the finding to the proof.
    run = Run(
        built(problem),
        population_size=6,
        initial_generations=8,
        final_generations=60,
        max_queries=3,
    )
    while query := run.search().person.query:
        run.answer(Best(int(query.solutions.objectives.max(axis=1).argmin())))
    designs = np.array(list(itertools.product((0.0, 1.0), repeat=14)))
    state, values = run.state, run.state.value_model.values
    best = state.population.solutions.take(
        Standings(state.population, state.value_model).rows(0, 1)
    )
    assert state.progress.effort.is_proven
    assert (
        values(best.objectives) >= values(-designs[designs @ sizes <= 130] @ gains.T).max() - 1e-3
    )


def test_only_a_linear_model_or_a_table_is_proven(client):
    statuses = [
        finished(client, p).info.search_status for p in (BLEND, Problem(KINDS["table"]), BOWLS)
    ]
    assert statuses == ["proven_best", "proven_best", "stopped_improving"]


@pytest.mark.parametrize(
    ("variable", "constraints", "clash"),
    [
        (
            reals("x", 5, 0, 10),
            ["sum(x) <= 99", "x[0] + x[1] >= 8", "x[2]^2 <= 9", "x[0] <= x[3]", "x[3] + x[1] <= 5"],
            ("c1", "c3", "c4"),
        ),
        (wholes("x", 3, 0, 10), ["x[2] <= 4", "2*x[0] + 4*x[1] == 7"], ("c1",)),
        (reals("x", 6, 0, 0.3), ["sum(x) == 1", "x[0] <= 0.1", "sum(x > 0) <= 3"], ("c0", "c2")),
        (wholes("x", 3), ["sum(x) < 3", "x >= 1"], ("c0", "c1[0]", "c1[1]", "c1[2]")),
    ],
    ids=["chain", "odd", "too few", "strict"],
)
def test_impossible_model_names_just_the_clash_at_once(client, variable, constraints, clash):
    run = client.create_run(model([variable], ["x[0]", "x[1]"], constraints), Settings(seed=1))
    assert (run.info.finish_reason, run.info.generation) == ("no_feasible_solution", 0)
    assert (run.info.search_status, run.info.unmet_constraints) == ("proven_impossible", clash)
    assert run.search_more().state == "finished"


def test_search_that_is_cut_short_says_so_and_goes_on_when_asked(client):
    problem = Problem({"benchmark": {"name": "zdt1"}})
    run = finished(client, problem, initial_generations=10, final_generations=30, max_queries=2)
    assert run.info.search_status == "still_improving"
    generation, before = run.info.generation, sum(run.best().objectives.values())
    assert run.search_more().state == "ready"
    assert run.next_query() is None
    assert sum(run.best().objectives.values()) < before
    assert run.info.generation == generation + 200


def test_spent_budget_must_be_raised_to_search_more(client):
    run = finished(client, BOWLS, max_evaluations=200)
    with pytest.raises(BcemoError, match="max_evaluations is spent"):
        run.search_more()


@pytest.mark.parametrize("change", ["limit", "correction", "retraction"])
def test_change_of_mind_voids_a_proof_until_the_search_goes_on(client, change):
    run = finished(client, BLEND)
    if change == "limit":
        run.update(limits={"f0": Limit(upper=1.7)})
    elif change == "correction":
        run.volunteer.rank([min(run.population(), key=lambda s: s.objectives["f0"]), run.best()])
    else:
        run.undo()
    assert (run.info.state, run.info.search_status) == ("finished", "outdated")
    run.search_more()
    PERSON.solve(run)
    # The correction goes against this person's answers, and stands whatever they teach.
    assert run.info.search_status == ("overruled" if change == "correction" else "proven_best")


def test_search_goes_on_while_it_improves_unless_its_length_is_given(client):
    def first_query_generation(variable_count, **settings):
        problem = Problem({"benchmark": {"name": "zdt1", "variable_count": variable_count}})
        return client.create_run(problem, Settings(seed=1, **settings)).step().generation

    assert first_query_generation(5) == 200
    assert 400 <= first_query_generation(200) <= 2000
    assert first_query_generation(200, initial_generations=200) == 200
    assert first_query_generation(200, initial_generations=20, adaptive_effort=True) == 200


@pytest.mark.parametrize("problem", [BLEND, BOWLS], ids=["linear", "curved"])
def test_run_with_solvers_is_the_same_however_it_is_sliced(client, problem):
    whole = finished(client, problem, max_queries=3)
    run = client.create_run(problem, whole.info.settings)
    while run.step(7).state != "finished":
        if run.info.state == "awaiting_preference":
            PERSON.answer(run.next_query())
    assert run.population() == whole.population()


def test_trade_off_that_only_the_final_search_finds_is_asked_about():
    # The lowest design dominates all others, until the search jumps to the far end.
    problem = built(model([reals("x")], ["x", "if(x < 0.8, x, -1)"]))
    run = Run(
        problem,
        population_size=2,
        initial_generations=0,
        generations_per_query=0,
        final_generations=200,
        adaptive_effort=True,
    )
    assert run.place() == ("searching", "final_search", 0)
    assert len(run.search().person.query.solutions) == 2
    assert run.person.counts.spent == 0
