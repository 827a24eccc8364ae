"""Splits a formula into tokens."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from bcemo_server.errors import RefusalError, invalid, quoted

KEYWORDS = frozenset({"and", "or", "not", "in", "if"})
NAME = re.compile(r"[^\W\d]\w*")

_TOKEN = re.compile(
    rf"""
      (?P<number> (?:[0-9]+\.?[0-9]*|\.[0-9]+) (?:[eE][+-]?[0-9]+)? )
    | (?P<name> {NAME.pattern} )
    | (?P<text> "[^"]*" | '[^']*' )
    | (?P<symbol> \*\* | [<>=!]= | \.T\b | [-+*/%^<>(),@:\[\]] )
    | (?P<unexpected> \S )
    """,
    re.VERBOSE,
)
# What people type or paste, and what the language has instead.
_REPLACEMENTS = {
    "=": "==",
    "&": "and",
    "|": "or",
    "!": "not",
    "?": "if(test, then, otherwise)",
    ";": "a comma",
    "\N{MINUS SIGN}": "-",
    "\N{EN DASH}": "-",
    "\N{MULTIPLICATION SIGN}": "*",
    "\N{MIDDLE DOT}": "*",
    "\N{LESS-THAN OR EQUAL TO}": "<=",
    "\N{GREATER-THAN OR EQUAL TO}": ">=",
    "\N{NOT EQUAL TO}": "!=",
    ".": "a function, as in sum(x)",
    "\N{LEFT DOUBLE QUOTATION MARK}": "straight quotes",
}


class Token(NamedTuple):
    kind: str  # number, name, text, symbol (keywords and `axis=` too) or end
    text: str
    column: int

    def error(
        self, complaint: str, advice: str = "", reason: str = "INVALID_FORMULA"
    ) -> RefusalError:
        return invalid("", f"{complaint} at column {self.column}{advice}", reason)


def tokenize(formula: str) -> list[Token]:
    tokens: list[Token] = []
    for match in _TOKEN.finditer(formula):
        text = match.group()
        token = Token(
            "symbol" if text in KEYWORDS else str(match.lastgroup), text, match.start() + 1
        )
        if text in ('"', "'"):
            raise token.error("unclosed quote")
        if text == "for" and tokens and (tokens[-1].kind != "symbol" or tokens[-1].text in ")]"):
            raise token.error("there are no loops", "; work on whole arrays, as in sum(price * x)")
        if text == "=" and len(tokens) > 1 and tokens[-2].text == ",":
            token = _keyword_argument(tokens, token)
        if token.kind == "unexpected":
            advice = f"; use {_REPLACEMENTS[text]}" if text in _REPLACEMENTS else ""
            raise token.error(f"unexpected character {quoted(text)}", advice)
        tokens.append(token)
    return [*tokens, Token("end", "", len(formula) + 1)]


def names_used(tokens: Sequence[Token]) -> list[str]:
    """Without those of the functions that are called."""
    return [one.text for one, after in pairwise(tokens) if one.kind == "name" and after.text != "("]


def _keyword_argument(tokens: list[Token], equals: Token) -> Token:
    """Takes `axis` off the end of `tokens`, and makes one token of it and its equals sign."""
    if tokens[-1].text == "axis":
        return Token("symbol", "axis=", tokens.pop().column)
    raise equals.error('unexpected character "="', "; use == to compare; only axis= is named")


class Cursor:
    """A place in a formula's tokens."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self._remaining = list(reversed(tokens))
        self.next, self._previous = self._remaining.pop(), ""

    def ahead(self, count: int) -> Token:
        """The token that is this many after the next, or else the last."""
        return [self.next, *reversed(self._remaining[-count:])][-1]

    def take(self) -> Token:
        token, self.next = self.next, self._remaining.pop()
        self._previous = token.text
        return token

    def accept(self, symbol: str) -> bool:
        if found := self.next.text == symbol:
            self.take()
        return found

    def expect(self, symbol: str) -> None:
        if not self.accept(symbol):
            raise self.unexpected(quoted(symbol))

    def unexpected(self, wanted: str) -> RefusalError:
        token = self.next
        found = "the end" if token.kind == "end" else quoted(token.text)
        advice = {
            "if": "; write if(test, then, otherwise)",
            ",": "; decimals take a point, and thousands no separator",
        }.get(token.text, "")
        if token.kind == "text":
            advice = "; text only names a choice, and an index is a number from 0"
        elif self._previous == "%":
            advice = "; % is the remainder, so write 5% as 0.05"
        return token.error(f"expected {wanted} but found {found}", advice)
