"""pymoo's g1 to g24 (CEC 2006) as formula problems, traced from pymoo's own functions."""

import functools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from pymoo.problems import get_problem

from benchmarks.models.writing import document, names, real, total

NAMES = [f"g{number}" for number in range(1, 25)]
# Tracing cannot follow a branch, so the two formulas that have one are written out.
_WRITTEN = {
    ("g12", "g_1"): total(f"(x_{i} - clip(round(x_{i}), 1, 9))^2" for i in "123") + " - 0.0625",
    ("g17", "f_1"): "if(x_1 < 300, 30, 31)*x_1 + if(x_2 < 100, 28, if(x_2 < 200, 29, 30))*x_2",
}


def _operation(template: str) -> Callable[..., "_Symbol"]:
    def apply(*arguments: Any) -> "_Symbol":
        if any(isinstance(argument, np.ndarray) for argument in arguments):
            return NotImplemented
        return _Symbol(template, *arguments)

    return apply


class _Symbol:
    """Records arithmetic. NumPy calls these methods on each element of an array of objects."""

    def __init__(self, template: str, *arguments: Any) -> None:
        self.template = template
        self.arguments = [a if isinstance(a, _Symbol) else _number(a) for a in arguments]

    __add__, __radd__ = _operation("({0} + {1})"), _operation("({1} + {0})")
    __sub__, __rsub__ = _operation("({0} - {1})"), _operation("({1} - {0})")
    __mul__, __rmul__ = _operation("({0} * {1})"), _operation("({1} * {0})")
    __truediv__, __rtruediv__ = _operation("({0} / {1})"), _operation("({1} / {0})")
    __pow__, __neg__ = _operation("({0}^{1})"), _operation("(-{0})")
    __abs__, sqrt, exp, log, sin, cos = (
        _operation(name + "({0})") for name in ("abs", "sqrt", "exp", "log", "sin", "cos")
    )
    # Any result will do, as a formula that depends on it is replaced from _WRITTEN.
    __lt__ = __le__ = __ge__ = _operation("")


def _number(value: float) -> _Symbol:
    return _Symbol(f"({float(value)})" if value < 0 else str(float(value)))


def _uses(symbols: Iterable[_Symbol], seen: set[_Symbol]) -> Iterator[_Symbol]:
    for symbol in symbols:
        yield symbol
        if symbol not in seen:
            seen.add(symbol)
            yield from _uses(symbol.arguments, seen)


def _texts(results: dict[str, _Symbol]) -> tuple[dict[str, str], dict[str, str]]:
    """The formulas, and a definition for each value that is used more than once."""
    counts, definitions = Counter(_uses(results.values(), set())), {}

    @functools.cache
    def text(symbol: _Symbol) -> str:
        formula = symbol.template.format(*map(text, symbol.arguments))
        if counts[symbol] == 1 or not symbol.arguments:
            return formula
        definitions[name := f"y_{len(definitions) + 1}"] = formula
        return name

    return {name: text(symbol) for name, symbol in results.items()}, definitions


def cec_document(name: str) -> dict[str, Any]:
    """Its objective is f_1, and its constraints g_1, g_2... (at most 0) and then h_1... (0)."""
    problem, out = get_problem(name), {}
    variables = names("x", problem.n_var)
    problem._evaluate(np.array([[_Symbol(variable) for variable in variables]]), out)
    results = {
        label: _Symbol(_WRITTEN[name, label]) if (name, label) in _WRITTEN else symbol
        for letter in "FGH"
        for symbols in [np.ravel(out.get(letter, []))]
        for label, symbol in zip(names(letter.lower(), len(symbols)), symbols, strict=True)
    }
    formulas, definitions = _texts(results)
    return document(
        map(real, variables, problem.xl, problem.xu),
        definitions=definitions,
        minimize={"f_1": formulas.pop("f_1")},
        constraints={key: (f, 0 if key[0] == "h" else None, 0) for key, f in formulas.items()},
    )
