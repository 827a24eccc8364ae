"""A toy simulator of a finned heat sink. It reads a design as JSON and prints its results."""

import json
import math
import sys

SIDE, BASE = 0.08, 0.004  # Metres.
WATTS, AMBIENT = 60, 25
METALS = {"aluminium": (205, 2700), "copper": (390, 8960)}  # W/(m K), and kg/m³.


def simulate(design):
    fins, height, thickness = design["fins"], design["height"] / 1000, design["thickness"] / 1000
    conductivity, density = METALS[design["metal"]]
    gap = (SIDE - fins * thickness) / (fins - 1)
    transfer = 45 * math.tanh(gap / 0.004)  # Narrow channels choke the air.
    reach = height * math.sqrt(2 * transfer / (conductivity * thickness))
    area = fins * 2 * height * SIDE * math.tanh(reach) / reach + (fins - 1) * gap * SIDE
    return {
        "temperature": AMBIENT + WATTS / (transfer * area),
        "mass": 1000 * density * SIDE * (SIDE * BASE + fins * height * thickness),
        "gap": 1000 * gap,
    }


if __name__ == "__main__":
    print(json.dumps(simulate(json.load(sys.stdin))))
