"""Continuous designs that are awkward to search: closed, thin, ill-conditioned or wide."""

import itertools

import numpy as np

from benchmarks.models.model import Evaluation, Model
from benchmarks.models.solvers.slsqp import MultiStart
from benchmarks.models.tastes import Floats
from benchmarks.models.writing import document, dot, exactly, names, real, total


def linkage() -> Model:
    """Six links that must close on a fixed pivot, and lift their middle joint."""
    length, angle = names("length", 6), names("angle", 6)

    def evaluate(x: Floats) -> Evaluation:
        lengths, angles = x[:, :6], x[:, 6:]
        across, up = lengths * np.cos(angles), lengths * np.sin(angles)
        mass, bending = lengths**2 @ np.arange(6, 0, -1), (np.diff(angles) ** 2).sum(axis=1)
        closure = [(across.sum(axis=1), 5), (up.sum(axis=1), 1)]
        return Evaluation([mass, bending, up[:, :3].sum(axis=1)], equal=closure)

    rises = length + "*sin(" + angle + ")"
    problem = document(
        [*(real(name, 0.5, 2) for name in length), *(real(name, -3.1, 3.1) for name in angle)],
        minimize={
            "mass": dot(np.arange(6, 0, -1), length + "^2"),
            "bending": total(f"({b} - {a})^2" for a, b in itertools.pairwise(angle)),
        },
        maximize={"lift": total(rises[:3])},
        constraints={
            "closes_across": exactly(total(length + "*cos(" + angle + ")"), 5),
            "closes_up": exactly(total(rises), 1),
        },
    )
    return Model("linkage", problem, evaluate, MultiStart(20))


def nested_springs() -> Model:
    """One spring inside another. Tight tolerances leave a thin feasible region."""

    def evaluate(x: Floats) -> Evaluation:
        wire, coil, turns = x[:, :2], x[:, 2:4], x[:, 4:]
        rates = 79300 * wire**4 / (8 * coil**3 * turns)
        stress = 8 * 30 * rates * coil / (np.pi * wire**3) * (1 + 0.5 * wire / coil)
        solid, rate = wire * (turns + 2), rates.sum(axis=1)
        gap = (coil[:, 0] - coil[:, 1] - wire.sum(axis=1)) / 2
        bands = [(59.9, rate, 60.1), (1, gap, 1.05), (-0.1, solid[:, 0] - solid[:, 1], 0.1)]
        return Evaluation(
            [0.01937 * (wire * coil * solid).sum(axis=1), stress[:, 0], coil[:, 0] + wire[:, 0]],
            [pair for band in bands for pair in itertools.pairwise(band)]
            + [(stress[:, 1], stress[:, 0]), (stress[:, 0], 900), (solid[:, 0], 110)],
        )

    ranges = {"wire": (2, 10), "coil": (15, 90), "turns": (3, 30)}
    each = {
        "rate_#": "79300 * wire_#^4 / (8 * coil_#^3 * turns_#)",
        "stress_#": "8 * 30*rate_# * coil_# / (pi * wire_#^3) * (1 + 0.5*wire_#/coil_#)",
        "solid_#": "wire_# * (turns_# + 2)",
    }
    problem = document(
        [real(name, *bounds) for stem, bounds in ranges.items() for name in names(stem, 2)],
        definitions={n.replace("#", i): f.replace("#", i) for n, f in each.items() for i in "12"},
        minimize={
            "grams": "0.01937 * (wire_1*coil_1*solid_1 + wire_2*coil_2*solid_2)",
            "stress": "stress_1",
            "diameter": "coil_1 + wire_1",
        },
        constraints={
            "rate": ("rate_1 + rate_2", 59.9, 60.1),
            "gap": ("(coil_1 - wire_1 - coil_2 - wire_2) / 2", 1, 1.05),
            "same_solid_height": ("solid_1 - solid_2", -0.1, 0.1),
            "inner_lasts_longer": ("stress_2 - stress_1", None, 0),
            "strength": ("stress_1", None, 900),
            "height": ("solid_1", None, 110),
        },
    )
    return Model("nested_springs", problem, evaluate, MultiStart(20))


def valley() -> Model:
    """Twelve trims that act together on twelve readings. The errors' condition number is 1e5."""
    rng, trim, reading = np.random.default_rng(13), names("trim", 12), names("reading", 12)
    rotation = np.linalg.qr(rng.normal(size=(12, 12)))[0]
    gains = (np.geomspace(1, 1e5**0.5, 12)[:, None] * rotation).round(4)
    targets = (gains @ rng.uniform(-2, 2, 12) + rng.normal(0, 1, (2, 12))).round(2)

    def evaluate(x: Floats) -> Evaluation:
        return Evaluation([((x @ gains.T - target) ** 2).sum(axis=1) for target in targets])

    errors = [
        total(f"({r} {-t:+})^2" for r, t in zip(reading, row, strict=True)) for row in targets
    ]
    problem = document(
        [real(name, -5, 5) for name in trim],
        definitions={name: dot(row, trim) for name, row in zip(reading, gains, strict=True)},
        minimize={"error_when_cold": errors[0], "error_when_hot": errors[1]},
    )
    return Model("valley", problem, evaluate, MultiStart(2))


def filter_chain(log: bool) -> Model:
    """Three buffered RC stages, whose parts span up to nine decades. It is convex in logarithms."""
    ohms, farads, amps = names("ohms", 3), names("farads", 3), names("amps", 3)
    seconds = np.array([1e-3, 2e-5, 1e-6])

    def evaluate(x: Floats) -> Evaluation:
        r, c, bias = x[:, :3], x[:, 3:6], x[:, 6:]
        noise = 1e8 * np.sqrt((1.66e-20 * r + 2e-21 / bias).sum(axis=1))
        power, area = 3300 * (bias + 0.1 / r).sum(axis=1), (5e8 * c + 1e-6 * r).sum(axis=1)
        lag = r * c / seconds
        limits = [(noise, 12), (power, 0.3), (area, 10)]
        return Evaluation(
            [noise, power, area], [(1, lag), (lag, 1.5), (500 * c / bias, 1), *limits]
        )

    ranges = ((ohms, 10, 1e8), (farads, 1e-13, 1e-4), (amps, 1e-9, 0.1))
    scale = {"log": True} if log else {}
    problem = document(
        [real(name, lower, upper, **scale) for parts, lower, upper in ranges for name in parts],
        minimize={
            "noise": f"1e8 * sqrt({total('1.66e-20*' + ohms + ' + 2e-21/' + amps)})",
            "power": f"3300 * ({total(amps + ' + 0.1/' + ohms)})",
            "area": total("5e8*" + farads + " + 1e-6*" + ohms),
        },
        constraints={
            f"lag_{i + 1}": (f"{ohms[i]} * {farads[i]}", lag, 1.5 * lag)
            for i, lag in enumerate(seconds)
        }
        | {f"slew_{i + 1}": (f"500 * {farads[i]} / {amps[i]}", None, 1) for i in range(3)}
        | {"quiet": ("noise", None, 12), "cool": ("power", None, 0.3), "fits": ("area", None, 10)},
    )
    return Model("decades_log" if log else "decades", problem, evaluate, MultiStart(8, log=True))
