"""Problems of any size, and a simulated decision maker for them."""

import csv
import io
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from bcemo.v1.run_service_pb2 import CreateRunRequest
from bcemo_client import Bayesian, Problem, Run, SimulatedDecisionMaker, SvmRank, load_table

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
_SCREENS = ["poor", "fair", "good", "superb"]
LAPTOP_CHOICES = {
    "minimize": "price",
    "maximize": "battery",
    "grades": {"screen": _SCREENS},
    "target": {"size": 14},
    "label": "model",
    "keep_gaps": True,
}
_PERSON = SimulatedDecisionMaker(
    lambda objectives: (
        -np.nansum([(2 + i) * abs(z) ** 1.5 for i, z in enumerate(objectives.values())])
    )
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


def _model(data: dict[str, object], variables: list[dict[str, object]], **formulas: str) -> Problem:
    """Those of `formulas` that compare are constraints."""
    named = [{"name": name, "formula": text} for name, text in formulas.items()]
    constraints = [one for one in named if "=" in one["formula"]]
    objectives = [one | {"direction": "minimize"} for one in named if one not in constraints]
    parts = {"variables": variables, "objectives": objectives, "constraints": constraints}
    return Problem({"formula": {"data": data, **parts}})


def diet(food_count: int) -> Problem:
    """A linear model."""
    rng = np.random.default_rng(1)
    price, carbon, salt = rng.uniform(1, 9, (3, food_count))
    data = {"price": price, "carbon": carbon, "salt": salt, "rich": rng.random((5, food_count))}
    return _model(
        data,
        [{"name": "x", "count": food_count, "real": {"lower": 0, "upper": 0.4}}],
        cost="price @ x",
        emissions="carbon @ x",
        sodium="salt @ x",
        whole="sum(x) == 1",
        nourishing="rich @ x >= 0.45",
    )


def pumps(pump_count: int) -> Problem:
    """A nonlinear model, with an equality."""
    drag, wear = np.random.default_rng(1).uniform(1, 9, (2, pump_count))
    return _model(
        {"drag": drag, "wear": wear},
        [{"name": "flow", "count": pump_count, "real": {"lower": 0, "upper": 1}}],
        power="drag @ flow^3",
        upkeep="wear @ exp(flow)",
        demand=f"sum(flow) == {0.4 * pump_count}",
    )


def jobs(job_count: int) -> Problem:
    """An ordering, whose search would otherwise go on for as long as it improves."""
    hours, weight, due = np.random.default_rng(1).uniform(1, 9, (3, job_count))
    problem = _model(
        {"hours": hours, "weight": weight, "due": due * job_count / 2},
        [{"name": "order", "permutation": {"size": job_count}}],
        waiting="weight[order] @ cumsum(hours[order])",
        lateness="sum(abs(cumsum(hours[order]) - due[order]))",
    )
    problem.request.settings.max_evaluations = 20_000
    return problem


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


def laptops(row_count: int) -> list[dict[str, object]]:
    """Invented, with units, grades and gaps, for `LAPTOP_CHOICES`."""
    rng = np.random.default_rng(1)
    return [
        {
            "model": f"Book {row}",
            "price": f"{500 + 900 * battery + 700 * screen + 400 * luck:.0f} €",
            "battery": "n/a" if row % 50 == 1 else f"{4 + 14 * battery:.1f} h",
            "screen": _SCREENS[int(4 * screen)],
            "size": round(11 + 6 * size, 1),
            "shop": f"Shop {row % 17}",
        }
        for row, (battery, screen, size, luck) in enumerate(rng.random((row_count, 4)).tolist())
    ]


def csv_file(path: Path, rows: list[dict[str, object]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        (writer := csv.DictWriter(file, rows[0])).writeheader()
        writer.writerows(rows)
    return path


def graded_table(row_count: int) -> Problem:
    with tempfile.TemporaryDirectory() as folder:
        path = csv_file(Path(folder, "laptops.csv"), laptops(row_count))
        return load_table(path, **LAPTOP_CHOICES)


def pictured_table(row_count: int) -> Problem:
    """Each row has a JPEG of its own, of 800 by 600 pixels."""
    problem, rng = table(row_count), np.random.default_rng(1)
    for row in problem.request.problem.table.rows:
        patches = Image.fromarray(rng.integers(256, size=(12, 16, 3), dtype=np.uint8))
        patches.resize((800, 600)).save(file := io.BytesIO(), "JPEG")
        row.picture.content = file.getvalue()
    return problem
