import re

import numpy as np
import pytest

from bcemo_server.errors import RefusalError
from tests.problems.formulas import built, formula, real

VARIABLES = [real("x"), real("w", count=2)]
DESIGN = np.array([[3.0, 1.0, 4.0]])


def problem_with(*constraints):
    return built(formula(VARIABLES, constraints=constraints, fits="sum(w) <= 7"))


@pytest.mark.parametrize(
    ("constraint", "expected"),  # For each element: its value, lower bound and upper bound.
    [
        ("sum(w) == 1", [(5, 1, 1)]),
        ("2 * 3 >= x", [(3, None, 6)]),
        ("w <= [5, 6]", [(1, None, 5), (4, None, 6)]),
        ("x >= [5, 6]", [(3, 5, None), (3, 6, None)]),
        ("w >= x", [(-2, 0, None), (1, 0, None)]),
        ("0 <= w <= [5, 6]", [(1, 0, 5), (4, 0, 6)]),
        ("9 >= x >= 2", [(3, 2, 9)]),
        ("0 < x < 1000", [(3, 1e-9, 1000 - 1e-6)]),
        ("all(w <= 2)", [(1, None, 2), (4, None, 2)]),
        ("x >= 1 and 0 <= w <= 5 and w[0] == x", [(3, 1, None), (1, 0, 5), (4, 0, 5), (-2, 0, 0)]),
        ("x >= 1 and x != 3", [(0, 1, None)]),
        ("fits", [(5, None, 7)]),
        ("any(w <= 2)", [(1, 1, None)]),
        ("x != 3", [(0, 1, None)]),
        ("w > 2 or x < 0", [(0, 1, None), (1, 1, None)]),
        ("if(x > 5, w[0] > 2, 1)", [(1, 1, None)]),
        ({"formula": "x <= 5", "upper": 0}, [(1, None, 0)]),
        ({"formula": "w", "lower": 2}, [(1, 2, None), (4, 2, None)]),
    ],
    ids=str,
)
def test_constraint_becomes_a_value_with_bounds(constraint, expected):
    problem = problem_with(constraint)
    pairs = zip(problem.evaluate(DESIGN)[1][0], problem.schema.constraints, strict=True)
    assert [(value, one.lower, one.upper) for value, one in pairs] == expected


def test_array_constraint_is_listed_by_element_with_its_formula_once():
    constraints = problem_with("w[:, None] <= w", "x <= 1").schema.constraints
    assert [c.name for c in constraints] == ["c0[0, 0]", "c0[0, 1]", "c0[1, 0]", "c0[1, 1]", "c1"]
    assert [c.formula for c in constraints] == ["w[:, None] <= w", "", "", "", "x <= 1"]


@pytest.mark.parametrize(
    ("constraint", "message"),
    [
        ("sum(w)", "needs a lower or upper bound, or a comparison"),
        ("sum(w) = 1", "use =="),
        ("w[0] <= x <= 5", "with constant ends"),
        ("0 <= x >= 5", "chained comparison"),
        ("5 <= x <= 0", "lower bound is above"),
        ("x <= 1 / 0", "bound is undefined"),
        ("x <= arange(60000)", "60,002 elements of constraints"),
        ({"formula": "0 <= x <= 1", "lower": 1}, "chained comparison"),
    ],
    ids=str,
)
def test_bad_constraint_is_refused_with_its_cause(constraint, message):
    with pytest.raises(RefusalError, match=re.escape(message)) as refusal:
        problem_with("w <= 1", constraint)
    assert refusal.value.field.startswith("problem.formula.constraints[1]")


@pytest.mark.parametrize("bounds", [{"lower": 0}, {"upper": 5}, {"lower": 0, "upper": 1}])
def test_comparison_whose_bounds_can_never_fail_is_refused(bounds):
    with pytest.raises(RefusalError, match="can never fail"):
        problem_with({"formula": "x <= 5", **bounds})
