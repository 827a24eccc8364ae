"""Each contender's regrets in percent, kept in a file because they are slow to measure."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from benchmarks.learning.cases import ANSWER_COUNTS, Case

CONTENDERS = {"bayesian": "Bayesian", "botorch": "BoTorch", "svm_rank": "svm_rank"}


def _path(contender: str) -> Path:
    return Path(__file__).parent / "results" / f"{contender}.csv"


def write(contender: str, results: Iterable[tuple[Case, Sequence[float]]]) -> None:
    rows = [[*case, *(f"{100 * regret:z.3g}" for regret in regrets)] for case, regrets in results]
    with _path(contender).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([[*Case._fields, *ANSWER_COUNTS], *rows])


def read(contender: str) -> dict[Case, dict[int, float]]:
    """Beating an approximate published front counts as no regret, not as a gain."""
    _, *rows = csv.reader(_path(contender).read_text().splitlines())
    return {
        Case(problem, taste, noise, int(seed)): {
            count: max(float(text), 0) for count, text in zip(ANSWER_COUNTS, texts, strict=False)
        }
        for problem, taste, noise, seed, *texts in rows
    }
