"""Advice for a function that the language lacks."""

import math

import numpy as np

from bcemo_server.errors import suggestion
from bcemo_server.problems.formula.language.functions import FUNCTIONS

# What people bring from NumPy or a spreadsheet, and how it is said here.
_WAYS = {
    "sumproduct matmul mmult": "write a @ b",
    "average": "use mean",
    "count countif count_nonzero": "write sum(x > 0)",
    "sumif sumifs": "write sum(x * (x > 0))",
    "norm": "write sqrt(sum(x^2))",
    "sort sorted argsort": "a permutation variable can hold an order",
    "choose index lookup vlookup xlookup take": "index a list, as in [10, 20, 30][k]",
    "ifs": "put one if inside another",
    "square": "write x^2",
    "power": "write x^y",
    "log1p": "write log(1 + x)",
    "amax fmax": "use max",
    "amin fmin": "use min",
    "fabs absolute": "use abs",
    "product": "use prod",
    "range": "use arange",
    "around rint": "use round",
    "roundup ceiling": "ceil rounds towards plus infinity",
    "rounddown int trunc": "floor rounds towards minus infinity",
    "mround": "write step * round(x / step)",
    "stdev": "std is that of a whole population",
    **{f"arc{name[1:]}": f"use {name}" for name in ("asin", "acos", "atan", "atan2")},
}
_WAY_BY_NAME = {name: way for names, way in _WAYS.items() for name in names.split()}


def advice_on_function(name: str) -> str:
    """The ending of an error. Another library's function is no typo, whatever it looks like."""
    name = name.lower()
    if name in _WAY_BY_NAME:
        return f"; {_WAY_BY_NAME[name]}"
    is_real = name in vars(np) or name in vars(math)
    guess = "" if is_real else suggestion(name, FUNCTIONS)
    return guess or f"; the functions are {', '.join(sorted(FUNCTIONS))}"
