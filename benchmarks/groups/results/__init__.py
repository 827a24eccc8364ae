"""Each contender's group regrets in percent, kept in a file because they are slow to measure."""

import csv
from collections.abc import Sequence
from pathlib import Path

from benchmarks.groups.committees import RULES, Committee

PEERS = {"botorch_means": "BoTorch, means", "botorch_draws": "BoTorch, draws"}


def _path(contender: str) -> Path:
    return Path(__file__).parent / f"{contender}.csv"


def add(contender: str, committee: Committee, regrets: Sequence[float]) -> None:
    with _path(contender).open("a", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        if not file.tell():
            writer.writerow([*Committee._fields, *RULES])
        writer.writerow([*committee, *(f"{100 * regret:.3f}" for regret in regrets)])


def read(contender: str) -> dict[Committee, dict[str, float]]:
    if not _path(contender).exists():
        return {}
    rows = csv.DictReader(_path(contender).read_text().splitlines())
    return {
        Committee(row["problem"], int(row["size"]), row["makeup"], int(row["seed"])): {
            rule: float(row[rule]) for rule in RULES
        }
        for row in rows
    }
