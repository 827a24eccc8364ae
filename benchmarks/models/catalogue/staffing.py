"""Assignments of people to tasks, as 0/1 variables."""

import numpy as np

from benchmarks.models.model import Evaluation, Model
from benchmarks.models.solvers.highs import Highs
from benchmarks.models.tastes import Floats
from benchmarks.models.writing import binary, document, dot, exactly, names, total


def assignment() -> Model:
    """Ten engineers to ten sites, one each."""
    rng, sent = np.random.default_rng(7), names("sent", 10, 10)
    cost, travel, fit = rng.integers([200, 10, 1], [900, 120, 11], (100, 3)).T

    def evaluate(x: Floats) -> Evaluation:
        table = x.reshape(-1, 10, 10)
        once = [(table.sum(axis=1), 1), (table.sum(axis=2), 1)]
        return Evaluation([x @ cost, x @ travel, x @ fit], equal=once)

    problem = document(
        [binary(name) for name in sent.flat],
        minimize={"cost": dot(cost, sent), "travel": dot(travel, sent)},
        maximize={"fit": dot(fit, sent)},
        constraints={f"engineer_{i + 1}": exactly(total(sent[i]), 1) for i in range(10)}
        | {f"site_{j + 1}": exactly(total(sent[:, j]), 1) for j in range(10)},
    )
    return Model("assignment", problem, evaluate, Highs())


def workload() -> Model:
    """Twenty cases among six auditors, where the busiest one's hours are an objective."""
    rng = np.random.default_rng(8)
    hours = (rng.uniform(6, 30, 20) * rng.uniform(0.7, 1.4, (6, 20))).round()
    rate, skill = rng.integers(50, 120, 6), rng.integers(1, 10, (6, 20))

    def loads(x: Floats) -> Floats:
        return (x.reshape(-1, 6, 20) * hours).sum(axis=2)

    def outcome(x: Floats, busiest: Floats) -> Evaluation:
        return Evaluation(
            [loads(x) @ rate, busiest, x @ skill.ravel()],
            [(loads(x), busiest[:, None]), (loads(x), 110)],
            [(x.reshape(-1, 6, 20).sum(axis=1), 1)],
        )

    problem = document(
        [binary("takes", 120)],
        data={"hours": hours, "rate": rate, "skill": skill},
        definitions={"table": "reshape(takes, 6, 20)", "loads": "sum(table * hours, axis=1)"},
        minimize={"cost": "rate @ loads", "busiest": "max(loads)"},
        maximize={"expertise": "sum(table * skill)"},
        constraints={"covered": "sum(table, axis=0) == 1", "contract": "loads <= 110"},
    )
    solver = Highs(lambda z: outcome(z[:, :-1], z[:, -1]), [110])
    return Model("workload", problem, lambda x: outcome(x, loads(x).max(axis=1)), solver)
