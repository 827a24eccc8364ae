import re
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bcemo_server.errors import RefusalError
from bcemo_server.problems.formula.evaluation import Program
from tests.problems.formulas import (
    DATA,
    DESIGNS,
    NAMED_DESIGNS,
    array_problem,
    built,
    formula,
    real,
    shown_values,
)


def in_numpy(text):
    """The formula's value for each design, with NumPy's own functions."""
    names = {name: getattr(np, name) for name in re.findall(r"(\w+)\(", text) if name != "len"}
    names |= DATA | {"array": np.array}
    text = re.sub(r"(?<![\w\])T])\[((?:[^][]|\[[^][]*\])*)\]", r"array([\1])", text)
    return [
        eval(text, names | design | {"m": design["v"].reshape(2, 3)}) for design in NAMED_DESIGNS
    ]


def check(text, expected):
    problem = array_problem(constraints=[{"formula": text, "upper": 0}])
    assert problem.outputs[1].shape == np.shape(expected[0])
    flat = np.reshape(expected, (len(DESIGNS), -1))
    np.testing.assert_allclose(problem.evaluate(DESIGNS)[1], flat, atol=1e-9)
    np.testing.assert_allclose(problem.evaluate(DESIGNS[:1])[1], flat[:1], atol=1e-9)
    assert problem.evaluate(DESIGNS[:0])[1].shape == (0, flat.shape[1])


@pytest.mark.parametrize(
    "text",
    [
        *("price[metal] * x", "sum(km[tour, roll(tour, -1)])", "km @ w", "w @ km @ w", "m @ m.T"),
        *("sum(w > 0)", "cost[arange(3), who]", "km[tour[:, None], tour]", "km[i]", "m[:, i]"),
        *("cube[i, :, picks]", "cube[:, i, picks]", "cube[0, :, tour]", "cube[None, i, None, 1]"),
        *("w[tour][::-1]", "v[5:0:-2]", "w[(i + 2) % 3]", "w[price > 0]", "cube[cost > 0]"),
        *("reshape(v, (3, -1))", "reshape(v, [2, 3])", "reshape(m, -1)", "reshape(x, (1,))"),
        *("transpose(cube, (2, 0, 1))", "roll(m, 1)", "roll(m, -4, 1)", "roll(m, 1, axis=0)"),
        *("[[x, 1], [w[0], x * x]]", "[w, price]", "arange(1, 8, 3)", "arange(3, 0, -1)", "len(m)"),
        *("sum(w[None, i])", "km[None, tour].T", "w[i, None]", "w[2 + tour - 3]"),
        *("std(m, axis=1)", "var(w)", "mean(m, 0)", "diff(m)", "diff(m, axis=0)", "dot(w, price)"),
        *("interp(m, [-1, 0, 2], price)", "append(0, tour + 1)", "clip(m, -1, abs(price))"),
        *("who[0] == who[1:]", "who != roll(who, 1)", "where(w > 0, m, x)", "any(m, axis=1)"),
    ],
)
def test_formula_means_what_it_does_in_numpy(text):
    check(text, in_numpy(text))


SLICES = [":", "1:", "::-1", ":-1", "::2", "None"]
INDEX = st.sampled_from([*SLICES, "0", "-1", "1", "i", "picks", "picks[:, None]", "picks[::-1]"])
AXIS = st.sampled_from(["", ", axis=0", ", axis=-1", ", axis=1"])
# Empty arrays, stacks of matrices, and reductions of one number.
ONLY_IN_NUMPY = r"no elements|one or two axes|shape \(\) has no axis|or an array"


def _grown(inner):
    def of(pattern, *parts):
        return st.tuples(*parts).map(lambda chosen: pattern.format(*chosen))

    return st.one_of(
        of("({} {} {})", inner, st.sampled_from("+-*@"), inner),
        of("(1.0 * ({} {} {}))", inner, st.sampled_from(["<", ">=", "=="]), inner),
        of("{}({}, {})", st.sampled_from(["minimum", "maximum"]), inner, inner),
        of("{}[{}]", inner, st.lists(INDEX, min_size=1, max_size=3).map(", ".join)),
        of("{}({}{})", st.sampled_from(["sum", "cumsum", "min", "max"]), inner, AXIS),
        of("prod(sign({}){})", inner, AXIS),
        of("(1.0 * {}({}{}))", st.sampled_from(["any", "all"]), inner, AXIS),
        of("roll({}, {}{})", inner, st.integers(-4, 4), AXIS),
        of("reshape({}, {})", inner, st.sampled_from(["-1", "(3, -1)", "(-1, 1, 2)"])),
        of("{}.T", inner),
    )


@settings(max_examples=400)
@given(st.recursive(st.sampled_from(["w", "m", "m", *DATA, "cube", "v"]), _grown, max_leaves=4))
def test_random_formula_agrees_with_numpy_or_both_refuse_it(text):
    try:
        expected = in_numpy(text)
    except (ValueError, IndexError, TypeError):
        with pytest.raises(RefusalError):
            array_problem(text)
        return
    try:
        check(text, expected)
    except RefusalError as refusal:
        if not re.search(ONLY_IN_NUMPY, refusal.message):
            raise


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("max(w, 0)", "maximum(w, 0)"),
        ("min(m, 5, w)", "minimum(minimum(m, 5), w)"),
        ("reshape(v, 3, 2)", "reshape(v, (3, 2))"),
        ("roll(who, 1) == 'bob'", "roll(who, 1) == 1"),
        ("who[tour] not in ('bob')", "who[tour] == 0"),
        ("who[:, None] == ['bob', 'ann']", "who[:, None] == [1, 0]"),
        ("price[[who[2], who[0]]]", "price[who[::-2]]"),
    ],
)
def test_formula_beyond_numpy_has_its_documented_meaning(text, same):
    check(text, in_numpy(same))


@pytest.mark.parametrize(
    "text", ["price[abs(i) + 5]", "price[x / 7 + 0.01]", "who[2 * i - 9] == 'ann'"]
)
def test_computed_index_that_names_no_element_fails_the_design(text):
    assert np.isnan(array_problem(objective=text).evaluate(DESIGNS)[0]).all()


def test_names_of_functions_are_free_for_variables_and_definitions():
    problem = built(formula([real("sum"), real("None")], "mean * sum([sum, None])", mean="sum + 1"))
    assert problem.evaluate(np.array([[2.0, 5.0]]))[0].item() == 21


def test_shown_definition_is_reported_but_not_computed_by_the_search():
    problem = array_problem("cumsum(m, axis=1)", objective="x")
    assert [d.name for d in problem.schema.definitions][2:4] == ["shown[0, 2]", "shown[1, 0]"]
    expected = np.reshape(in_numpy("cumsum(m, axis=1)"), (-1, 6))
    np.testing.assert_array_equal(shown_values(problem, DESIGNS), expected)
    assert len(Program(problem.outputs).nodes) == 1


def test_designs_give_the_same_values_in_blocks_as_alone():
    problem = built(formula([real("w", count=600)], "sum(abs(w[:, None] - w))"))
    designs = np.random.default_rng(0).random((7, 600))
    expected = [np.abs(w[:, None] - w).sum() for w in designs]
    np.testing.assert_allclose(problem.evaluate(designs)[0][:, 0], expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sum(w * v)", "shapes (3,) and (6,) do not match at column 7"),
        ("sum(km @ m)", "shapes (3, 3) and (2, 3) have no matrix product at column 8"),
        ("w * price", "must be a single number, but has shape (3,); use sum"),
        ("w[3]", "index 3 is outside axis 0 of shape (3,) at column 2"),
        ("w[0.5]", "must be a whole number"),
        ("w[0, 0]", "2 indices are too many for shape (3,)"),
        ("x[0]", "a single number cannot be indexed"),
        ("price[x]", '"x" is not whole, so cannot index axis 0 of shape (3,)'),
        ("cost[0, metal]", '"metal" has 3 choices, which do not all fit axis 1 of shape (3, 2)'),
        ("sum(m[roll(tour, 1)])", '"tour" has values from 0 to 2, which do not all fit'),
        ("sum(w[tour + 1])", '"tour" +1 has values from 1 to 3'),
        ("sum(w[w > 0])", "multiply by it instead"),
        ("sum(w[:i])", "cannot depend on a variable"),
        ("sum(w[::0])", "cannot be 0"),
        ("sum(w[2:1])", "has no elements"),
        ("sum(max(m, 0))", "write max(a, axis=0), or maximum(a, 0)"),
        ("sum(m, axis=2)", "shape (2, 3) has no axis 2"),
        ("sum(m, keepdims=1)", "only axis= is named"),
        ("sum(x, x, x)", "as in sum([a, b])"),
        ("sum(reshape(v, 4, -1))", "shape (6,) cannot be reshaped to (4, -1)"),
        ("sum([w, v])", "both shapes (3,) and (6,)"),
        ("interp(x, price, price)", "rising xs"),
        ("sum(who)", '"who" is categorical'),
        ("who[0]", '"who" is categorical'),
        ("sum([metal, 1])", '"metal" is categorical'),
        ("sum(who < who)", '"who" is categorical'),
        ("sum(who == picks)", '"who" is categorical'),
        ("sum(who == metal)", "need the same choices"),
        ("w[" * 5000 + "0", "nested more than"),
        ("[" * 5000 + "0", "nested more than"),
    ],
    ids=lambda case: case[:30],
)
def test_wrong_shape_or_index_is_refused_with_its_place(text, message):
    with pytest.raises(RefusalError, match=re.escape(message)) as refusal:
        array_problem(objective=text)
    assert refusal.value.field == "problem.formula.objectives[0].formula"


@pytest.mark.parametrize(
    "text",
    [
        "arange(1e12)",
        "arange(1e5)[:, None] * arange(1e5)",
        "arange(1e5)[:, None] @ arange(1e5)[None]",
        "km[0 * arange(1e5)[:, None], 0 * arange(1e5)]",
        "km[i * arange(1e5)[:, None], i * arange(1e5)]",
        "x" + "[None]" * 9,
        "x + arange(1e5)" + " + x" * 400,
    ],
    ids=lambda case: case[:30],
)
def test_huge_array_is_refused_before_it_is_made(text):
    tracemalloc.start()
    try:
        with pytest.raises(RefusalError) as refusal:
            array_problem(objective=f"sum({text})")
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()
    assert refusal.value.reason == "LIMIT_EXCEEDED"
