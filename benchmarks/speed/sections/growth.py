"""What ten times the population, rows, variables or answers costs in time and in memory.

A run goes from creation to the recommendation. The peak is that of the server's largest process.
"""

import functools
import os
from collections.abc import Callable, Iterator

from bcemo_client import Client, Problem, Settings, Worker
from benchmarks.common import benchmark, print_table, scratch_client, seconds
from benchmarks.speed import memory, sized

REPEATS = 2
# Given a size, it prepares the work to time.
Job = Callable[[Client, int], Callable[[], object]]


def report() -> None:
    headings = ["Case", "Grows", "From", "Time (ms)", "Ten times (ms)", "Ratio"]
    headings += ["Peak (MB)", "Ten times (MB)", "Ratio"]
    print_table(headings, (_row(*case) for case in _cases()))


def _cases() -> Iterator[tuple[str, str, int, Job]]:
    searches = {
        "DTLZ7, 2 objectives": benchmark("dtlz7", 21, 2),
        "DTLZ1, 3 objectives": benchmark("dtlz1", 7, 3),
        "DTLZ4, 6 objectives": benchmark("dtlz4", 15, 6),
        "MW7, constrained": benchmark("mw7", 15, 2),
        "Formula": sized.formula("real", 10),
        "Knapsack": sized.knapsack(50),
        "Landscape": sized.landscape(50),
    }
    for name, problem in searches.items():
        yield name, "population", 1000, _by_population(problem)
    yield "Formula, SVM", "population", 1000, _by_population(searches["Formula"], "SVM")
    yield "External", "population", 100, _by_population(sized.external(5))
    for kind in ("real", "integer", "binary", "categorical"):
        yield f"Formula, {kind}", "variables", 300, _by_size(functools.partial(sized.formula, kind))
    yield "DTLZ1", "variables", 500, _by_size(lambda count: benchmark("dtlz1", count, 3))
    yield "Knapsack", "variables", 500, _by_size(sized.knapsack)
    yield "Landscape", "variables", 500, _by_size(sized.landscape)
    yield "External", "variables", 100, _by_size(sized.external, population_size=20)
    all_optimal = functools.partial(sized.table, all_optimal=True)
    for learner in sized.LEARNERS:
        yield f"Table, {learner}", "rows", 10_000, _by_size(sized.table, learner)
        yield f"Table of optima, {learner}", "rows", 10_000, _by_size(all_optimal, learner)
        yield f"One more answer, {learner}", "answers", 6, _by_answers(learner, undoing=False)
        yield f"Undo, {learner}", "answers", 6, _by_answers(learner, undoing=True)


def _row(name: str, what: str, size: int, job: Job) -> list[object]:
    """On a server of its own, since a peak is for the life of a process."""
    measured = []
    with scratch_client() as client:
        for work in (job(client, amount) for amount in (size, 10 * size)):
            time = 1000 * min(seconds(work) for _ in range(REPEATS))
            measured.append((time, memory.peak_megabytes(memory.family(os.getpid())[1:])))
    row = [name, what, f"{size:,}"]
    for small, large in zip(*measured, strict=True):
        row += [f"{small:,.0f}", f"{large:,.0f}", f"{large / small:.1f}"]
    return row


def _by_population(problem: Problem, learner: str = "Bayesian") -> Job:
    return lambda client, size: functools.partial(_whole_run, client, problem, learner, size)


def _by_size(
    make: Callable[[int], Problem], learner: str = "Bayesian", population_size: int = 100
) -> Job:
    return lambda client, size: functools.partial(
        _whole_run, client, make(size), learner, population_size
    )


def _whole_run(client: Client, problem: Problem, learner: str, population_size: int) -> None:
    """With two answers and 20 generations."""
    settings = Settings(
        seed=1,
        population_size=population_size,
        initial_generations=10,
        generations_per_query=2,
        final_generations=8,
        **sized.LEARNERS[learner],
    )
    run = client.create_run(problem, settings)
    run.use(Worker(sized.simulate, concurrency=population_size) if run.info.external else None)
    sized.answer(run, 2)
    run.finish()
    run.recommendation()


def _by_answers(learner: str, undoing: bool) -> Job:
    """On a table, so that no search hides the learner's time."""

    def prepared(client: Client, count: int) -> Callable[[], object]:
        settings = Settings(seed=1, max_queries=count + 2 * REPEATS, **sized.LEARNERS[learner])
        run = client.create_run(sized.table(1000, all_optimal=True), settings)
        sized.answer(run, count)
        return run.undo if undoing else functools.partial(sized.answer, run, 1)

    return prepared


if __name__ == "__main__":
    report()
