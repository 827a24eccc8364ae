"""`bcemo evaluations` and `bcemo retry`."""

from pathlib import Path

import click

from bcemo_client.cli.options import common
from bcemo_client.cli.render import evaluations as views
from bcemo_client.cli.render import report
from bcemo_client.connecting import connect
from bcemo_client.exports import exporting, paths


@click.command("evaluations")
@click.argument("run_id", metavar="RUN")
@common.server
@click.option("--failed", is_flag=True, help="List only the failures.")
@common.output("--output", paths.SUFFIXES, "Write them all, with every value, to this file.")
def list_evaluations(
    run_id: str, server: str | None, failed: bool, output: Path | None, force: bool
) -> None:
    """Lists every design that RUN was given or has offered to workers, and how they are doing."""
    if failed and output:
        raise click.UsageError("--output writes them all; leave out --failed")
    overwrite, console = common.confirm_overwriting(output, force), report.console()
    with connect(server) as client:
        run = client.get_run(run_id)
        if output:
            click.echo(f"Wrote {exporting.export_evaluations(run, output, overwrite=overwrite)}")
            return
        listed = [one for one in run.evaluations() if one.state == "failed" or not failed]
        status = run.evaluation_status()
    if listed:
        console.print(views.evaluations_table(listed, run.info), "")
    console.print(views.status_view(status, common.run_arguments(run_id, server)), soft_wrap=True)


@click.command()
@click.argument("run_id", metavar="RUN")
@common.server
@click.option("--none", is_flag=True, help="Retry none of them, and only end the pause.")
def retry(run_id: str, server: str | None, none: bool) -> None:
    """Offers RUN's failed designs to workers again, and ends a pause.

    The budget that they spent is given back, and the failures stay on record.
    """
    with connect(server) as client:
        run = client.get_run(run_id)
        before = run.evaluation_status()
        info = run.resume() if none else run.retry_failed()
        count = run.evaluation_status().retried_count - before.retried_count
    if count:
        click.echo(f"{count:,} failed design{'s are' if count > 1 else ' is'} on offer again.")
    elif before.info.paused:
        click.echo("The run goes on without its failed designs.")
    else:
        click.echo("The run is not paused." if none else "No design is left to retry.")
    if info.state != "finished":
        resume = f"bcemo resume {common.run_arguments(run_id, server)} --command COMMAND"
        click.echo(f"Workers that are waiting go on by themselves. Otherwise: {resume}")
