"""`bcemo run` and `bcemo resume`. They start their private server before the slow imports."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bcemo_client.cli.interrupts import interrupt_deferred
from bcemo_client.cli.options import common, groups, labels
from bcemo_client.cli.options.tables import load, table_options
from bcemo_client.cli.options.workers import worker_from, worker_options
from bcemo_client.connecting import connect
from bcemo_client.exports import paths
from bcemo_client.garbage_collection import collector_paused

if TYPE_CHECKING:
    from bcemo_client.cli.commands.solving import Solver
    from bcemo_client.models.settings import GroupRule, Strategy

_output = common.together(
    common.file_option("--output", paths.SUFFIXES, "Also export the result to this file."),
    common.report,
    common.force("--output or --report"),
)
_web = click.option("--web", is_flag=True, help="Answer in the browser instead of the terminal.")
_budget = click.option(
    "--max-evaluations",
    type=click.IntRange(1),
    metavar="N",
    help="The most evaluations that the whole run may use.",
)


@click.command()
@click.argument("file", type=common.INPUT_FILE)
@common.server
@common.simulate
@groups.simulate_as
@_web
@click.option(
    "--seed", type=click.IntRange(0, 2**64 - 1), metavar="N", help="Makes a run repeatable."
)
@_budget
@click.option(
    "--answers-from",
    metavar="RUN",
    default="",
    help="Start from the answers of this earlier run, whose objectives this one has too.",
)
@click.option(
    "--start-from",
    type=common.INPUT_FILE,
    metavar="CSV",
    help="For an external problem: start from the trials that Optuna has exported to this file.",
)
@click.option(
    "--shortlist",
    type=click.IntRange(1, 100),
    metavar="N",
    help="Find the best N, and not only the best.",
)
@click.option(
    "--strategy",
    type=click.Choice(["evolution", "surrogate"]),
    help="How a simulator's designs are chosen. By default its budget decides.",
)
@labels.run_labels("A label of your own for the run.")
@groups.forming
@_output
@table_options
@worker_options
def run(
    file: Path,
    seed: int | None,
    max_evaluations: int | None,
    answers_from: str,
    start_from: Path | None,
    shortlist: int | None,
    strategy: "Strategy | None",
    run_labels: dict[str, str],
    participants: groups.People,
    open_to_join: bool,
    rule: "GroupRule | None",
    **others: Any,
) -> None:
    """Solves the problem in FILE by asking which solutions you prefer.

    FILE is a problem file (TOML or JSON), or a table (CSV, TSV or xlsx) whose rows are ranked by
    the columns given to --minimize, --maximize, --grades and --target.
    """
    for option in ("output", "report"):
        written = paths.written_by(others[option]) if others[option] else []
        if any(path.exists() and path.samefile(file) for path in written):
            raise click.BadParameter(f"it would overwrite {file}", param_hint=f"--{option}")
    with _solver(others) as solver:
        from bcemo_client.models.settings import Settings  # It loads protobuf, which is slow.

        settings = Settings(
            seed=seed,
            max_evaluations=max_evaluations,
            shortlist_size=shortlist,
            strategy=strategy,
            group_rule=rule,
            open_to_join=open_to_join or None,
        )
        problem = load(file, others)
        problem.request.labels.update(run_labels)
        solver.start(problem, settings, answers_from, start_from, participants)


@click.command()
@click.argument("run_id", metavar="RUN")
@common.server
@groups.participant
@click.option("--questions", type=click.IntRange(1), metavar="N", help="Ask this many more.")
@click.option("--search-more", is_flag=True, help="Give a finished run another final search.")
@click.option("--retry-failed", is_flag=True, help="Evaluate the failed designs again, for free.")
@click.option("--best-so-far", is_flag=True, help="Finish at once, with no more evaluations.")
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
@common.simulate
@groups.simulate_as
@_web
@_output
@worker_options
def resume(run_id: str, **others: Any) -> None:
    """Goes on with RUN where it was left, or changes a finished one."""
    with _solver(others) as solver:
        solver.resume(run_id, **others)


@contextmanager
def _solver(given: dict[str, Any]) -> Iterator["Solver"]:
    """Connects and builds a `Solver` from the options of both commands, popped from `given`."""
    server, weights, web, force = map(given.pop, ("server", "simulate", "web", "force"))
    if web and weights is not None:
        raise click.UsageError("--web and --simulate both say who answers; give one")
    tastes = given.pop("simulate_as")
    files = filter(None, map(given.pop, ("output", "report")))
    outputs = {path: common.confirm_overwriting(path, force) for path in files}
    with ExitStack() as stack:
        with interrupt_deferred(), collector_paused():
            client = stack.enter_context(connect(server, page=web))
            from bcemo_client.cli.commands.solving import Solver

        worker = stack.enter_context(worker_from(given))
        yield Solver(client, server, weights, tastes, web, outputs, worker)
