"""Each contender's regrets in percent, kept in a file because they are slow to measure."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from benchmarks.learning.cases import ANSWER_COUNTS, Case

CONTENDERS = {
    "bayesian": "Bayesian",
    "former": "Former learner",
    "botorch_directed": "BoTorch, directed",
    "botorch": "BoTorch, plain",
    "svm_rank": "svm_rank",
}


def _path(contender: str) -> Path:
    return Path(__file__).parent / f"{contender}.csv"


def add(contender: str, results: Iterable[tuple[Case, Sequence[float]]]) -> None:
    """Writes each as it comes, so that an interrupted measurement can go on."""
    with _path(contender).open("a", newline="", buffering=1) as file:
        writer = csv.writer(file, lineterminator="\n")
        if not file.tell():
            writer.writerow([*Case._fields, *ANSWER_COUNTS])
        for case, regrets in results:
            unmeasured = [""] * (len(ANSWER_COUNTS) - len(regrets))
            writer.writerow([*case, *unmeasured, *(f"{100 * regret:z.3g}" for regret in regrets)])


def read(contender: str) -> dict[Case, dict[int, float]]:
    """Beating an approximate published front counts as no regret, not as a gain."""
    if not _path(contender).exists():
        return {}
    _, *rows = csv.reader(_path(contender).read_text().splitlines())
    return {
        Case(problem, taste, noise, int(seed)): {
            count: max(float(text), 0)
            for count, text in zip(ANSWER_COUNTS, texts, strict=True)
            if text
        }
        for problem, taste, noise, seed, *texts in rows
    }
