"""Public problems with known fronts, read from a folder that the caller names."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bcemo_client import Problem, load_problem
from benchmarks.common import ROOT


def crashworthiness(data: Path) -> tuple[Problem, NDArray[np.float64]]:
    return load_problem(ROOT / "examples" / "crashworthiness.toml"), np.loadtxt(
        data / "front-RE34.dat"
    )


def knapsack(path: Path) -> tuple[Problem, NDArray[np.float64]]:
    """An instance in the format of mobkp-instances, and its complete front."""
    lines = [[float(word) for word in line.split()] for line in path.read_text().splitlines()]
    item_count = int(lines[0][0])
    items = [{"weights": line[:1], "profits": line[1:]} for line in lines[2 : 2 + item_count]]
    front = np.array([line for line in lines[3 + item_count :] if line])
    return Problem({"knapsack": {"items": items, "capacities": lines[1]}}), front
