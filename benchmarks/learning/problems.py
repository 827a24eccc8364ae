"""The problems, each with its true front. All objectives are minimised here."""

import csv
import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import moocore
import numpy as np
from numpy.random import Generator
from scipy.special import expit

from bcemo_client import Problem
from bcemo_server.arrays import Floats
from bcemo_server.problems.suites import dtlz
from benchmarks import published
from benchmarks.common import benchmark
from benchmarks.learning.tastes import Cost

HEAVY_TAILED = ("mansion-1000", "firms-1000")  # Invented; the number seeds the table.
TABLES = ("RE34", "RE41", "RE61", "cars", "knapsack-front", "diamonds", *HEAVY_TAILED)
SEARCHES = (
    *("dtlz1-3", "dtlz1-6", "dtlz2-2", "dtlz2-4", "dtlz2-8", "dtlz7-2", "dtlz7-4"),
    *("crashworthiness", "knapsack-2d-100", "knapsack-3d-50"),
)
# Where each position variable of DTLZ7 is Pareto-optimal.
_PATCH_END, _NEXT_PATCH, _LAST_END = 0.251412, 0.631627, 0.859401


@dataclass(frozen=True)
class Subject:
    problem: Problem
    front: Floats
    # For a continuous front: points of the unit cube, and the map from there onto it.
    positions: Floats | None = None
    surface: Callable[[Floats], Floats] | None = None
    # For a heavy-tailed table: the rows of the front whose range the person thinks in.
    ordinary: Floats | None = None

    @functools.cached_property
    def _corners(self) -> tuple[Floats, Floats]:
        rows = self.front if self.ordinary is None else self.ordinary
        return rows.min(axis=0), np.ptp(rows, axis=0)

    def scaled(self, objectives: Floats) -> Floats:
        return (objectives - self._corners[0]) / self._corners[1]

    def least(self, cost: Cost, rng: Generator) -> float:
        """The least cost on the true front."""
        costs = cost(self.scaled(self.front))
        if self.surface is None:
            return costs.min()
        leaders = self.positions[costs.argsort()[:4]]
        for step in np.geomspace(0.2, 1e-4, 60):
            moves = rng.normal(0, step, (100, *leaders.shape))
            moves[0] = 0
            trials = (leaders + moves).clip(0, 1)
            costs = cost(self.scaled(self.surface(np.concatenate(trials)))).reshape(100, -1)
            leaders = trials[costs.argmin(axis=0), np.arange(len(leaders))]
        return costs.min()

    def most(self, cost: Cost, rng: Generator) -> float:
        """The greatest cost on the true front, extreme rows aside."""
        if self.ordinary is not None:
            return cost(self.scaled(self.ordinary)).max()
        return -self.least(lambda u: -cost(u), rng)


@functools.cache
def subject(name: str, data: Path) -> Subject:
    if name.startswith("dtlz"):
        return _dtlz(name[:5], int(name[6:]))
    if name == "crashworthiness":
        return Subject(*published.crashworthiness(data))
    if name == "knapsack-front":
        return _table(subject("knapsack-3d-50", data).front)
    if name.startswith("knapsack"):
        problem, profits = published.knapsack(data / f"{name}.in")
        return Subject(problem, -profits)
    if name.startswith("RE"):
        return _table(np.loadtxt(data / f"front-{name}.dat"))
    if name in ("cars", "diamonds"):
        return _table(_cars(data) if name == "cars" else _diamonds(data))
    kind, seed = name.split("-")
    return {"mansion": _mansion, "firms": _firms}[kind](np.random.default_rng(int(seed)))


def _cars(data: Path) -> Floats:
    signs = {"mpg": -1, "horsepower": -1, "weight": 1, "acceleration": 1}
    rows = csv.DictReader((data / "auto-mpg.csv").read_text().splitlines())
    complete = (row for row in rows if row["horsepower"])
    return np.array([[sign * float(row[name]) for name, sign in signs.items()] for row in complete])


def _diamonds(data: Path) -> Floats:
    """Price, weight and three grades, of the front only."""
    grades = {
        "cut": ["Ideal", "Premium", "Very Good", "Good", "Fair"],
        "color": list("DEFGHIJ"),
        "clarity": ["IF", "VVS1", "VVS2", "VS1", "VS2", "SI1", "SI2", "I1"],
    }
    rows = csv.DictReader((data / "diamonds.csv").read_text().splitlines())
    values = [
        [float(row["price"]), -float(row["carat"]), *(grades[g].index(row[g]) for g in grades)]
        for row in rows
    ]
    return moocore.filter_dominated(np.array(values))


def _mansion(rng: Generator) -> Subject:
    """The price, area and distance of 30 flats, and of one mansion."""
    areas, distances = rng.uniform(30, 140, 30), rng.uniform(1, 20, 30)
    prices = areas * (6 - 0.15 * distances) * rng.lognormal(0, 0.1, 30)
    flats = np.c_[prices, -areas, distances]
    table = _table(np.r_[flats, [[40_000, -900, 12]]])
    return replace(table, ordinary=table.front[:-1])


def _firms(rng: Generator) -> Subject:
    """The log-normal price, capacity and delay of 300 suppliers, and their rating."""
    size, speed, care, luck = rng.normal(size=(4, 300))
    prices = np.exp(1.2 * size + 0.4 * speed + 0.4 * care + 0.2 * luck)
    table = _table(np.c_[prices, -np.exp(1.2 * size), np.exp(-speed), -expit(care)])
    low, high = np.quantile(table.front, [0.05, 0.95], axis=0)
    return replace(
        table, ordinary=table.front[((low <= table.front) & (table.front <= high)).all(1)]
    )


def _table(values: Floats) -> Subject:
    objectives = [{"name": f"f{i}", "direction": "minimize"} for i in range(values.shape[1])]
    rows = [{"objectives": row} for row in values.tolist()]
    front = values[moocore.is_nondominated(values)]
    return Subject(Problem({"table": {"objectives": objectives, "rows": rows}}), front)


def _dtlz(name: str, objective_count: int) -> Subject:
    def surface(positions: Floats) -> Floats:
        optimal = np.full((1, len(positions)), 0.0 if name == "dtlz7" else 0.5)
        if name == "dtlz7":
            positions = positions * (_PATCH_END + _LAST_END - _NEXT_PATCH)
            positions = positions + (positions > _PATCH_END) * (_NEXT_PATCH - _PATCH_END)
        return dtlz.FUNCTIONS[name](positions.T, optimal).T

    # Clipping puts many points on the edges and corners, where extremes tend to lie.
    positions = np.random.default_rng(0).uniform(-0.3, 1.3, (10_000, objective_count - 1))
    positions = positions.clip(0, 1)
    return Subject(benchmark(name, None, objective_count), surface(positions), positions, surface)
