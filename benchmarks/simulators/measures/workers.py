"""Eight workers whose evaluation times differ tenfold: how busy they are kept, and at what cost."""

import statistics
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import distributed
import numpy as np

from bcemo_client import Client, Design, Failure, Worker
from benchmarks.common import print_table, progress, scratch_client, scratch_folder
from benchmarks.models.tastes import Floats
from benchmarks.simulators.cases import Case
from benchmarks.simulators.measures import ours
from benchmarks.simulators.simulator import Simulator

_SLOWNESS = np.geomspace(1, 10, 8)  # Of each worker, against the fastest.


class _Pool(NamedTuple):
    executor: Executor
    place: Callable[[], int]  # Called in a worker, it says which one that is.


def _thread_place() -> int:
    return int(threading.current_thread().name.rpartition("_")[2])


def _dask_place() -> int:
    return distributed.get_worker().name


@contextmanager
def _threads() -> Iterator[_Pool]:
    with ThreadPoolExecutor(len(_SLOWNESS)) as executor:
        yield _Pool(executor, _thread_place)


@contextmanager
def _dask() -> Iterator[_Pool]:
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    local["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    preload = [__name__, "benchmarks.simulators.catalogue"]  # Importing is no part of the work.
    with (
        distributed.LocalCluster(n_workers=len(_SLOWNESS), preload=preload, **local) as cluster,
        distributed.Client(cluster) as dask,
    ):
        yield _Pool(dask.get_executor(pure=False), _dask_place)


_POOLS = {"threads": _threads, "Dask": _dask}


@dataclass(frozen=True)
class _Sleeper:
    """A worker's function. It logs to a file when it worked, as it may be in another process."""

    simulator: Simulator
    place: Callable[[], int]
    fastest_seconds: float
    log: Path

    def __call__(self, design: Design) -> list[float] | Failure:
        started = time.time()
        outcome = ours.Evaluator(self.simulator, np.random.default_rng())(design)
        time.sleep(self.fastest_seconds * _SLOWNESS[self.place()])
        with self.log.open("a") as file:
            file.write(f"{started} {time.time()}\n")
        return outcome


def busy_share(spans: Floats, worker_count: int) -> float:
    """From the first evaluation's start until the last one's, after which no budget remains."""
    first, last = spans[:, 0].min(), spans[:, 0].max()
    return np.diff(spans.clip(first, last)).sum() / (worker_count * (last - first))


@dataclass(frozen=True)
class Study:
    simulators: Mapping[str, Simulator]
    strategy: str
    fastest_seconds: float

    def print(self, cases: Sequence[Case]) -> None:
        alone = [result.regret for _, result in ours.results(self.simulators, cases, self.strategy)]
        regret = statistics.fmean(alone)
        rows = [["One", "", "", f"{regret:.2f}%", ""]]
        for name, make_pool in _POOLS.items():
            with scratch_client() as client, make_pool() as pool:
                runs = [self._run(client, pool, case) for case in progress(cases, len(cases))]
            shares, regrets = np.transpose(runs)
            busy = f"{shares.mean():.0%}", f"{shares.min():.0%}"
            ratio = f"{regrets.mean() / regret:.2f}" if regret else ""
            rows.append([f"Eight, on {name}", *busy, f"{regrets.mean():.2f}%", ratio])
        headings = ["Busy", "In the worst run", "Mean regret", "Times one worker's"]
        print_table([f"Workers, {len(cases)} runs", *headings], rows)

    def _run(self, client: Client, pool: _Pool, case: Case) -> tuple[float, float]:
        """The busy share and the regret. The person answers at once, while the workers go on."""
        simulator = self.simulators[case.simulator]
        run = ours.started_run(client, simulator, case, self.strategy)
        with scratch_folder() as folder, ThreadPoolExecutor(1) as background:
            sleeper = _Sleeper(simulator, pool.place, self.fastest_seconds, folder / "spans.txt")
            worker = Worker(sleeper, executor=pool.executor, concurrency=len(_SLOWNESS))
            answering = background.submit(ours.final_regret, run, simulator, case)
            try:
                client.get_run(run.id).work(worker)
                regret = answering.result()
            finally:
                run.delete()  # If the workers have raised an error, this ends the person's wait.
            return busy_share(np.loadtxt(sleeper.log), len(_SLOWNESS)), regret
