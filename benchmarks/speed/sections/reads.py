"""Reads of a run a hundred times larger, where no cache can help.

One server makes every change. Another then reads twelve runs in turn, each for the first time
since it changed.
"""

import functools
import statistics
import tempfile
from collections.abc import Callable, Iterator

from bcemo_client import Client, Run, Settings, connect
from benchmarks.common import benchmark, print_table, seconds
from benchmarks.speed import sized

RUNS_OF_EACH_SIZE, ROUNDS = 6, 3
READS: dict[str, Callable[[Run], object]] = {
    "GetRun": Run.refresh,
    "GetQuery again": Run.next_query,
    "A page of 100": lambda run: run.population(limit=100),
}
_settings = functools.partial(
    Settings,
    seed=1,
    initial_generations=2,
    generations_per_query=1,
    max_queries=1000,
    **sized.LEARNERS["Bayesian"],
)
Maker = Callable[[Client, int], list[Run]]


def report() -> None:
    cases = [("Population", 100, _searches), ("Rows", 1000, _tables), ("Answers", 2, _old_runs)]
    headings = ["Grows", "From", "Read", "Time (ms)", "A hundred times (ms)", "Ratio"]
    with tempfile.TemporaryDirectory(prefix=".scratch-", dir=".") as folder:
        replica = functools.partial(connect, database=f"sqlite:///{folder}/runs.db", timeout=120)
        with replica() as writer, replica() as reader:
            print_table(headings, (row for case in cases for row in _rows(writer, reader, *case)))


def _rows(writer: Client, reader: Client, what: str, size: int, make: Maker) -> Iterator[list[str]]:
    pairs = zip(make(writer, size), make(writer, 100 * size), strict=True)
    runs = [run for pair in pairs for run in pair]
    copies = [reader.get_run(run.id) for run in runs]
    for name, read in READS.items():
        times = []
        for _ in range(ROUNDS):
            for run in runs:
                _change(run)
            times += [1000 * seconds(functools.partial(read, copy)) for copy in copies]
        small, large = statistics.median(times[::2]), statistics.median(times[1::2])
        yield [what, f"{size:,}", name, f"{small:.2f}", f"{large:.2f}", f"{large / small:.2f}"]


def _change(run: Run) -> None:
    """The first answer teaches the learner. Skips then add nothing to the answers that count."""
    if run.info.answer_count:
        run.next_query().skip()
    else:
        sized.answer(run, 1)
    run.next_query()


def _searches(client: Client, size: int) -> list[Run]:
    problem, settings = benchmark("dtlz7", 22, 3), _settings(population_size=size)
    return [client.create_run(problem, settings) for _ in range(RUNS_OF_EACH_SIZE)]


def _tables(client: Client, size: int) -> list[Run]:
    problem = sized.table(size)
    return [client.create_run(problem, _settings()) for _ in range(RUNS_OF_EACH_SIZE)]


def _old_runs(client: Client, size: int) -> list[Run]:
    create = functools.partial(client.create_run, benchmark("dtlz7", 22, 3), _settings())
    sized.answer(first := create(), size)
    return [create(answers_from=first.id) for _ in range(RUNS_OF_EACH_SIZE)]


if __name__ == "__main__":
    report()
