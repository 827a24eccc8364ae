"""Coverage-guided fuzzing of the formula parser and evaluator: `make fuzz`."""

import sys
import warnings
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["bcemo_server.problems.formula"]):
    from bcemo_server.errors import RefusalError
    from bcemo_server.problems.formula.language.functions import FUNCTIONS
    from bcemo_server.problems.formula.language.operators import PRECEDENCE
    from bcemo_server.problems.formula.scope import Scope
    from tests.problems.formulas import DATA, DESIGNS, VARIABLES, array_problem

from bcemo_server.problems.formula import constraints
from bcemo_server.problems.formula.conditions import Conditions
from bcemo_server.problems.formula.evaluation import Program
from bcemo_server.problems.formula.language.terms import Term, constant
from bcemo_server.problems.schema import Constraint

PIECES = [
    *(variable["name"] for variable in VARIABLES),
    *DATA,
    *PRECEDENCE,
    *(f"{name}(" for name in FUNCTIONS),
    *("'tin'", "'ann'", "in", "not", "None", ".T", ", axis=", "[:, None]", "[i]", "-1", "1e308"),
]
SCHEMA = array_problem().schema
TERMS = {name: Term(constant(values)) for name, values in DATA.items()}


def check(data):
    """High bytes stand for the language's words, which the fuzzer would be slow to spell."""
    worded = "".join(chr(b) if b < 128 else f" {PIECES[b % len(PIECES)]} " for b in data)
    for text in (worded, data.decode(errors="replace")):
        scope = Scope(SCHEMA)
        scope.terms |= TERMS
        with suppress(RefusalError):
            check_constraint(scope, Constraint("c", None, None, text))
        with suppress(RefusalError):
            check_constraint(scope, Constraint("c", 0, None, text))
            conditions = Conditions(
                SCHEMA, scope, {"w": text, "x": "i > 0", "picks": "who == 'ann'"}
            )
            conditions.applied(DESIGNS)


def check_constraint(scope, constraint):
    """Every node's value must have the shape that was worked out for it."""
    nodes, elements, _ = constraints.expanded(scope, [constraint])
    program = Program(nodes)
    for node, value in zip(program.nodes, program.values(DESIGNS), strict=True):
        assert (value.shape[:-1], value.dtype) == (node.shape, float)
    assert program.results(DESIGNS).shape == (len(DESIGNS), len(elements))


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
