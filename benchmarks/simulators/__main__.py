"""Costly simulators, through a server and beside Optuna and BoTorch.

The decision makers are simulated. Without NAMES, a command takes all the simulators that may be
tuned on. The peers need PyTorch, which is not installed with the project: `pip install botorch`.
"""

import importlib
import logging
from collections.abc import Callable, Mapping, Sequence

import click

from benchmarks.simulators import results
from benchmarks.simulators.cases import BUDGETS, cases
from benchmarks.simulators.catalogue import SIMULATORS
from benchmarks.simulators.held_out import HELD_OUT
from benchmarks.simulators.measures import ours
from benchmarks.simulators.measures.crossover import print_crossover
from benchmarks.simulators.measures.ranges import print_coverage
from benchmarks.simulators.measures.report import print_report
from benchmarks.simulators.simulator import Simulator
from benchmarks.simulators.solving import record_truth
from benchmarks.simulators.tastes import TASTES

_names = click.argument("names", nargs=-1)
_held_out = click.option("--held-out", is_flag=True, help="Include the simulators never tuned on.")
_seeds = click.option("--seeds", default=1, type=click.IntRange(1), help="Runs for each taste.")
_tastes = click.option(
    "--taste", "tastes", type=click.Choice(list(TASTES)), default=list(TASTES), multiple=True
)
_strategy = click.option("--strategy", default="surrogate", type=click.Choice(ours.STRATEGIES))


def _budgets(*defaults: int) -> Callable:
    settings = {"type": click.IntRange(min(BUDGETS)), "multiple": True, "show_default": True}
    return click.option("--budget", "budgets", default=defaults, help="May repeat.", **settings)


def _chosen(names: Sequence[str], held_out: bool) -> Mapping[str, Simulator]:
    known = SIMULATORS | (HELD_OUT if held_out else {})
    if unknown := set(names) - set(known):
        raise click.UsageError(f"no simulator {min(unknown)}; there are {', '.join(known)}")
    return {name: known[name] for name in names or known}


@click.group(help=__doc__)
def main() -> None:
    logging.getLogger("bcemo_client").setLevel(logging.ERROR)  # One simulator fails by design.


@main.command("ours")
@_names
@_held_out
@_budgets(*BUDGETS)
@_tastes
@_seeds
@_strategy
def measure_ours(
    names: Sequence[str],
    held_out: bool,
    budgets: Sequence[int],
    tastes: Sequence[str],
    seeds: int,
    strategy: str,
) -> None:
    """Runs bcemo with one worker, and replaces those cases in the strategy's file in results/."""
    simulators = _chosen(names, held_out)
    for case, result in ours.results(
        simulators, cases(simulators, budgets, tastes, seeds), strategy
    ):
        results.record(strategy, {case: result})


@main.command()
@click.argument("peer", type=click.Choice(["optuna", "botorch"]))
@_names
@_held_out
@_budgets(*BUDGETS)
@_tastes
@_seeds
def peer(
    peer: str,
    names: Sequence[str],
    held_out: bool,
    budgets: Sequence[int],
    tastes: Sequence[str],
    seeds: int,
) -> None:
    """Records the cases that are missing from a peer's file in results/."""
    measure = importlib.import_module(f"benchmarks.simulators.peers.{peer}_peer").results
    simulators = _chosen(names, held_out)
    # The largest budget goes first, since one of Optuna's studies also serves the smaller ones.
    for case in cases(simulators, sorted(budgets, reverse=True), tastes, seeds):
        if case not in results.read(peer):
            results.record(peer, measured := measure(simulators[case.simulator], case))
            print(*case, f"{measured[case].regret:.2f}%", flush=True)


@main.command()
@_held_out
@_strategy
def report(held_out: bool, strategy: str) -> None:
    """Compares the recorded regrets and CPU times."""
    print_report(strategy, {"Tuned on": SIMULATORS} | ({"Held out": HELD_OUT} if held_out else {}))


@main.command()
@_names
@_held_out
@_budgets(60)
@_tastes
@_seeds
@_strategy
@click.option(
    "--seconds",
    default=0.5,
    type=click.FloatRange(0.01, 60),
    show_default=True,
    help="How long the fastest worker takes.",
)
def workers(
    names: Sequence[str],
    held_out: bool,
    budgets: Sequence[int],
    tastes: Sequence[str],
    seeds: int,
    strategy: str,
    seconds: float,
) -> None:
    """Eight workers whose times differ tenfold, on threads and on Dask. Needs a quiet machine."""
    from benchmarks.simulators.measures.workers import Study

    simulators = _chosen(names, held_out)
    Study(simulators, strategy, seconds).print(cases(simulators, budgets, tastes, seeds))


@main.command()
@_names
@_held_out
@_budgets(60)
@_tastes
def ranges(
    names: Sequence[str], held_out: bool, budgets: Sequence[int], tastes: Sequence[str]
) -> None:
    """How often the ranges that questions show hold the truth."""
    simulators = _chosen(names, held_out)
    print_coverage(simulators, cases(simulators, budgets, tastes, 1))


@main.command()
def crossover() -> None:
    """Compares the two strategies' recorded results, budget by budget."""
    print_crossover()


@main.command()
@_names
@_held_out
def truths(names: Sequence[str], held_out: bool) -> None:
    """Solves the simulators with pymoo and SciPy, and rewrites their files in truths/."""
    for simulator in _chosen(names, held_out).values():
        record_truth(simulator)
        print(simulator.name, flush=True)


if __name__ == "__main__":
    main()
