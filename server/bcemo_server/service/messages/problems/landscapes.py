"""Landscapes and their solutions, from messages to checked plain data and back."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from bcemo.v1 import landscape_pb2 as pb
from bcemo_server.arrays import Mask
from bcemo_server.errors import invalid, over_quota, quoted, within
from bcemo_server.landscapes.drawing import Recipe
from bcemo_server.landscapes.terms import Landscape, Polynomial, Terms
from bcemo_server.service.validation import checks, quotas


def read_variable_count(message: pb.Landscape) -> int:
    return checks.between("variable_count", message.variable_count, 1, quotas.VARIABLES)


def read_landscape(message: pb.Landscape) -> Landscape:
    count = read_variable_count(message)
    match message.WhichOneof("source"):
        case "random":
            with within("random"):
                return _recipe(message.random, count).draw()
        case "explicit":
            with within("explicit"):
                return _explicit(message.explicit, count)
    raise invalid("", "needs one of random or explicit")


def read_solutions(field_pattern: str, texts: Sequence[str], variable_count: int) -> Mask:
    """(count, variables)."""
    digits = np.frombuffer("".join(texts).encode(), np.uint8) - np.uint8(ord("0"))
    if set(map(len, texts)) - {variable_count} or digits.max(initial=0) > 1:
        for i, text in enumerate(texts):
            if len(text) != variable_count:
                rule = (
                    f"has {len(text)} characters, but needs {variable_count}: one for each variable"
                )
                raise invalid(field_pattern.format(i), rule)
            if text.strip("01"):
                raise invalid(field_pattern.format(i), f"{quoted(text)} may hold only 0 and 1")
    return digits.view(np.bool_).reshape(-1, variable_count)


def solution_texts(solutions: Mask) -> list[str]:
    characters = (solutions + np.uint32(ord("0"))).astype(np.uint32, order="C")
    texts: list[str] = characters.view(f"U{solutions.shape[1]}").ravel().tolist()
    return texts


def explicit_message(landscape: Landscape) -> pb.Landscape:
    message = pb.Landscape(variable_count=landscape.variable_count)
    for objective in landscape.objectives:
        add = message.explicit.objectives.add(optimum=objective.optimum).terms.add
        for terms in objective.orders:
            for row in zip(terms.variables.tolist(), terms.coefficients.tolist(), strict=True):
                add(variables=row[0], coefficient=row[1])
    return message


def _recipe(message: pb.RandomLandscape, variable_count: int) -> Recipe:
    highest = min(variable_count, quotas.TERM_ORDER)
    max_orders = checks.each(
        "max_orders",
        message.max_orders,
        lambda order: checks.between("", order, 1, highest),
        quotas.OBJECTIVES,
    )
    given = checks.present(message, {"sigma": (0, quotas.MAGNITUDE), "terms_per_order": (1, 2**31)})
    recipe = Recipe(
        variable_count,
        max_orders,
        seed=message.seed,
        shared_coefficients=message.shared_coefficients,
        **given,
    )
    count = sum(recipe.term_count(order + 1) for most in max_orders for order in range(most))
    if count > quotas.TERMS:
        rule = f"gives over {quotas.TERMS:,} terms; lower it, or draw fewer with terms_per_order"
        raise invalid("max_orders", rule, "LIMIT_EXCEEDED")
    return recipe


def _explicit(message: pb.ExplicitLandscape, variable_count: int) -> Landscape:
    if (count := sum(len(objective.terms) for objective in message.objectives)) > quotas.TERMS:
        raise over_quota("objectives", "terms", count, quotas.TERMS)
    objectives = checks.each(
        "objectives",
        message.objectives,
        lambda o: _polynomial(o, variable_count),
        quotas.OBJECTIVES,
    )
    return Landscape(variable_count, objectives)


def _polynomial(message: pb.LandscapeObjective, variable_count: int) -> Polynomial:
    read_solutions("optimum", [message.optimum], variable_count)
    by_order = defaultdict(list)
    for term in checks.each(
        "terms", message.terms, lambda t: _term(t, variable_count), quotas.TERMS
    ):
        by_order[len(term[0])].append(term)
    orders = (zip(*by_order[order], strict=True) for order in sorted(by_order))
    terms = (Terms(np.array(variables, np.uint16), np.array(sizes)) for variables, sizes in orders)
    return Polynomial(tuple(terms), message.optimum)


def _term(message: pb.Term, variable_count: int) -> tuple[list[int], float]:
    checks.count("variables", message.variables, quotas.TERM_ORDER, required=False)
    if not message.HasField("coefficient"):
        raise invalid("coefficient", "is required")
    variables = sorted(message.variables)
    if variables and not 0 <= variables[0] <= variables[-1] < variable_count:
        for i, variable in enumerate(message.variables):
            if not 0 <= variable < variable_count:
                raise invalid(
                    f"variables[{i}]", f"must be from 0 to {variable_count - 1}, not {variable}"
                )
    if len(set(variables)) < len(variables):
        checks.distinct("variables[{}]", map(str, message.variables))
    return variables, checks.between("coefficient", message.coefficient, 0, quotas.MAGNITUDE)
