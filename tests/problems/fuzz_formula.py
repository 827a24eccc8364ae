"""Coverage-guided fuzzing of the formula parser and evaluator: `make fuzz`."""

import sys
import warnings
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["bcemo_server"]):
    from bcemo_server.errors import RefusalError
    from bcemo_server.problems.formula.operations import CONSTANTS, FUNCTIONS, OPERATORS
    from tests.problems.test_formula import WORDS, value

PIECES = [*WORDS, *OPERATORS, *CONSTANTS, *(f"{name}(" for name in FUNCTIONS), "1e308", "0"]


def check(data):
    """High bytes stand for the language's words, which the fuzzer would be slow to spell."""
    worded = "".join(chr(b) if b < 128 else f" {PIECES[b % len(PIECES)]} " for b in data)
    for text in (worded, data.decode(errors="replace")):
        with suppress(RefusalError):
            assert isinstance(value(text), float)


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
