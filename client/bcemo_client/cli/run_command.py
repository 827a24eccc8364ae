"""`bcemo run` and `bcemo resume`."""

import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from bcemo_client import exports
from bcemo_client.blocking import Run, connect
from bcemo_client.cli import options, report
from bcemo_client.cli.limits import with_limit
from bcemo_client.cli.session import Session
from bcemo_client.cli.table_options import load, table_options
from bcemo_client.errors import InvalidInputError, NoSolutionError, UnavailableError
from bcemo_client.settings import Settings
from bcemo_client.simulation import weights_by_objective

_INTERRUPTED = 130

_output = options.output("--output", exports.SUFFIXES, "Also export the result to this file.")


@click.command()
@click.argument("file", type=options.INPUT_FILE)
@options.server
@options.simulate
@click.option(
    "--seed", type=click.IntRange(0, 2**64 - 1), metavar="N", help="Makes a run repeatable."
)
@_output
@table_options
def run(
    file: Path,
    server: str | None,
    simulate: dict[str, float] | None,
    seed: int | None,
    output: Path | None,
    **table: Any,
) -> None:
    """Solves the problem in FILE by asking which solutions you prefer.

    FILE is a problem file (TOML or JSON), or a table (CSV, TSV or xlsx) whose rows are ranked by
    the columns given to --minimize and --maximize.
    """
    written = exports.export_paths(output) if output else []
    if any(path.exists() and path.samefile(file) for path in written):
        raise click.BadParameter(f"it would overwrite {file}", param_hint="--output")
    problem = load(file, table)
    with connect(server) as client:
        started = client.create_run(problem, Settings(seed=seed))
        try:
            _check_weights(simulate, started)
        except click.BadParameter:
            started.delete()
            raise
        _solve(started, server, simulate, output)


@click.command()
@click.argument("run_id", metavar="RUN")
@options.server
@click.option("--questions", type=click.IntRange(1), metavar="N", help="Ask this many more.")
@click.option(
    "--generations",
    type=click.IntRange(1),
    metavar="N",
    help="Make the final search this much longer.",
)
@click.option(
    "--limit",
    "typed_limits",
    multiple=True,
    metavar="LIMIT",
    help='Such as "mass <= 1680", or "mass any" to lift one. Repeatable.',
)
@click.option(
    "--retract",
    multiple=True,
    metavar="ANSWER",
    help="Take back an answer, such as p3; `show` lists them. Repeatable.",
)
@options.simulate
@_output
def resume(
    run_id: str,
    server: str | None,
    questions: int | None,
    generations: int | None,
    typed_limits: tuple[str, ...],
    retract: tuple[str, ...],
    simulate: dict[str, float] | None,
    output: Path | None,
) -> None:
    """Goes on with RUN where it was left, or changes a finished one."""
    with connect(server) as client:
        resumed = client.get_run(run_id)
        _check_weights(simulate, resumed)
        limits = resumed.info.limits
        try:
            for typed in typed_limits:
                limits = with_limit(limits, typed, resumed.info)
        except ValueError as error:
            raise click.BadParameter(str(error), param_hint="--limit") from None
        if unknown := set(retract) - {entry.id for entry in resumed.preferences()}:
            raise click.BadParameter(
                f"the run has no answer {min(unknown)}", param_hint="--retract"
            )

        def change(session: Session) -> None:
            more = questions
            if typed_limits:
                spent = resumed.info.spent_query_count
                session.set_limits(limits)
                if resumed.info.state == "finished":  # Ask what the old limits had starved.
                    more = more or spent - resumed.info.spent_query_count
            for preference_id in retract:
                resumed.retract(preference_id)
            if generations:
                resumed.update(
                    final_generations=(resumed.info.settings.final_generations or 0) + generations
                )
            if more:
                resumed.ask_more(more)

        _solve(resumed, server, simulate, output, change)


def _check_weights(weights: Mapping[str, float] | None, run: Run) -> None:
    try:
        if weights is not None:
            weights_by_objective(weights, run.info)
    except InvalidInputError as error:
        raise click.BadParameter(str(error), param_hint="--simulate") from None


def _solve(
    run: Run,
    server: str | None,
    weights: Mapping[str, float] | None,
    output: Path | None,
    prepare: Callable[[Session], None] | None = None,
) -> None:
    console = report.console()
    command = shlex.join(["bcemo", "resume", run.id, *(["--server", server] if server else [])])
    with _saying_how_to_resume(command):
        session = Session(run, console, weights)
        if prepare:
            prepare(session)
        report.introduce(run, console)
        session.ask_until_finished()
    if output is not None:
        exports.export(run, output)
    try:
        report.show_result(run, console)
    except NoSolutionError:
        if run.info.variables:
            console.print(f"To search for longer: {command} --generations 200", soft_wrap=True)
        raise
    if weights is None and run.info.answer_count:
        console.print(f"For more questions: {command} --questions 3", soft_wrap=True)


@contextmanager
def _saying_how_to_resume(command: str) -> Iterator[None]:
    advice = f"Your answers are saved. To go on: {command}"
    try:
        yield
    except KeyboardInterrupt:
        click.echo(f"\n{advice}", err=True)
        raise click.exceptions.Exit(_INTERRUPTED) from None
    except EOFError:
        click.echo()
        raise click.ClickException(f"the input ended before the questions did. {advice}") from None
    except UnavailableError:
        click.echo(advice, err=True)
        raise
