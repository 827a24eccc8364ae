"""From SubmitPreference to the next query over gRPC, beside BoTorch's refit and choice."""

import itertools
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bcemo_client import Bayesian, Client, Settings
from benchmarks.learning.cases import FIRST_SEED, Case, Person
from benchmarks.learning.problems import subject

PROBLEMS = ("cars", "RE61", "crashworthiness", "knapsack-3d-50", "dtlz2-8")


def ours(client: Client, case: Case, data: Path, count: int) -> Iterator[float]:
    """The seconds after each answer, with default generations between queries."""
    settings = Settings(
        seed=case.seed, max_queries=count + 1, query_size=2, bayesian=Bayesian(target_loss=0)
    )
    run, person = (
        client.create_run(subject(case.problem, data).problem, settings),
        Person(case, data),
    )
    signs = [-1 if objective.maximize else 1 for objective in run.info.objectives]
    query = run.next_query()
    while query and run.info.answer_count < count:
        shown = np.array([list(solution.objectives.values()) for solution in query.solutions])
        best = query.solutions[person.choose(shown * signs)]
        started = time.perf_counter()
        query.choose(best)
        query = run.next_query()
        yield time.perf_counter() - started


def rows(client: Client, data: Path) -> Iterator[list[str]]:
    from benchmarks.learning import botorch_peer

    for problem in PROBLEMS:
        cases = [Case(problem, taste, "logistic", FIRST_SEED) for taste in ("linear", "sigmoids")]
        long, short = (
            list(ours(client, cases[0], data, 200)),
            list(ours(client, cases[1], data, 20)),
        )
        conversations = (botorch_peer.conversation(case, data) for case in cases)
        peer = statistics.mean(t for turns in conversations for _, t in itertools.islice(turns, 20))
        first = statistics.mean(long[:20] + short)
        times = first, statistics.mean(long[90:100]), statistics.mean(long[190:]), peer
        yield [problem, *(f"{1000 * t:.0f}" for t in times), f"{peer / first:.1f}"]
