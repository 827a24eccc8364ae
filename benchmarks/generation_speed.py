"""The time of a generation through gRPC, commit included, beside pygmo's and pymoo's NSGA-II."""

import statistics

import click
import pygmo
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.problems import get_problem

from bcemo_client import Client
from benchmarks.common import benchmark, print_table, scratch_client, seconds, unsteered

GENERATIONS = 200
# (problem, variables, objectives, population). Only the DTLZ2 rows were looked at while tuning.
CASES = [
    *(("dtlz2", count + 9, count, size) for size in (100, 1000) for count in (2, 3, 5)),
    ("zdt1", 30, 2, 100),
    ("dtlz7", 22, 3, 100),
    ("wfg4", 24, 3, 100),
    ("dtlz1", 120, 8, 400),
]
Case = tuple[str, int, int, int]


def time_bcemo(client: Client, case: Case, seed: int) -> float:
    run = client.create_run(benchmark(*case[:3]), unsteered(seed, case[3], GENERATIONS))
    elapsed = seconds(lambda: run.step(GENERATIONS))
    return elapsed / run.info.generation


def time_pygmo(case: Case, seed: int) -> float:
    name, variable_count, objective_count, size = case
    problem = {
        "dtlz": lambda: pygmo.dtlz(int(name[-1]), dim=variable_count, fdim=objective_count),
        "zdt": lambda: pygmo.zdt(int(name[-1]), variable_count),
        "wfg": lambda: pygmo.wfg(int(name[-1]), variable_count, objective_count, 4),
    }[name[:-1]]()
    population = pygmo.population(problem, size, seed=seed)
    algorithm = pygmo.algorithm(pygmo.nsga2(GENERATIONS, m=1 / variable_count, seed=seed))
    return seconds(lambda: algorithm.evolve(population)) / GENERATIONS


def time_pymoo(case: Case, seed: int) -> float:
    name, variable_count, objective_count, size = case
    sizes = {} if name.startswith("zdt") else {"n_obj": objective_count}
    algorithm = NSGA2(size)
    algorithm.setup(get_problem(name, n_var=variable_count, **sizes), seed=seed)
    algorithm.next()  # The first population, which the others are not timed on either.
    return seconds(lambda: [algorithm.next() for _ in range(GENERATIONS)]) / GENERATIONS


def measure(client: Client, case: Case, repeats: int) -> list[object]:
    time_bcemo(client, case, 0)  # A server has long since done its imports.
    # In turns, so that a slow spell of the machine falls on both.
    pairs = [(time_bcemo(client, case, seed), time_pygmo(case, seed)) for seed in range(repeats)]
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    pymoo = time_pymoo(case, 0)
    times = (f"{1e6 * value:,.0f}" for value in (ours, theirs, pymoo))
    return [case[0].upper(), *case[1:], *times, f"{theirs / ours:.2f}", f"{pymoo / ours:.0f}"]


@click.command(help=__doc__)
@click.option("--repeats", default=21, help="Runs at population 100; larger ones get a seventh.")
def main(repeats: int) -> None:
    headings = ["Problem", "Variables", "Objectives", "Population"]
    headings += ["bcemo (µs)", "pygmo (µs)", "pymoo (µs)", "Times pygmo", "Times pymoo"]
    with scratch_client() as client:
        counts = (repeats if case[3] == 100 else max(1, repeats // 7) for case in CASES)
        print_table(headings, map(lambda *job: measure(client, *job), CASES, counts))


if __name__ == "__main__":
    main()
