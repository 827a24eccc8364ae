import pytest

from tests.support import RefusedError, table


def numbered(values, numbers):
    problem = table(values)
    for row, number in zip(problem["table"]["rows"], numbers, strict=True):
        row["row_number"] = number
    return problem


def test_rows_go_by_their_own_numbers_and_the_rest_count_on(api):
    values = [[1, 4], [2, 3], ["NaN", 2], [4, 1]]
    run_id = api.create(numbered(values, [None, 7, None, 20]))
    assert api.GetRun(run_id=run_id).run.skipped_rows == [8]
    assert {s.objectives[0]: (s.row_number, s.id) for s in api.population(run_id)} == {
        1: (1, "row-1"),
        2: (7, "row-7"),
        4: (20, "row-20"),
    }


@pytest.mark.parametrize(
    ("numbers", "culprit"),
    [([0, 1], 0), ([-3, 1], 0), ([5, 5], 1), ([None, 1], 1), ([2**31 - 1, None], 1)],
)
def test_numbers_that_do_not_rise_are_refused(api, numbers, culprit):
    with pytest.raises(RefusedError) as refusal:
        api.create(numbered([[1, 2], [2, 1]], numbers))
    assert refusal.value.fields == [f"problem.table.rows[{culprit}].row_number"]


def test_run_says_what_was_left_out_and_why(api):
    problem = table([[1, 4], [2, 3], ["NaN", "NaN"], *[[5, "NaN"]] * 30])
    problem["table"]["rows"][2]["label"] = "Larch"
    given = {"kind": "EXCLUSION_KIND_FILTER", "reason": "is too far", "count": 900}
    problem["table"]["exclusions"] = [given | {"first_rows": [{"row_number": 70, "label": "Elm"}]}]
    run = api.GetRun(run_id=api.create(problem)).run
    first, second = (objective.name for objective in run.objectives)
    assert [(e.reason, e.count, len(e.first_rows)) for e in run.exclusions] == [
        ("is too far", 900, 1),
        (f'has no value for "{first}"', 1, 1),
        (f'has no value for "{second}"', 30, 20),
    ]
    firsts = [(e.first_rows[0].row_number, e.first_rows[0].label) for e in run.exclusions]
    assert firsts[:2] == [(70, "Elm"), (3, "Larch")]
