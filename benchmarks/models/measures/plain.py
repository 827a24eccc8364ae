"""Problems that need no repair or solver: whole runs here, and on another server in turns."""

import time
from collections.abc import Sequence

import numpy as np

from bcemo_client import Client, Problem, Settings, Solution, load_problem
from benchmarks.common import ROOT, benchmark, print_table, unsteered
from benchmarks.models.tastes import SHAPES, Floats, Taste, drawn_taste

_EXAMPLES = ("crashworthiness", "insulation", "footbridge")
_BENCHMARKS = ("zdt1", "dtlz2", "wfg4", "welded_beam")


def _front(client: Client, problem: Problem) -> tuple[Floats, Floats, Floats]:
    """The raw objectives of a long, wide search's front, and its best and its worst of each."""
    run = client.create_run(problem, unsteered(0, 500, 2000))
    run.next_query()
    front = np.array([list(s.objectives.values()) for s in run.population() if not s.front])
    maximized = [objective.maximize for objective in run.info.objectives]
    ends = np.array([front.min(axis=0), front.max(axis=0)])
    return front, *np.where(maximized, ends[::-1], ends)


def _whole_run(client: Client, problem: Problem, taste: Taste, seed: int) -> list[float]:
    """The milliseconds to the first query and in all, and the regret in percent."""

    def cost(solution: Solution) -> float:
        return taste.costs(np.array(list(solution.objectives.values())))

    started, first = time.perf_counter(), None
    run = client.create_run(problem, Settings(seed=seed))
    for query in run.queries():
        first = first or time.perf_counter()
        query.choose(min(query.solutions, key=cost))
    regret = (cost(run.best()) - taste.least) / taste.range
    return [1e3 * (first - started), 1e3 * (time.perf_counter() - started), 100 * regret]


def _row(clients: Sequence[Client], name: str, problem: Problem, runs: int) -> list[str]:
    front, ideal, nadir = _front(clients[0], problem)
    results = []
    for seed in range(runs + 1):
        taste = drawn_taste(f"{name} {seed}", seed % len(SHAPES), ideal, nadir)
        taste = taste._replace(least=taste.costs(front).min(), range=np.ptp(taste.costs(front)))
        results.append([_whole_run(client, problem, taste, seed) for client in clients])
    first, whole, regrets = np.transpose(results[1:])  # The first run only warms the servers up.
    times = (" / ".join(f"{x:.0f}" for x in np.median(part, axis=1)) for part in (first, whole))
    return [name, *times, " / ".join(f"{x:z.2f}%" for x in regrets.mean(axis=1))]


def print_runs(clients: Sequence[Client], runs: int) -> None:
    problems = {name: load_problem(ROOT / "examples" / f"{name}.toml") for name in _EXAMPLES}
    problems |= {name: benchmark(name, None, None) for name in _BENCHMARKS}
    headings = ["Problem", "To first query (ms)", "In all (ms)", "Mean regret"]
    print_table(headings, (_row(clients, *named, runs) for named in problems.items()))
