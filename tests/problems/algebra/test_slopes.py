import tracemalloc

import numpy as np
import pytest

from bcemo_server.problems.formula.operations import FUNCTIONS, OPERATORS
from tests.problems.algebra.models import build, categorical, outputs, random_formula, real

VARIABLES = {"x": real(0, 1), "y": real(0, 1), "z": real(0, 1), "v": (real(0, 1), 6)}
MATRIX = "[[1, 0, -2], [3, 4, 0.5]]"


def designs_for(problem, count=7, seed=0):
    designs = np.random.default_rng(seed).uniform(0.1, 0.9, (count, len(problem.schema.variables)))
    designs.flags.writeable = False
    return designs


def assert_slopes_match_differences(problem, wanted=None, count=7):
    designs = designs_for(problem, count)
    expected = outputs(problem, designs)
    wanted = np.arange(expected.shape[1]) if wanted is None else np.array(wanted)
    values, slopes = problem.algebra.tangents(wanted)(designs)
    differences = [
        (outputs(problem, designs + step) - outputs(problem, designs - step)) / 2e-6
        for step in 1e-6 * np.eye(designs.shape[1])
    ]
    np.testing.assert_allclose(values, expected[:, wanted], rtol=1e-12, atol=1e-12, equal_nan=False)
    np.testing.assert_allclose(slopes, np.stack(differences, -1)[:, wanted], rtol=1e-5, atol=1e-6)


def call(name):
    count = FUNCTIONS[name].argument_count or 2
    return f"{name}({', '.join(['x + 1' if name == 'acosh' else 'x', 'y', 'z'][:count])})"


@pytest.mark.parametrize(
    "formula",
    [
        *map(call, FUNCTIONS),
        *(f"(3 * x {operator} y) * z" for operator in OPERATORS),
        "-x * (not y > 0.5) + 2^x + x^2 + x^-1.5",
        "if(x > 0.5, y^2, z * x)",
        "interp(v, [0.2, 0.4, 0.8], [1, 5, 2])",
        "x * v + v[::-1] * roll(v^2, 2)",
        "[x * y, 2, z, x * y, v[3]]",
        "(v^2)[[0, 0, 5, 2, 0]]",
        "reshape(v, 6, 1) * [x, y] / reshape(v, 6, 1)[::-1]",
        *(
            f"{name}(reshape(v, 2, 3)^2, axis={axis})"
            for name in ("sum", "min", "max", "prod", "cumsum")
            for axis in (0, 1)
        ),
        f"{MATRIX} @ v[:3]^2",
        f"v[:2]^2 @ {MATRIX}",
        f"{MATRIX} @ reshape(v, 3, 2)",
        f"reshape(v, 3, 2) @ {MATRIX}",
        "reshape(v, 2, 3) @ reshape(v, 3, 2)",
        "reshape(v, 2, 3) @ [x, y, z] + [x, y, z] @ reshape(v, 3, 2) + v @ v",
        "(v^2)[floor(6 * [x, y, x]) - 3]",
        "reshape(v, 2, 3)[floor(2 * x), [0, 2]] * [2, 7][round(x)]",
    ],
)
def test_slopes_match_central_differences(formula):
    assert_slopes_match_differences(build(VARIABLES, ["x"], subject_to=[f"({formula}) <= 9"]))


@pytest.mark.parametrize("seed", range(12))
def test_formulas_written_term_by_term_have_the_same_slopes(seed):
    rng = np.random.default_rng(seed)
    leaves = ["x", "y", "z", "v[2]", "$ * x", "$", "sum(v^2)"]
    patterns = ["# + # - # + # - #", "# * #", "sin(#)", "tanh(#)^2", "sum([#, #] * v[:2])", "-#"]
    formulas = [random_formula(rng, leaves, patterns, 3) for _ in range(5)]
    assert_slopes_match_differences(build(VARIABLES, [*formulas, "f0 - f1 + f2 + f0 + x"]))


def test_outputs_come_in_the_order_asked_for():
    constraints = [f"x^{i} * y <= 1" for i in range(70)] + ["v^3 <= 1"]
    problem = build(VARIABLES, ["x * z", "4"], subject_to=constraints)
    assert_slopes_match_differences(problem, [75, 0, 1, 0, *range(71, 2, -1), 73])
    values, slopes = problem.algebra.tangents(np.arange(0))(designs_for(problem))
    assert (values.shape, slopes.shape) == ((7, 0), (7, 0, 9))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("if(x > 1, log(x - 1) * sqrt(-y), 3 * y)", [0, 3]),
        ("if(x > 0, y / x, y)", [0, 1]),
        ("if(x > 0, [log(x), y] @ [y, log(x - 1)], y)", [0, 1]),
        ("sqrt(x^2 + (y - 2)^2) + hypot(x, y - 2)", [0, 0]),
        ("x^y + x^0 + 0^y", [0, 0]),
        ("x * sqrt(x) + y", [0, 1]),
        ("prod([x, y, 3])", [6, 0]),
        ("[4, 5][metal] * y + (metal == 'tin')", [0, 4]),
    ],
)
def test_slope_is_right_where_a_part_has_none(formula, expected):
    problem = build(
        {"x": real(0, 3), "y": real(0, 3), "metal": categorical("lead", "tin")}, [formula]
    )
    _, slopes = problem.algebra.tangents(np.arange(1))(np.array([[0.0, 2, 0]]))
    assert slopes.ravel().tolist() == [*expected, 0]


@pytest.mark.parametrize("formula", ["6 * sqrt(x)", "x^0.3", "cbrt(x)", "sqrt(-(0 - x))"])
def test_infinite_slope_is_steep_but_finite(formula):
    _, slopes = build({"x": real(0, 1)}, [formula]).algebra.tangents(np.arange(1))(np.zeros((1, 1)))
    assert 1e5 < slopes.item() < 1e8


def test_many_outputs_of_a_large_array_take_little_memory():
    sums = "sum(sin(reshape(arange(200), 200, 1) * x[arange(120) % 3]), axis=1) <= 1"
    problem = build({"x": (real(0, 1), 3)}, ["x[0]"], subject_to=[sums])
    designs, tangents = designs_for(problem, 4), problem.algebra.tangents(np.arange(1, 201))
    tracemalloc.start()
    _, slopes = tangents(designs)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    rates = np.arange(200)[:, None]
    np.testing.assert_allclose(slopes, 40 * rates * np.cos(rates * designs[:, None]), atol=1e-8)
    assert peak < 50e6  # A single adjoint of the whole would take 150 MB.
