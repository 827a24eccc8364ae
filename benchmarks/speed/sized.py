"""Problems of any size, and a simulated decision maker for them."""

import numpy as np

from bcemo.v1.run_service_pb2 import CreateRunRequest
from bcemo_client import Bayesian, Problem, Run, SimulatedDecisionMaker, SvmRank

# Neither ends the queries early.
LEARNERS = {
    "Bayesian": {"bayesian": Bayesian(target_loss=0)},
    "SVM": {"svm_rank": SvmRank(target_accuracy=0)},
}
_DOMAINS = {
    "real": {"lower": 0, "upper": 1},
    "integer": {"lower": 0, "upper": 9},
    "binary": {},
    "categorical": {"choices": ["a", "b", "c", "d"]},
}
_PERSON = SimulatedDecisionMaker(
    lambda objectives: -sum((2 + i) * abs(z) ** 1.5 for i, z in enumerate(objectives.values()))
)


def answer(run: Run, count: int) -> None:
    """Ranks `count` queries, and searches no further after the last."""
    for _ in range(count):
        _PERSON.answer(run.next_query())


def _objectives(count: int) -> list[dict[str, str]]:
    return [{"name": f"f{i}", "direction": "minimize"} for i in range(count)]


def _variables(kind: str, count: int) -> list[dict[str, object]]:
    return [{"name": f"x{i}", kind: _DOMAINS[kind]} for i in range(count)]


def formula(kind: str, variable_count: int) -> Problem:
    """Each of three objectives wants its own value of each variable."""
    rng, objectives = np.random.default_rng(1), _objectives(3)
    for objective in objectives:
        wanted = rng.random(variable_count) * _DOMAINS[kind].get("upper", 1)
        terms = (
            f"{z:.2f} * (x{i} != '{rng.choice(_DOMAINS[kind]['choices'])}')"
            if kind == "categorical"
            else f"(x{i} - {z:.2f})^2"
            for i, z in enumerate(wanted)
        )
        objective["formula"] = " + ".join(terms)
    variables = _variables(kind, variable_count)
    return Problem({"formula": {"variables": variables, "objectives": objectives}})


def external(variable_count: int) -> Problem:
    variables = _variables("real", variable_count)
    return Problem({"external": {"variables": variables, "objectives": _objectives(2)}})


def simulate(design: dict[str, float]) -> tuple[float, float]:
    """Evaluates `external`."""
    return sum(design.values()), sum((1 - x) ** 2 for x in design.values())


def knapsack(item_count: int) -> Problem:
    amounts = np.random.default_rng(1).integers(10, 100, (item_count, 5)).tolist()
    items = [{"weights": row[:2], "profits": row[2:]} for row in amounts]
    return Problem({"knapsack": {"items": items, "capacities": [27 * item_count] * 2}})


def landscape(variable_count: int) -> Problem:
    terms = {"max_orders": [2, 3], "terms_per_order": 5 * variable_count, "seed": 1}
    return Problem({"landscape": {"variable_count": variable_count, "random": terms}})


def table(row_count: int, all_optimal: bool = False) -> Problem:
    values = np.random.default_rng(1).random((row_count, 4))
    if all_optimal:
        values /= np.linalg.norm(values, axis=1, keepdims=True)
    request = CreateRunRequest()
    request.CopyFrom(Problem({"table": {"objectives": _objectives(4)}}).request)
    for i, row in enumerate(values.tolist()):
        request.problem.table.rows.add(label=f"item {i}", objectives=row, attributes={"kind": "a"})
    return Problem(request)
