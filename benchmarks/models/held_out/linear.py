"""Held-out models that are linear, or can be restated so."""

import numpy as np

from benchmarks.models.model import Evaluation, Model
from benchmarks.models.solvers.highs import Highs
from benchmarks.models.tastes import Floats
from benchmarks.models.writing import binary, document, dot, exactly, integer, names, real, total


def melt_shop() -> Model:
    """Two heats of stainless steel from twelve scraps. Each specification is written as a ratio."""
    rng, tonnes = np.random.default_rng(21), names("tonnes", 2, 12)
    chrome, nickel, copper, carbon = rng.uniform([5, 1, 0.05, 0.2], [30, 18, 0.8, 3], (12, 4)).T
    chrome, nickel, copper, carbon = np.round([chrome, nickel, copper, carbon], 2)
    price = (20 * chrome + 90 * nickel - 400 * copper - 150 * carbon + 900).round()
    stock, weights = rng.integers(15, 45, 12), np.array([80, 60])
    chrome_wanted, nickel_wanted = np.array([18, 16.5]), np.array([8, 10.5])

    def evaluate(x: Floats) -> Evaluation:
        heats = x.reshape(-1, 2, 12)
        used, nickel_share = heats.sum(axis=1), heats @ nickel / weights
        return Evaluation(
            [used @ price, used @ carbon, used @ copper / 140],
            [(used, stock), (nickel_wanted, nickel_share), (nickel_share, nickel_wanted + 0.3)],
            [(heats.sum(axis=2), weights), (heats @ chrome / weights, chrome_wanted)],
        )

    constraints = {f"stock_{j + 1}": (total(tonnes[:, j]), None, stock[j]) for j in range(12)}
    for i, heat in enumerate(tonnes):
        shares = [f"({dot(content, heat)}) / ({total(heat)})" for content in (chrome, nickel)]
        constraints[f"weight_{i + 1}"] = exactly(total(heat), weights[i])
        constraints[f"chrome_{i + 1}"] = exactly(shares[0], chrome_wanted[i])
        constraints[f"nickel_{i + 1}"] = (shares[1], nickel_wanted[i], nickel_wanted[i] + 0.3)
    rates = {"cost": price, "emissions": carbon, "copper": copper / 140}
    problem = document(
        [real(name, 0, 45) for name in tonnes.flat],
        minimize={name: dot([rate, rate], tonnes) for name, rate in rates.items()},
        constraints=constraints,
    )
    return Model("melt_shop", problem, evaluate, Highs())


def roster() -> Model:
    """How many of 70 nurses work each of 36 weekly patterns, to cover 21 shifts."""
    rng, nurses = np.random.default_rng(22), names("nurses", 36)
    covers = np.zeros((36, 7, 3))
    for pattern in range(36):
        days = (pattern + np.arange(rng.integers(3, 6))) % 7
        covers[pattern, days, (pattern + (rng.random(len(days)) < 0.25)) % 3] = 1
    pay = (covers * [200, 215, 270]).sum(axis=(1, 2)) + 70 * covers[:, 5:].sum(axis=(1, 2))
    dislike, covers = rng.integers(1, 10, 36), covers.reshape(36, 21)
    need, busy = rng.integers([9, 8, 4], [14, 12, 8], (7, 3)).ravel(), rng.integers(0, 4, 21)

    def evaluate(x: Floats) -> Evaluation:
        staffed = x @ covers
        objectives = [x @ pay, x @ dislike, staffed @ busy]
        return Evaluation(objectives, [(need, staffed), (staffed, need + 6)], [(x.sum(axis=1), 70)])

    problem = document(
        [integer(name, 0, 12) for name in nurses],
        minimize={"pay": dot(pay, nurses), "dislike": dot(dislike, nurses)},
        maximize={"busy_cover": dot(covers @ busy, nurses)},
        constraints={"staff": exactly(total(nurses), 70)}
        | {f"shift_{j + 1}": (dot(covers[:, j], nurses), n, n + 6) for j, n in enumerate(need)},
    )
    return Model("roster", problem, evaluate, Highs())


def lot_sizing() -> Model:
    """Four products on one line for eight weeks. Making any in a week takes a set-up."""
    rng = np.random.default_rng(23)
    demand = rng.integers(10, 70, (4, 8))
    set_up_cost, set_up_hours, value = rng.integers([150, 8, 4], [600, 25, 20], (4, 3)).T

    def evaluate(x: Floats) -> Evaluation:
        made, set_ups = x.reshape(-1, 2, 4, 8).swapaxes(0, 1)
        stock = (made - demand).cumsum(axis=2)
        return Evaluation(
            [(set_up_cost @ set_ups).sum(axis=1), (value @ stock).mean(axis=1)],
            [
                (demand.cumsum(axis=1), made.cumsum(axis=2)),
                (made, 250 * set_ups),
                (made.sum(axis=1) + set_up_hours @ set_ups, 340),
            ],
        )

    problem = document(
        [real("lots", 0, 250, 32), binary("changes", 32)],
        data={"demand": demand, "charge": set_up_cost, "hours": set_up_hours, "value": value},
        definitions={
            "made": "reshape(lots, 4, 8)",
            "set_ups": "reshape(changes, 4, 8)",
            "stock": "cumsum(made - demand, axis=1)",
        },
        minimize={"set_up_cost": "sum(charge @ set_ups)", "capital": "mean(value @ stock)"},
        constraints={
            "on_time": "stock >= 0",
            "set_up_first": "made <= 250 * set_ups",
            "capacity": "sum(made, axis=0) + hours @ set_ups <= 340",
        },
    )
    return Model("lot_sizing", problem, evaluate, Highs())
