"""Held-out models that are small enough to enumerate."""

import numpy as np

from benchmarks.models.model import Evaluation, Model
from benchmarks.models.solvers.enumeration import Enumeration
from benchmarks.models.tastes import Floats
from benchmarks.models.writing import binary, document, integer, real, variable


def paint_line() -> Model:
    """The order of ten batches, with cleaning between colours, and the speed of the line."""
    rng = np.random.default_rng(25)
    minutes, due = rng.integers([30, 150], [120, 750], (10, 2)).T
    cleaning = rng.integers(5, 60, (10, 10))

    def evaluate(x: Floats) -> Evaluation:
        order, speed = x[:, :10].astype(int), x[:, 10:]
        cleans = cleaning[np.roll(order, 1, axis=1), order]
        done = (minutes[order] / speed + cleans).cumsum(axis=1)
        late = (done - due[order]).clip(0).sum(axis=1)
        objectives = [late, 0.8 * cleans.sum(axis=1), 300 * speed[:, 0] ** 2 + 0.2 * done[:, -1]]
        return Evaluation(objectives, [(done[:, -1], 1050)])

    problem = document(
        [
            variable("order", "permutation", size=10),
            variable("speed", "ordinal", values=[0.8, 1, 1.15, 1.4]),
        ],
        data={"minutes": minutes, "due": due, "cleaning": cleaning},
        definitions={
            "cleans": "cleaning[roll(order, 1), order]",
            "done": "cumsum(minutes[order] / speed + cleans)",
        },
        minimize={
            "lateness": "sum(max(done - due[order], 0))",
            "solvent": "0.8 * sum(cleans)",
            "energy": "300 * speed^2 + 0.2 * done[-1]",
        },
        constraints={"one_day": "done[-1] <= 1050"},
    )
    return Model("paint_line", problem, evaluate, Enumeration())


def pumping_main() -> Model:
    """Four lengths of catalogue pipe, a pump, and perhaps a booster with a head of its own."""
    metres, flow = np.array([1200, 800, 1500, 900]), np.array([90, 70, 45, 20])
    smooth, price, carbon = np.array([[150, 130, 110], [1.0, 1.35, 0.8], [1.0, 2.4, 1.5]])

    def evaluate(x: Floats) -> Evaluation:
        bore, pipe, lift, boost = x[:, :4], x[:, 4].astype(int), x[:, 5], x[:, 6] * x[:, 7]
        loss = 1.21e10 * metres * (flow / smooth[pipe, None]) ** 1.852 / bore**4.87
        size, spare = bore**1.4 @ metres / 1e4, lift + boost - 25 - loss.sum(axis=1)
        cost = price[pipe] * size + 2 * lift + x[:, 6] * 25 + boost
        emissions = carbon[pipe] * size + 0.2 * (90 * lift + 45 * boost)
        rating = np.array([60, 100, 80])[pipe]
        limits = [(15, spare), (spare, 60), (lift, rating), (loss[:, :2].sum(axis=1) + 20, lift)]
        return Evaluation([cost, emissions, spare], limits)

    problem = document(
        [
            variable("bore", "ordinal", 4, values=[100, 125, 150, 200, 250, 300, 350, 400]),
            variable("pipe", "categorical", choices=["plastic", "iron", "concrete"]),
            real("lift", 30, 100, step=2.5),
            binary("booster"),
            integer("boost", 10, 40, when="booster == 1", step=5),
        ],
        data={"metres": metres, "flow": flow, "smooth": smooth, "price": price}
        | {"carbon": carbon, "rating": [60, 100, 80]},
        definitions={
            "loss": "1.21e10 * metres * (flow / smooth[pipe])^1.852 / bore^4.87",
            "bulk": "metres @ bore^1.4 / 1e4",
            "added": "if(booster == 1, boost, 0)",
        },
        minimize={
            "cost": "price[pipe]*bulk + 2*lift + 25*booster + added",
            "emissions": "carbon[pipe]*bulk + 0.2*(90*lift + 45*added)",
        },
        maximize={"pressure": "lift + added - 25 - sum(loss)"},
        constraints={
            "at_the_tap": ("pressure", 15, 60),
            "burst": "lift <= rating[pipe]",
            "over_the_hill": "sum(loss[:2]) + 20 <= lift",
        },
    )
    return Model("pumping_main", problem, evaluate, Enumeration())
