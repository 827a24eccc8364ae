"""Seconds to load and to export a table of 100,000 rows, beside pandas on the same data."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from bcemo_client import export, load_table
from benchmarks.common import print_table, scratch_client, seconds

ROWS = 100_000
OBJECTIVES = list("abcdef")


def measurements(folder: Path) -> Iterator[tuple[str, float, float | None]]:
    values = np.random.default_rng(1).uniform(0, 1000, (ROWS, len(OBJECTIVES))).round(2)
    frame = pd.DataFrame(values, columns=OBJECTIVES)
    frame = frame.assign(name=[f"item {i}" for i in range(ROWS)], kind="plain")
    text, book = folder / "table.csv", folder / "table.xlsx"
    frame.to_csv(text, index=False)
    frame.to_excel(book, index=False)
    load = partial(load_table, minimize=OBJECTIVES, label="name")
    yield "Load CSV", seconds(partial(load, text)), seconds(partial(pd.read_csv, text))
    read_excel = partial(pd.read_excel, book, engine="calamine")
    yield "Load xlsx", seconds(partial(load, book)), seconds(read_excel)
    with scratch_client() as client:
        run = client.create_run(load(frame))
        query = run.next_query()
        query.choose(query.solutions[0])
        yield "Fetch the ranking", seconds(run.population), None
        for suffix in ("csv", "xlsx"):
            elapsed = seconds(partial(export, run, folder / f"ranking.{suffix}"))
            yield f"Fetch it and export {suffix}", elapsed, None


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = (
            (name, f"{ours:.1f}", "" if theirs is None else f"{theirs:.2f}")
            for name, ours, theirs in measurements(Path(folder))
        )
        print_table(["Seconds", "bcemo", "pandas"], rows)


if __name__ == "__main__":
    main()
