"""A pymoo `Problem` as an external problem and as its evaluator."""

import math
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from bcemo_client.errors import InvalidInputError
from bcemo_client.models.simulators.candidates import Design, Outcome

_EQUALITY_TOLERANCE = 1e-4  # As in pymoo.


def is_problem(candidate: object) -> bool:
    # pymoo is slow to import, and it is already loaded if `candidate` is one of its problems.
    module = sys.modules.get("pymoo.core.problem")
    return module is not None and isinstance(candidate, module.Problem)


def document(problem: Any) -> dict[str, Any]:
    """The external problem, named like a benchmark: x1..., f1..., g1... and h1... (equalities)."""
    band = {"lower": -_EQUALITY_TOLERANCE, "upper": _EQUALITY_TOLERANCE}
    return {
        "variables": [{"name": name, **domain} for name, domain in _domains(problem).items()],
        "objectives": [{"name": f"f{i + 1}", "direction": "min"} for i in range(problem.n_obj)],
        "constraints": [{"name": f"g{i + 1}", "upper": 0} for i in range(problem.n_ieq_constr)]
        + [{"name": f"h{i + 1}", **band} for i in range(problem.n_eq_constr)],
    }


def evaluate(problem: Any, designs: Sequence[Design]) -> list[Outcome]:
    import numpy as np

    if len(designs[0]) != problem.n_var:
        sizes = f"{problem.n_var} variables, but the run has {len(designs[0])}"
        raise InvalidInputError(f"the pymoo problem has {sizes}")
    if variables := getattr(problem, "vars", None):
        rows = np.array(
            [
                {key: _native(v, design[str(key)]) for key, v in variables.items()}
                for design in designs
            ]
        )
    else:
        kind = problem.vtype if _kind(problem.vtype) in "biu" else float
        rows = np.array([list(design.values()) for design in designs], kind)
    parts = problem.evaluate(rows, return_values_of=["F", "G", "H"])
    return list(np.column_stack(parts).tolist())


def _native(variable: Any, value: object) -> object:
    """A design's value in the type that a pymoo mixed variable expects."""
    if hasattr(variable, "options"):
        return next(option for option in variable.options if str(option) == value)
    return variable.vtype(value)


def _domains(problem: Any) -> dict[str, dict[str, Any]]:
    if variables := getattr(problem, "vars", None):
        return {
            str(name): {"categorical": {"choices": list(map(str, v.options))}}
            if hasattr(v, "options")
            else _domain(v.vtype, *getattr(v, "bounds", (0, 1)))
            for name, v in variables.items()
        }
    if _kind(problem.vtype) == "b":
        return {f"x{i + 1}": {"binary": {}} for i in range(problem.n_var)}
    if problem.xl is None or problem.xu is None:
        raise InvalidInputError("the pymoo problem needs bounds, in xl and xu")
    bounds = enumerate(zip(problem.xl, problem.xu, strict=True), 1)
    return {f"x{i}": _domain(problem.vtype, lower, upper) for i, (lower, upper) in bounds}


def _domain(vtype: object, lower: float, upper: float) -> dict[str, Any]:
    if (kind := _kind(vtype)) == "b":
        return {"binary": {}}
    if kind == "f":
        return {"real": {"lower": lower, "upper": upper}}
    if not (math.isfinite(lower) and math.isfinite(upper)):
        raise InvalidInputError(f"the pymoo problem needs finite bounds, not {lower} and {upper}")
    return {"integer": {"lower": math.ceil(lower), "upper": math.floor(upper)}}


def _kind(vtype: Any) -> str:
    """NumPy's `dtype.kind` for a variable type: b for bool, i or u for integer, and f for real."""
    import numpy as np

    with suppress(TypeError):
        if (kind := np.dtype(vtype).kind) in "biuf":  # None gives a real, as it does in pymoo.
            return str(kind)
    raise InvalidInputError(f"the pymoo problem's vtype must be a number or bool, not {vtype!r}")
