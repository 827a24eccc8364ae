"""`bcemo worker`, and `lease` and `report` for evaluating by hand."""

import json
from typing import Any

import click

from bcemo_client.cli.options import common
from bcemo_client.cli.options.workers import worker_from, worker_options
from bcemo_client.cli.render.report import status
from bcemo_client.connecting import connect
from bcemo_client.models.simulators.candidates import Failure
from bcemo_client.printing import printable

_SECONDS_IN_A_DAY = 24 * 3600


@click.command("worker")
@click.argument("run_id", metavar="RUN")
@common.server
@worker_options
def work(run_id: str, server: str | None, **given: Any) -> None:
    """Evaluates RUN's designs with --command, until the run finishes.

    The command gets a design such as {"thickness": 2.5, "metal": "steel"} on its standard input,
    and prints each objective and constraint, such as {"mass": 12.1, "stress": 240}. If it exits
    with any status but 0, the design has failed. Any other keys are kept with the result.

    If the run pauses because many designs in a row have failed, the worker waits for `bcemo retry`.
    """
    with worker_from(given) as worker:
        if worker is None:
            raise click.UsageError("a worker needs --command")
        with connect(server) as client:
            info = client.get_run(run_id).work(worker)
    if info.finish_reason == "all_evaluations_failed":
        raise click.ClickException(printable(info.total_failure()))
    counts = f"{info.evaluation_count:,} evaluations, of which {info.failure_count:,} failed"
    click.echo(f"Run {info.id} has finished after {counts}.")


@click.command()
@click.argument("run_id", metavar="RUN")
@common.server
@click.option("--count", type=click.IntRange(1), default=1, metavar="N", help="The most to take.")
@click.option(
    "--days",
    type=click.FloatRange(0, 366, min_open=True),
    default=7,
    show_default=True,
    help="How long nobody else is given them.",
)
def lease(run_id: str, server: str | None, count: int, days: float) -> None:
    """Takes designs of RUN to evaluate by hand, and prints each as a line of JSON."""
    with connect(server) as client:
        run = client.get_run(run_id)
        candidates = run.lease(count, seconds=days * _SECONDS_IN_A_DAY)
    for candidate in candidates:
        design = candidate.variables
        inactive = {"inactive": design.inactive} if design.inactive else {}
        click.echo(json.dumps({"id": candidate.id, "variables": design, **inactive}))
    if not candidates:
        is_waiting = run.info.state == "awaiting_evaluations"
        why = "its open designs are all leased" if is_waiting else f"it is {status(run.info)}"
        why = printable(run.info.pause_reason()) if run.info.paused else why
        click.echo(f"The run has nothing to offer: {why}.", err=True)


@click.command()
@click.argument("run_id", metavar="RUN")
@click.argument("candidate_id", metavar="CANDIDATE")
@click.argument("values", metavar="NAME=VALUE...", nargs=-1)
@common.server
@click.option("--failure", metavar="REASON", help="Say that it could not be evaluated instead.")
def report(
    run_id: str, candidate_id: str, values: tuple[str, ...], server: str | None, failure: str | None
) -> None:
    """Records the objectives and constraints of a CANDIDATE that `lease` gave, such as c7.

    Any other NAME=VALUE is kept with them, such as sample=B12.
    """
    if bool(values) == (failure is not None):
        raise click.UsageError("give either the values, such as mass=12.1, or --failure")
    named = {name: number for name, _, number in (value.rpartition("=") for value in values)}
    if "" in named or len(named) < len(values):
        raise click.UsageError("give each value once, as in mass=12.1")
    with connect(server) as client:
        run = client.get_run(run_id)
        ignored = run.report({candidate_id: named if failure is None else Failure(failure)})
    outcome = "had a result already, which stands" if ignored else "is recorded"
    click.echo(f"{candidate_id} {outcome}. The run is {status(run.info)}.")
