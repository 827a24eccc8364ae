"""What the benchmarks share: a server on a scratch database, and Markdown output."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from bcemo_client import Client, Problem, Settings, connect


@contextmanager
def scratch_client() -> Iterator[Client]:
    """A real server. The database is under the working directory, as /tmp may be in memory."""
    with (
        tempfile.TemporaryDirectory(prefix=".scratch-", dir=".") as folder,
        connect(database=f"sqlite:///{folder}/runs.db", timeout=120) as client,
    ):
        yield client


def benchmark(name: str, variable_count: int | None, objective_count: int | None) -> Problem:
    sizes = {"variable_count": variable_count, "objective_count": objective_count}
    return Problem({"benchmark": {"name": name, **sizes}})


def unsteered(seed: int, population_size: int, generations: int) -> Settings:
    return Settings(
        seed=seed,
        population_size=population_size,
        initial_generations=generations,
        final_generations=0,
        max_queries=0,
    )


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints each row as soon as it is measured."""
    print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
