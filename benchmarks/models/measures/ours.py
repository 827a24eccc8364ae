"""One whole run through a server."""

import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from bcemo_client import Client, NoSolutionError, Problem, RunInfo, Settings, Solution
from benchmarks.models.tastes import Floats


class Outcome(NamedTuple):
    design: Floats | None  # None if nothing was recommended.
    expected_loss: float | None
    info: RunInfo
    first_query_seconds: float
    seconds: float


def whole_run(
    client: Client,
    document: Mapping[str, Any],
    settings: Settings,
    costs: Callable[[Floats], Floats],
) -> Outcome:
    """The simulated decision maker always chooses the solution shown that costs least."""
    started = time.perf_counter()
    run = client.create_run(Problem(document), settings)
    query = run.next_query()
    first = time.perf_counter() - started
    while query:
        shown = np.array([list(solution.objectives.values()) for solution in query.solutions])
        query.choose(query.solutions[costs(shown).argmin()])
        query = run.next_query()
    try:
        found = run.recommendation()
        design, loss = _numbers(found.solution, run.info), found.expected_loss
    except NoSolutionError:
        design, loss = None, None
    outcome = Outcome(design, loss, run.info, first, time.perf_counter() - started)
    run.delete()
    return outcome


def _numbers(solution: Solution, info: RunInfo) -> Floats:
    pairs = ((v.choices, solution.variables[v.name]) for v in info.variables)
    return np.array(
        [c.index(value) if isinstance(value, str) else value for c, value in pairs], float
    )
