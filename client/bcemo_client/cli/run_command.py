"""`bcemo run` and `bcemo resume`."""

import functools
import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from rich.console import Console

from bcemo_client import exports
from bcemo_client.blocking import Client, Run, connect
from bcemo_client.cli import options, report
from bcemo_client.cli.limits import with_limit
from bcemo_client.cli.session import Session
from bcemo_client.cli.table_options import load, table_options
from bcemo_client.cli.web import answer_on_page
from bcemo_client.cli.worker_options import worker_options
from bcemo_client.errors import InvalidInputError, NoSolutionError, UnavailableError
from bcemo_client.settings import Settings
from bcemo_client.simulation import weights_by_objective
from bcemo_client.views import RunInfo
from bcemo_client.worker import Worker

_INTERRUPTED = 130

_output = options.output("--output", exports.SUFFIXES, "Also export the result to this file.")
_web = click.option("--web", is_flag=True, help="Answer in the browser instead of the terminal.")
_budget = click.option(
    "--max-evaluations",
    type=click.IntRange(1),
    metavar="N",
    help="The most evaluations that the whole run may use.",
)


@click.command()
@click.argument("file", type=options.INPUT_FILE)
@options.server
@options.simulate
@_web
@click.option(
    "--seed", type=click.IntRange(0, 2**64 - 1), metavar="N", help="Makes a run repeatable."
)
@_budget
@click.option(
    "--answers-from",
    metavar="RUN",
    default="",
    help="Start from the answers of this earlier run, which has the same objectives.",
)
@_output
@table_options
@worker_options
def run(
    file: Path,
    server: str | None,
    simulate: dict[str, float] | None,
    web: bool,
    seed: int | None,
    max_evaluations: int | None,
    answers_from: str,
    worker: Worker | None,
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
    _check_worker(worker, problem.request.problem.HasField("external"))
    with _connected(server, web, simulate) as client:
        settings = Settings(seed=seed, max_evaluations=max_evaluations)
        started = client.create_run(problem, settings, answers_from=answers_from)
        try:
            _check_weights(simulate, started)
        except click.BadParameter:
            started.delete()
            raise
        _solve(started, server, simulate, web, output, worker)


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
@_budget
@options.simulate
@_web
@_output
@worker_options
def resume(
    run_id: str,
    server: str | None,
    questions: int | None,
    generations: int | None,
    typed_limits: tuple[str, ...],
    retract: tuple[str, ...],
    max_evaluations: int | None,
    worker: Worker | None,
    simulate: dict[str, float] | None,
    web: bool,
    output: Path | None,
) -> None:
    """Goes on with RUN where it was left, or changes a finished one."""
    with _connected(server, web, simulate) as client:
        resumed = client.get_run(run_id)
        _check_weights(simulate, resumed)
        _check_worker(worker, resumed.info.external)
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
            if max_evaluations:
                resumed.update(max_evaluations=max_evaluations)
            if generations:
                _check_room(resumed.info)
                resumed.update(
                    final_generations=(resumed.info.settings.final_generations or 0) + generations
                )
            if more:
                resumed.ask_more(more)

        _solve(resumed, server, simulate, web, output, worker, change)


def _connected(server: str | None, web: bool, weights: Mapping[str, float] | None) -> Client:
    if web and weights is not None:
        raise click.UsageError("--web and --simulate both say who answers; give one")
    return connect(server, page=web)


def _check_weights(weights: Mapping[str, float] | None, run: Run) -> None:
    try:
        if weights is not None:
            weights_by_objective(weights, run.info)
    except InvalidInputError as error:
        raise click.BadParameter(str(error), param_hint="--simulate") from None


def _check_room(info: RunInfo) -> None:
    if (budget := info.settings.max_evaluations) and info.evaluation_count >= budget:
        message = f"the run has spent its {budget:,} evaluations; raise --max-evaluations"
        raise click.BadParameter(message, param_hint="--generations")


def _check_worker(worker: Worker | None, is_external: bool) -> None:
    if worker and not is_external:
        raise click.BadParameter("only an external problem needs one", param_hint="--command")


def _solve(
    run: Run,
    server: str | None,
    weights: Mapping[str, float] | None,
    web: bool,
    output: Path | None,
    worker: Worker | None,
    prepare: Callable[[Session], None] | None = None,
) -> None:
    console = report.console()
    target = shlex.join([run.id, *(["--server", server] if server else [])])
    command = f"bcemo resume {target}{' --web' * web}{' --command COMMAND' * bool(worker)}"
    run.use(worker)
    with _saying_how_to_resume(command):
        session = Session(run, console, weights)
        if prepare:
            prepare(session)
        report.introduce(run, console)
        if run.info.external and not worker and run.info.state != "finished":
            advice = f"To start one: bcemo worker {target} --command COMMAND"
            console.print(f"Workers evaluate this run. {advice}", soft_wrap=True)
        if web:
            conclude = functools.partial(_conclude, run, output, command, console)
            return answer_on_page(run, server is None, worker, conclude)
        session.ask_until_finished()
    _conclude(run, output, command, console)
    if not run.info.variables and run.info.spent_query_count > run.info.answer_count > 0:
        console.print("There is nothing more to ask about these rows.")
    elif weights is None and run.info.answer_count:
        console.print(f"For more questions: {command} --questions 3", soft_wrap=True)
    return None


def _conclude(run: Run, output: Path | None, command: str, console: Console) -> None:
    if output is not None:
        exports.export(run, output)
    try:
        report.show_result(run, console)
    except NoSolutionError:
        if run.info.variables:
            console.print(f"To search for longer: {command} {_longer(run.info)}", soft_wrap=True)
        raise


def _longer(info: RunInfo) -> str:
    budget = info.settings.max_evaluations
    if budget or info.external:
        return f"--max-evaluations {(budget or 0) + info.evaluation_count}"
    return "--generations 200"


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
