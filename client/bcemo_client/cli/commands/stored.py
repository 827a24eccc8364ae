"""`bcemo list`, `show`, `export`, `rename`, `label` and `delete`."""

from pathlib import Path

import click

from bcemo_client.cli.options import common, groups, labels
from bcemo_client.cli.render import report
from bcemo_client.cli.render.display import text
from bcemo_client.connecting import connect
from bcemo_client.errors import NoSolutionError
from bcemo_client.exports import exporting, paths
from bcemo_client.printing import printable


@click.command("list")
@click.argument("words", nargs=-1)
@common.server
@labels.run_labels("List only the runs that have this label.")
def list_runs(words: tuple[str, ...], server: str | None, run_labels: dict[str, str]) -> None:
    """Lists the runs, newest first, or only those with all of WORDS in their name or labels."""
    with connect(server) as client:
        infos = [run.info for run in client.list_runs(" ".join(words), labels=run_labels)]
    none = "No run has such a name or label." if words or run_labels else "There are no runs yet."
    report.console().print(report.runs_table(infos) if infos else none)


@click.command()
@click.argument("run_id", metavar="RUN")
@common.server
@groups.participant
@click.option(
    "--all",
    "in_full",
    is_flag=True,
    help="List every entry of the best one's arrays, and every participant of a group.",
)
@common.report
@common.force("--report")
def show(
    run_id: str,
    server: str | None,
    participant_id: str | None,
    in_full: bool,
    force: bool,
    **files: Path | None,
) -> None:
    """Shows RUN's answers and its best solution so far, without changing it."""
    console, path = report.console(), files["report"]
    overwrite = common.confirm_overwriting(path, force)
    with connect(server) as client:
        run = groups.run_as(client, run_id, participant_id)
        report.introduce(run.info, console)
        console.print(f"State: {report.status(run.info)}, at generation {run.info.generation:,}")
        report.show_answers(run, console)
        resume = f"bcemo resume {common.run_arguments(run.id, server)}"
        resume += " --command COMMAND" * run.info.external
        try:
            report.show_result(run, resume, console, in_full)
        except NoSolutionError as error:
            console.print(text(f"There is no recommendation: {error}."))
        if path:
            exporting.export(run, path, overwrite=overwrite)
            console.print(text(f"\nWrote {path}"), soft_wrap=True)


@click.command()
@click.argument("run_id", metavar="RUN")
@common.server
@groups.participant
@common.output("--output", paths.SUFFIXES, "The file to write; by default JSON is printed.")
def export(
    run_id: str, server: str | None, participant_id: str | None, output: Path | None, force: bool
) -> None:
    """Exports RUN's ranked population and answers.

    JSON and xlsx hold both. With NAME.csv, the answers go to NAME-answers.csv. A simulator's
    run also has all its evaluations, which go to NAME-evaluations.csv.
    """
    overwrite = common.confirm_overwriting(output, force)
    with connect(server) as client:
        run = groups.run_as(client, run_id, participant_id)
        if output is None:
            click.echo(exporting.as_json(run), nl=False)
        else:
            written = exporting.export(run, output, overwrite=overwrite)
            click.echo(f"Wrote {' and '.join(map(str, written))}")


@click.command()
@click.argument("run_id", metavar="RUN")
@click.argument("name")
@common.server
def rename(run_id: str, name: str, server: str | None) -> None:
    """Gives RUN a new NAME."""
    with connect(server) as client:
        info = client.get_run(run_id).rename(name)
    click.echo(f'Run {info.id} is now "{printable(info.display_name)}"')


@click.command()
@click.argument("run_id", metavar="RUN")
@click.argument("given", metavar="[KEY=VALUE]...", nargs=-1, callback=labels.read_labels)
@click.option("--remove", multiple=True, metavar="KEY", help="Remove this label. Repeatable.")
@common.server
def label(run_id: str, given: dict[str, str], remove: tuple[str, ...], server: str | None) -> None:
    """Adds, changes or removes labels of RUN, and prints all that it then has."""
    if both := given.keys() & remove:
        raise click.UsageError(f'"{printable(min(both))}" is both set and removed; keep one')
    with connect(server) as client:
        run = client.get_run(run_id)
        if given or remove:
            run.update_labels(given | dict.fromkeys(remove))
    for key, value in run.info.labels.items():
        click.echo(printable(f"{key}={value}"))


@click.command()
@click.argument("run_id", metavar="RUN")
@common.server
@click.option("--yes", is_flag=True, help="Do not ask first.")
def delete(run_id: str, server: str | None, yes: bool) -> None:
    """Removes RUN and its answers for good."""
    with connect(server) as client:
        run = client.get_run(run_id)
        name = printable(run.info.display_name or run.id)
        if not yes:
            click.confirm(f'Delete "{name}" and its {run.info.answer_count} answer(s)?', abort=True)
        run.delete()
    click.echo(f"Deleted run {run.id}")
