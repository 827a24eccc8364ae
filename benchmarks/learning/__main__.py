"""The learners beside BoTorch, with simulated decision makers. docs/benchmarks.md explains DATA.

BoTorch is not installed with the project: `pip install botorch` where a command needs it.
"""

import functools
import itertools
import multiprocessing
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click
import numpy as np

from bcemo_server.preferences.bayesian import BayesianSettings
from benchmarks.common import FOLDER, print_table, progress, scratch_client
from benchmarks.learning import latency, results, trials
from benchmarks.learning.cases import FIRST_SEED, NOISES, Case, cases
from benchmarks.learning.report import KINDS, Report

_jobs = click.option("--jobs", default=os.cpu_count(), help="Processes to use.")


def _mapped(work: Callable[[Case], object], todo: Sequence[Case], jobs: int) -> list:
    os.environ["OMP_NUM_THREADS"] = "1"
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        return list(progress(pool.map(work, todo), len(todo)))


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("contender", type=click.Choice(list(results.CONTENDERS)))
@click.argument("data", type=FOLDER)
@_jobs
def measure(contender: str, data: Path, jobs: int) -> None:
    """Records one contender's regrets. BoTorch takes over an hour of one core."""
    todo = cases([FIRST_SEED])
    measured = _mapped(functools.partial(trials.regrets, contender, data), todo, jobs)
    results.write(contender, zip(todo, measured, strict=True))


@main.command()
def report() -> None:
    """Compares the recorded regrets, and draws their curves."""
    Report().print()
    Report().draw()


@main.command()
@click.argument("data", type=FOLDER)
@click.option("--seed", default=FIRST_SEED)
@click.option("--query-size", type=int)
@click.option("--target-loss", default=BayesianSettings().target_loss)
@_jobs
def stopping(data: Path, seed: int, query_size: int | None, target_loss: float, jobs: int) -> None:
    """Whole runs with default settings, in which the person names the best solution shown."""
    changes = {"learner": BayesianSettings(target_loss)}
    changes |= {"query_size": query_size} if query_size else {}
    todo = cases([seed])
    outcomes = np.array(_mapped(functools.partial(trials.ending, changes, data), todo, jobs))

    def row(kind: str, noise: str) -> list[str]:
        chosen = [case.problem in KINDS[kind] and case.noise == noise for case in todo]
        counts, settled, regrets = outcomes[chosen].T
        return [
            f"{kind}, {noise}",
            f"{np.median(counts):.0f}",
            f"{np.mean(settled * (counts <= 20)):.0%}",
            f"{regrets[settled > 0].mean():.2%}",
            f"{regrets.mean():.2%}",
        ]

    headings = ["Median answers", "Stop within 20", "Regret if stopped", "Regret of all runs"]
    print_table(["Runs", *headings], itertools.starmap(row, itertools.product(KINDS, NOISES)))


@main.command("latency")
@click.argument("data", type=FOLDER)
def time_answers(data: Path) -> None:
    """Times the wait after an answer. Needs BoTorch."""
    headings = ["Answers 1 to 20", "91 to 100", "191 to 200", "BoTorch, 1 to 20", "Times BoTorch"]
    with scratch_client() as client:
        print_table(["Mean milliseconds", *headings], latency.rows(client, data))


if __name__ == "__main__":
    main()
