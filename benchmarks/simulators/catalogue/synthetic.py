"""A standard test problem, and an invented reactor."""

import numpy as np
from pymoo.problems import get_problem

from benchmarks.models.tastes import Floats
from benchmarks.models.writing import real, variable
from benchmarks.simulators.simulator import Simulator

# DTLZ2's last ten variables are best at the centre, which a method might try first. They are moved.
_SHIFTS = np.r_[0, 0, np.linspace(-0.25, 0.25, 10)]
_DTLZ2 = get_problem("dtlz2", n_var=len(_SHIFTS), n_obj=3)

# For each catalyst: how it speeds the wanted and the unwanted reaction, and its price.
_CATALYSTS = {"none": (0, 0, 0), "acid": (5, 3, 0.3), "zeolite": (3, 0.4, 1), "metal": (12, 1, 4)}
_RUNAWAY = 1.0  # The Semenov number above which the reactor cannot be cooled.


def _dtlz2(*columns: Floats) -> list[Floats]:
    return list(_DTLZ2.evaluate(np.transpose(columns) - _SHIFTS).T)


def _reactor(
    kelvin: Floats, minutes: Floats, feed: Floats, cooling: Floats, catalyst: Floats, dose: Floats
) -> list[Floats]:
    """Consecutive first-order reactions, A to B to C, in a stirred tank. B is the product."""
    wanted, unwanted, price = np.array(list(_CATALYSTS.values()))[catalyst.astype(int)].T
    coverage, warmth = dose / (1 + dose), 1 / 350 - 1 / kelvin
    first = 0.05 * np.exp(6000 * warmth) * (1 + wanted * coverage) * minutes
    second = 0.004 * np.exp(8000 * warmth) * (1 + unwanted * coverage) * minutes
    conversion = first / (1 + first)
    product = conversion / (1 + second)
    throughput = feed * product / minutes
    cost = 1 + price * dose / 4 + 0.3 * cooling + 0.02 * (kelvin - 320) + 1 / feed
    semenov = 6 * feed * conversion / (minutes * cooling) * (kelvin / 350) ** 4
    impurity = np.where(semenov > _RUNAWAY, np.nan, conversion - product)
    return [cost, 100 * impurity, 100 * product, throughput]


SIMULATORS = (
    Simulator(
        name="dtlz2",
        variables=[real(f"x{i + 1}", 0, 1) for i in range(len(_SHIFTS))],
        minimize=["f1", "f2", "f3"],
        function=_dtlz2,
    ),
    Simulator(
        name="failing_reactor",
        variables=[
            real("temperature", 320, 400),
            real("residence_time", 2, 60, log=True),
            real("feed", 0.5, 4),
            real("cooling", 0.3, 3, log=True),
            variable("catalyst", "categorical", choices=list(_CATALYSTS)),
            real("dose", 0.1, 5, log=True, when='catalyst != "none"'),
        ],
        minimize=["cost", "impurity"],
        maximize=["yield", "throughput"],
        function=_reactor,
        can_fail=True,
    ),
)
