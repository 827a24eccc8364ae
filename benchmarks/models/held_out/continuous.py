"""Held-out models that are smooth, but for a count of holdings."""

import numpy as np

from benchmarks.models.model import Evaluation, Model
from benchmarks.models.solvers.slsqp import FewShares, MultiStart
from benchmarks.models.tastes import Floats
from benchmarks.models.writing import document, dot, exactly, names, real, total


def water_network() -> Model:
    """Seven pipes in two loops. Flows balance at each junction, and head losses round each loop."""
    bore, flow, loss = names("bore", 7), names("flow", 7), names("loss", 7)
    ends = np.array([(0, 1), (1, 2), (0, 3), (1, 4), (2, 5), (3, 4), (4, 5)])
    inflow = (np.eye(6)[ends[:, 1]] - np.eye(6)[ends[:, 0]]).T[1:]
    loops = np.array([[1, 0, -1, 1, 0, -1, 0], [0, 1, 0, -1, 1, 0, -1]])
    metres, drawn = np.array([600, 900, 750, 500, 650, 800, 700]), np.array([20, 35, 25, 45, 30])

    def evaluate(x: Floats) -> Evaluation:
        bores, flows = x[:, :7], x[:, 7:]
        losses = 1.5e6 * metres * flows**1.852 / bores**4.87
        head = losses[:, [0, 1, 4]].sum(axis=1)
        cost = 0.004 * bores**1.5 @ metres
        balances = [
            (flows @ inflow.T, drawn),
            (losses @ loops.clip(0).T, losses @ -loops.clip(max=0).T),
        ]
        return Evaluation([cost, head], [(head, 30)], balances)

    problem = document(
        [*(real(name, 80, 450) for name in bore), *(real(name, 2, 155) for name in flow)],
        definitions={
            loss[i]: f"1.5e6 * {metres[i]} * {flow[i]}^1.852 / {bore[i]}^4.87" for i in range(7)
        },
        minimize={"cost": dot(0.004 * metres, bore + "^1.5"), "head": total(loss[[0, 1, 4]])},
        constraints={f"junction_{i + 1}": exactly(dot(inflow[i], flow), drawn[i]) for i in range(5)}
        | {f"loop_{i + 1}": exactly(dot(loops[i], loss), 0) for i in range(2)}
        | {"pressure": ("head", None, 30)},
    )
    return Model("water_network", problem, evaluate, MultiStart(40, log=True))


def stock_policy() -> Model:
    """Order sizes and safety stocks of six parts, whose demands span five decades."""
    lot, buffer = names("lot", 6), names("buffer", 6)
    demand = np.array([120, 2500, 4e4, 3e5, 2e6, 1.5e7])
    price, spread = np.array([900, 60, 2.5, 0.8, 0.04, 0.011]), (0.03 * demand).round()

    def evaluate(x: Floats) -> Evaluation:
        lots, buffers = x[:, :6], x[:, 6:]
        capital, orders = (lots / 2 + buffers) @ price, (demand / lots).sum(axis=1)
        shortages = (demand / lots * 0.5 * np.exp(-1.2 * buffers / spread)).sum(axis=1)
        limits = [(capital, 2e5), (orders, 150), (shortages, 12)]
        return Evaluation([capital, orders, shortages], limits)

    risks = (f"{demand[i]}/{lot[i]} * 0.5*exp(-1.2*{buffer[i]}/{spread[i]})" for i in range(6))
    problem = document(
        [real(name, 1, 1e7) for name in (*lot, *buffer)],
        minimize={
            "capital": total([dot(price / 2, lot), dot(price, buffer)]),
            "orders": total(f"{demand[i]}/{lot[i]}" for i in range(6)),
            "shortages": total(risks),
        },
        constraints={
            "credit": ("capital", None, 2e5),
            "clerks": ("orders", None, 150),
            "service": ("shortages", None, 12),
        },
    )
    return Model("stock_policy", problem, evaluate, MultiStart(10, log=True))


def crane_move() -> Model:
    """Forty half-second accelerations that carry a load 20 m and leave it at rest."""

    def evaluate(push: Floats) -> Evaluation:
        speed = 0.5 * push.cumsum(axis=1)
        place = 0.5 * speed.cumsum(axis=1)
        jerk = (np.diff(push, prepend=0, append=0) ** 2).sum(axis=1)
        return Evaluation(
            [(push**2).sum(axis=1), jerk, ((20 - place) ** 2).mean(axis=1)],
            [(speed, 2.5), (place[:, :-2], 20.2)],
            [(speed[:, -1], 0), (place[:, -1], 20)],
        )

    problem = document(
        [real("push", -1, 1, 40)],
        definitions={"speed": "0.5 * cumsum(push)", "place": "0.5 * cumsum(speed)"},
        minimize={
            "effort": "sum(push^2)",
            "jerk": "push[0]^2 + sum((push[1:] - push[:-1])^2) + push[-1]^2",
            "delay": "mean((20 - place)^2)",
        },
        constraints={
            "speed_limit": "speed <= 2.5",
            "overshoot": "place[:-2] <= 20.2",
            "at_rest": "speed[-1] == 0",
            "arrives": "place[-1] == 20",
        },
    )
    return Model("crane_move", problem, evaluate, MultiStart(1))


def index_tracking() -> Model:
    """At most five of 22 shares, to follow an index over 36 months and pay good dividends."""
    rng = np.random.default_rng(24)
    common = rng.normal(0, 3, (36, 3)) @ rng.normal([[1], [0], [0]], 0.4, (3, 22))
    history = (common + rng.normal(0, 3, (36, 22))).round(2)
    index, dividend = (
        (history @ rng.dirichlet(np.ones(22))).round(2),
        rng.uniform(0, 6, 22).round(1),
    )

    def outcome(w: Floats, at_most: tuple = ()) -> Evaluation:
        error = np.sqrt(((w @ history.T - index) ** 2).mean(axis=1))
        return Evaluation([error, w @ dividend], at_most, [(w.sum(axis=1), 1)])

    def evaluate(w: Floats) -> Evaluation:
        return outcome(w, (((w > 0).sum(axis=1), 5),))

    problem = document(
        [real("w", 0, 0.5, 22)],
        data={"history": history, "index": index, "dividend": dividend},
        minimize={"tracking_error": "sqrt(mean((history @ w - index)^2))"},
        maximize={"income": "dividend @ w"},
        constraints={"invested": "sum(w) == 1", "holdings": "sum(w > 0) <= 5"},
    )
    return Model("index_tracking", problem, evaluate, FewShares(outcome, 22, 5))
