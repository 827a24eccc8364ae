"""Targets, grades and gaps in a table, through the raw API."""

import numpy as np
import pytest

from tests.criteria.diamonds import CUTS, NAN, OBJECTIVES, ROWS, diamonds
from tests.support import RefusedError, formula, real


def by_label(api, run_id):
    return {solution.label: solution for solution in api.population(run_id)}


def feasible_under(api, **limit):
    run_id = api.create(diamonds())
    api.UpdateRun(run_id=run_id, limits={"items": [limit]})
    return {label for label, solution in by_label(api, run_id).items() if solution.feasible}


def test_run_describes_its_criteria_and_solutions_keep_their_own_values(api):
    run_id = api.create(diamonds())
    run = api.GetRun(run_id=run_id).run
    assert (run.objectives[1].grades, run.objectives[2].target, run.keep_gaps) == (CUTS, 61.5, True)
    solutions = by_label(api, run_id)
    np.testing.assert_array_equal([solutions[x].objectives for x in ROWS], list(ROWS.values()))


def test_rows_with_gaps_are_left_out_unless_they_are_kept(api):
    assert api.GetRun(run_id=api.create(diamonds(keep_gaps=False))).run.skipped_rows == [5, 6, 7]
    with_empty_row = diamonds(ROWS | {"Hana": [NAN] * 3})
    assert api.GetRun(run_id=api.create(with_empty_row)).run.skipped_rows == [8]


@pytest.mark.parametrize("depths", [(61.4, 61.6), (61.6, 61.4), (60.3, 62.7), (62.7, 60.3)])
@pytest.mark.parametrize("shift", [0, 0.1, 2.3])
def test_equally_far_above_and_below_a_target_are_equally_good(api, depths, shift):
    objectives = [*OBJECTIVES[:2], {"name": "depth", "target": round(61.5 + shift, 1)}]
    rows = {f"{i}": [900 + i, 3, round(depth + shift, 1)] for i, depth in enumerate(depths)}
    assert [s.front for s in api.population(api.create(diamonds(rows, objectives)))] == [0, 1]


def test_gap_counts_as_the_worst_of_its_column(api):
    run_id = api.create(diamonds())
    options = [
        [NAN, 2, 61],
        [901, 2, 61],
        [600, NAN, 61],
        [600, 0, 61],
        [600, 2, NAN],
        [600, 2, 65],
    ]
    listed = [{"objectives": ["NaN" if v != v else v for v in values]} for values in options]
    values = [score.value for score in api.ScoreOptions(run_id=run_id, options=listed).scores]
    assert values[::2] == pytest.approx(values[1::2], abs=1e-5)
    ranges = api.GetRecommendation(run_id=run_id).recommendation.ranges
    assert [(r.best, r.worst) for r in ranges] == [(300, 901), (3, 0), (61.5, 58)]


def test_limits_apply_to_the_values_themselves_and_a_gap_meets_none(api):
    assert feasible_under(api, objective="depth", lower=61.5, upper=63) == {"Bea", "Cleo", "Fay"}
    assert feasible_under(api, objective="cut", lower=0) == set(ROWS) - {"Gia"}
    assert feasible_under(api, objective="price", upper=1e6) == set(ROWS) - {"Fay"}


@pytest.mark.parametrize(
    ("objective", "field"),
    [
        ({}, "direction"),
        ({"target": 1, "direction": "DIRECTION_MINIMIZE"}, "direction"),
        ({"target": "NaN"}, "target"),
        ({"target": 1, "grades": CUTS}, "grades"),
        ({"grades": CUTS, "direction": "DIRECTION_MINIMIZE"}, "direction"),
        ({"grades": ["Good"]}, "grades"),
        ({"grades": ["Good", " good"]}, "grades[1]"),
        ({"grades": ["Good", ""]}, "grades[1]"),
    ],
)
def test_unclear_criterion_is_refused(api, objective, field):
    with pytest.raises(RefusedError) as refusal:
        api.create(diamonds({"Ada": [1]}, [{"name": "cut", **objective}]))
    assert refusal.value.fields == [f"problem.table.objectives[0].{field}"]


@pytest.mark.parametrize("value", [-1, 1.5, 4])
def test_value_that_is_no_grade_is_refused_everywhere(api, value):
    run_id, option = api.create(diamonds()), {"objectives": [500, value, 61]}
    for call in (
        lambda: api.create(diamonds({"Ada": option["objectives"]})),
        lambda: api.ScoreOptions(run_id=run_id, options=[option]),
        lambda: api.SubmitPreference(run_id=run_id, answer={"aspiration": option}),
        lambda: feasible_under(api, objective="cut", lower=value),
    ):
        with pytest.raises(RefusedError, match='from 0 for "Fair" to 3 for "Ideal"'):
            call()


def test_column_of_gaps_and_grades_outside_a_table_are_refused(api):
    with pytest.raises(RefusedError, match='a value for "depth"'):
        api.create(diamonds({"Ada": [1, 1, NAN]}))
    problem = formula([real("x")], maximize=["x"])
    problem["formula"]["objectives"][0]["grades"] = CUTS
    with pytest.raises(RefusedError, match="only in a table"):
        api.create(problem)


def test_answers_carry_over_only_between_like_criteria(api):
    earlier = api.create(diamonds())
    query = api.GetQuery(run_id=earlier).query
    api.answer(earlier, query, best_id=query.solutions[0].id)
    run = api.CreateRun(problem=diamonds(keep_gaps=False), answers_from_run_id=earlier).run
    assert run.answer_count == 1
    for changed, words in (
        ([*OBJECTIVES[:2], OBJECTIVES[2] | {"target": 60}], "with target 60"),
        ([OBJECTIVES[0], {"name": "cut", "grades": CUTS[::-1]}, OBJECTIVES[2]], '"Ideal, Very'),
    ):
        with pytest.raises(RefusedError, match=words):
            api.CreateRun(problem=diamonds(objectives=changed), answers_from_run_id=earlier)
