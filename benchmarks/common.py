"""What the benchmarks share: a server on a scratch database, and Markdown output."""

import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import click
import psutil
from rich.console import Console
from rich.progress import track

from bcemo_client import Client, Problem, Settings, connect

ROOT = Path(__file__).parent.parent
FIGURES = ROOT / "docs" / "figures"
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

Item = TypeVar("Item")


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Under the working directory, as /tmp may be in memory."""
    with tempfile.TemporaryDirectory(prefix=".scratch-", dir=".") as folder:
        yield Path(folder).absolute()


@contextmanager
def scratch_client() -> Iterator[Client]:
    """Of a real server, which has started already."""
    with (
        scratch_folder() as folder,
        connect(database=f"sqlite:///{folder}/runs.db", timeout=120) as client,
    ):
        list(client.list_runs())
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


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def cpu_seconds() -> float:
    """Of this process, and of the servers that it has started."""
    children = psutil.Process().children(recursive=True)
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in children)


def progress(items: Iterable[Item], count: int) -> Iterable[Item]:
    return track(items, "Running", total=count, console=Console(stderr=True))


def side_by_side(figures: Sequence[float | None]) -> str:
    """The figures for the usual size and for ten times that, in one cell."""
    return " / ".join(f"{x:,.{1 if x < 10 else 0}f}" for x in figures if x is not None)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints each row as soon as it is measured."""
    print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
