"""`bcemo rows`: keeps the table of a run up to date, without losing its answers."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import click

from bcemo_client.blocking import Run
from bcemo_client.cli.options import common
from bcemo_client.cli.options.tables import sync_options
from bcemo_client.cli.prompt.limits import typed_value
from bcemo_client.cli.render import report
from bcemo_client.cli.render.rows import rows_table, show_changes
from bcemo_client.connecting import connect
from bcemo_client.models.results.rows import Row, RowsUpdate
from bcemo_client.printing import printable
from bcemo_formats.criteria import GAP
from bcemo_formats.names import hint, plain

_run_id = click.argument("run_id", metavar="RUN")
_cells = click.argument("cells", metavar="COLUMN=VALUE...", nargs=-1)
_row_options = common.together(
    click.option("--label", help="The row's name."),
    click.option("--picture", type=common.INPUT_FILE, help="An image to show with it."),
    common.server,
)


@click.group()
def rows() -> None:
    """Lists, adds, corrects and removes the rows of a table's run."""


@rows.command("list")
@_run_id
@click.option("--find", metavar="TEXT", default="", help="A part of a label, an id or a number.")
@common.server
def list_rows(run_id: str, find: str, server: str | None) -> None:
    """Lists RUN's rows as they are now."""
    with connect(server) as client:
        found = (run := client.get_run(run_id)).rows(find)
    click.echo(rows_table(found, run.info) if found else "No row matches.")


@rows.command()
@_run_id
@_cells
@click.option("--id", "row_id", help="Your own id for it.")
@_row_options
def add(
    run_id: str, cells: Sequence[str], row_id: str | None, server: str | None, **more: Any
) -> None:
    """Adds a row to RUN, as in: --label Cleo price=500 cut="Very Good".

    Each objective needs a value, which is empty if it is unknown.
    """
    with connect(server) as client:
        run = client.get_run(run_id)
        row = _read_cells(cells, run, _columns(run))
        if lacking := [o.name for o in run.info.objectives if o.name not in row["objectives"]]:
            advice = f'if it is unknown, write "{lacking[0]}="'
            raise click.UsageError(printable(f'the row needs a value for "{lacking[0]}"; {advice}'))
        _show(run.update_rows(add=[{"id": row_id, **row, **more}]), run, server)


@rows.command()
@_run_id
@click.argument("name", metavar="ROW")
@_cells
@_row_options
def correct(run_id: str, name: str, cells: Sequence[str], server: str | None, **more: Any) -> None:
    """Changes some cells of ROW, which is an id, a label or a number, as in: Cleo price=480."""
    if not cells and all(value is None for value in more.values()):
        raise click.UsageError("say what to change, as in price=480")
    with connect(server) as client:
        row = _named(name, run := client.get_run(run_id))
        changes = _read_cells(cells, run, [*row.attributes, *_columns(run)])
        _show(run.update_rows(correct={row.id: changes | more}), run, server)


@rows.command()
@_run_id
@click.argument("names", metavar="ROW...", nargs=-1, required=True)
@common.server
def remove(run_id: str, names: Sequence[str], server: str | None) -> None:
    """Takes each ROW, which is an id, a label or a number, out of RUN."""
    with connect(server) as client:
        run = client.get_run(run_id)
        ids = list(dict.fromkeys(_named(name, run).id for name in names))
        _show(run.update_rows(remove=ids), run, server)


@rows.command()
@_run_id
@click.argument("file", type=common.INPUT_FILE)
@click.option("--yes", is_flag=True, help="Do not ask first.")
@common.server
@sync_options
def sync(run_id: str, file: Path, yes: bool, server: str | None, **reading: Any) -> None:
    """Brings RUN up to date with FILE, the edited table, and shows the changes first.

    FILE is read as it was when the run began. An option given here replaces that one from now on.
    """
    with connect(server) as client:
        run = client.get_run(run_id)
        table = run.read_table(file, **{k: v for k, v in reading.items() if v is not None})
        if not yes and (preview := run.replace_rows(table, dry_run=True)).changes:
            show_changes(preview, report.console())
            click.confirm("Make these changes?", abort=True)
        _show(run.replace_rows(table), run, server, lists_changes=yes)


def _show(update: RowsUpdate, run: Run, server: str | None, lists_changes: bool = True) -> None:
    out = report.console()
    if lists_changes:
        show_changes(update, out)
    out.print(printable(update.explanation))
    if run.info.state != "finished":
        command = f"bcemo resume {common.run_arguments(run.id, server)}"
        out.print(f"To go on with the questions: {command}", soft_wrap=True)


def _named(name: str, run: Run) -> Row:
    found = run.rows(name)
    matches = (
        [row for row in found if row.id == name]
        or [row for row in found if plain(row.label) == plain(name)]
        or [row for row in found if str(row.row_number) == name]
    )
    if len(matches) == 1:
        return matches[0]
    if matches:
        ids = ", ".join(row.id for row in matches[:5])
        message = f'{len(matches):,} rows have the label "{name}"; give an id, such as {ids}'
    else:
        message = f'there is no row "{name}"; `bcemo rows list` shows them'
    raise click.BadParameter(printable(message), param_hint="ROW")


def _columns(run: Run) -> list[str]:
    """The table's other columns, going by its first rows."""
    return [name for solution in run.population(limit=100) for name in solution.attributes]


def _read_cells(cells: Sequence[str], run: Run, others: Collection[str]) -> dict[str, Any]:
    values, attributes = dict[str, float | str | None](), dict[str, str]()
    by_plain_name = {plain(name): name for name in others}
    try:
        for cell in cells:
            name, has_sign, text = map(str.strip, cell.partition("="))
            if not has_sign:
                raise ValueError(f'"{cell}" has no "="; put a value with spaces in quotes')
            if objective := run.info.objective(name):
                is_gap = text in ("", GAP) and text not in objective.grades
                values[objective.name] = None if is_gap else typed_value(text, objective)
            elif plain(name) in by_plain_name:
                attributes[by_plain_name[plain(name)]] = text
            else:
                known = [*(objective.name for objective in run.info.objectives), *others]
                raise ValueError(f'there is no column "{name}"{hint(name, known)}')
    except ValueError as error:
        raise click.BadParameter(printable(str(error)), param_hint="COLUMN=VALUE") from None
    return {"objectives": values, "attributes": attributes}
