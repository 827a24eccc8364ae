import re

import numpy as np
import pytest

from bcemo.v1.problem_pb2 import StartingSolution
from bcemo.v1.settings_pb2 import Settings
from bcemo_server.errors import RefusalError
from bcemo_server.problems.formula.evaluation import Program
from bcemo_server.service.messages.problems.starting_solutions import read_starting_solutions
from bcemo_server.service.messages.settings import read_settings
from tests.problems.formulas import built, categorical, formula, integer, real


def stepped(lower, upper, step, kind="real"):
    return {"name": "x", kind: {"lower": lower, "upper": upper, "step": step}}


@pytest.mark.parametrize(
    ("variable", "upper"),
    [
        (stepped(0, 0.3, 0.1), 0.3),
        (stepped(0.1, 1, 0.25), 0.85),
        (stepped(0, 1, 1 / 3), 1),
        (stepped(2, 3, 5), 2),
        (stepped(-5, 10, 4, "integer"), 7),
    ],
)
def test_upper_bound_is_the_last_value_that_the_steps_reach(variable, upper):
    [read] = built(formula([variable])).schema.variables
    assert read.upper == pytest.approx(upper, rel=1e-15)


@pytest.mark.parametrize(
    ("variable", "message"),
    [
        (stepped(0, 1, 0), "real.step: must be a number above 0"),
        (stepped(0, 1, 1e-20), "too fine"),
        ({"name": "x", "real": {"lower": 0, "upper": 1, "log": True}}, "above 0 on a log scale"),
        ({"name": "x", "ordinal": {"values": [1, 2, 1]}}, "ordinal.values[2]"),
        ({"name": "x", "permutation": {"size": 0}}, "permutation.size"),
        ({"name": "x", "permutation": {"size": 2}, "count": 2}, "count: is not for a permutation"),
        (real("x", count=0), "count: must be from 1"),
        (real("x", count=50_000), "50,002 elements"),
        (categorical("x", *map(str, range(5000)), count=5000), "counted for each element"),
        (real("x", count=2, labels=["a"]), "needs 2: one for each element"),
        (real("x", labels=["a"]), "give a count"),
        (real("x", active_if="w > 0"), "must be a single test, but has shape (2,)"),
        (real("x", active_if="x > 0"), '"x" depends on itself'),
        (real("x", active_if="twice > 0"), '"x" depends on itself'),
        (real("x", active_if="y > 0"), 'variables[1].active_if: unknown name "y" at column 1'),
    ],
    ids=lambda case: str(case)[:30],
)
def test_bad_variable_is_refused_with_its_cause(variable, message):
    with pytest.raises(RefusalError, match=re.escape(message)):
        built(formula([real("w", count=2), variable], twice="2 * x"))


TUNING = [
    integer("degree", 2, 5, active_if="kernel == 'poly'"),
    real("gamma", active_if="not kernel == 'poly' or model == 'tree' and layers == 1"),
    categorical("kernel", "poly", "rbf", active_if="model == 'svm'"),
    categorical("model", "svm", "tree"),
    integer("layers", 1, 2),
    real("width", 1, 9, count=2, active_if="arange(2) < layers"),
    real("skip", active_if="sum(width) > 5 and width[0] > 0"),
]


@pytest.mark.parametrize("kind", ["formula", "external"])
def test_variable_rests_unless_its_condition_is_known_to_hold(kind):
    objectives = [{"name": "f", "direction": "DIRECTION_MINIMIZE"}]
    external = {"variables": TUNING, "objectives": objectives}
    problem = built(formula(TUNING) if kind == "formula" else external, kind)
    designs, expected = np.array(
        [
            [[4, 7, 0, 0, 2, 3, 3, 8], [4, 0, 0, 0, 2, 3, 3, 8]],
            [[4, 7, 1, 0, 1, 3, 3, 8], [2, 7, 1, 0, 1, 3, 1, 0]],
            [[4, 7, 1, 1, 2, 3, 3, 8], [2, 0, 0, 1, 2, 3, 3, 8]],  # Though kernel rests at poly.
            [[4, 7, 1, 1, 1, 5, 3, 8], [2, 7, 0, 1, 1, 5, 1, 8]],
        ],
        float,
    ).swapaxes(0, 1)
    designs.flags.writeable = False
    np.testing.assert_array_equal(problem.rested(designs), expected)
    for given in (designs, expected):
        np.testing.assert_array_equal(problem.inactive(given), designs != expected)
    for columns, node in problem.conditions:
        active = Program([node]).results(expected) != 0
        np.testing.assert_array_equal(active, (designs == expected)[:, columns])


def test_conditions_in_a_circle_are_refused():
    with pytest.raises(RefusalError, match=r"a -> b -> a|b -> a -> b"):
        built(formula([real("a", active_if="b > 0"), real("b", active_if="a > 0")]))


def starting(*values):
    variables = [
        stepped(0, 1, 0.1),
        {"name": "size", "ordinal": {"values": [8, 2.5]}},
        {"name": "tour", "permutation": {"size": 2}, "labels": ["Ulm", "Bonn"]},
        real("fan", 1, 2, active_if="size > 5"),
        integer("far", -(2**53), 2**53),
    ]
    problem = built(formula(variables))
    messages = [StartingSolution(variables=values)]
    return read_starting_solutions(messages, problem, read_settings(Settings(), problem))[0]


@pytest.mark.parametrize("inactive", [1.5, np.nan])
def test_starting_solution_is_snapped_and_rested(inactive):
    assert starting(0.1 + 0.2, 2.5, 1, 0, inactive, 1).designs.tolist() == [[0.3, 2.5, 1, 0, 1, 1]]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ((0.25, 8, 1, 0, 1, 0), 'variables[0]: "x" must be from 0 to 1 in steps of 0.1, not 0.25'),
        ((0, 3, 1, 0, 1, 0), '"size" must be one of 2.5, 8, not 3'),
        ((0, 8, 1, 1, 1, 0), 'variables[3]: "tour" must hold each of its items once'),
        ((0, 8, 1, 0, np.inf, 0), '"fan" must be from 1 to 2, not inf'),
    ],
)
def test_starting_solution_outside_its_domain_is_refused(values, message):
    with pytest.raises(RefusalError, match=re.escape(message)):
        starting(*values)


@pytest.mark.parametrize(
    ("variable", "objective", "constraints"),
    [
        (real("w", count=200), "w @ table @ w", ["sum(w) == 1"]),
        ({"name": "p", "permutation": {"size": 200}}, "sum(table * table[p[:, None], p])", []),
        (
            {"name": "b", "binary": {}, "count": 40_000},
            "sum(table * reshape(b, 200, 200))",
            [f"sum(reshape(b, 200, 200), axis={axis}) == 1" for axis in (0, 1)],
        ),
    ],
    ids=["portfolio", "layout", "assignment"],
)
def test_default_settings_accept_large_ordinary_models(variable, objective, constraints):
    message = formula(
        [variable], objective, constraints, table="arange(200)[:, None] + arange(200)"
    )
    problem = built(message)
    assert problem.scratch_width > 0
    assert read_settings(Settings(), problem).population_size == 100
