"""Published design problems, with their constraints kept as constraints.

The formulas are those collected by Tanabe and Ishibuchi, "An easy-to-use real-world multi-objective
optimization problem suite" (2020), whose numbers for them are given.
"""

import numpy as np

from benchmarks.models.tastes import Floats
from benchmarks.models.writing import integer, real, variable
from benchmarks.simulators.simulator import Simulator, at_least, at_most


def _crash(t1: Floats, t2: Floats, t3: Floats, t4: Floats, t5: Floats) -> list[Floats]:
    """RE34: the front of a car, from the thicknesses of five panels."""
    mass = 1640.2823 + 2.3573285 * t1 + 2.3220035 * t2 + 4.5688768 * t3
    mass += 7.7213633 * t4 + 4.4559504 * t5
    deceleration = 6.5856 + t1 * (1.15 - 0.1106 * t1 - 0.3695 * t4 + 0.0861 * t5)
    deceleration += t2 * (0.3628 * t4 - 1.0427) + t3 * (0.9738 - 0.3437 * t3)
    deceleration += t4 * (0.8364 + 0.1764 * t4)
    intrusion = -0.0551 + 0.0181 * t1 + t3 * (0.0421 - 0.0204 * t4 - 0.008 * t5) + 0.0109 * t4**2
    intrusion += t2 * (0.1024 - 0.0073 * t1 - 0.0241 * t2 + 0.024 * t3 - 0.0118 * t4)
    return [mass, deceleration, intrusion]


def _side_impact(*thicknesses: Floats) -> list[Floats]:
    """RE41: a car that is struck from the side, and what its dummy suffers."""
    a, b, c, d, e, f, g = thicknesses
    mass = 1.98 + np.array([4.9, 6.67, 6.98, 4.01, 1.78, 1e-5, 2.73]) @ thicknesses
    pubic_force = 4.72 - 0.5 * d - 0.19 * b * c
    pillar_speed = 10.58 - b * (0.674 * a + 0.67275)
    door_speed = 16.45 - 0.489 * c * g - 0.843 * e * f
    abdomen_load = 1.16 - 0.3717 * b * d - 0.0092928 * c
    middle = 0.214 - 0.0587118 * a + 0.030408 * c + e * (0.00817 - 0.00364 * f)
    chest = [
        0.261 - 0.06486 * a - b * (0.0159 * a + 0.019 * g) + 0.0144 * c * e + 0.0154464 * f,
        middle + b * (0.03099 * f - 0.018 * g - 0.018 * b),
        0.74 + b * (0.227 * b - 0.61) - 0.031296 * c - 0.031872 * g,
    ]
    ribs = [
        28.98 + 3.818 * c - 4.2 * a * b + 1.27296 * f - 2.68065 * g,
        35.31728 + 2.95 * c - b * (5.057 * a + 3.795) - 3.4431 * g,
        46.36 - 9.9 * b - 4.4505 * a,
    ]
    objectives = [mass, pubic_force, (pillar_speed + door_speed) / 2]
    return [*objectives, abdomen_load, *chest, *ribs, pubic_force, pillar_speed, door_speed]


def _welded_beam(weld: Floats, length: Floats, height: Floats, width: Floats) -> list[Floats]:
    """RE32, in inches and pounds. Its deflections and stresses span many decades."""
    load, overhang, young, rigidity = 6000, 14, 30e6, 12e6
    cost = 1.10471 * weld**2 * length + 0.04811 * height * width * (overhang + length)
    deflection = 4 * load * overhang**3 / (young * width * height**3)
    throat, reach = np.sqrt(2) * weld * length, (weld + height) / 2
    radius, polar_moment = np.hypot(length / 2, reach), 2 * throat * (length**2 / 12 + reach**2)
    direct, torsional = load / throat, load * (overhang + length / 2) * radius / polar_moment
    shear = np.sqrt(direct**2 + direct * torsional * length / radius + torsional**2)
    bending = 6 * load * overhang / (width * height**2)
    buckling = 4.013 * young * height * width**3 / (6 * overhang**2)
    buckling *= 1 - height / (2 * overhang) * np.sqrt(young / (4 * rigidity))
    return [cost, deflection, shear, bending, width - weld, buckling]


def _injector(a: Floats, h: Floats, o: Floats, t: Floats) -> list[Floats]:
    """RE37: a rocket's injector, from its flow angle, two flow areas and its tip's thickness."""
    face = 0.692 + a * (0.477 - 0.167 * a - 0.0129 * h - 0.0634 * o - 0.0521 * t)
    face += h * (-0.687 + 0.0796 * h - 0.0257 * o + 0.00156 * t)
    face += o * (-0.08 + 0.0877 * o + 0.00198 * t) + t * (-0.065 + 0.0184 * t)
    length = 0.153 + a * (-0.322 + 0.175 * a + 0.0185 * h - 0.251 * o + 0.0134 * t)
    length += h * (0.396 - 0.0701 * h + 0.179 * o + 0.0296 * t)
    length += o * (0.424 + 0.015 * o + 0.0752 * t) + t * (0.0226 + 0.0192 * t)
    tip = 0.37 + a * (-0.205 - 0.135 * a + 0.0141 * h + 0.208 * o + 0.353 * t)
    tip += h * (0.0307 + 0.0998 * h - 0.0301 * o) + o * (0.108 - 0.226 * o - 0.0497 * t)
    tip += t * (1.019 - 0.423 * t - 0.184 * a * t) + a**2 * (0.202 * h - 0.281 * o)
    tip += 0.281 * h * o * (o - a) - h**2 * (0.342 * a + 0.245 * o)
    return [face, length, tip]


def _spring(coils: Floats, diameter: Floats, wire: Floats) -> list[Floats]:
    """RE25, in inches and pounds, with stress as the second objective and a least travel."""
    load, preload, index = 1000, 300, diameter / wire
    volume = np.pi**2 * diameter * wire**2 * (coils + 2) / 4
    wahl_factor = (4 * index - 1) / (4 * index - 4) + 0.615 / index
    stress = 8 * wahl_factor * load * diameter / (np.pi * wire**3)
    stiffness = 11.5e6 * wire**4 / (8 * coils * diameter**3)
    free_length = load / stiffness + 1.05 * (coils + 2) * wire
    return [volume, stress, stress, free_length, index, (load - preload) / stiffness]


_PANELS = [(0.5, 1.5), (0.45, 1.35), (0.5, 1.5), (0.5, 1.5), (0.875, 2.625), (0.4, 1.2), (0.4, 1.2)]
_WIRES = [0.207, 0.225, 0.244, 0.263, 0.283, 0.307, 0.331, 0.362, 0.394, 0.4375, 0.5]
_LEVELS = ("upper", "middle", "lower")

SIMULATORS = (
    Simulator(
        name="crashworthiness",
        variables=[real(f"t{i}", 1, 3) for i in range(1, 6)],
        minimize=["mass", "deceleration", "intrusion"],
        function=_crash,
    ),
    Simulator(
        name="side_impact",
        variables=[real(f"t{i}", *bounds) for i, bounds in enumerate(_PANELS, 1)],
        minimize=["mass", "pubic_force", "mean_speed"],
        constraints={
            "abdomen_load": at_most(1),
            **{f"{level}_chest": at_most(0.32) for level in _LEVELS},
            **{f"{level}_rib": at_most(32) for level in _LEVELS},
            "pubic_load": at_most(4),
            "pillar_speed": at_most(9.9),
            "door_speed": at_most(15.7),
        },
        function=_side_impact,
    ),
    Simulator(
        name="welded_beam",
        variables=[
            real("weld", 0.125, 5),
            real("length", 0.1, 10),
            real("height", 0.1, 10),
            real("width", 0.125, 5),
        ],
        minimize=["cost", "deflection"],
        constraints={
            "shear": at_most(13_600),
            "bending": at_most(30_000),
            "clearance": at_least(0),
            "buckling": at_least(6000),
        },
        function=_welded_beam,
    ),
    Simulator(
        name="noisy_injector",
        variables=[real(name, 0, 1) for name in ("angle", "hydrogen", "oxygen", "tip")],
        minimize=["face_temperature", "combustion_length", "tip_temperature"],
        function=_injector,
        noise=0.05,
    ),
    Simulator(
        name="spring",
        variables=[
            integer("coils", 1, 70, log=True),
            real("diameter", 0.6, 3),
            variable("wire", "ordinal", values=_WIRES),
        ],
        minimize=["volume", "stress"],
        constraints={
            "peak_stress": at_most(189_000),
            "free_length": at_most(14),
            "index": at_least(3),
            "travel": at_least(1.25),
        },
        function=_spring,
    ),
)
