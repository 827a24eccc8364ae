"""Planning and design models with exact answers, through a server and beside pymoo.

The decision makers are simulated and the data is invented. Without NAMES, a command takes all of
its models.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack

import click

from bcemo_client import Settings, SvmRank, connect
from benchmarks.common import scratch_client
from benchmarks.models import cec
from benchmarks.models.catalogue import MODELS, TOURS
from benchmarks.models.measures import optima, plain, speed
from benchmarks.models.measures.regret import Study
from benchmarks.models.model import Model
from benchmarks.models.solvers.truths import record_truth

_LEARNERS = {"bayesian": Settings(), "svm_rank": Settings(svm_rank=SvmRank())}

_names = click.argument("names", nargs=-1)
_held_out = click.option("--held-out", is_flag=True, help="Include the models never tuned on.")
_peer = click.option("--peer/--no-peer", default=True, help="Whether to run pymoo too.")
_seeds = click.option("--seeds", default=1, type=click.IntRange(1), help="Runs for each taste.")
_learner = click.option("--learner", default="bayesian", type=click.Choice(list(_LEARNERS)))


def _unseen(wanted: bool) -> Mapping[str, Model]:
    if not wanted:
        return {}
    from benchmarks.models.held_out import HELD_OUT

    return HELD_OUT


def _checked(names: Sequence[str], known: Iterable[str]) -> list[str]:
    if unknown := set(names) - set(known):
        raise click.UsageError(f"no model {min(unknown)}; there are {', '.join(known)}")
    return list(names or known)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@_names
@_seeds
@_learner
@_held_out
@_peer
def regret(names: Sequence[str], seeds: int, learner: str, held_out: bool, peer: bool) -> None:
    """Whole runs for two linear and two concave tastes."""
    groups = {"Tuned on": MODELS, "Held out": _unseen(held_out)}
    names = _checked(names, MODELS | groups["Held out"])
    chosen = {title: [group[n] for n in names if n in group] for title, group in groups.items()}
    with scratch_client() as client:
        study = Study(client, _LEARNERS[learner], seeds, peer)
        study.print_regrets({title: models for title, models in chosen.items() if models})


@main.command()
@_names
@_seeds
@_learner
@_peer
def tours(names: Sequence[str], seeds: int, learner: str, peer: bool) -> None:
    """Round trips of 30 cities with two costs."""
    models = [TOURS[name] for name in _checked(names, TOURS)]
    with scratch_client() as client:
        study = Study(client, _LEARNERS[learner], seeds, peer)
        study.print_excesses(study.print_regrets({"Round trips": models}))


@main.command("cec")
@_names
@click.option("--seeds", default=5, type=click.IntRange(1))
@_peer
def cec_suite(names: Sequence[str], seeds: int, peer: bool) -> None:
    """pymoo's g1 to g24, against their published optima."""
    names = _checked(names, cec.NAMES)
    with scratch_client() as client:
        optima.print_gaps(client, names, seeds, peer)


@main.command("speed")
@_names
@click.option("--repeats", default=5, type=click.IntRange(1))
def generation_speed(names: Sequence[str], repeats: int) -> None:
    """Times a generation with repair. Without NAMES it takes eight constrained models."""
    models = [MODELS[name] for name in _checked(names or speed.TIMED, MODELS)]
    with scratch_client() as client:
        speed.print_times(client, models, repeats)


@main.command("plain")
@click.option("--other", metavar="ADDRESS", help="A running server to compare, such as a release.")
@click.option("--runs", default=20, type=click.IntRange(1))
def plain_problems(other: str | None, runs: int) -> None:
    """Whole runs of problems that need no repair or solver. Each cell is: here / the other."""
    with ExitStack() as stack:
        clients = [stack.enter_context(scratch_client())]
        clients += [stack.enter_context(connect(other))] if other else []
        plain.print_runs(clients, runs)


@main.command()
@_names
@_held_out
def truths(names: Sequence[str], held_out: bool) -> None:
    """Solves the models exactly, and rewrites their files in truths/."""
    models = MODELS | TOURS | _unseen(held_out)
    for name in _checked(names, models):
        record_truth(models[name])
        print(name, flush=True)


if __name__ == "__main__":
    main()
