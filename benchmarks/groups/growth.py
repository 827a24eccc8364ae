"""What a turn costs as a panel grows, beside a lone person's, and what the panel stores.

A turn is an answer, the ranking and the next query. The same simulated people take theirs in the
panel and in runs of their own, alternately, so that both meet the same machine.
"""

import sqlite3
import statistics
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import click
import numpy as np

from bcemo_client import (
    Bayesian,
    Client,
    Problem,
    Run,
    Settings,
    SimulatedDecisionMaker,
    connect,
    load_problem,
)
from benchmarks.common import ROOT, cpu_seconds, print_table, scratch_folder, seconds

_SETTINGS = Settings(seed=1, max_queries=8, bayesian=Bayesian(target_loss=0))
_PEOPLE, _TURNS = 4, 6  # That are timed at each size.


def problem_of(kind: str) -> Problem:
    if kind == "search":
        return load_problem(ROOT / "examples" / "crashworthiness.toml")
    objectives = [{"name": f"f{i}", "direction": "minimize"} for i in range(4)]
    rows = [{"objectives": row} for row in np.random.default_rng(0).dirichlet([2] * 4, 200)]
    return Problem({"table": {"objectives": objectives, "rows": rows}})


def person(number: int, run: Run) -> SimulatedDecisionMaker:
    weights = np.random.default_rng(number).dirichlet([1] * len(run.info.objectives))
    return SimulatedDecisionMaker(lambda z: -float(weights @ list(z.values())), answers="best")


def turns(run: Run, number: int) -> tuple[list[float], float]:
    """The seconds of each, and the CPU seconds of all."""
    stream, answering = run.interact(), person(number, run)
    query = next(stream).query

    def turn() -> None:
        nonlocal query
        assert query is not None
        answering.answer(query)
        query = next(stream).query

    before = cpu_seconds()
    return [seconds(turn) for _ in range(_TURNS)], cpu_seconds() - before


def first_answer(panel: Run, number: int) -> float:
    """Its seconds. It gives the member a learner, which is most of what is stored for them."""
    query = (member := panel.participant(str(number))).next_query()
    assert query is not None
    return seconds(lambda: person(number, member).answer(query))


def stored_bytes(database: Path) -> int:
    with closing(sqlite3.connect(database)) as file:
        pragmas = (
            file.execute(f"PRAGMA {name}") for name in ("page_count", "freelist_count", "page_size")
        )
        pages, free, size = (int(cursor.fetchone()[0]) for cursor in pragmas)
    return (pages - free) * size


def measured(client: Client, database: Path, kind: str, sizes: list[int]) -> Iterator[list[str]]:
    panel, count = client.create_run(problem_of(kind), _SETTINGS, participants=["absent"]), 0
    panel.step()
    for size in sizes:
        before, added = stored_bytes(database), range(count, size)
        panel.group.add(map(str, added))
        slowest = max(first_answer(panel, number) for number in added)
        each, count = (stored_bytes(database) - before) / len(added), size
        timed = []
        for number in range(_PEOPLE):
            panel.group.add([name := f"timed {size} {number}"])
            lone = client.create_run(problem_of(kind), _SETTINGS)
            timed.append([turns(run, number) for run in (panel.participant(name), lone)])
        sides = list(zip(*timed, strict=True))
        medians = [statistics.median(s for times, _ in side for s in times) for side in sides]
        cpu = [sum(spent for _, spent in side) / _PEOPLE / _TURNS for side in sides]
        panel.group.overview(50)
        panel.participant(str(added[0])).undo()
        reads = (
            seconds(lambda: panel.group.population(10)),
            seconds(lambda: panel.group.overview(50)),
        )
        yield [
            f"{size:,}",
            *(f"{1000 * own:.0f} / {1000 * alone:.0f}" for own, alone in (medians, cpu)),
            f"{each / 1000:.0f}",
            *(f"{1000 * time:,.0f}" for time in (slowest, *reads)),
        ]


@click.command(help=__doc__)
@click.option("--kind", type=click.Choice(["table", "search"]), default="table", show_default=True)
@click.argument("sizes", type=click.IntRange(1, 4900), nargs=-1)
def main(kind: str, sizes: tuple[int, ...]) -> None:
    headings = ["Members", "Median ms, member / lone", "CPU ms, member / lone", "kB for each"]
    headings += ["Slowest answer, ms", "Group's ranking after a change, ms", "Overview, ms"]
    with scratch_folder() as folder, connect(database=f"sqlite:///{folder}/runs.db") as client:
        rows = measured(client, folder / "runs.db", kind, sorted(set(sizes or (10, 100, 1000))))
        print_table(headings, rows)


if __name__ == "__main__":
    main()
