"""The time of a generation with repair through gRPC, beside pymoo's NSGA-II without repair."""

import statistics
from collections.abc import Iterable

from bcemo_client import Client, Problem
from benchmarks.common import print_table, seconds, unsteered
from benchmarks.models.measures import peer
from benchmarks.models.model import Model

GENERATIONS = 100
TIMED = (
    *("blend", "power_balance", "linkage", "shipping", "assignment", "portfolio_30"),
    *("unit_commitment", "portfolio_200", "production_plan"),
)


def _ours(client: Client, model: Model, seed: int) -> list[float]:
    """Of the first generations, which have the solver steps too, and of as many more."""
    settings = unsteered(seed, peer.POPULATION, 2 * GENERATIONS)
    run = client.create_run(Problem(model.document), settings)
    return [seconds(lambda: run.step(GENERATIONS)) / GENERATIONS for _ in range(2)]


def _theirs(model: Model, seed: int) -> float:
    algorithm = peer.started(model, seed)
    return seconds(lambda: [algorithm.next() for _ in range(GENERATIONS)]) / GENERATIONS


def _row(client: Client, model: Model, repeats: int) -> list[object]:
    _ours(client, model, 0)  # A server has long since done its imports.
    # In turns, so that a slow spell of the machine falls on both.
    turns = [(*_ours(client, model, seed), _theirs(model, seed)) for seed in range(repeats)]
    first, later, theirs = map(statistics.median, zip(*turns, strict=True))
    times = (f"{1e3 * value:.1f}" for value in (later, first, theirs))
    return [
        model.name,
        len(model.columns),
        *times,
        f"{theirs / later:.1f}",
        f"{theirs / first:.1f}",
    ]


def print_times(client: Client, models: Iterable[Model], repeats: int) -> None:
    headings = ["Model", "Variables", "With repair (ms)", "With solver steps too", "pymoo"]
    headings += ["Times pymoo", "With solver steps"]
    print_table(headings, (_row(client, model, repeats) for model in models))
