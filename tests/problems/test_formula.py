import contextlib
import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bcemo_server.errors import RefusalError
from bcemo_server.problems.formula import Definition, FormulaSpec
from bcemo_server.problems.schema import Constraint, Objective, ProblemSchema, Variable

VARIABLES = (
    Variable("x", "real", -9, 9),
    Variable("thickness", "real", -9, 9),
    Variable("metal", "categorical", 0, 2, choices=("steel", "cast iron", "tin")),
)


def build(text, constraints=(), **definitions):
    schema = ProblemSchema(VARIABLES, (Objective("f", False, formula=text),), constraints)
    return FormulaSpec(schema, tuple(Definition(*item) for item in definitions.items())).build()


def value(text, **definitions):
    designs = np.array([[3.0, 0.5, 1.0]])
    designs.flags.writeable = False
    return build(text, **definitions).evaluate(designs)[0].item()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x^2", 9),
        ("-x^2", -9),
        ("x**-1", 1 / 3),
        ("2^3^2", 512),
        ("2^-x*4", 0.5),
        ("x - 1 - 1", 1),
        ("12 / x / 2", 2),
        ("1 + 2 * x % 4", 3),
        ("+.5e1 - -2.", 7),
        ("sqrt(x + 1) * ln(e) + log10(100) + SIN(pi / 2)", 5),
        ("min(x, 2, 7) + max(x, 2) + hypot(x, 4) + clip(x, 0, 1)", 11),
        ("round(2.5) + round(-0.5) + round(0.49999999999999994)", 2),
        ("if(x > 2 and not thickness >= 1, 10, 20)", 10),
        ("x < 1 or x == 3 and x != 3", 0),
        ("(x > 1) + (x > 2)", 2),
        ("if(x < 0, log(-x), 1)", 1),
        ("x < 0 and log(-x) > 1", 0),
        ("if(metal == 'cast iron', 1, 2) + 10 * (metal != \"tin\")", 11),
        ("(metal in ('steel', 'cast iron')) - (metal not in ('cast iron'))", 1),
        ("x\n  + 1", 4),
        ("+".join(["x"] * 2000), 6000),
        ("(" * 150 + "x" + ")" * 150, 3),
    ],
    ids=lambda case: str(case)[:40],
)
def test_formula_has_its_usual_meaning(text, expected):
    assert value(text) == pytest.approx(expected)


@pytest.mark.parametrize(
    "text", ["log(-x)", "1/(x - 3)", "9**9**9", "if(log(-x) > 0, 1, 2)", "min(sqrt(-x), 1)"]
)
def test_undefined_value_is_never_hidden(text):
    assert not math.isfinite(value(text))


def test_definitions_and_objectives_are_usable_in_any_order():
    problem = build("a + 1", (Constraint("c", None, 1, "f * 2"),), a="b * 2", b="x")
    objectives, constraints = problem.evaluate(np.array([[3.0, 0, 0], [1.0, 0, 0]]))
    assert (objectives.tolist(), constraints.tolist()) == ([[7], [3]], [[14], [6]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("choose(1, 2, 3)", "; index a list, as in"),
        ("argmax([1, 2])", "; the functions are abs, acos"),
        ("sqr(2)", 'did you mean "sqrt"?'),
        ("smu([1, 2])", 'did you mean "sum"?'),
        ("1 + thicknes", 'unknown name "thicknes" at column 5; did you mean "thickness"?'),
        ('__import__("os")', 'unknown function "__import__"'),
        ("x.real", 'unexpected character "."'),
        ("2x", 'expected an operator but found "x" at column 2'),
        ("x(1 + x)", "use * to multiply"),
        ("sum(x[i] for i in range(3))", "there are no loops"),
        ("x * 5%", "write 5% as 0.05"),
        ("sumproduct(x, x)", "write a @ b"),
        ("1,5 * x", "decimals take a point"),
        ("(x + 1", 'expected ")" but found the end'),
        ("x = 1", "use =="),
        ("0 < x < 1", "chained comparison"),
        ("1 if x else 2", "write if(test, then, otherwise)"),
        ("min(x)", "takes 2 or more"),
        ("sqrt(x, x)", "takes 1"),
        ("metal + 1", '"metal" is categorical'),
        ("2 * metal == 'tin'", '"metal" is categorical'),
        ("metal == 'tin' * 2", '"metal" is categorical'),
        ("metal == 'Steel'", 'did you mean "steel"?'),
        ("metal == 1", "in quotes"),
        ("1e999", "too large"),
        ("f + 1", "depends on itself"),
        ("(" * 5000 + "x", "nested more than"),
        ("-" * 5000 + "x", "nested more than"),
        ("abs(" * 5000 + "x", "nested more than"),
    ],
    ids=lambda case: case[:30],
)
def test_bad_formula_is_refused_with_its_cause(text, message):
    with pytest.raises(RefusalError, match=re.escape(message)) as refusal:
        build(text)
    assert refusal.value.field == "objectives[0].formula"


ARITHMETIC = st.recursive(
    st.sampled_from(["x", "thickness", "2.0", "0.25"]),
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from(["+", "-", "*", "/", "**"]), inner).map(" ".join),
        inner.map("({})".format),
        inner.map("-{}".format),
    ),
    max_leaves=8,
)


@given(ARITHMETIC)
def test_arithmetic_agrees_with_python(text):
    with contextlib.suppress(ArithmeticError):
        expected = eval(text, {"x": 3.0, "thickness": 0.5})
        if isinstance(expected, float):
            assert value(text) == pytest.approx(expected, nan_ok=True)


WORDS = [*'x1(),+-^<f"é²', "metal", "'tin'", "1e3", "==", "in", "not", "and", "if", "min", "clip"]


@given(st.one_of(st.text(), st.lists(st.sampled_from(WORDS)).map(" ".join)))
def test_any_text_gives_a_number_or_a_refusal(text):
    with contextlib.suppress(RefusalError):
        assert isinstance(value(text), float)
