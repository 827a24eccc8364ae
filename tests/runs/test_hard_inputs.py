"""Inputs that have broken other optimisers.

The others of their kind are tested where they belong: bad bounds and names in service/
test_validation.py, formulas in problems/test_formula.py, a moving scale in preferences/, paging in
service/test_paging.py, kills and races in e2e/, unruly workers in service/test_evaluations.py, and
starting solutions in test_earlier_work.py.
"""

import itertools
import math

import pytest

from bcemo_client import NoSolutionError, Problem, Settings, SimulatedDecisionMaker, SvmRank
from tests.support import KINDS, QUICK, formula, real, table

X = [real("x")]


@pytest.fixture
def start(client):
    return lambda problem, **more: client.create_run(Problem(problem), Settings(**QUICK | more))


def play(run, key=lambda solution: sum(solution.objectives.values())):
    """Finishes the run, and returns the solutions of each query."""
    shown = []
    for query in run.queries():
        shown.append(query.solutions)
        query.rank(sorted(query.solutions, key=key))
    assert run.info.state == "finished"
    return shown


def everything_seen(run):
    return [*itertools.chain(*play(run)), *run.population()]


def test_impossible_constraint_is_named_and_the_least_violating_lead(start):
    constraints = [
        {"name": "easy", "formula": "x", "upper": 5},
        {"name": "reach", "formula": "x", "lower": 2},
    ]
    run = start(formula(X, ["x", "1 - x"], constraints=constraints))
    assert play(run) == []
    assert (run.info.finish_reason, run.info.unmet_constraints) == (
        "no_feasible_solution",
        ("reach",),
    )
    population = run.population()
    assert not any(solution.feasible for solution in population)
    reached = [solution.constraints["reach"] for solution in population]
    assert reached == pytest.approx(sorted(reached, reverse=True), abs=1e-15)
    assert reached[0] == 1
    with pytest.raises(NoSolutionError, match="reach"):
        run.best()


def test_infeasible_winner_is_never_shown_while_a_feasible_solution_exists(start):
    floor = [{"name": "floor", "formula": "y", "lower": 0.9}]
    problem = formula([real("x"), real("y")], ["x + 9*y", "1 - x + 9*y"], constraints=floor)
    run = start(problem, initial_generations=0, generations_per_query=0, final_generations=0)
    shown = list(itertools.chain(*play(run)))
    assert shown
    assert all(solution.variables["y"] >= 0.9 for solution in [*shown, run.best()])
    feasible = [solution.feasible for solution in run.population()]
    assert feasible == sorted(feasible, reverse=True) != [True] * len(feasible)


@pytest.mark.parametrize("kind", ["real", "integer"])
@pytest.mark.parametrize("others", [[], X])
def test_equal_bounds_fix_a_variable(start, kind, others):
    variables = [{"name": "k", kind: {"lower": 2, "upper": 2}}, *others]
    run = start(formula(variables, ["k * x", "k - x"] if others else ["k", "-k"]))
    assert {solution.variables["k"] for solution in everything_seen(run)} == {2}


@pytest.mark.parametrize("text", ["log(x)", "1/x", "exp(1000 * x)", "-1.7e308 * x", "9**9**(9*x)"])
def test_failed_solution_is_never_shown_and_the_run_goes_on(start, text):
    run = start(formula([real("x", -1, 1)], [text, "(x - 0.1)^2"]))
    seen = everything_seen(run)
    assert seen
    numbers = [number for s in seen for number in (*s.objectives.values(), s.value or 0)]
    assert all(map(math.isfinite, numbers))
    assert run.info.failure_count > 0 or text in ("1/x", "-1.7e308 * x")


def test_failed_constraint_fails_the_solution(start):
    root = [{"name": "root", "formula": "sqrt(x)", "upper": 9}]
    run = start(formula([real("x", -1, 1)], ["x"], constraints=root))
    assert min(solution.variables["x"] for solution in everything_seen(run)) >= 0


def test_run_whose_every_evaluation_fails_says_so(start):
    run = start(formula(X, ["9**9**9", "x"]))
    assert everything_seen(run) == []
    assert run.info.finish_reason == "all_evaluations_failed"


@pytest.mark.parametrize("constant", ["7", "7 * (sin(x)^2 + cos(x)^2)"])
def test_constant_objective_leaves_the_decision_to_the_others(start, constant):
    run = start(formula(X, [constant, "x", "1 - x"]))
    play(run, key=lambda solution: solution.objectives["f2"])
    assert all(math.isfinite(solution.value) for solution in run.population())
    assert run.best().variables["x"] < 0.01


def test_tiny_space_holds_each_solution_once_and_the_run_ends(start):
    bits = [{"name": "a", "binary": {}}, {"name": "b", "binary": {}}]
    run = start(formula(bits, ["a + 2*b"], ["2*a + b"]), population_size=50)
    play(run)
    designs = sorted(tuple(solution.variables.values()) for solution in run.population())
    assert designs == [(0, 0), (0, 1), (1, 0), (1, 1)]
    assert run.info.evaluation_count < 20  # Each design once, and what a solver returns.


@pytest.mark.parametrize(
    "problem",
    [
        formula(X, ["x"]),
        formula(X, ["x", "2 * x"]),
        table([[3], [0], [2]]),
        table([[1, 1], [0, 0], [0, 5]]),
        table([[0, 0]]),
    ],
)
def test_single_winner_needs_no_query(start, problem):
    run = start(problem)
    assert play(run) == []
    assert set(run.best().objectives.values()) == {0}


@pytest.mark.parametrize(
    "problem",
    [
        table([[0, 1], [0, 1], [1, 0.0], [1, -0.0]]),
        formula([real("x", 0, 2), real("unused")], ["round(x)", "-round(x)"]),
    ],
)
def test_equal_objectives_are_never_asked_together(start, problem):
    queries = play(start(problem))
    assert queries
    for shown in queries:
        assert len({tuple(solution.objectives.values()) for solution in shown}) == len(shown)


ODD_ANSWERS = {
    "both ways": lambda query, a, b, _: query.compare([(a, b), (b, a)] * 25),
    "cycle": lambda query, a, b, c: query.compare([(a, b), (b, c), (c, a)]),
    "only ties": lambda query, *_: query.rank([query.solutions]),
    "only skips": lambda query, *_: query.skip(),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("answer", ODD_ANSWERS)
def test_useless_answers_are_accepted_and_leave_a_recommendation(start, kind, answer):
    run = start(KINDS[kind], max_queries=2)
    for query in run.queries():
        ODD_ANSWERS[answer](query, *query.solutions[:3])
    assert run.info.answer_count == 2
    assert all(math.isfinite(solution.value or 0) for solution in run.population())
    assert run.best().front == 0


def test_pair_answered_fifty_times_both_ways_leaves_a_recommendation(start):
    run = start(table([[0, 1], [1, 0]]), max_queries=50, svm_rank=SvmRank(c=1))
    for query in run.queries():
        query.compare([query.solutions, query.solutions[::-1]])
    assert run.info.answer_count == 50
    assert math.isfinite(run.best().value)


@pytest.mark.parametrize(
    ("minimised", "maximised"),
    [
        (formula(X, ["x^2", "-sqrt(x)"]), formula(X, ["x^2"], ["sqrt(x)"])),
        (table([[i, -(i**0.5)] for i in range(30)]), table([[i, i**0.5] for i in range(30)])),
    ],
)
def test_maximising_is_minimising_the_negative(start, minimised, maximised):
    next(iter(maximised.values()))["objectives"][1]["direction"] = "DIRECTION_MAXIMIZE"
    outcomes = []
    for problem, sign in ((minimised, 1), (maximised, -1)):
        run = start(problem)
        shown = play(
            run, key=lambda s, sign=sign: s.objectives["f1"] + 5 * sign * s.objectives["f2"]
        )
        seen = [*itertools.chain(*shown), *run.population()]
        outcomes.append(
            [(s.id, s.objectives["f1"], sign * s.objectives["f2"], s.value) for s in seen]
        )
    assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize(("cost", "risk"), [(1, 1), (1e9, 1e-6), (1e-200, 1e200)])
def test_units_do_not_change_the_result(start, cost, risk):
    problem = formula(
        [real("x"), real("y")], [f"{cost} * (1 + x^2 + y)", f"{risk} * ((1 - x)^2 + y)"]
    )
    person = SimulatedDecisionMaker(lambda z: -(z["f1"] / cost + 3 * z["f2"] / risk))
    best = person.solve(start(problem, query_size=10, final_generations=50))
    assert best.variables == pytest.approx({"x": 0.75, "y": 0}, abs=0.03)
