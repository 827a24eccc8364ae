"""`bcemo run`."""

from pathlib import Path

import click

from bcemo_client.cli import options
from bcemo_client.cli.output import write_result
from bcemo_client.cli.session import Session
from bcemo_client.client import connect
from bcemo_client.errors import InvalidInputError
from bcemo_client.problem import load_problem
from bcemo_client.settings import Settings
from bcemo_client.simulation import weights_by_objective


def _weights(_context: object, _option: object, value: str | None) -> dict[str, float] | None:
    if value is None:
        return None
    weights = {}
    for part in value.split(","):
        name, _, weight = (piece.strip() for piece in part.rpartition("="))
        try:
            if not name or name in weights:
                raise ValueError
            weights[name] = float(weight)
        except ValueError:
            rule = "give each objective once, as in mass=2,cost=0.5"
            raise click.BadParameter(f'cannot use "{part}"; {rule}') from None
    return weights


@click.command()
@click.argument("file", type=options.INPUT_FILE)
@options.server
@click.option(
    "--simulate",
    metavar="NAME=WEIGHT,...",
    callback=_weights,
    help="Let a simulated decision maker answer. It weighs the objectives scaled to their range.",
)
@click.option(
    "--seed", type=click.IntRange(0, 2**64 - 1), metavar="N", help="Makes a run repeatable."
)
@options.output("--output", [".json"], "Also write the recommendation and the ranked population.")
def run(
    file: Path,
    server: str | None,
    simulate: dict[str, float] | None,
    seed: int | None,
    output: Path | None,
) -> None:
    """Solves the problem in FILE (TOML or JSON) by asking which solutions you prefer."""
    if output is not None and output.exists() and output.samefile(file):
        raise click.BadParameter("it would overwrite the problem file", param_hint="--output")
    problem = load_problem(file)
    with connect(server) as client:
        started = client.create_run(problem, Settings(seed=seed))
        if simulate is not None:
            try:
                weights_by_objective(simulate, started.info.objectives)
            except InvalidInputError as error:
                started.delete()
                raise click.BadParameter(str(error), param_hint="--simulate") from None
        session = Session(started, simulate)
        session.ask_until_finished()
        if output is not None:
            write_result(started, output)
        session.show_result()
