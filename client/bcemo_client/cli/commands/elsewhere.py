"""`bcemo score` and `bcemo observe`, which apply a run to the rows of any table."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from bcemo_client.blocking import Run
from bcemo_client.cli.options import common, groups
from bcemo_client.cli.options.tables import reading_options
from bcemo_client.cli.render import report
from bcemo_client.cli.render.display import row_name, text
from bcemo_client.cli.render.findings import ranking_table
from bcemo_client.connecting import connect
from bcemo_client.models.solution import Solution
from bcemo_client.printing import printable
from bcemo_client.problems.tables import load_table
from bcemo_formats.names import hint, plain
from bcemo_formats.spreadsheets.cells import units


@click.command()
@click.argument("run_id", metavar="RUN")
@click.argument("file", type=common.INPUT_FILE)
@common.server
@groups.participant
@reading_options
def score(
    run_id: str, file: Path, server: str | None, participant_id: str | None, **reading: Any
) -> None:
    """Ranks the rows of the table FILE by the taste learned in RUN, which stays as it is.

    FILE needs a column for each of RUN's objectives, in the same unit.
    """
    with connect(server) as client:
        run = groups.run_as(client, run_id, participant_id)
        rows = _rows(file, run, reading)
        scores = run.score_options(row.objectives for row in rows)
    if scores[0].value is None or run.info.answer_count == run.info.skip_count:
        raise click.ClickException(f"run {run.id} has learned nothing yet")
    values = [score.value or 0 for score in scores]
    best, worst = max(values), min(values)
    lines = [
        (
            row_name(row),
            100 * (value - worst) / (best - worst) if best > worst else 100,
            score.chance,
        )
        for row, value, score in zip(rows, values, scores, strict=True)
    ]
    lines.sort(key=lambda line: -line[1])
    heading = "Share who would pick it" if run.info.is_whole_group else "Chance that you pick it"
    report.console().print(ranking_table(lines, heading))


@click.command()
@click.argument("run_id", metavar="RUN")
@click.argument("file", type=common.INPUT_FILE)
@click.option("--chosen", required=True, metavar="ROW", help="Its label, or else its row number.")
@common.server
@groups.participant
@reading_options
def observe(
    run_id: str,
    file: Path,
    chosen: str,
    server: str | None,
    participant_id: str | None,
    **reading: Any,
) -> None:
    """Teaches RUN that one of the rows of the table FILE was chosen over the others.

    FILE needs a column for each of RUN's objectives, in the same unit.
    """
    with connect(server) as client:
        run = groups.one_person(groups.run_as(client, run_id, participant_id))
        rows = _rows(file, run, reading)
        recorded = run.volunteer.observe([row.objectives for row in rows], _place(chosen, rows))
    report.console().print(text(f"Recorded as answer {recorded}. {recorded.explanation}".strip()))


def _rows(file: Path, run: Run, reading: dict[str, Any]) -> list[Solution]:
    """Rows with a missing value are reported and left out, unless the run keeps such rows."""
    names = [objective.name for objective in run.info.objectives]
    given = {name: value for name, value in reading.items() if value is not None}
    grades = {o.name: o.grades for o in run.info.objectives if o.grades}
    measured = [name for name in names if name not in grades]
    table = load_table(
        file, minimize=measured, grades=grades, keep=[], **given
    ).request.problem.table
    columns = {column.name: column for column in table.objectives}
    for objective in run.info.objectives:
        column = columns[objective.name]
        if column.grades and not objective.grades:
            message = f'"{column.name}" has words, but the run has numbers'
            raise click.BadParameter(printable(message), param_hint="FILE")
        if column.unit and objective.unit and not units.are_alike(column.unit, objective.unit):
            message = f'"{column.name}" is in {column.unit}, but the run has it in {objective.unit}'
            raise click.BadParameter(printable(message), param_hint="FILE")
    rows = []
    for row in table.rows:
        solution = Solution.of_objectives(dict(zip(columns, row.objectives, strict=True)))
        solution = replace(solution, label=row.label, row_number=row.row_number)
        if (all if run.info.keep_gaps else any)(map(math.isnan, row.objectives)):
            report.console().print(text(f"Left out for a missing value: {row_name(solution)}"))
        else:
            rows.append(solution)
    if not rows:
        raise click.BadParameter("no row has a value for every objective", param_hint="FILE")
    return rows


def _place(chosen: str, rows: list[Solution]) -> int:
    places = [i for i, row in enumerate(rows) if row.label and plain(row.label) == plain(chosen)]
    places = places or [i for i, row in enumerate(rows) if str(row.row_number) == chosen]
    if len(places) > 1:
        message = f'several rows have the label "{chosen}"; give the row\'s number'
    elif not places:
        message = f'there is no row "{chosen}"{hint(chosen, (r.label for r in rows if r.label))}'
    else:
        return places[0]
    raise click.BadParameter(printable(message), param_hint="--chosen")
