"""Simulators that nothing is tuned on. Whoever tunes the search should not read this file.

Numbers such as RE33 are those of Tanabe and Ishibuchi, "An easy-to-use real-world multi-objective
optimization problem suite" (2020).
"""

import numpy as np

from benchmarks.models.tastes import Floats
from benchmarks.models.writing import integer, real, variable
from benchmarks.simulators.simulator import Simulator, at_least, at_most

_SEGMENT_COUNT = 10
# Density in kg/m³, strength and Young's modulus in kPa, and price a kilogram. Invented.
_MATERIALS = {
    "steel": (7850, 2.5e5, 2.1e8, 1),
    "aluminium": (2700, 1.5e5, 7e7, 4),
    "titanium": (4500, 6e5, 1.15e8, 12),
}


def _disc_brake(inner: Floats, outer: Floats, force: Floats, surfaces: Floats) -> list[Floats]:
    """RE33."""
    squares, cubes = outer**2 - inner**2, outer**3 - inner**3
    mass = 4.9e-5 * squares * (surfaces - 1)
    leverage = force * surfaces * cubes / squares
    pressure, heat = force / (3.14 * squares), 2.22e-3 * force * cubes / squares**2
    return [mass, 9.82e6 / leverage, outer - inner, pressure, heat, 0.0266 * leverage]


def _bulk_carrier(
    length: Floats, beam: Floats, depth: Floats, draught: Floats, knots: Floats, block: Floats
) -> list[Floats]:
    """RE42, but with days at sea as distance over speed, and no limit on deadweight."""
    displacement = 1.025 * length * beam * draught * block
    froude = 0.5144 * knots / np.sqrt(9.8065 * length)
    admiralty = np.polyval([4977.06, -8105.61, 4456.51], block)
    admiralty += froude * np.polyval([-10847.2, 12817, -6960.32], block)
    power = displacement ** (2 / 3) * knots**3 / admiralty
    steel = 0.034 * length**1.7 * beam**0.7 * depth**0.4 * block**0.5
    outfit = length**0.8 * beam**0.6 * depth**0.3 * block**0.1
    light_weight = steel + outfit + 0.17 * power**0.9
    deadweight = displacement - light_weight
    sea_days, daily_fuel = 5000 / (24 * knots), 0.19 * 24 * power / 1000 + 0.2
    cargo = deadweight - daily_fuel * (sea_days + 5) - 2 * np.sqrt(deadweight)
    trips = 350 / (sea_days + 2 * (cargo / 8000 + 0.5))
    price = 1.3 * (2000 * steel**0.85 + 3500 * outfit + 2400 * power**0.8)
    voyage = 105 * daily_fuel * sea_days + 6.3 * deadweight**0.8
    yearly_cost = 0.2 * price + 40_000 * deadweight**0.3 + voyage * trips
    metacentre = 0.53 * draught + (0.085 * block - 0.002) * beam**2 / (draught * block)
    return [
        *(yearly_cost / (cargo * trips), light_weight, cargo * trips),
        *(length / beam, length / depth, length / draught),
        *(0.45 * deadweight**0.31 - draught, 0.7 * depth + 0.7 - draught),
        metacentre - 1 - 0.52 * depth - 0.07 * beam,
    ]


def _cantilever(*sizes: Floats) -> list[Floats]:
    """The textbook stepped cantilever, in centimetres and newtons, with a load at its tip."""
    widths, heights = np.split(np.array(sizes), 2)
    load, young, step = 50_000, 2e7, 500 / _SEGMENT_COUNT
    arms = step * np.arange(_SEGMENT_COUNT, 0, -1)[:, None]
    deflections = 4 * load * (arms**3 - (arms - step) ** 3) / (young * widths * heights**3)
    stresses = 6 * load * arms / (widths * heights**2)
    return [step * (widths * heights).sum(axis=0), deflections.sum(axis=0), stresses.max(axis=0)]


def _truss(long_area: Floats, short_area: Floats, drop: Floats, material: Floats) -> list[Floats]:
    """The two bars of RE31, which carry 100 kN, with a choice of material."""
    density, strength, young, price = np.array(list(_MATERIALS.values()))[material.astype(int)].T
    areas, lengths = np.array([long_area, short_area]), np.hypot([[4], [1]], drop)
    forces = np.array([[20], [80]]) * lengths / drop
    mass = density * (areas * lengths).sum(axis=0)
    sag = (forces**2 * lengths / (young * areas)).sum(axis=0) / 100
    return [mass, mass * price, 1000 * sag, *(forces / areas / strength)]


_SIMULATORS = (
    Simulator(
        name="noisy_brake",
        variables=[
            real("inner_radius", 55, 80),
            real("outer_radius", 75, 110),
            real("force", 1000, 3000),
            integer("surfaces", 2, 20),
        ],
        minimize=["mass", "stopping_time"],
        constraints={
            "width": at_least(20),
            "pressure": at_most(0.4),
            "heat": at_most(1),
            "torque": at_least(900),
        },
        function=_disc_brake,
        noise=0.03,
    ),
    Simulator(
        name="bulk_carrier",
        variables=[
            real("length", 150, 274.32),
            real("beam", 20, 32.31),
            real("depth", 13, 25),
            real("draught", 10, 11.71),
            real("speed", 14, 18),
            real("block_coefficient", 0.63, 0.75),
        ],
        minimize=["transport_cost", "light_weight"],
        maximize=["yearly_cargo"],
        constraints={
            "length_to_beam": at_least(6),
            "length_to_depth": at_most(15),
            "length_to_draught": at_most(19),
            "draught_margin": at_least(0),
            "freeboard_margin": at_least(0),
            "stability_margin": at_least(0),
        },
        function=_bulk_carrier,
    ),
    Simulator(
        name="cantilever",
        variables=[
            real(f"{name}_{i + 1}", *bounds)
            for name, bounds in (("width", (1, 5)), ("height", (30, 65)))
            for i in range(_SEGMENT_COUNT)
        ],
        minimize=["volume", "deflection"],
        constraints={"stress": at_most(28_000)},
        function=_cantilever,
    ),
    Simulator(
        name="truss",
        variables=[
            real("long_area", 1e-4, 3e-3, log=True),
            real("short_area", 1e-4, 3e-3, log=True),
            real("drop", 1, 3),
            variable("material", "categorical", choices=list(_MATERIALS)),
        ],
        minimize=["mass", "cost", "sag"],
        constraints={"long_usage": at_most(1), "short_usage": at_most(1)},
        function=_truss,
    ),
)
HELD_OUT = {simulator.name: simulator for simulator in _SIMULATORS}
