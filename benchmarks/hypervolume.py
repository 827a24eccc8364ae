"""Hypervolume without preferences, beside pymoo's NSGA-II at the same number of evaluations."""

import statistics
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import click
import moocore
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from scipy.stats import mannwhitneyu

from bcemo_client import Client
from benchmarks.common import benchmark, print_table, scratch_client, unsteered

POPULATION, GENERATIONS = 100, 200
# (problem, variables, reference point). The last five are constrained.
CASES = [
    ("zdt1", 30, (1.1, 1.1)),
    ("dtlz2", 11, (1.1, 1.1)),
    ("dtlz2", 12, (1.1, 1.1, 1.1)),
    ("dtlz7", 22, (1.1, 1.1, 6.6)),
    ("tnk", None, (1.2, 1.2)),
    ("osy", None, (0, 80)),
    ("bnh", None, (150, 55)),
    ("welded_beam", None, (40, 0.02)),
    ("c2dtlz2", 12, (1.1, 1.1, 1.1)),
]
Case = tuple[str, int | None, tuple[float, ...]]


def bcemo_result(client: Client, case: Case, seed: int) -> tuple[float, int]:
    """The hypervolume, and the evaluations spent on it."""
    name, variable_count, reference = case
    problem = benchmark(name, variable_count, len(reference))
    run = client.create_run(problem, unsteered(seed, POPULATION, GENERATIONS))
    run.step()
    points = [list(s.objectives.values()) for s in run.population() if s.feasible]
    return moocore.hypervolume(points, ref=reference), run.info.evaluation_count


def pymoo_hypervolume(case: Case, seed: int, evaluations: int) -> float:
    name, variable_count, reference = case
    sizes = {"n_var": variable_count} if variable_count else {}
    sizes |= {"n_obj": len(reference)} if "dtlz" in name else {}
    problem = get_problem(name, **sizes)
    result = minimize(problem, NSGA2(POPULATION), ("n_eval", evaluations), seed=seed)
    return moocore.hypervolume(result.F, ref=reference)


def measure(client: Client, pool: ProcessPoolExecutor, seeds: range, case: Case) -> list[object]:
    ours, evaluations = zip(*(bcemo_result(client, case, seed) for seed in seeds), strict=True)
    theirs = list(pool.map(partial(pymoo_hypervolume, case), seeds, evaluations))
    our_median, their_median = statistics.median(ours), statistics.median(theirs)
    change = f"{our_median / their_median - 1:+.2%}"
    p_value = f"{mannwhitneyu(ours, theirs).pvalue:.1g}"
    return [
        case[0].upper(),
        len(case[2]),
        f"{our_median:.5g}",
        f"{their_median:.5g}",
        change,
        p_value,
    ]


@click.command(help=__doc__)
@click.option("--seeds", default=21)
def main(seeds: int) -> None:
    headings = ["Problem", "Objectives", "bcemo", "pymoo", "Difference", "p (Mann-Whitney)"]
    with scratch_client() as client, ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        print_table(headings, (measure(client, pool, range(seeds), case) for case in CASES))


if __name__ == "__main__":
    main()
