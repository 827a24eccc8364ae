"""The size of the report, and the server's time to write it, as a table grows."""

import statistics
import tempfile
from collections.abc import Iterator

import psutil

from bcemo_client import Client, Limit, Settings, connect
from benchmarks.common import print_table, seconds
from benchmarks.speed import sized

ROWS, ANSWERS, REPEATS = (500, 5000, 50_000), 10, 5


def report() -> None:
    with (
        tempfile.TemporaryDirectory(prefix=".scratch-", dir=".") as folder,
        connect(database=f"sqlite:///{folder}/runs.db", timeout=120) as client,
    ):
        print_table(["Rows", "Size (kB)", "Time (ms)", "Server's CPU (ms)"], _rows(client))


def _rows(client: Client) -> Iterator[list[str]]:
    for count in ROWS:
        run = client.create_run(sized.table(count), Settings(seed=1, **sized.LEARNERS["Bayesian"]))
        sized.answer(run, ANSWERS)
        name, value = next(iter(run.best().objectives.items()))
        run.update(limits={name: Limit(upper=value)})  # So that some rows are ruled out.
        before = _server_seconds()
        time = statistics.median(seconds(run.report_file) for _ in range(REPEATS))
        work = (_server_seconds() - before) / REPEATS
        size = len(run.report_file())
        yield [f"{count:,}", f"{size / 1000:.0f}", f"{1000 * time:.0f}", f"{1000 * work:.0f}"]


def _server_seconds() -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))


if __name__ == "__main__":
    report()
