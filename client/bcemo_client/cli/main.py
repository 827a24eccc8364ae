"""The commands and their options."""

from pathlib import Path

import click

from bcemo_client.cli.display import text
from bcemo_client.cli.output import write_result
from bcemo_client.cli.session import Session
from bcemo_client.client import connect
from bcemo_client.errors import BcemoError, InvalidInputError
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


def _output(_context: object, _option: object, path: Path | None) -> Path | None:
    """Checked now, so that nobody answers every question only to hear that it is wrong."""
    if path is not None and path.suffix.lower() != ".json":
        raise click.BadParameter("the result is JSON, so the name must end in .json")
    if path is not None and not path.parent.is_dir():
        raise click.BadParameter(f"the folder {path.parent} does not exist")
    return path


@click.group()
@click.version_option(package_name="bcemo")
def main() -> None:
    """Finds the solution that you like best among conflicting objectives."""


@main.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--server",
    metavar="ADDRESS",
    help="The host:port of a server, whose token is read from BCEMO_TOKEN. "
    "By default a private server is started.",
)
@click.option(
    "--simulate",
    metavar="NAME=WEIGHT,...",
    callback=_weights,
    help="Let a simulated decision maker answer. It weighs the objectives scaled to their range.",
)
@click.option(
    "--seed", type=click.IntRange(0, 2**64 - 1), metavar="N", help="Makes a run repeatable."
)
@click.option(
    "--output",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    callback=_output,
    help="Also write the recommendation and the ranked population to this JSON file.",
)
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
    try:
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
    except BcemoError as error:
        raise click.ClickException(text(str(error)).plain) from None
