"""Parses and words a filter, such as "cut != Fair" or "table < 60"."""

import re

from bcemo_formats.names import quoted
from bcemo_formats.spreadsheets.cells.words import split_list
from bcemo_formats.spreadsheets.contract import Condition, Option, TableError

OPERATORS = ("=", "!=", "<", "<=", ">", ">=", "contains")

_SYNONYMS = {"==": "=", "<>": "!=", "\u2260": "!=", "\u2264": "<=", "\u2265": ">="}
# A column whose name holds an operator is put in quotes.
_COLUMN = r"""\s*(?:"(?P<quoted>[^"]+)"|(?P<column>.+?))\s*"""
_CONDITION = re.compile(
    _COLUMN + r"(?P<operator>[=!<>]=|<>|[=<>\u2260\u2264\u2265]|(?<=\s)contains\b)(?P<value>.*)",
    re.S | re.I,
)
_IN_QUOTES = re.compile(r"""(["'])((?:(?!\1).)*)\1""", re.S)


def as_condition(given: str | Condition) -> Condition:
    condition = given if isinstance(given, Condition) else _parsed(given)
    operator = _SYNONYMS.get(condition.operator, condition.operator.lower())
    count = len(condition.values)
    if operator not in OPERATORS or not count or (count > 1 and operator not in ("=", "!=")):
        raise _malformed(described(condition))
    return condition._replace(operator=operator)


def alternatives(condition: Condition, is_whole: bool) -> list[str]:
    """The values of "cut = Ideal,Premium", unless `is_whole` says that the column has just that."""
    values = condition.values
    return list(values) if is_whole or len(values) > 1 else split_list(values[0]) or [""]


def described(condition: Condition) -> str:
    values = ", ".join(value or '""' for value in condition.values)
    return f"{condition.column} {condition.operator} {values}"


def _parsed(text: str) -> Condition:
    parts = _CONDITION.fullmatch(text)
    if not parts or not (value := parts["value"].strip()) or value[0] in "=<>":
        raise _malformed(text)
    in_quotes = _IN_QUOTES.fullmatch(value)
    column = parts["quoted"] or parts["column"]
    return Condition(column, parts["operator"], [in_quotes[2] if in_quotes else value])


def _malformed(text: str) -> TableError:
    return TableError(
        lambda name: (
            f"{name(Option.WHERE)} takes a column, one of {' '.join(OPERATORS)} and a value, "
            f'as in "price < 500", and not {quoted(text)}'
        ),
        Option.WHERE,
    )
