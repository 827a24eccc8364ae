"""Shorthands for writing problem documents, and for inventing their data."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from benchmarks.models.tastes import Floats

Entry = dict[str, Any]
# A comparison, or a formula with its lower and upper bound.
Constraint = str | tuple[str, float | None, float | None]


def variable(name: str, kind: str, count: int | None = None, when: str = "", **domain) -> Entry:
    optional = {"count": count, "active_if": when}
    return {"name": name, kind: domain} | {key: value for key, value in optional.items() if value}


def real(name: str, lower: float, upper: float, count: int | None = None, **more) -> Entry:
    return variable(name, "real", count, lower=float(lower), upper=float(upper), **more)


def integer(name: str, lower: int, upper: int, count: int | None = None, **more) -> Entry:
    return variable(name, "integer", count, lower=int(lower), upper=int(upper), **more)


def binary(name: str, count: int | None = None) -> Entry:
    return variable(name, "binary", count)


def document(
    variables: Iterable[Entry],
    *,
    minimize: Mapping[str, str],
    maximize: Mapping[str, str] | None = None,
    constraints: Mapping[str, Constraint] | None = None,
    definitions: Mapping[str, str] | None = None,
    data: Mapping[str, ArrayLike] | None = None,
) -> Entry:
    """The minimised objectives come first."""
    objectives = [
        {"name": name, "direction": direction, "formula": formula}
        for direction, formulas in (("minimize", minimize), ("maximize", maximize or {}))
        for name, formula in formulas.items()
    ]
    parts = {
        "variables": list(variables),
        "objectives": objectives,
        "constraints": [_constraint(*item) for item in (constraints or {}).items()],
        "definitions": [{"name": n, "formula": text} for n, text in (definitions or {}).items()],
        "data": [_data(*item) for item in (data or {}).items()],
    }
    return {"formula": {key: entries for key, entries in parts.items() if entries}}


def _constraint(name: str, constraint: Constraint) -> Entry:
    if isinstance(constraint, str):
        return {"name": name, "formula": constraint}
    bounds = zip(("lower", "upper"), constraint[1:], strict=True)
    given = {side: float(bound) for side, bound in bounds if bound is not None}
    return {"name": name, "formula": constraint[0], **given}


def _data(name: str, values: ArrayLike) -> Entry:
    array = np.asarray(values, float)
    return {"name": name, "shape": list(array.shape), "values": array.ravel().tolist()}


def exactly(formula: str, value: float) -> Constraint:
    return formula, value, value


def names(stem: str, *shape: int) -> np.ndarray:
    """Such as ship_1_1, ship_1_2..., in an array of this shape."""
    places = ("_".join(str(i + 1) for i in place) for place in np.ndindex(shape))
    return np.array([f"{stem}_{place}" for place in places], object).reshape(shape)


def total(terms: Iterable[str]) -> str:
    return " + ".join(terms).replace("+ -", "- ")


def dot(coefficients: ArrayLike, terms: Sequence[str] | np.ndarray) -> str:
    """A weighted sum, written out term by term."""
    pairs = zip(np.ravel(coefficients), np.ravel(terms), strict=True)
    return total(f"{coefficient:.12g}*{term}" for coefficient, term in pairs if coefficient)


def distances(origins: Floats, destinations: Floats) -> Floats:
    return np.linalg.norm(origins[:, None] - destinations, axis=2).round(1)
