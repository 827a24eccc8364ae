import tracemalloc

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp

from tests.problems.algebra.models import (
    BINARY,
    all_designs,
    build,
    categorical,
    integer,
    ordinal,
    outputs,
    random_formula,
    real,
)

MIXED = {
    "n": integer(-2, 3),
    "t": real(-0.5, 1, step=0.5),
    "size": ordinal(0.5, 2, 3),
    "on": BINARY,
    "metal": categorical("lead", "tin", "zinc"),
    "order": 3,
    "x": real(-1, 1),
}
LEAVES = [
    *("n", "t", "size", "on", "x", "$ * n + $", "$ * x + t", "n^2", "order[1]", "on + n"),
    *("[$, $, $][metal]", "metal == 'tin'", "[$, $, $][order] @ [1, 2, 4]", "n > 0", "n >= 1"),
    *(
        "[[$, $], [$, $], [$, $]][metal, on]",
        "[x, n, t][metal]",
        "max(n, 0)",
        "[x, 1, t][order[0]]",
    ),
]
EXACT = [
    *("# + #", "# - #", "$ * #", "# / 2", "max(#, #)", "min([#, #, #])", "abs(#)", "clip(#, $, #)"),
    *("# > #", "# >= $", "# < $", "# <= #", "# == #", "# != $", "sign(#)", "if(#, #, #)"),
    *("# and #", "# or #", "not #", "floor(#)", "ceil(#)", "round(#)", "# % 2", "on * #"),
    *("size * #", "# * [$, $, $][metal]", "# / [1, 2, -4][metal]", "(# > 0) * #"),
    *("interp(#, [-1, 0, 2], [$, $, $])", "if(# > 0, $ + #, 0)", "[on, n > 0] @ [#, #]"),
    *("max(cumsum([#, #]))", "prod([on, #, t > 0])", "any([#, #])"),
]
CURVED = [
    *("# * #", "#^2", "#^3", "#^-2", "#^#", "# / #", "sqrt(#)", "log(#)", "exp(#)", "sin(#)"),
    *("hypot(#, #)", "[$, $, $][#]", "if(n > 0, 4 / n, #)", "sqrt(n) * 0 + #", "acos(#)", "# % #"),
]


def limits(problem):
    """(2, constraints)"""
    pairs = [(c.lower, c.upper) for c in problem.schema.constraints]
    bounds = np.array(pairs, float).reshape(-1, 2)
    return np.where(np.isnan(bounds), [-np.inf, np.inf], bounds).T


def costs(problem, designs, weights):
    """The weighted objectives, or infinity for a design that fails or breaks a constraint."""
    (objectives, constraints), (lower, upper) = problem.evaluate(designs), limits(problem)
    is_valid = ((lower - 1e-9 <= constraints) & (constraints <= upper + 1e-9)).all(axis=1)
    is_valid &= np.isfinite(np.c_[objectives, constraints]).all(axis=1)
    return np.where(is_valid, np.where(is_valid[:, None], objectives, 0) @ weights, np.inf)


def solve(problem, model, weights, design=None):
    """The lowest cost and its point. A `design` fixes the variables, and the terms with them."""
    count, lower, upper = len(weights), model.lower.copy(), model.upper.copy()
    if design is not None:
        terms = model.term_tangents(design[None])[0][0]
        columns, values = np.r_[: len(design), model.term_columns], np.r_[design, terms]
        assert ((lower[columns] - 1e-9 <= values) & (values <= upper[columns] + 1e-9)).all()
        lower[columns] = upper[columns] = values
    rows = [
        LinearConstraint(model.ties, model.tie_lower, model.tie_upper),
        LinearConstraint(model.outputs[count:], *(limits(problem) - model.offsets[count:])),
    ]
    found = milp(
        weights @ model.outputs[:count],
        integrality=model.integral,
        bounds=(lower, upper),
        constraints=rows,
        options={"mip_rel_gap": 0},
    )
    if found.x is None:
        return np.inf if found.status == 2 else -np.inf, None
    return found.fun + weights @ model.offsets[:count], found.x


def random_problem(seed, patterns):
    rng = np.random.default_rng(seed)
    objective, limited, test = (random_formula(rng, LEAVES, patterns, depth) for depth in (3, 2, 1))
    goal = {"maximize" if seed % 2 else "minimize": [objective]}
    constraint = f"({limited}) {rng.choice(['<=', '>=', '=='])} {rng.integers(3) / 2}"
    active_if = {"spare": test} if seed % 3 == 0 else {}
    variables = {**MIXED, "spare": integer(-1, 1)} if active_if else MIXED
    if active_if:
        goal = {direction: [f"({objective}) + spare"] for direction in goal}
    return build(variables, **goal, subject_to=[constraint], active_if=active_if)


def assert_agrees_with_enumeration(problem, is_exact):
    model, designs = problem.algebra.linear_model(), all_designs(problem)
    weights = np.array([-1.0 if goal.maximize else 1.0 for goal in problem.schema.objectives])
    known = costs(problem, designs, weights)
    bound, point = solve(problem, model, weights)
    assert bound <= known.min() + 1e-4
    assert not (is_exact and model.has_terms.any())
    if point is not None and not model.has_terms.any():
        # Nothing beats the bound, so it is the optimum if its design attains it.
        assert_attained(problem, point[: designs.shape[1]], weights, bound)
    is_defined = np.isfinite(outputs(problem, designs)).all(axis=1)
    is_defined &= (np.abs(model.term_tangents(designs)[0]) < 1e9).all(axis=1)
    places = np.random.default_rng(0).permutation(np.flatnonzero(is_defined))
    for place in [*places[:2], *places[np.isfinite(known[places])][:2]]:
        if not problem.conditions or not model.has_terms.all():
            assert solve(problem, model, weights, designs[place])[0] == pytest.approx(
                known[place], rel=1e-6, abs=1e-4
            )


def assert_attained(problem, point, weights, bound):
    """Up to the solver's tolerance, within which a continuous value may pass a threshold."""
    is_continuous = np.array([variable.is_continuous for variable in problem.schema.variables])
    design = np.where(is_continuous, point, point.round(4))
    nearby = [design + shift * is_continuous for shift in (0, -2e-6, 2e-6)]
    nearby = np.array([*nearby, *(design.round(digits) for digits in (4, 5))])
    (objectives, constraints), (lower, upper) = problem.evaluate(nearby), limits(problem)
    is_valid = ((lower - 1e-4 <= constraints) & (constraints <= upper + 1e-4)).all(axis=1)
    is_valid &= np.isclose(problem.rested(nearby), nearby, atol=1e-5).all(axis=1)
    is_valid &= np.isfinite(objectives).all(axis=1)
    assert (objectives @ weights)[is_valid].min(initial=np.inf) <= bound + 2e-3


@pytest.mark.parametrize("seed", range(40))
def test_piecewise_linear_model_is_exact(seed):
    assert_agrees_with_enumeration(random_problem(seed, EXACT), is_exact=True)


@pytest.mark.parametrize("seed", range(40))
def test_model_with_curves_and_failures_loses_no_design(seed):
    assert_agrees_with_enumeration(random_problem(seed, EXACT + 2 * CURVED), is_exact=False)


@pytest.mark.parametrize("weights", [(1, 0), (0, -1), (1, -2)])
def test_whole_numbers_with_curved_objectives_are_solved_exactly(weights):
    problem = build(
        dict.fromkeys("abcdfg", integer(0, 60)),
        ["9*a + 4*b + b^2/8 + 3*c + 5*d + f^2/10 + 2*g"],
        ["2*a + 3*c + 6*sqrt(d) + 4*f + g"],
        ["a + b == 47", "c + d - b == 0", "3*f + 2*g - 5*a == 1"],
    )
    a, c, f = np.mgrid[:61.0, :61, :61].reshape(3, -1)
    designs = np.c_[a, 47 - a, c, 47 - a - c, f, (1 + 5 * a - 3 * f) // 2]
    designs = designs[((designs >= 0) & (designs <= 60)).all(axis=1)]
    model, weights = problem.algebra.linear_model(), np.array(weights, float)
    assert not model.has_terms.any()
    assert solve(problem, model, weights)[0] == pytest.approx(
        costs(problem, designs, weights).min()
    )


def test_three_of_twelve_has_one_binary_for_each_share_and_one_term():
    gains = [3.0, 4.6, 3.6, 5.2, 6.8, 5.8, 7.4, 8.9, 7.9, 9.6, 11.1, 10.1]
    risks = np.array([7.0, 7.3, 6.7, 8.7, 12.8, 15.6, 15.5, 15.2, 17.7, 21.8, 24.1, 23.7])
    names = [f"w{i}" for i in range(1, 13)]
    problem = build(
        dict.fromkeys(names, real(0, 1)),
        [f"sqrt({' + '.join(f'({r}*{w})^2' for r, w in zip(risks, names, strict=True))})"],
        [" + ".join(f"{g}*{w}" for g, w in zip(gains, names, strict=True))],
        [
            f"0.999 <= {' + '.join(names)} <= 1.001",
            " + ".join(f"({w} > 0)" for w in names) + "<= 3",
        ],
    )
    model = problem.algebra.linear_model()
    assert (model.integral.sum(), model.ties.shape) == (12, (12, 25))
    assert model.has_terms.tolist() == [True, False, False, False]
    assert (model.gains_by_falling.tolist(), model.gains_by_rising.tolist()) == ([True], [False])
    assert solve(problem, model, np.array([0, -1.0]))[0] == pytest.approx(-11.1 - 0.001 * 10.1)
    values, slopes = model.term_tangents(np.ones((1, 12)))
    assert values.item() == pytest.approx(np.linalg.norm(risks))
    np.testing.assert_allclose(slopes.ravel(), risks**2 / np.linalg.norm(risks))


XYZ = dict.fromkeys("xyz", real(-2, 3))


def test_convex_pieces_need_binaries_only_when_maximised():
    formula = "max(x, y, 1 - z) + abs(x - y) - min(x, z) + interp(z, [-2, 0, 3], [4, 0, 1])"
    assert not build(XYZ, minimize=[formula]).algebra.linear_model().integral.any()
    assert build(XYZ, maximize=[formula]).algebra.linear_model().integral.any()


def test_fixed_charge_has_the_textbook_formulation():
    problem = build(
        {"x": real(0, 9), "y": real(0, 9)}, ["if(x > 0, 5 + 2*x, 0) + if(y == 0, 0, 7 + y)"]
    )
    model = problem.algebra.linear_model()
    order = model.outputs.toarray()[0].argsort()
    assert model.outputs.toarray()[:, order].tolist() == [[1, 2, 5, 7]]
    assert sorted(model.ties.toarray()[:, order].tolist()) == [[0, 1, -9, 0], [1, 0, 0, -9]]


def test_small_value_in_a_wide_range_is_not_called_impossible():
    problem = build({"x": real(0, 1e6)}, ["x"], subject_to=["(x > 0) >= 1", "x <= 0.5"])
    assert solve(problem, problem.algebra.linear_model(), np.ones(1))[0] < 0.5


def test_test_of_a_stepped_variable_rounds_as_the_formula_does():
    problem = build(
        {"t": real(0, 1, step=0.1)}, maximize=["t * (3 * t <= 0.3) + floor(t / 0.1) * (t < 0.35)"]
    )
    assert_agrees_with_enumeration(problem, is_exact=True)


@pytest.mark.parametrize(
    ("formula", "best"), [("log(n) + x", 0), ("if(n > 0, 4 / n, -1) + x", -1), ("0 / n + n + x", 1)]
)
def test_level_is_excluded_only_if_the_design_fails_there(formula, best):
    problem = build({"n": integer(0, 4), "x": real(0, 1)}, [formula])
    assert solve(problem, problem.algebra.linear_model(), np.ones(1))[0] == pytest.approx(best)


@pytest.mark.parametrize(
    ("formula", "count"),
    [
        ("x^2 + exp(y - z) + 3 * z^4", 3),
        ("2 * x^2 - x * x + y^2", 2),
        ("x^2 + y^2 - x * y + z", 1),
        ("[x, y, z] @ [[2, 1, 0], [1, 2, 0], [0, 0, 1]] @ [x, y, z]", 1),
        ("[x, y, z] @ [x, y, z]", 3),
        ("sqrt(x^2 + y^2) + z^2", 1),
        ("max(x^2, y^2) + abs(z)", 2),
    ],
)
def test_terms_are_apart_unless_some_are_coupled(formula, count):
    problem = build(XYZ, [formula, "x + abs(y)"])
    model = problem.algebra.linear_model()
    assert len(model.term_columns) == count
    assert model.has_terms.tolist() == [True, False]
    assert_agrees_with_enumeration(problem, is_exact=False)


def test_tables_past_their_allowance_become_terms():
    model = build({"n": (integer(0, 99), 40)}, ["sum(n^2)", "sum(n > 0)"]).algebra.linear_model()
    assert (len(model.term_columns), len(model.lower)) == (10, 40 + 3000 + 10 + 40)
    assert model.has_terms.tolist() == [True, False]


@pytest.mark.parametrize("formula", ["x / 49 >= 1", "floor(x / 49)", "(a + b) / 49 >= 2"])
def test_rounding_does_not_hide_a_test_that_holds_only_at_a_bound(formula):
    problem = build(
        {"x": real(0, 49), "a": integer(0, 49), "b": integer(0, 49)}, maximize=[formula]
    )
    assert solve(problem, problem.algebra.linear_model(), -np.ones(1))[0] == pytest.approx(-1)


@pytest.mark.parametrize(
    ("domain", "formula"),
    [
        (ordinal(1e-9, 2e-9), "1e9 * x"),
        (real(0, 1e12), "abs(x / 1e11 - 3)"),
        (real(0, 1), "1e20 * x"),
        (real(50, 60), "exp(x)"),
    ],
)
def test_numbers_beyond_a_solver_give_no_model(domain, formula):
    assert build({"x": domain}, [formula]).algebra.linear_model() is None


def model_and_peak_memory(problem):
    build(XYZ, ["x"]).algebra.linear_model()  # Its imports are not to be counted.
    tracemalloc.start()
    model, (_, peak) = problem.algebra.linear_model(), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return model, peak


def test_long_tour_is_declined_before_anything_is_built():
    length = "sum(reshape(arange(40000), 200, 200)[tour, roll(tour, -1)])"
    model, peak = model_and_peak_memory(build({"tour": 200}, [length]))
    assert model is None
    assert peak < 1e5


def test_vast_formula_is_one_term_beside_exact_constraints():
    spread = "sum(abs(reshape(x, 500, 1) - x))"
    problem = build({"x": (real(0, 1), 500)}, [spread], subject_to=["sum(x) >= 501"])
    model, peak = model_and_peak_memory(problem)
    assert (model.has_terms.tolist(), len(model.term_columns)) == ([True, False], 1)
    assert solve(problem, model, np.zeros(1))[0] == np.inf
    assert peak < 2e6
