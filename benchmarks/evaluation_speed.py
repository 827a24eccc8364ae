"""Leased evaluations a second, beside Optuna's ask and tell with its NSGA-II sampler.

Both keep a population of 50 in SQLite with a write-ahead log and sync every commit. That is quicker
for Optuna than its default journal. The objectives cost nothing. CPU time includes bcemo's server.
Optuna slows as a study grows, so a longer run gives higher ratios.
"""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager

import click
import optuna

from bcemo_client import Problem
from benchmarks.common import (
    cpu_seconds,
    print_table,
    scratch_client,
    scratch_folder,
    seconds,
    unsteered,
)

NAMES = [f"x{i}" for i in range(1, 6)]
POPULATION = 50
WARM_UP = 2 * POPULATION

# Asks for up to this many designs, reports on them, and returns how many there were.
Exchange = Callable[[int], int]


def zdt1(design: Mapping[str, float]) -> list[float]:
    first, *others = design.values()
    distance = 1 + 9 * sum(others) / len(others)
    return [first, distance - (first * distance) ** 0.5]


@contextmanager
def ours() -> Iterator[Exchange]:
    variables = [{"name": name, "real": {"lower": 0, "upper": 1}} for name in NAMES]
    objectives = [{"name": name, "direction": "minimize"} for name in ("f1", "f2")]
    problem = Problem({"external": {"variables": variables, "objectives": objectives}})
    with scratch_client() as client:
        run = client.create_run(problem, unsteered(1, POPULATION, 100_000))

        def exchange(count: int) -> int:
            candidates = run.lease(count)
            run.report({candidate.id: zdt1(candidate.variables) for candidate in candidates})
            return len(candidates)

        yield exchange


@contextmanager
def theirs() -> Iterator[Exchange]:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    space = dict.fromkeys(NAMES, optuna.distributions.FloatDistribution(0, 1))
    with scratch_folder() as folder:
        with closing(sqlite3.connect(f"{folder}/study.db")) as database:
            database.execute("PRAGMA journal_mode=WAL")
        storage = optuna.storages.RDBStorage(f"sqlite:///{folder}/study.db")
        with storage.engine.connect() as connection:
            if connection.exec_driver_sql("PRAGMA synchronous").scalar() != 2:
                raise click.ClickException("this SQLite does not sync every commit by default")
        sampler = optuna.samplers.NSGAIISampler(population_size=POPULATION, seed=1)
        study = optuna.create_study(storage=storage, sampler=sampler, directions=["minimize"] * 2)

        def exchange(count: int) -> int:
            for trial in [study.ask(space) for _ in range(count)]:
                study.tell(trial, zdt1(trial.params))
            return count

        yield exchange


def rates(exchange: Exchange, batch: int, evaluations: int) -> tuple[float, float]:
    """Evaluations for each second of the clock, and of CPU time."""

    def work(left: int) -> None:
        while left > 0:
            left -= exchange(min(batch, left))

    work(WARM_UP)
    before = cpu_seconds()
    elapsed = seconds(lambda: work(evaluations))
    return evaluations / elapsed, evaluations / (cpu_seconds() - before)


def measurements(evaluations: int) -> Iterator[tuple[object, ...]]:
    for batch in (50, 1):
        with ours() as exchange:
            bcemo = rates(exchange, batch, evaluations)
        with theirs() as exchange:
            peer = rates(exchange, batch, evaluations)
        for unit, mine, other in zip(("second", "CPU second"), bcemo, peer, strict=True):
            yield batch, unit, f"{mine:,.0f}", f"{other:,.0f}", f"{mine / other:.1f}"


@click.command(help=__doc__)
@click.option("--evaluations", type=click.IntRange(100), default=500, show_default=True)
def main(evaluations: int) -> None:
    headings = ["Candidates a call", "Evaluations per", "bcemo", "Optuna", "Ratio"]
    print_table(headings, measurements(evaluations))


if __name__ == "__main__":
    main()
