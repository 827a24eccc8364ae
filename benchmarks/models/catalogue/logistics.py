"""Shipping and the siting of depots."""

import numpy as np

from benchmarks.models.model import Evaluation, Model
from benchmarks.models.solvers.highs import Highs
from benchmarks.models.tastes import Floats
from benchmarks.models.writing import (
    binary,
    distances,
    document,
    dot,
    exactly,
    integer,
    names,
    real,
    total,
)


def shipping() -> Model:
    """Whole pallets from four plants to seven shops."""
    rng, ship = np.random.default_rng(4), names("ship", 4, 7)
    demand = rng.integers(15, 50, 7)
    supply = (demand.sum() * np.array([0.35, 0.3, 0.25, 0.2])).round()
    rates = rng.uniform([8, 2, 0.1], [40, 30, 2], (28, 3)).round(1)

    def evaluate(x: Floats) -> Evaluation:
        flows = x.reshape(-1, 4, 7)
        return Evaluation(
            (x @ rates).T, [(flows.sum(axis=2), supply)], [(flows.sum(axis=1), demand)]
        )

    problem = document(
        [integer(name, 0, 50) for name in ship.flat],
        minimize={n: dot(rates[:, k], ship) for k, n in enumerate(("cost", "carbon", "damage"))},
        constraints={f"plant_{i + 1}": (total(ship[i]), None, supply[i]) for i in range(4)}
        | {f"shop_{j + 1}": exactly(total(ship[:, j]), demand[j]) for j in range(7)},
    )
    return Model("shipping", problem, evaluate, Highs())


def congested_shipping() -> Model:
    """Lorries from five quarries to eight sites, on roads that slow down as they fill."""
    rng = np.random.default_rng(5)
    demand = rng.integers(12, 32, 8)
    supply = rng.multinomial(demand.sum(), np.full(5, 0.2))
    toll, minutes, capacity = rng.integers([20, 15, 6], [90, 70, 16], (40, 3)).T

    def road_minutes(x: Floats) -> Floats:
        return minutes * x * (1 + 0.5 * (x / capacity) ** 2)

    def outcome(x: Floats, driving: Floats, at_most: list) -> Evaluation:
        flows = x.reshape(-1, 5, 8)
        balances = [(flows.sum(axis=2), supply), (flows.sum(axis=1), demand)]
        return Evaluation([x @ toll, driving.sum(axis=1) / 60], at_most, balances)

    def restated(z: Floats) -> Evaluation:
        return outcome(z[:, :40], z[:, 40:], [(road_minutes(z[:, :40]), z[:, 40:])])

    problem = document(
        [integer("lorries", 0, 32, 40)],
        data={"toll": toll, "minutes": minutes, "capacity": capacity}
        | {"supply": supply, "demand": demand},
        definitions={"flows": "reshape(lorries, 5, 8)"},
        minimize={
            "cost": "toll @ lorries",
            "hours": "sum(minutes * lorries * (1 + 0.5*(lorries/capacity)^2)) / 60",
        },
        constraints={
            "quarries": "sum(flows, axis=1) == supply",
            "sites": "sum(flows, axis=0) == demand",
        },
    )
    solver = Highs(restated, road_minutes(np.full(40, 32)))
    return Model("congested_shipping", problem, lambda x: outcome(x, road_minutes(x), []), solver)


def facility_location() -> Model:
    """Which of eight depots to open, each at a fixed charge, and their shares of 20 towns."""
    rng = np.random.default_rng(6)
    km = distances(rng.uniform(0, 200, (8, 2)), rng.uniform(0, 200, (20, 2)))
    demand = rng.integers(10, 60, 20)
    charge, capacity, land = rng.integers([3000, 180, 2], [9000, 360, 15], (8, 3)).T

    def evaluate(x: Floats) -> Evaluation:
        opened, shares = x[:, :8], x[:, 8:].reshape(-1, 8, 20)
        haul = (shares * km * demand).sum(axis=(1, 2))
        return Evaluation(
            [opened @ charge + 0.2 * haul, haul / demand.sum(), opened @ land],
            [(shares @ demand, capacity * opened)],
            [(shares.sum(axis=1), 1)],
        )

    problem = document(
        [binary("opened", 8), real("share", 0, 1, 160)],
        data={"km": km, "demand": demand, "charge": charge, "capacity": capacity, "land": land},
        definitions={"shares": "reshape(share, 8, 20)", "haul": "sum(shares * km * demand)"},
        minimize={
            "cost": "charge @ opened + 0.2*haul",
            "mean_distance": "haul / sum(demand)",
            "hectares": "land @ opened",
        },
        constraints={
            "served": "sum(shares, axis=0) == 1",
            "capacities": "shares @ demand <= capacity * opened",
        },
    )
    return Model("facility_location", problem, evaluate, Highs())
