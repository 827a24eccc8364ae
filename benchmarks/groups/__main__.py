"""Groups and panels, through a real server. docs/benchmarks explains DATA and CHOICES."""

from pathlib import Path

import click

from benchmarks.common import FOLDER, progress, scratch_client
from benchmarks.groups import guessers, ours, panels, results, travellers
from benchmarks.groups.committees import SEARCHES, SEED, TABLES, Committee, committees
from benchmarks.groups.report import Report

_data = click.argument("data", type=FOLDER)
_seed = click.option("--seed", default=SEED)


def _missing(contender: str) -> list[Committee]:
    recorded = results.read(contender)
    return [one for one in committees(TABLES + SEARCHES) if one not in recorded]


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command("ours")
@_data
def measure_ours(data: Path) -> None:
    """Records the group regrets that are missing from results/bcemo.csv."""
    with scratch_client() as client:
        for committee in progress(todo := _missing("bcemo"), len(todo)):
            results.add("bcemo", committee, ours.regrets(client, committee, data))


@main.command("peer")
@_data
def measure_peer(data: Path) -> None:
    """Records those that are missing from the peer's files. Needs `pip install botorch`."""
    from benchmarks.groups import peer

    for committee in progress(todo := _missing("botorch_draws"), len(todo)):
        for contender, regrets in peer.regrets(committee, data).items():
            results.add(contender, committee, regrets)


@main.command()
def report() -> None:
    """Compares the recorded group regrets."""
    Report().print()


@main.command("guessers")
@_data
@_seed
@click.option("--repeats", default=3)
def measure_guessers(data: Path, seed: int, repeats: int) -> None:
    """Committees of five, of whom one answers at random."""
    with scratch_client() as client:
        guessers.report(client, data, range(seed, seed + repeats))


@main.command("panels")
@_data
@_seed
@click.option("--repeats", default=1)
def measure_panels(data: Path, seed: int, repeats: int) -> None:
    """Newcomers to a panel that has a minority, beside the same people in a committee."""
    with scratch_client() as client:
        panels.report(client, data, range(seed, seed + repeats))


@main.command("travellers")
@click.argument("choices", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@_seed
@click.option("--last", is_flag=True, help="Predict the last three, and not three at random.")
def predict_travellers(choices: Path, seed: int, last: bool) -> None:
    """Predicts real people's choices between train journeys."""
    with scratch_client() as client:
        travellers.report(client, choices, seed, last)


if __name__ == "__main__":
    main()
