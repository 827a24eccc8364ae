"""From starting a program to its first useful line: medians of five, taking turns.

The yardstick is `python -c "import numpy, scipy.special, grpc, sqlalchemy"`. Memory is that of
the largest process, a private server's included.
"""

import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Sequence

import click

from benchmarks.common import ROOT, print_table, scratch_folder
from benchmarks.speed import memory
from tests.support import BIN, CRASHWORTHINESS

ROUNDS = 5
_EXAMPLES = ROOT / "examples"
_IMPORTS = "import numpy, scipy.special, grpc, sqlalchemy; print('Imported', flush=True); input()"
_PROGRAM = f"""
import bcemo_client
with bcemo_client.connect() as client:
    print(client.create_run(bcemo_client.load_problem({str(CRASHWORTHINESS)!r})).next_query())
    input()
"""
_RUN, _VANS = [BIN / "bcemo", "run"], ["--minimize", "price", "--maximize", "range"]
_SERVER = [BIN / "bcemo-server", "--port=0", "--http-port=0", "--exit-with-stdin"]
# The command, and how the line that it is timed to begins. The first run makes the database.
CASES = {
    "The yardstick": ([sys.executable, "-c", _IMPORTS], "Imported"),
    "`bcemo --help`": ([BIN / "bcemo", "--help"], "Usage"),
    "`bcemo run` crashworthiness, new database": ([*_RUN, CRASHWORTHINESS], "Question 1"),
    "`bcemo run` crashworthiness": ([*_RUN, CRASHWORTHINESS], "Question 1"),
    "`bcemo run` footbridge": ([*_RUN, _EXAMPLES / "footbridge.toml"], "Question 1"),
    "`bcemo run` vans.csv": ([*_RUN, _EXAMPLES / "vans.csv", *_VANS], "Question 1"),
    "Python, `connect()` to the first query": ([sys.executable, "-uc", _PROGRAM], "Query("),
    "`bcemo-server`, to listening": (_SERVER, "listening"),
}


def report() -> None:
    measured = defaultdict(list)
    for _ in range(ROUNDS):
        with scratch_folder() as folder:
            for name, (command, awaited) in CASES.items():
                measured[name].append(until(command, awaited, f"sqlite:///{folder}/runs.db"))
    medians = {name: statistics.median(s for s, _ in trials) for name, trials in measured.items()}
    yardstick = medians["The yardstick"]
    rows = (
        [name, f"{median:.2f}", f"{median / yardstick:.2f}", f"{max(p for _, p in trials):.0f}"]
        for (name, median), trials in zip(medians.items(), measured.values(), strict=True)
    )
    print_table(["Start-up", "Seconds", "Times the yardstick", "Peak (MB)"], rows)


def until(command: Sequence[object], awaited: str, database: str) -> tuple[float, float]:
    started = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        env=os.environ | {"BCEMO_DATABASE": database},
    ) as process:
        if not any(line.startswith(awaited) for line in process.stdout):
            raise click.ClickException(f'{command} ended without "{awaited}"')
        elapsed = time.perf_counter() - started
        peak = memory.peak_megabytes(memory.family(process.pid))
        process.communicate("q\n")
    return elapsed, peak
