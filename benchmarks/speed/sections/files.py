"""Tables in and out, at 10,000 rows / at 100,000, with five objectives and three text columns.

Each job runs once, in a process of its own. Polars, on one thread, only reads or writes the
cells; bcemo also checks and ranks them, and an export fetches the ranking from the server.
"""

import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import bcemo_client
from benchmarks.common import print_table, scratch_folder, seconds, side_by_side
from benchmarks.speed import memory

SIZES = (10_000, 100_000)
COLUMNS = {
    "minimize": ["price", "mass", "delay"],
    "maximize": ["range", "seats"],
    "label": "name",
}
# Given the folder of a table, the server's address and a run of the table, it gives the work.
Job = Callable[[Path, str, str], Callable[[], object]]


def report() -> None:
    from tests.support import Server  # Not here, since each job's process imports this module.

    with scratch_folder() as folder, Server(folder) as server:
        tables = [_table(folder / str(size), size, server.address) for size in SIZES]
        headings = ["Job", "bcemo (ms)", "Peak (MB)", "Polars (ms)", "Peak (MB)"]
        print_table(headings, ([name, *_cells(jobs, tables)] for name, jobs in _jobs().items()))


def _jobs() -> dict[str, tuple[Job, Job | None]]:
    return {
        "Load CSV": (partial(_load, "table.csv"), partial(_peer_load, "csv")),
        "Load CSV with `1.234,5 €`": (partial(_load, "dressed.csv"), None),
        "Load xlsx": (partial(_load, "table.xlsx"), partial(_peer_load, "xlsx")),
        "Load a DataFrame": (_load_frame, None),
        "Create the run": (_create, None),
        "Fetch the ranking": (_fetch, None),
        "Export CSV": (partial(_export, "csv"), partial(_peer_export, "write_csv")),
        "Export xlsx": (partial(_export, "xlsx"), partial(_peer_export, "write_excel")),
        "Export JSON": (partial(_export, "json"), partial(_peer_export, "write_json")),
    }


def _table(folder: Path, size: int, address: str) -> tuple[Path, str, str]:
    import numpy as np
    import polars as pl
    from rustpy_xlsxwriter import write_worksheet

    rng = np.random.default_rng(7)
    frame = pl.DataFrame(
        {
            "name": [f"Modèle {i}" for i in range(size)],
            "maker": rng.choice(["Acme, Inc.", "Borel", "Castell"], size),
            "price": rng.lognormal(10, 0.4, size).round(2),
            "mass": rng.normal(1500, 200, size).round(1),
            "delay": rng.exponential(30, size),
            "range": rng.integers(200, 900, size),
            "seats": rng.integers(2, 9, size),
            "code": [f"A-{code}" for code in rng.integers(10**6, size=size)],
        }
    )
    folder.mkdir()
    frame.write_csv(folder / "table.csv")
    write_worksheet(frame.iter_rows(named=True), str(folder / "table.xlsx"), dedupe_strings=True)
    prices = [f"{price:,.2f} €".translate(str.maketrans(",.", ".,")) for price in frame["price"]]
    dressed = frame.with_columns(price=pl.Series(prices))
    dressed.write_csv(folder / "dressed.csv", separator=";", decimal_comma=True)
    with bcemo_client.connect(address) as client:
        run = client.create_run(bcemo_client.load_table(frame, **COLUMNS))
        query = run.next_query()
        query.choose(query.solutions[0])
        bcemo_client.export(run, folder / "ranking.csv")
    return folder, address, run.id


def _cells(jobs: tuple[Job, Job | None], tables: list[tuple[Path, str, str]]) -> list[str]:
    cells = []
    for job in jobs:
        measured = [_apart(job, *table) if job else (None, None) for table in tables]
        cells += map(side_by_side, zip(*measured, strict=True))
    return cells


def _apart(job: Job, *table: Any) -> tuple[float, float]:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_measure, job, *table).result()


def _measure(job: Job, *table: Any) -> tuple[float, float]:
    os.environ["POLARS_MAX_THREADS"] = "1"
    return 1000 * seconds(job(*table)), memory.peak_megabytes([os.getpid()])


def _load(name: str, folder: Path, *_: str) -> Callable[[], object]:
    return partial(bcemo_client.load_table, folder / name, **COLUMNS)


def _load_frame(folder: Path, *_: str) -> Callable[[], object]:
    return partial(bcemo_client.load_table, _peer_load("csv", folder)(), **COLUMNS)


def _create(folder: Path, address: str, _: str) -> Callable[[], object]:
    return partial(bcemo_client.connect(address).create_run, _load("table.csv", folder)())


def _fetch(_: Path, address: str, run_id: str) -> Callable[[], object]:
    return bcemo_client.connect(address).get_run(run_id).population


def _export(suffix: str, folder: Path, address: str, run_id: str) -> Callable[[], object]:
    run = bcemo_client.connect(address).get_run(run_id)
    return partial(bcemo_client.export, run, folder / f"exported.{suffix}")


def _peer_load(suffix: str, folder: Path, *_: str) -> Callable[[], Any]:
    import polars as pl

    return partial(pl.read_csv if suffix == "csv" else pl.read_excel, folder / f"table.{suffix}")


def _peer_export(method: str, folder: Path, *_: str) -> Callable[[], object]:
    import polars as pl

    return partial(getattr(pl.read_csv(folder / "ranking.csv"), method), folder / method)
