"""Builds problems as the server does, from the dictionaries of their messages."""

import numpy as np
from google.protobuf.json_format import ParseDict

from bcemo.v1 import problem_pb2
from bcemo_server.problems.captions import captions
from bcemo_server.service.messages.problems.specs import read_problem


def real(name, lower=-9, upper=9, **more):
    return {"name": name, "real": {"lower": lower, "upper": upper}, **more}


def integer(name, lower, upper, **more):
    return {"name": name, "integer": {"lower": lower, "upper": upper}, **more}


def categorical(name, *choices, **more):
    return {"name": name, "categorical": {"choices": list(choices)}, **more}


def formula(variables, objective="0", constraints=(), data=None, shown=None, **definitions):
    """A constraint may be just its formula."""
    return {
        "variables": variables,
        "data": [
            {"name": name, "shape": list(np.shape(values)), "values": np.ravel(values).tolist()}
            for name, values in (data or {}).items()
        ],
        "definitions": [{"name": name, "formula": text} for name, text in definitions.items()]
        + ([{"name": "shown", "formula": shown, "show": True}] if shown else []),
        "objectives": [{"name": "f", "direction": "DIRECTION_MINIMIZE", "formula": objective}],
        "constraints": [
            {"name": f"c{i}"} | ({"formula": one} if isinstance(one, str) else one)
            for i, one in enumerate(constraints)
        ],
    }


def built(message, kind="formula"):
    return read_problem(ParseDict({kind: message}, problem_pb2.Problem()))[1]


def shown_values(problem, designs):
    return np.array([c.definitions for c in captions(designs, problem.packed_captions(designs))])


# What the tests of arrays and the fuzzer share.
VARIABLES = [
    real("x"),
    real("w", count=3),
    real("v", count=6),
    integer("i", -2, 1),
    integer("picks", 0, 1, count=3),
    {"name": "tour", "permutation": {"size": 3}},
    categorical("who", "ann", "bob", count=3),
    categorical("metal", "steel", "tin", "zinc"),
]
DATA = {
    "price": np.array([2.0, -1.0, 0.5]),
    "km": np.arange(9.0).reshape(3, 3) ** 2 % 7,
    "cost": np.arange(6.0).reshape(3, 2) - 2,
    "cube": np.arange(18.0).reshape(3, 2, 3) % 5,
}


def _design(rng):
    """Halves, so that sums are exact in any order, and tests on them agree."""
    return {
        "x": rng.integers(-6, 7) / np.float64(2),
        "w": rng.integers(-6, 7, 3) / 2,
        "v": rng.integers(-6, 7, 6) / 2,
        "i": rng.integers(-2, 2),
        "picks": rng.integers(2, size=3),
        "tour": rng.permutation(3),
        "who": rng.integers(2, size=3),
        "metal": rng.integers(3),
    }


NAMED_DESIGNS = [_design(np.random.default_rng(seed)) for seed in range(5)]
DESIGNS = np.array([np.hstack(list(design.values())) for design in NAMED_DESIGNS])
DESIGNS.flags.writeable = False


def array_problem(shown=None, **parts):
    return built(formula(VARIABLES, data=DATA, shown=shown, m="reshape(v, 2, 3)", **parts))
