"""The regret of simulated decision makers with random linear tastes, against published fronts.

DATA is a folder with front-RE34.dat, knapsack-2d-100.in and knapsack-3d-50.in.
"""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from numpy.typing import NDArray

from bcemo_client import Client, Problem, Settings, SimulatedDecisionMaker, inattention
from benchmarks import published
from benchmarks.common import FOLDER, print_table, scratch_client

# Each way of answering: the run's settings, and how the simulated decision maker behaves.
STYLES = {
    "3 exact rankings of 10": (Settings(max_queries=3, query_size=10), {}),
    "defaults, picks the best": (Settings(), {"answers": "best"}),
    "defaults, 15% of pairs flipped": (Settings(), {"noise": inattention(0.15)}),
}


def regret(
    client: Client, problem: Problem, front: NDArray[np.float64], style: str, seed: int
) -> float:
    """In percent of the taste's range over the front."""
    settings, behaviour = STYLES[style]
    run = client.create_run(problem, replace(settings, seed=seed))
    signs = [1 if objective.maximize else -1 for objective in run.info.objectives]
    weights = np.random.default_rng(seed).dirichlet(np.ones(len(signs)))
    factors = signs * weights / np.ptp(front, axis=0)
    person = SimulatedDecisionMaker(lambda z: factors @ list(z.values()), seed=seed, **behaviour)
    found = factors @ list(person.solve(run).objectives.values())
    return 100 * ((front @ factors).max() - found) / np.ptp(front @ factors)


@click.command(help=__doc__)
@click.argument("data", type=FOLDER)
@click.option("--seeds", default=20)
def main(data: Path, seeds: int) -> None:
    problems = {
        "crashworthiness": published.crashworthiness(data),
        "knapsack-2d-100": published.knapsack(data / "knapsack-2d-100.in"),
        "knapsack-3d-50": published.knapsack(data / "knapsack-3d-50.in"),
    }

    def row(client: Client, name: str, style: str) -> list[str]:
        # Settings were chosen on seeds below 1000.
        regrets = [regret(client, *problems[name], style, 1000 + seed) for seed in range(seeds)]
        figures = np.median(regrets), np.mean(regrets), max(regrets)
        return [name, style, *(f"{figure:z.2f}%" for figure in figures)]

    with scratch_client() as client:
        rows = (row(client, name, style) for style in STYLES for name in problems)
        print_table(["Problem", "Answers", "Median", "Mean", "Worst"], rows)


if __name__ == "__main__":
    main()
