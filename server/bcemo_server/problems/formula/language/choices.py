"""Reads the tests of a categorical variable against choices in quotes."""

import numpy as np

from bcemo_server.errors import hint, quoted
from bcemo_server.problems.formula.language import operators
from bcemo_server.problems.formula.language.builder import Builder
from bcemo_server.problems.formula.language.operators import COMPARISON, PRECEDENCE
from bcemo_server.problems.formula.language.terms import Source, Term, constant
from bcemo_server.problems.formula.language.tokens import Cursor


def starts_test(tokens: Cursor) -> bool:
    """Whether what follows a categorical variable is a test against choices, or is meant as one."""
    if tokens.next.text in ("==", "!="):
        after = tokens.ahead(2 if tokens.ahead(1).text == "[" else 1)
        return after.kind != "name" and after.text != "("
    return tokens.next.text in ("in", "not")


def read_test(builder: Builder, tokens: Cursor, categorical: Term, source: Source) -> Term:
    operator = tokens.take().text
    if operator == "not":
        tokens.expect("in")
    if operator in ("in", "not"):
        test = operators.among(builder, categorical, _several(tokens, source), operator == "not")
    elif tokens.next.text == "[":
        choices = Term(constant(np.array(_several(tokens, source))), source)
        test = operators.binary(builder, operator, categorical, choices)
    else:
        test = operators.among(builder, categorical, [_one(tokens, source)], operator == "!=")
    if PRECEDENCE.get(tokens.next.text, -1) >= COMPARISON:
        categorical.number()  # The choice would be a number in this, which is refused.
    return test


def _several(tokens: Cursor, source: Source) -> list[int]:
    if not (is_list := tokens.accept("[")):
        tokens.expect("(")
    choices = [_one(tokens, source)]
    while tokens.accept(","):
        choices.append(_one(tokens, source))
    tokens.expect("]" if is_list else ")")
    return choices


def _one(tokens: Cursor, source: Source) -> int:
    if tokens.next.kind != "text":
        raise tokens.unexpected(f"a choice of {quoted(source.name)} in quotes")
    token = tokens.take()
    if (choice := token.text[1:-1]) not in source.choices:
        complaint = f"{quoted(source.name)} has no choice {quoted(choice)}"
        raise token.error(complaint, hint(choice, source.choices))
    return source.choices[choice]
