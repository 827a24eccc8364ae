"""How well a taste is learned when the steps between grades are worth unequal amounts."""

from typing import NamedTuple

import click
import numpy as np
from numpy.random import Generator

from bcemo_client import Client, Problem, Settings, SimulatedDecisionMaker
from bcemo_server.arrays import Floats
from benchmarks.common import print_table, progress, scratch_client

ROWS = 1000
CUTS, COLOURS = "abcde", "abcdefg"
OBJECTIVES = [
    {"name": "price", "direction": "minimize"},
    {"name": "cut", "grades": list(CUTS)},
    {"name": "colour", "grades": list(COLOURS)},
    {"name": "depth", "target": 61.5},
]
# The steps' shares of a scale's worth are Dirichlet with this parameter. At 0.5, one step is
# usually worth over half.
STEPS = {"Equal": 1e6, "Somewhat unequal": 3.0, "Very unequal": 0.5}


class Outcome(NamedTuple):
    regret: float  # As a share of the value's range over the front.
    answer_count: int


def invented_rows(rng: Generator) -> Floats:
    cuts, colours = rng.integers(len(CUTS), size=ROWS), rng.integers(len(COLOURS), size=ROWS)
    depths = rng.normal(61.5, 1.5, ROWS).round(1)
    prices = 500 + 75 * cuts + 50 * colours - 30 * abs(depths - 61.5) + rng.normal(0, 30, ROWS)
    return np.column_stack((prices.round(), cuts, colours, depths))


def one_run(client: Client, evenness: float, seed: int) -> Outcome:
    rng = np.random.default_rng(seed)
    rows = [{"objectives": row} for row in invented_rows(rng).tolist()]
    cut, colour = (
        rng.uniform(200, 400) * np.r_[0, rng.dirichlet([evenness] * (len(grades) - 1)).cumsum()]
        for grades in (CUTS, COLOURS)
    )

    def value(z: dict[str, float]) -> float:
        of_grades = float(cut[int(z["cut"])] + colour[int(z["colour"])])
        return of_grades - z["price"] - 40 * abs(z["depth"] - 61.5)

    problem = Problem({"table": {"objectives": OBJECTIVES, "rows": rows}})
    run = client.create_run(problem, Settings(seed=seed))
    best = SimulatedDecisionMaker(value, answers="best").solve(run)
    front = np.array([value(dict(s.objectives)) for s in run.population() if s.front == 0])
    run.delete()
    regret = (front.max() - value(dict(best.objectives))) / np.ptp(front)
    return Outcome(float(regret), run.info.answer_count)


def figures(outcomes: list[Outcome]) -> list[str]:
    regrets, counts = np.transpose(outcomes)
    shares = f"{np.mean(regrets < 1e-9):.0%}", f"{regrets.mean():.1%}"
    return [*shares, f"{np.quantile(regrets, 0.9):.1%}", f"{counts.mean():.0f}"]


@click.command(help=__doc__)
@click.option("--runs", type=click.IntRange(1), default=60, help="For each line.")
@click.option("--first-seed", type=click.IntRange(0), default=1000, help="Tuning used lower ones.")
def main(runs: int, first_seed: int) -> None:
    seeds = range(first_seed, first_seed + runs)
    with scratch_client() as client:
        lines = [
            [name, *figures([one_run(client, evenness, seed) for seed in seeds])]
            for name, evenness in progress(STEPS.items(), len(STEPS))
        ]
    print_table(["Steps", "Best row found", "Mean regret", "90th percentile", "Answers"], lines)


if __name__ == "__main__":
    main()
