"""The options of `bcemo run` that say how to read a table. Each is a keyword of `load_table`."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bcemo_client.cli.options.common import together

if TYPE_CHECKING:
    from bcemo_client.problems.problem import Problem


def _names(_context: object, _option: object, values: Sequence[str]) -> list[str] | None:
    names = [name for value in values for name in value.split(",") if name.strip()]
    return names if values else None


def _separator(_context: object, _option: object, value: str | None) -> str | None:
    return "\t" if value in ("tab", r"\t") else value


def _columns(name: str, purpose: str) -> Callable[[Any], Any]:
    return click.option(name, metavar="COLUMN,...", multiple=True, callback=_names, help=purpose)


def _repeated(name: str, metavar: str, purpose: str) -> Callable[[Any], Any]:
    return click.option(
        name,
        metavar=metavar,
        multiple=True,
        callback=lambda _context, _option, values: values or None,
        help=f"{purpose} Repeatable.",
    )


reading_options = together(
    click.option("--label", metavar="COLUMN,...", help="The columns that name the rows."),
    _repeated("--where", "FILTER", 'Keeps the rows that meet it, such as "cut != Fair".'),
    click.option("--rows", metavar="ROWS", help="The rows to read, such as 5-7,9-."),
    _repeated("--skip", "ROWS", "Rows to leave out."),
    _repeated("--include", "ROWS", "Rows that only look like totals, weights or headings."),
    _columns("--text-as-missing", "Columns in which whatever is no number counts as missing."),
    click.option(
        "--header",
        metavar="ROW",
        type=click.IntRange(0),
        help="The row that names the columns, or 0 if none does; by default it is found.",
    ),
    click.option("--sheet", metavar="NAME", help="The sheet, if several have the columns."),
    click.option(
        "--decimal", type=click.Choice([".", ","]), help="The decimal mark, if 1,234 is unclear."
    ),
    click.option(
        "--separator",
        metavar="CHARACTER",
        callback=_separator,
        help='What splits the cells of a text file, such as ";" or tab; by default it is detected.',
    ),
    click.option(
        "--encoding",
        metavar="NAME",
        help="Such as cp1250, for a table in neither Unicode nor Windows-1252.",
    ),
)
_id = click.option("--id", metavar="COLUMN", help="The column that has your own id for each row.")
sync_options = together(_id, reading_options)
table_options = together(
    _columns("--minimize", "A table's columns in which lower is better."),
    _columns("--maximize", "A table's columns in which higher is better."),
    _repeated("--grades", "COLUMN=WORD,...", "A column of ordered words, the worst first."),
    _repeated("--target", "COLUMN=VALUE", "A column in which nearer to the value is better."),
    click.option(
        "--keep-gaps",
        is_flag=True,
        default=None,
        help="Keep the rows that lack some values, and count each gap as the worst.",
    ),
    click.option("--picture", metavar="COLUMN", help="The column with each row's image file."),
    click.option(
        "--link-pictures",
        is_flag=True,
        default=None,
        help="Show pictures that are on other sites, which every viewer's browser then contacts.",
    ),
    _id,
    _columns("--keep", "The other columns to show and export; by default all."),
    _columns("--hide", "Other columns not to show or export."),
    reading_options,
)


def load(file: Path, options: Mapping[str, Any]) -> "Problem":
    """Reads a table or a problem file. The imports are deferred, to keep --help fast."""
    from bcemo_formats.spreadsheets.contract import SUFFIXES

    given = {name: value for name, value in options.items() if value is not None}
    if file.suffix.lower() in SUFFIXES:
        if not any(map(given.get, ("minimize", "maximize", "grades", "target"))):
            raise click.UsageError(
                "a table needs --minimize or --maximize, or else --grades or --target, "
                "to name its objectives"
            )
        from bcemo_client.problems.tables import load_table

        return load_table(file, **given)
    if given:
        flag = next(iter(given)).replace("_", "-")
        raise click.UsageError(
            f"--{flag} is for a table, whose name ends in one of {', '.join(SUFFIXES)}"
        )
    from bcemo_client.problems.problem import load_problem

    return load_problem(file)
