"""Each contender's results, kept in a file because they are slow to measure."""

import csv
from collections.abc import Mapping
from pathlib import Path

from benchmarks.simulators.cases import Case, Result


def _path(contender: str) -> Path:
    return Path(__file__).parent / f"{contender}.csv"


def read(contender: str) -> dict[Case, Result]:
    if not _path(contender).exists():
        return {}
    _, *rows = csv.reader(_path(contender).read_text().splitlines())
    return {
        Case(simulator, taste, int(budget), int(seed)): Result(*map(float, figures))
        for simulator, taste, budget, seed, *figures in rows
    }


def record(contender: str, results: Mapping[Case, Result]) -> None:
    """They replace any earlier results of the same cases."""
    merged = sorted({**read(contender), **results}.items())
    with _path(contender).open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*Case._fields, *Result._fields])
        writer.writerows([*case, *(f"{x:.4g}" for x in result)] for case, result in merged)
