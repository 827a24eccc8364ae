"""Blending, production and project selection."""

import numpy as np

from benchmarks.models.model import Evaluation, Model
from benchmarks.models.solvers.highs import Highs
from benchmarks.models.tastes import Floats
from benchmarks.models.writing import binary, document, dot, exactly, names, real, total


def blend() -> Model:
    """A tonne of feed from 16 ingredients, with exact protein and calcium."""
    rng, kg = np.random.default_rng(1), names("kg", 16)
    lowest, highest = [0.06, 0.001, 0.02, 0.01, 0.1, 8], [0.45, 0.025, 0.16, 0.09, 1.4, 15]
    protein, calcium, fibre, fat, carbon, energy = rng.uniform(lowest, highest, (16, 6)).T.round(3)
    price = (0.6 * protein + 0.03 * energy - 0.1 * carbon + rng.uniform(0, 0.15, 16)).round(3)

    def evaluate(x: Floats) -> Evaluation:
        return Evaluation(
            [x @ price, x @ carbon, x @ energy],
            [(x @ fibre, 80), (35, x @ fat), (x @ fat, 60)],
            [(x.sum(axis=1), 1000), (x @ protein, 220), (x @ calcium, 11)],
        )

    problem = document(
        [real(name, 0, 350) for name in kg],
        minimize={"cost": dot(price, kg), "carbon": dot(carbon, kg)},
        maximize={"energy": dot(energy, kg)},
        constraints={
            "batch": exactly(total(kg), 1000),
            "protein": exactly(dot(protein, kg), 220),
            "calcium": exactly(dot(calcium, kg), 11),
            "fibre": (dot(fibre, kg), None, 80),
            "fat": (dot(fat, kg), 35, 60),
        },
    )
    return Model("blend", problem, evaluate, Highs())


def production_plan() -> Model:
    """Five products over ten months, made in regular time or overtime, bought in, or stocked."""
    rng = np.random.default_rng(2)
    season = 1 + 0.45 * np.sin(np.arange(10) * 0.7 - 2.2)
    demand = (rng.uniform(60, 140, (5, 1)) * season * rng.uniform(0.8, 1.2, (5, 10))).round()
    hours, making, holding = rng.uniform([0.8, 15, 0.5], [2, 30, 2], (5, 3)).T.round(1)
    buying = (making * rng.uniform(1.5, 2.2, 5)).round(1)
    capacity = round((hours @ demand).mean() * 0.95)

    def evaluate(x: Floats) -> Evaluation:
        regular, overtime, bought, stock = x.reshape(-1, 4, 5, 10).swapaxes(0, 1)
        opening = np.pad(stock[:, :, :-1], [(0, 0), (0, 0), (1, 0)], constant_values=20)
        cost = making @ (regular + 1.3 * overtime) + buying @ bought + holding @ stock
        return Evaluation(
            [cost.sum(axis=1), (hours @ overtime).sum(axis=1), stock.sum(axis=(1, 2)) / 10],
            [(hours @ regular, capacity), (hours @ overtime, 200), (stock.sum(axis=1), 600)],
            [(opening + regular + overtime + bought, demand + stock)],
        )

    kinds = {"R": "regular", "O": "overtime", "B": "bought", "S": "stock"}
    problem = document(
        [real(name, 0, 300, 50) for name in kinds.values()],
        data={"demand": demand, "hours": hours}
        | {"making": making, "buying": buying, "holding": holding},
        definitions={table: f"reshape({name}, 5, 10)" for table, name in kinds.items()}
        | {"supply": "R + O + B"},
        minimize={
            "cost": "sum(making @ (R + 1.3*O) + buying @ B + holding @ S)",
            "overtime_hours": "sum(hours @ O)",
            "mean_stock": "sum(stock) / 10",
        },
        constraints={
            "first_month": "20 + supply[:, 0] - demand[:, 0] == S[:, 0]",
            "balance": "S[:, :-1] + supply[:, 1:] - demand[:, 1:] == S[:, 1:]",
            "capacity": f"hours @ R <= {capacity}",
            "overtime_limit": "hours @ O <= 200",
            "warehouse": "sum(S, axis=0) <= 600",
        },
    )
    return Model("production_plan", problem, evaluate, Highs())


def projects() -> Model:
    """Which of 60 projects to fund over three years. Some need another, and some are rivals."""
    rng = np.random.default_rng(3)
    spend = rng.integers(5, 60, (3, 60))
    value = (spend.sum(axis=0) * rng.uniform(0.6, 2.2, 60)).round()
    risk, jobs, saved = rng.integers(1, [12, 40, 90], (60, 3)).T
    dependent = rng.choice(np.arange(20, 60), 22, replace=False)
    needed, rivals = rng.integers(dependent), rng.choice(60, (2, 6), replace=False)
    budget = (0.35 * spend.sum(axis=1)).round()

    def evaluate(x: Floats) -> Evaluation:
        return Evaluation(
            [x @ risk, x @ value, x @ jobs, x @ saved],
            [
                (x @ spend.T, budget),
                (x[:, dependent], x[:, needed]),
                (x[:, rivals].sum(axis=1), 1),
                (12, x.sum(axis=1)),
            ],
        )

    problem = document(
        [binary("fund", 60)],
        data={"spend": spend, "budget": budget, "npv": value, "risks": risk, "posts": jobs}
        | {"tonnes": saved, "dependent": dependent, "needed": needed, "rivals": rivals},
        minimize={"risk": "risks @ fund"},
        maximize={"value": "npv @ fund", "jobs": "posts @ fund", "carbon_saved": "tonnes @ fund"},
        constraints={
            "budgets": "spend @ fund <= budget",
            "dependencies": "fund[dependent] <= fund[needed]",
            "rivalry": "fund[rivals[0]] + fund[rivals[1]] <= 1",
            "enough": "sum(fund) >= 12",
        },
    )
    return Model("projects", problem, evaluate, Highs())
