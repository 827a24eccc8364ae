"""The learners beside BoTorch, with simulated decision makers. docs/benchmarks explains DATA.

BoTorch is not installed with the project: `pip install botorch` where a command needs it.
"""

import functools
import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click

from bcemo_server.preferences.bayesian import BayesianSettings
from benchmarks.common import FOLDER, print_table, progress, scratch_client
from benchmarks.learning import latency, results, travellers, trials
from benchmarks.learning.cases import SEEDS, Case, cases
from benchmarks.learning.report import Report, print_stopping

_jobs = click.option("--jobs", default=os.cpu_count(), help="Processes to use.")


def _mapped(work: Callable[[Case], object], todo: Sequence[Case], jobs: int) -> Iterator:
    os.environ["OMP_NUM_THREADS"] = "1"
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        yield from progress(pool.map(work, todo), len(todo))


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("contender", type=click.Choice(list(results.CONTENDERS)))
@click.argument("data", type=FOLDER)
@_jobs
def measure(contender: str, data: Path, jobs: int) -> None:
    """Records the regrets that are missing from a contender's file in results/."""
    recorded, is_peer = results.read(contender), contender not in ("bayesian", "former")
    todo = [c for c in cases(SEEDS) if c not in recorded and (c.is_for_peers() or not is_peer)]
    measured = _mapped(functools.partial(trials.regrets, contender, data), todo, jobs)
    results.add(contender, zip(todo, measured, strict=True))


@main.command()
def report() -> None:
    """Compares the recorded regrets, and draws their curves."""
    Report().print()
    Report().draw()


@main.command()
@click.argument("data", type=FOLDER)
@click.option("--seed", default=SEEDS[-1])
@click.option("--query-size", type=int)
@click.option("--target-loss", default=BayesianSettings().target_loss)
@_jobs
def stopping(data: Path, seed: int, query_size: int | None, target_loss: float, jobs: int) -> None:
    """Whole runs with default settings, in which the person names the best solution shown."""
    changes = {"learner": BayesianSettings(target_loss)}
    changes |= {"query_size": query_size} if query_size else {}
    todo = cases([seed])
    endings = _mapped(functools.partial(trials.ending, changes, data), todo, jobs)
    print_stopping(dict(zip(todo, endings, strict=True)))


@main.command("travellers")
@click.argument("choices", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def predict_travellers(choices: Path) -> None:
    """Predicts real people's choices between train journeys."""
    travellers.report(choices)


@main.command("latency")
@click.argument("data", type=FOLDER)
def time_answers(data: Path) -> None:
    """Times the wait after an answer. Needs BoTorch."""
    headings = ["Answers 1 to 20", "91 to 100", "191 to 200", "BoTorch, 1 to 20", "Times BoTorch"]
    with scratch_client() as client:
        print_table(["Mean milliseconds", *headings], latency.rows(client, data))


if __name__ == "__main__":
    main()
