"""How many of a simulated decision maker's true best six rows are among the first six."""

import itertools
import statistics
from typing import NamedTuple

import click
import numpy as np
from numpy.random import Generator

from bcemo_client import Client, Problem, Settings, SimulatedDecisionMaker, inattention
from bcemo_server.arrays import Floats
from benchmarks.common import print_table, progress, scratch_client
from benchmarks.learning.tastes import TASTES

BEST = 6
SLIP_CHANCES = (0.0, 0.1)  # Of each comparison by which the best of a query is found.


class Table(NamedTuple):
    """Invented: independent uniform objectives."""

    row_count: int
    objective_count: int
    has_clear_winner: bool = False

    def drawn(self, rng: Generator) -> Floats:
        rows = rng.random((self.row_count, self.objective_count))
        rows[: self.has_clear_winner] = 0
        return rows

    def __str__(self) -> str:
        winner = ", one dominating all" * self.has_clear_winner
        return f"{self.row_count:,} rows, {self.objective_count} objectives{winner}"


TABLES = Table(30, 5), Table(200, 4), Table(2000, 3), Table(60, 4, has_clear_winner=True)


class Outcome(NamedTuple):
    share: float
    answer_count: int


def one_run(client: Client, table: Table, slip_chance: float, size: int, seed: int) -> Outcome:
    rng = np.random.default_rng([seed, *table])
    rows = table.drawn(rng)
    cost = list(TASTES.values())[seed % len(TASTES)](table.objective_count, rng)
    objectives = [{"name": f"f{i}", "direction": "minimize"} for i in range(table.objective_count)]
    listed = [{"objectives": row} for row in rows.tolist()]
    problem = Problem({"table": {"objectives": objectives, "rows": listed}})
    run = client.create_run(problem, Settings(seed=seed, shortlist_size=size))
    SimulatedDecisionMaker(
        lambda z: -cost(np.array([list(z.values())]))[0],
        inattention(slip_chance),
        answers="best",
        seed=seed,
    ).solve(run)
    costs, first = cost(rows), [solution.row_number - 1 for solution in run.population(BEST)]
    run.delete()
    return Outcome(np.mean(costs[first] <= np.sort(costs)[BEST - 1]), run.info.answer_count)


def cell(outcomes: list[Outcome]) -> str:
    share, count = map(statistics.fmean, zip(*outcomes, strict=True))
    return f"{share:.0%}, {count:.0f} answers"


@click.command(help=__doc__)
@click.option("--runs", type=click.IntRange(1), default=len(TASTES), help="For each cell.")
@click.option("--first-seed", type=click.IntRange(0), default=1000, help="Tuning used lower ones.")
def main(runs: int, first_seed: int) -> None:
    columns = [(0.0, 1), *((chance, BEST) for chance in SLIP_CHANCES)]
    cells = list(itertools.product(TABLES, columns))
    seeds = range(first_seed, first_seed + runs)
    with scratch_client() as client:
        results = {
            (table, column): [one_run(client, table, *column, seed) for seed in seeds]
            for table, column in progress(cells, len(cells))
        }
    rows = [[table, *(cell(results[table, column]) for column in columns)] for table in TABLES]
    overall = [cell([o for table in TABLES for o in results[table, column]]) for column in columns]
    headings = [f"Shortlist of {size}, {chance:.0%} slips" for chance, size in columns]
    print_table(["Table", *headings], [*rows, ["All", *overall]])


if __name__ == "__main__":
    main()
