"""The dispatch and commitment of power stations."""

import numpy as np

from benchmarks.models.model import Evaluation, Model
from benchmarks.models.solvers.highs import Highs
from benchmarks.models.solvers.slsqp import MultiStart
from benchmarks.models.tastes import Floats
from benchmarks.models.writing import binary, document, dot, exactly, names, real, total


def power_balance() -> Model:
    """Ten generators meet a demand and the network's losses, which are quadratic (Kron)."""
    rng, mw = np.random.default_rng(9), names("mw", 10)
    lower, upper = rng.integers([10, 150], [50, 350], (10, 2)).T
    fuel, smoke = rng.uniform([15, 0.2], [40, 1], (10, 2)).T.round(2)
    fuel_curve, smoke_curve = rng.uniform([0.01, 0.0005], [0.06, 0.003], (10, 2)).T.round(4)
    coupling = rng.normal(0, 1, (10, 10))
    kron = (1e-5 * (coupling @ coupling.T + 5 * np.eye(10) + 1)).round(7)

    def evaluate(x: Floats) -> Evaluation:
        return Evaluation(
            [x @ fuel + x**2 @ fuel_curve, x @ smoke + x**2 @ smoke_curve],
            equal=[(x.sum(axis=1) - (x @ kron * x).sum(axis=1), 1400)],
        )

    problem = document(
        map(real, mw, lower, upper),
        definitions={"losses": total(f"{mw[i]}*({dot(kron[i], mw)})" for i in range(10))},
        minimize={
            "cost": total([dot(fuel, mw), dot(fuel_curve, mw + "^2")]),
            "emissions": total([dot(smoke, mw), dot(smoke_curve, mw + "^2")]),
        },
        constraints={"balance": exactly(f"{total(mw)} - losses", 1400)},
    )
    return Model("power_balance", problem, evaluate, MultiStart(5))


def unit_commitment() -> Model:
    """Which of six units run in each of six periods, and how hard, with costs for starting."""
    rng = np.random.default_rng(10)
    least, most, idle, start = rng.integers([30, 140, 200, 200], [70, 260, 700, 900], (6, 4)).T
    fuel, curve = rng.uniform([16, 0.01], [34, 0.05], (6, 2)).T.round(3)
    carbon = (1.5 - fuel / 32 + rng.uniform(-0.15, 0.15, 6)).round(2)
    demand = np.array([380, 460, 720, 840, 760, 520])

    def parts(x: Floats) -> tuple[Floats, Floats, Floats]:
        on, mw = x[:, :72].reshape(-1, 2, 6, 6).swapaxes(0, 1)  # Periods by units.
        return on, mw, on[:, 1:] - on[:, :-1]

    def outcome(x: Floats, squares: Floats, starts: Floats) -> Evaluation:
        on, mw, switches = parts(x)
        cost = (on @ idle + mw @ fuel + squares @ curve).sum(axis=1) + (starts @ start).sum(axis=1)
        limits = [(least * on, mw), (mw, most * on), (1.1 * demand, on @ most)]
        return Evaluation(
            [cost, (mw @ carbon).sum(axis=1)],
            [*limits, (mw**2, squares), (switches, starts)],
            [(mw.sum(axis=2), demand)],
        )

    def evaluate(x: Floats) -> Evaluation:
        _, mw, switches = parts(x)
        return outcome(x, mw**2, switches.clip(0))

    def restated(z: Floats) -> Evaluation:
        return outcome(z, z[:, 72:108].reshape(-1, 6, 6), z[:, 108:].reshape(-1, 5, 6))

    problem = document(
        [binary("running", 36), real("output", 0, 260, 36)],
        data={"least": least, "most": most, "idle": idle, "start": start, "fuel": fuel}
        | {"curve": curve, "carbon": carbon, "demand": demand},
        definitions={
            "on": "reshape(running, 6, 6)",
            "mw": "reshape(output, 6, 6)",
            "starts": "maximum(on[1:] - on[:-1], 0)",
        },
        minimize={
            "cost": "sum(idle*on + fuel*mw + curve*mw^2) + sum(start*starts)",
            "emissions": "sum(carbon * mw)",
        },
        constraints={
            "balance": "sum(mw, axis=1) == demand",
            "floor_output": "mw >= least * on",
            "top_output": "mw <= most * on",
            "reserve": "on @ most >= 1.1 * demand",
        },
    )
    return Model("unit_commitment", problem, evaluate, Highs(restated, [260**2] * 36 + [1] * 30))
