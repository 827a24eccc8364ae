import subprocess
import sys

import numpy as np
import pytest

from tests.problems.algebra.models import build, categorical, integer, real

VARIABLES = {
    "x": real(-1, 1),
    "n": integer(0, 9),
    "w": (real(0, 1), 3),
    "metal": categorical("lead", "tin"),
    "order": 3,
}


def algebra(formula):
    return build(VARIABLES, ["1"], subject_to=[f"({formula}) <= 99"]).algebra


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("3 * x - n / 2 + sqrt(2) - -x", [True]),
        ("mean(w) + [1, 2, 3] @ cumsum(w) + order[0]", [True]),
        ("[x, x^2, 4, x * n, 1 / x, abs(x), x > 0]", [True, False, True] + [False] * 4),
        ("[2, x] * [x, x]", [True, False]),
        ("[x, x] / [2, n]", [True, False]),
        ("cumsum([x, n, x^2, n])", [True, True, False, False]),
        ("sum([[x, n], [x * x, n]], axis=0)", [False, True]),
        ("[[1, 2], [x, 2]] @ w[:2]", [True, False]),
        ("[w @ w, max(w), prod(w), [3, 5][metal], metal == 'tin']", [False] * 5),
    ],
)
def test_affine_elements_are_recognised(formula, expected):
    assert algebra(formula).is_affine.tolist() == [True, *expected]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("(x > 0) + (x != 0) + sign(x)", [(0, 0)]),
        ("abs(x) > 1e-4", [(0, -1e-4), (0, 1e-4)]),
        ("sum(abs(w[:2]) > 1e-4)", [(2, 1e-4), (3, 1e-4)]),
        ("5 <= 100 * w[1]", [(3, 0.05)]),
        ("sum(2 - w < [1.5, 1.75, 0])", [(2, 0.5), (3, 0.25)]),
        ("if(n, x, 2) + (w[0] and not x - 0.5)", [(0, 0.5), (1, 0), (2, 0)]),
        ("(x > n) + (x^2 > 0.5) + (sum(w) > 1) + (x - x > 0) + (x > 7)", []),
        ("(metal == 'tin') + sum(order > 1) + max(x, 0)", []),
    ],
)
def test_thresholds_are_where_one_ordered_variable_is_tested(formula, expected):
    variables, values, tested = algebra(formula).thresholds
    assert list(zip(variables.tolist(), values.tolist(), strict=True)) == expected
    assert tested.shape == (2, 9)
    assert set(np.flatnonzero(tested[1])) == {variable for variable, _ in expected}


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("(w > 0) * x + (n > 1)", [[1, 2], [1, 3], [1, 4]]),
        ("cumsum(roll(w > 0, 1))", [[4], [2, 4], [2, 3, 4]]),
        ("[[1, 0, 1], [0, 0, 0]] @ (w > 0)", [[2, 4], []]),
        ("(w > 0) @ [[1, 0], [0, 2], [0, 3]]", [[2], [3, 4]]),
        ("[x, (w > 0) @ w, (w > 0)[n % 3], w[if(x > 0, 1, 2)]]", [[], [2, 3, 4], [2, 3, 4], [0]]),
    ],
)
def test_each_output_knows_which_variables_it_tests(formula, expected):
    tested = algebra(formula).thresholds.tested
    assert [np.flatnonzero(row).tolist() for row in tested] == [[], *expected]


def test_hundreds_of_variables_can_be_tested():
    problem = build({"w": (real(0, 1), 300)}, ["(w[299] > 0) + (w[63] > 0)", "sum(w > 0)"])
    tested = problem.algebra.thresholds.tested
    assert np.flatnonzero(tested[0]).tolist() == [63, 299]
    assert tested[1].all()


def test_only_the_linear_model_loads_scipy():
    script = """
import sys, numpy
from tests.problems.algebra.models import build, real
algebra = build({"x": real(0, 1)}, ["x^2 + (x > 0)"]).algebra
algebra.is_affine, algebra.thresholds, algebra.tangents(numpy.arange(1))(numpy.ones((1, 1)))
print("scipy" in sys.modules, bool(algebra.linear_model()), "scipy" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.split() == ["False", "True", "True"]
