"""Designs with catalogue sizes, materials, and parts that are there only under a condition."""

import numpy as np

from benchmarks.models.model import Evaluation, Model
from benchmarks.models.solvers.enumeration import Enumeration
from benchmarks.models.solvers.slsqp import MultiStart
from benchmarks.models.tastes import Floats
from benchmarks.models.writing import binary, document, integer, real, variable


def boom() -> Model:
    """A cantilever of four box sections, each a metre long, with 6 kN at its tip."""
    density, modulus = np.array([7850, 7850, 2700, 4430]), np.array([210e3, 210e3, 69e3, 114e3])
    strength, price = np.array([160, 380, 150, 550]), np.array([1.1, 2.0, 4.5, 22])
    arm, influence = np.array([4000, 3000, 2000, 1000]), np.array([37, 19, 7, 1])

    def evaluate(x: Floats) -> Evaluation:
        depth, width, wall, metal = x[:, :4], x[:, 4:5], x[:, 5:6], x[:, 6].astype(int)
        inner_width, inner_depth = width - 2 * wall, depth - 2 * wall
        inertia = (width * depth**3 - inner_width * inner_depth**3) / 12
        mass = density[metal] * (width * depth - inner_width * inner_depth).sum(axis=1) / 1e6
        sag = 2e12 * (influence / inertia).sum(axis=1) / modulus[metal]
        stress = 3000 * arm * depth / inertia
        return Evaluation(
            [mass, mass * price[metal], sag],
            [(stress, strength[metal, None]), (depth, 50 * wall), (sag, 60), (mass, 160)],
        )

    depths = [80, 100, 120, 140, 160, 180, 200, 250, 300, 350]
    problem = document(
        [
            variable("depth", "ordinal", 4, values=depths),
            integer("width", 50, 150, step=10),
            real("wall", 3, 8, step=0.5),
            variable("metal", "categorical", choices=["mild", "tempered", "aluminium", "titanium"]),
        ],
        data={"density": density, "modulus": modulus, "strength": strength, "price": price}
        | {"arm": arm, "influence": influence},
        definitions={
            "section": "width*depth - (width - 2*wall)*(depth - 2*wall)",
            "inertia": "(width*depth^3 - (width - 2*wall)*(depth - 2*wall)^3) / 12",
        },
        minimize={
            "mass": "density[metal] * sum(section) / 1e6",
            "cost": "mass * price[metal]",
            "sag": "6000 * 1e9 / (3 * modulus[metal]) * sum(influence / inertia)",
        },
        constraints={
            "stress": "6000 * arm * depth/2 / inertia <= strength[metal]",
            "buckling": "depth <= 50 * wall",
            "stiff": "sag <= 60",
            "light": "mass <= 160",
        },
    )
    return Model("boom", problem, evaluate, Enumeration())


def cooling() -> Model:
    """A heat sink for 120 W, with still air, a fan or a liquid loop, and perhaps a spreader."""

    def evaluate(x: Floats) -> Evaluation:
        kind, spreader, fins, rpm, fan, flow, radiator, copper = x.T
        has_fan, liquid = kind.real == 1, kind.real == 2
        air = has_fan * 30 * (rpm / 1000 * (fan / 100) ** 2) ** 0.8
        conductance = fins * (7 + air) + liquid * 90 * radiator * flow**0.5
        heat = 25 + 120 * (1 / conductance + 0.2 / (1 + spreader * copper / 2))
        cost = 90 * fins + has_fan * (6 + fan / 10) + liquid * (45 + 200 * radiator + 6 * flow)
        noise = has_fan * 9 * (rpm / 1000) ** 1.5 * fan / 100 + liquid * (6 + 4 * flow)
        return Evaluation([heat, cost + spreader * (8 + 3 * copper), noise], [(heat, 85)])

    problem = document(
        [
            variable("kind", "categorical", choices=["still", "fan", "liquid"]),
            binary("spreader"),
            real("fins", 0.05, 0.6),
            real("rpm", 500, 3000, when="kind == 'fan'"),
            real("fan_mm", 60, 140, when="kind == 'fan'"),
            real("flow", 0.5, 4, when="kind == 'liquid'"),
            real("radiator", 0.05, 0.4, when="kind == 'liquid'"),
            real("copper", 1, 8, when="spreader == 1"),
        ],
        definitions={
            "air": "if(kind == 'fan', 30 * (rpm/1000 * (fan_mm/100)^2)^0.8, 0)",
            "conductance": "fins*(7 + air) + if(kind == 'liquid', 90*radiator*sqrt(flow), 0)",
        },
        minimize={
            "temperature": "25 + 120 * (1/conductance + 0.2/(1 + spreader*copper/2))",
            "cost": "90*fins + spreader*(8 + 3*copper) + if(kind == 'fan', 6 + fan_mm/10, 0)"
            " + if(kind == 'liquid', 45 + 200*radiator + 6*flow, 0)",
            "noise": "if(kind == 'fan', 9 * (rpm/1000)^1.5 * fan_mm/100, 0)"
            " + if(kind == 'liquid', 6 + 4*flow, 0)",
        },
        constraints={"safe": "temperature <= 85"},
    )
    return Model("cooling", problem, evaluate, MultiStart(4))
