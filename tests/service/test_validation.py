import pytest

from bcemo_server.service.methods import METHODS
from tests.support import TRADE_OFF, RefusedError, formula, real, table

X = [real("x")]


def variable(**domain):
    return formula([{"name": "x", **domain}], ["1"])


def objective(**fields):
    return {"formula": {"variables": X, "objectives": [fields]}}


def knapsack(*items, capacities=(1,)):
    listed = [{"weights": weights, "profits": profits} for weights, profits in items]
    return {"knapsack": {"items": listed, "capacities": list(capacities)}}


def assert_invalid(call, field):
    with pytest.raises(RefusedError) as refusal:
        call()
    assert (refusal.value.code, refusal.value.fields) == ("INVALID_ARGUMENT", [field])
    assert str(refusal.value).startswith(f"{field}: ")
    assert refusal.value.reason


BAD_PROBLEMS = [
    (variable(real={"lower": 0}), "formula.variables[0].real.upper"),
    (variable(integer={"upper": 0}), "formula.variables[0].integer.lower"),
    (variable(real={"lower": 2, "upper": 1}), "formula.variables[0].real.lower"),
    (variable(real={"lower": "NaN", "upper": 1}), "formula.variables[0].real.lower"),
    (variable(real={"lower": 0, "upper": "Infinity"}), "formula.variables[0].real.upper"),
    (variable(integer={"lower": 0, "upper": 2**53 + 1}), "formula.variables[0].integer.upper"),
    (variable(categorical={}), "formula.variables[0].categorical.choices"),
    (variable(categorical={"choices": ["a", "a"]}), "formula.variables[0].categorical.choices[1]"),
    (variable(), "formula.variables[0]"),
    (formula(X * 2, ["x"]), "formula.variables[1].name"),
    (formula([real("two words")], ["1"]), "formula.variables[0].name"),
    (formula([real("x" * 100_000)], ["1"]), "formula.variables[0].name"),
    (formula([], ["1"]), "formula.variables"),
    (formula(X), "formula.objectives"),
    (formula(X, ["x"] * 33), "formula.objectives"),
    (formula(X, ["x", '__import__("os")']), "formula.objectives[1].formula"),
    (formula(X, ["é" * 100_000]), "formula.objectives[0].formula"),
    (formula(X, ["x+" * 300_000 + "x"]), "formula"),
    (formula(X, ["x"], definitions=[{"name": "x", "formula": "1"}]), "formula.definitions[0].name"),
    (formula(X, ["x"], constraints=[{"name": "c", "formula": "x + 1"}]), "formula.constraints[0]"),
    (objective(name="f", formula="x"), "formula.objectives[0].direction"),
    (objective(name="f", direction=7, formula="x"), "formula.objectives[0].direction"),
    (objective(name="f", direction=1), "formula.objectives[0].formula"),
    (objective(direction=1, formula="x"), "formula.objectives[0].name"),
    (table([[1, 2], [1]]), "table.rows[1].objectives"),
    (table([[1, 2], [1, "Infinity"]]), "table.rows[1].objectives[1]"),
    (table([["NaN", 2]]), "table.rows"),
    ({"benchmark": {"name": "dtlz8"}}, "benchmark.name"),
    ({"benchmark": {"name": "zdt1", "objective_count": 3}}, "benchmark.objective_count"),
    ({"benchmark": {"name": "dtlz2", "variable_count": 2}}, "benchmark.variable_count"),
    ({"benchmark": {"name": "dtlz2", "variable_count": 10**9}}, "benchmark.variable_count"),
    (knapsack(([1], [1, 2]), ([1], [1])), "knapsack.items[1].profits"),
    (knapsack(([-1], [1])), "knapsack.items[0].weights[0]"),
    (knapsack(([1], [1]), capacities=["NaN"]), "knapsack.capacities[0]"),
    (knapsack(), "knapsack.items"),
]


@pytest.mark.parametrize(("problem", "field"), BAD_PROBLEMS, ids=[case[1] for case in BAD_PROBLEMS])
def test_bad_problem_is_refused_by_field(api, problem, field):
    assert_invalid(lambda: api.CreateRun(problem=problem), f"problem.{field}")


@pytest.mark.parametrize(
    ("settings", "field"),
    [
        ({"population_size": 0}, "population_size"),
        ({"population_size": 2**31 - 1}, "population_size"),
        ({"final_generations": -1}, "final_generations"),
        ({"query_size": 1}, "query_size"),
        ({"query_size": 100, "max_queries": 1000}, "max_queries"),
        ({"svm_rank": {"c": 0}}, "svm_rank.c"),
        ({"svm_rank": {"folds": 1}}, "svm_rank.folds"),
        ({"svm_rank": {"target_accuracy": "NaN"}}, "svm_rank.target_accuracy"),
        ({"svm_rank": {"kernels": [0]}}, "svm_rank.kernels[0]"),
    ],
)
def test_bad_setting_is_refused_by_field(api, settings, field):
    assert_invalid(lambda: api.CreateRun(problem=TRADE_OFF, settings=settings), f"settings.{field}")


def test_bad_answer_is_refused_and_changes_nothing(api):
    run_id = api.create()
    before = api.GetQuery(run_id=run_id)
    a, b = (solution.id for solution in before.query.solutions[:2])

    def tiers(*groups):
        return {"ranking": {"tiers": [{"solution_ids": group} for group in groups]}}

    for answer, field in [
        ({}, ""),
        ({"best_id": "nobody"}, ".best_id"),
        (tiers([a], [b, a]), ".ranking.tiers[1].solution_ids[1]"),
        (tiers([a], []), ".ranking.tiers[1].solution_ids"),
        (tiers([a]), ".ranking.tiers"),
        ({"comparisons": {}}, ".comparisons.pairs"),
        (
            {"comparisons": {"pairs": [{"better_id": a, "worse_id": a}]}},
            ".comparisons.pairs[0].worse_id",
        ),
    ]:
        assert_invalid(
            lambda sent=answer: api.answer(run_id, before.query, "r", **sent), f"answer{field}"
        )
    assert api.GetQuery(run_id=run_id) == before
    assert api.answer(run_id, before.query, "r", **tiers([a], [b])).run.answer_count == 1


@pytest.mark.parametrize(
    ("items", "field"),
    [
        ([{"objective": "F1", "upper": 1}], "[0].objective"),
        ([{"objective": "f1"}], "[0]"),
        ([{"objective": "f1", "lower": 2, "upper": 1}], "[0].lower"),
        ([{"objective": "f1", "upper": "NaN"}], "[0].upper"),
        ([{"objective": "f1", "upper": 1}, {"objective": "f1", "lower": 0}], "[1].objective"),
    ],
)
def test_bad_limit_is_refused_and_changes_nothing(api, items, field):
    run_id = api.create()
    before = api.GetRun(run_id=run_id)
    update = {"run_id": run_id, "max_queries": 9, "limits": {"items": items}}
    assert_invalid(lambda: api.UpdateRun(**update), f"limits.items{field}")
    assert api.GetRun(run_id=run_id) == before


@pytest.mark.parametrize(
    ("answer", "field"),
    [
        ({"skip": {}}, "query_id"),
        ({"best_id": "any"}, "query_id"),
        ({"aspiration": {"objectives": [1]}}, "answer.aspiration.objectives"),
        ({"aspiration": {"objectives": [1, "NaN"]}}, "answer.aspiration.objectives[1]"),
        (
            {"ranking": {"tiers": [{"solution_ids": ["a", "b"]}]}},
            "answer.ranking.tiers[0].solution_ids[0]",
        ),
        ({"ranking": {"tiers": [{"solution_ids": list(map(str, range(101)))}]}}, "answer"),
    ],
)
def test_bad_volunteered_answer_is_refused_by_field(api, answer, field):
    assert_invalid(lambda: api.SubmitPreference(run_id=api.create(), answer=answer), field)


def test_other_bad_requests_are_refused_by_field(api):
    run_id = api.create()
    assert_invalid(api.CreateRun, "problem")
    assert_invalid(api.GetRun, "run_id")
    assert_invalid(lambda: api.GetRun(b"\xff\xff"), "request")
    assert_invalid(lambda: api.CreateRun(b"\xff\xff"), "request")
    assert_invalid(lambda: api.Step(run_id=run_id, generations=-1), "generations")
    assert_invalid(lambda: api.ListRuns(page_size=-1), "page_size")
    assert_invalid(lambda: api.ListRuns(page_token="é!"), "page_token")
    assert_invalid(lambda: api.GetPopulation(run_id=run_id, page_token="AAAA"), "page_token")


@pytest.mark.parametrize(
    "method",
    [name for name, method in METHODS.items() if "run_id" in method.input_type.fields_by_name],
)
def test_deleted_run_is_not_found(api, method):
    run_id = api.create()
    api.population(run_id)
    api.DeleteRun(run_id=run_id)
    with pytest.raises(RefusedError) as refusal:
        getattr(api, method)(run_id=run_id)
    assert (refusal.value.code, refusal.value.reason) == ("NOT_FOUND", "RUN_NOT_FOUND")
