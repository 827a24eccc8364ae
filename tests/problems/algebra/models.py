"""Builds formula problems from a few words, and random ones that mix the language's constructs."""

import numpy as np
from msgspec.structs import replace

from bcemo_server.problems import domains
from bcemo_server.problems.formula import FormulaSpec
from bcemo_server.problems.schema import Array, Constraint, Objective, ProblemSchema, Variable


def real(lower, upper, step=None):
    return Variable("", "real", lower, upper, step=step)


def integer(lower, upper, step=None):
    return Variable("", "integer", lower, upper, step=step)


def ordinal(*values):
    return Variable("", "ordinal", values[0], values[-1], values=values)


def categorical(*choices):
    return Variable("", "categorical", 0, len(choices) - 1, choices=choices)


BINARY = Variable("", "binary", 0, 1)


def build(variables, minimize=(), maximize=(), subject_to=(), active_if=None):
    """A variable is a domain, a pair of a domain and a count, or the size of a permutation."""
    elements, arrays = [], []
    for name, domain in variables.items():
        if isinstance(domain, Variable):
            elements.append(replace(domain, name=name))
            continue
        is_permutation = isinstance(domain, int)
        domain, count = (integer(0, domain - 1), domain) if is_permutation else domain
        arrays.append(Array(name, len(elements), count, is_permutation=is_permutation))
        elements += [replace(domain, name=f"{name}[{i}]") for i in range(count)]
    goals = [(False, text) for text in minimize] + [(True, text) for text in maximize]
    objectives = [Objective(f"f{i}", up, formula=text) for i, (up, text) in enumerate(goals)]
    constraints = [Constraint(f"g{i}", None, None, text) for i, text in enumerate(subject_to)]
    schema = ProblemSchema(
        tuple(elements), tuple(objectives), tuple(constraints), variable_arrays=tuple(arrays)
    )
    return FormulaSpec(schema, conditions=active_if or {}).build()


def outputs(problem, designs):
    return np.hstack(problem.evaluate(designs))


def all_designs(problem, points=5):
    """Every design at rest, with so many evenly spaced points of each continuous variable."""
    schema = problem.schema
    levels = [
        np.linspace(v.lower, v.upper, points)
        if v.is_continuous
        else domains.values_at(v, np.arange(float(domains.level_count(v))))
        for v in schema.variables
    ]
    designs = np.stack(np.meshgrid(*levels), axis=-1).reshape(-1, len(levels))
    for array in (array for array in schema.variable_arrays if array.is_permutation):
        items = np.sort(designs[:, array.start : array.start + array.count])
        designs = designs[(items == np.arange(array.count)).all(axis=1)]
    return problem.rested(designs)


def random_formula(rng, leaves, patterns, depth):
    """Each # of a pattern becomes a formula, and each $ a multiple of a half, which is exact."""
    pattern = rng.choice(patterns if depth and rng.random() < 0.85 else leaves)
    fill = {
        "#": lambda: f"({random_formula(rng, leaves, patterns, depth - 1)})",
        "$": lambda: f"({rng.integers(-6, 7) / 2})",
    }
    return "".join(fill[letter]() if letter in fill else letter for letter in pattern)
