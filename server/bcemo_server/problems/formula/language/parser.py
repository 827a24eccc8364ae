"""Turns a formula's tokens into a term, by precedence climbing."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from bcemo_server.errors import quoted, suggestion
from bcemo_server.problems.formula.language import arrays, choices, operators
from bcemo_server.problems.formula.language.builder import Builder
from bcemo_server.problems.formula.language.functions import FUNCTIONS, called
from bcemo_server.problems.formula.language.indexing import Index, indexed
from bcemo_server.problems.formula.language.lacking import advice_on_function
from bcemo_server.problems.formula.language.operators import (
    COMPARISON,
    NOT,
    OR,
    POWER,
    PRECEDENCE,
    SIGN,
)
from bcemo_server.problems.formula.language.terms import MisuseError, Term, constant
from bcemo_server.problems.formula.language.tokens import Cursor, Token
from bcemo_server.problems.formula.operations import CONSTANTS

MAX_DEPTH = 200  # Of nesting, at three calls a level, which stays within Python's recursion limit.
_TAKING_TUPLES = ("reshape", "transpose")  # Elsewhere (1,5) is more likely a decimal comma.

Result = TypeVar("Result")


class Parser:
    def __init__(
        self, tokens: Sequence[Token], scope: Mapping[str, Term], builder: Builder, chains: bool
    ) -> None:
        """`chains` allows a <= x <= b."""
        self._tokens = Cursor(tokens)
        self._scope = scope
        self._builder = builder
        self._allows_chains = chains
        self._function = ""  # The innermost whose arguments are being read.
        self._depth = 0

    def formula(self) -> Term:
        term = self._expression(OR)
        if self._tokens.next.kind != "end":
            raise self._tokens.unexpected("an operator")
        return term

    def _expression(self, min_precedence: int) -> Term:
        """Reads operands joined by operators of `min_precedence` or higher."""
        tokens, previous = self._tokens, None
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise tokens.next.error(f"nested more than {MAX_DEPTH} deep", "; use definitions")
        start, term = tokens.next, self._operand(min_precedence)
        while tokens.next.text in ("[", ".T"):
            term = self._subscripted(term)
        if term.choices and min_precedence <= COMPARISON and choices.starts_test(tokens):
            term = self._at(start, choices.read_test, tokens, term, term.source)
        while (precedence := PRECEDENCE.get(tokens.next.text, -1)) >= min_precedence:
            operator, is_chain = tokens.take(), precedence == previous == COMPARISON
            if is_chain and not self._allows_chains:
                raise operator.error("chained comparison", "; write a < b and b < c")
            # A power groups to the right, and its exponent may have a sign.
            right = self._expression(SIGN if precedence == POWER else precedence + 1)
            combine = operators.chained if is_chain else operators.binary
            term, previous = self._at(operator, combine, operator.text, term, right), precedence
        self._depth -= 1
        return term

    def _operand(self, min_precedence: int) -> Term:
        tokens, token = self._tokens, self._tokens.next
        if token.kind == "name" or token.text == "if":
            tokens.take()
            return self._call(token) if tokens.accept("(") else self._name(token)
        if token.kind == "number":
            if math.isinf(value := float(tokens.take().text)):
                raise token.error(f"the number {quoted(token.text)} is too large")
            return Term(constant(value))
        if token.text in ("(", "["):
            return self._bracketed(tokens.take())
        if token.text in ("+", "-") or (token.text == "not" and min_precedence <= NOT):
            operand = self._expression(NOT if tokens.take().text == "not" else SIGN)
            return self._at(token, operators.unary, token.text, operand)
        raise tokens.unexpected("a number, a name or a bracket")

    def _bracketed(self, opening: Token) -> Term:
        tokens, closing = self._tokens, "]" if opening.text == "[" else ")"
        items, is_list = [self._expression(OR)], closing == "]"
        while (is_list or self._function in _TAKING_TUPLES) and tokens.accept(","):
            is_list = True
            if tokens.next.text == closing:
                break
            items.append(self._expression(OR))
        tokens.expect(closing)
        return self._at(opening, arrays.listed, items) if is_list else items[0]

    def _name(self, name: Token) -> Term:
        if name.text in self._scope:
            return self._scope[name.text]
        if name.text in CONSTANTS:
            return Term(constant(CONSTANTS[name.text]))
        if name.text in FUNCTIONS:
            raise name.error(f"the function {quoted(name.text)} needs brackets")
        advice = suggestion(name.text, [*CONSTANTS, *self._scope])
        raise name.error(f"unknown name {quoted(name.text)}", advice)

    def _call(self, name: Token) -> Term:
        if name.text.lower() not in FUNCTIONS:
            advice = "; use * to multiply, or [ ] to index" if name.text in self._scope else ""
            advice = advice or advice_on_function(name.text)
            raise name.error(f"unknown function {quoted(name.text)}", advice)
        outer, self._function = self._function, name.text.lower()
        arguments, axis = [self._expression(OR)], None
        while axis is None and self._tokens.accept(","):
            if self._tokens.accept("axis="):
                axis = self._expression(OR)
            else:
                arguments.append(self._expression(OR))
        self._tokens.expect(")")
        self._function = outer
        return self._at(name, called, name.text, arguments, axis)

    def _subscripted(self, array: Term) -> Term:
        if (token := self._tokens.take()).text == ".T":
            return self._at(token, arrays.transpose, array)
        outer, self._function = self._function, ""
        indices = [self._index()]
        while self._tokens.accept(","):
            indices.append(self._index())
        self._tokens.expect("]")
        self._function = outer
        return self._at(token, indexed, array, indices)

    def _index(self) -> Index:
        tokens, start = self._tokens, self._tokens.next
        if "None" not in self._scope and tokens.accept("None"):
            return None
        parts = [None if start.text == ":" else self._expression(OR)]
        while len(parts) < 3 and tokens.accept(":"):
            parts.append(None if tokens.next.text in (":", ",", "]") else self._expression(OR))
        return parts[0] if len(parts) == 1 else self._at(start, _slice, parts)

    def _at(self, token: Token, build: Callable[..., Result], *arguments: Any) -> Result:
        try:
            return build(self._builder, *arguments)
        except MisuseError as error:
            raise token.error(*error.args) from None


def _slice(_: Builder, parts: Sequence[Term | None]) -> slice:
    numbers = [part and part.whole_number("each part of a slice") for part in parts]
    if numbers[2:] == [0]:
        raise MisuseError("the step of a slice cannot be 0")
    return slice(*numbers)
