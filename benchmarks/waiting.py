"""How long a person waits for each call, on a small problem and on large ones."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import click
import numpy as np

from bcemo_client import (
    Bayesian,
    Client,
    Limit,
    Problem,
    Settings,
    SimulatedDecisionMaker,
    export,
    load_problem,
)
from benchmarks.common import ROOT, benchmark, print_table, scratch_client, seconds

CRASHWORTHINESS = ROOT / "examples" / "crashworthiness.toml"
PERSON = SimulatedDecisionMaker(lambda z: -sum(value**2 for value in z.values()), answers="best")
ANSWERS = 6


def random_table(row_count: int, objective_count: int, one_front: bool = False) -> Problem:
    values = np.random.default_rng(0).random((row_count, objective_count))
    values = (values / values.sum(axis=1, keepdims=True) if one_front else values).tolist()
    objectives = [{"name": f"f{i}", "direction": "minimize"} for i in range(objective_count)]
    return Problem(
        {"table": {"objectives": objectives, "rows": [{"objectives": v} for v in values]}}
    )


def measure(
    client: Client, problem: Problem, population_size: int, repeats: int
) -> dict[str, float]:
    """The median seconds of each step of a conversation."""
    times = defaultdict(list)

    @contextmanager
    def timed(name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        times[name].append(time.perf_counter() - started)

    for seed in range(repeats):
        settings = Settings(
            seed=seed,
            population_size=population_size,
            max_queries=99,
            bayesian=Bayesian(target_loss=0),
        )
        with timed("CreateRun"):
            run = client.create_run(problem, settings)
        with timed("The first query"):
            query = run.next_query()
        for _ in range(ANSWERS):
            with timed("Answer to ranking and next query, unary"):
                PERSON.answer(query)
                query = run.next_query()
                run.population(10)
        turns = client.create_run(problem, settings).interact()
        turn = next(turns)
        for _ in range(ANSWERS):
            with timed("The same over Interact"):
                PERSON.answer(turn.query)
                turn = next(turns)
        name, value = next(iter(query.solutions[0].objectives.items()))
        with tempfile.TemporaryDirectory() as folder:
            for step, work in {
                "GetRun": run.refresh,
                "GetQuery again": run.next_query,
                "A page of ten": partial(run.population, 10),
                "GetRecommendation": run.recommendation,
                "Undo": run.undo,
                "A limit": partial(run.update, limits={name: Limit(upper=value)}),
                "Export to CSV": partial(export, run, Path(folder) / "out.csv"),
            }.items():
                with timed(step):
                    work()
    return {name: statistics.median(values) for name, values in times.items()}


def command_seconds(*arguments: object) -> str:
    """The median time to the end of a command that is told to quit at its first question."""
    with tempfile.TemporaryDirectory(dir=".", prefix=".scratch-") as folder:
        environment = os.environ | {"BCEMO_DATABASE": f"sqlite:///{folder}/runs.db"}
        command = [Path(sys.executable).parent / "bcemo", *arguments]
        times = [
            seconds(
                lambda: subprocess.run(command, input=b"q\n", capture_output=True, env=environment)
            )
            for _ in range(5)
        ]
    return f"{statistics.median(times):.2f}"


@click.command(help=__doc__)
def main() -> None:
    cases = {
        "Crashworthiness": (load_problem(CRASHWORTHINESS), 100, 7),
        "DTLZ2, 8 objectives, population 1,000": (benchmark("dtlz2", 50, 8), 1000, 1),
        "Table, 100,000 rows of 6": (random_table(100_000, 6), 100, 1),
        "The same, all on one front": (random_table(100_000, 6, one_front=True), 100, 1),
    }
    with scratch_client() as client:
        columns = [measure(client, *case) for case in cases.values()]
    rows = ([step, *(f"{1000 * column[step]:,.1f}" for column in columns)] for step in columns[0])
    print_table(["Milliseconds", *cases], rows)
    commands = {
        "`bcemo --help`": ["--help"],
        "`bcemo run`, to the first question and out": ["run", CRASHWORTHINESS],
        "`bcemo landscape`, N = 20": ["landscape", ROOT / "examples" / "landscape.toml"],
    }
    print_table(
        ["Command", "Seconds"],
        ([name, command_seconds(*words)] for name, words in commands.items()),
    )


if __name__ == "__main__":
    main()
