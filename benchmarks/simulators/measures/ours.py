"""Whole runs through a server and the Python client."""

import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from bcemo_client import Client, Design, Failure, NoSolutionError, Problem, Run, Settings, Worker
from benchmarks.common import cpu_seconds, progress, scratch_client
from benchmarks.simulators.cases import ANSWER_COUNT, Case, Result
from benchmarks.simulators.simulator import Simulator

STRATEGIES = ("surrogate", "evolution")


@dataclass
class Evaluator:
    """A worker's function. It keeps count of the CPU time that the simulator itself takes."""

    simulator: Simulator
    rng: np.random.Generator
    seconds: float = field(default=0, init=False)

    def __call__(self, design: Design) -> list[float] | Failure:
        started = time.thread_time()
        outcome = self.simulator.measure(self.simulator.vector(design), self.rng)
        self.seconds += time.thread_time() - started
        return Failure("the simulation diverged") if np.isnan(outcome[0]) else outcome.tolist()


def started_run(client: Client, simulator: Simulator, case: Case, strategy: str) -> Run:
    settings = Settings(
        seed=case.run_seed,
        strategy=strategy,
        max_evaluations=case.budget,
        max_queries=ANSWER_COUNT,
        query_size=2,
        pause_after_failures=0,  # Nobody is there to let a paused run go on.
    )
    document = simulator.document(declares_noise=strategy == "surrogate")
    return client.create_run(Problem(document), settings)


def final_regret(run: Run, simulator: Simulator, case: Case) -> float:
    """In percent, after the simulated decision maker has answered every query."""
    taste = simulator.taste(case.taste)
    try:
        design = simulator.vector(taste.person(case.run_seed).solve(run).variables)
    except NoSolutionError:
        design = None
    return 100 * simulator.regret(taste, design)


def result(client: Client, simulator: Simulator, case: Case, strategy: str) -> Result:
    """With one worker. The CPU time is the whole run's, in client and server, answers included."""
    evaluator, before = Evaluator(simulator, np.random.default_rng(case.run_seed)), cpu_seconds()
    run = started_run(client, simulator, case, strategy)
    run.use(Worker(evaluator))
    regret = final_regret(run, simulator, case)
    seconds = cpu_seconds() - before - evaluator.seconds
    run.delete()
    return Result(regret, 1000 * seconds / run.info.evaluation_count)


def results(
    simulators: Mapping[str, Simulator], cases: Iterable[Case], strategy: str
) -> Iterator[tuple[Case, Result]]:
    if not (todo := list(cases)):
        return
    with scratch_client() as client:
        # The server imports what a strategy needs during its first run, which is left uncounted.
        result(client, simulators[todo[0].simulator], todo[0]._replace(budget=30), strategy)
        for case in progress(todo, len(todo)):
            yield case, result(client, simulators[case.simulator], case, strategy)
