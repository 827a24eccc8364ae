"""Queries and results as tables. Users' text is always `Text`, so it is never taken for markup."""

import math
from collections import defaultdict
from collections.abc import Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Group
from rich.table import Table
from rich.text import Text

from bcemo_client.cli.render import arrays
from bcemo_client.models.objectives import Objective
from bcemo_client.models.run_info import RunInfo
from bcemo_client.models.solution import Solution
from bcemo_client.models.variables import Definition, as_declared
from bcemo_client.printing import printable
from bcemo_formats.criteria import what_is_better
from bcemo_formats.numbers import brief, comparable, distinguishable

_MOST_ARRAYS = 4  # How many arrays a query shows.
_MOST_ENTRIES = {"amounts": 8, "names": 8, "order": 15}  # And how much of each kind.
_MOST_OTHER_COLUMNS = 12  # How many definitions, or other columns of a table, a query shows.
_LONGEST_EXCERPT = 60  # A cell of those columns is cut to this width.
_WIDEST_NAME = 30  # Wider cells can wrap, so they count as this wide when a layout is chosen.
_COLUMN_GAP = 3  # The padding and the border that Rich puts between columns.
_BEST = "*"
_ROUNDING = 1e-9


def text(content: str, style: str = "") -> Text:
    return Text(printable(content), style)


def options_table(solutions: Sequence[Solution], run: RunInfo, width: int) -> Group:
    """The options in one table or, if too wide, their descriptions and then their objectives."""
    numbers = [Text("Option"), *(Text(str(i + 1), "bold") for i in range(len(solutions)))]
    # An answer from an earlier run has no value for an objective that was added since.
    columns = {o: [solution.objectives[o.name] for solution in solutions] for o in run.objectives}
    if not solutions[0].row_number:
        columns = {o: values for o, values in columns.items() if not all(map(math.isnan, values))}
    figures = distinguishable(list(columns.values()))
    scores = [
        [
            _heading(objective),
            *_with_ranges(_with_best_marked(objective, values, cells), objective, solutions),
        ]
        for (objective, values), cells in zip(columns.items(), figures, strict=True)
    ]
    if not solutions[0].row_number:
        tables = _fitted_tables([numbers, *scores, *_definitions(solutions, run)], width)
        return Group(*tables, *_estimate_notes(solutions), *_array_tables(solutions, run))
    names = [Text("Row"), *(text(row_name(solution)) for solution in solutions)]
    others = _other_columns(solutions)
    if len(whole := _fitted_tables([numbers, names, *scores, *others], width)) == 1:
        return Group(*whole)
    return Group(
        *_fitted_tables([numbers, names, *others], width),
        *_fitted_tables([numbers, *scores], width),
    )


def likely_range(solution: Solution, objective: Objective) -> str:
    """Empty unless the objective's value is an estimate."""
    ends = solution.ranges.get(objective.name)
    return " to ".join(comparable(ends)) if ends else ""


def _with_ranges(
    cells: list[Text], objective: Objective, solutions: Sequence[Solution]
) -> list[Text]:
    ranges = (likely_range(solution, objective) for solution in solutions)
    return [
        Text.assemble(cell, "\n", (f"({ends})", "dim")) if ends else cell
        for cell, ends in zip(cells, ranges, strict=True)
    ]


def _estimate_notes(solutions: Sequence[Solution]) -> list[Text]:
    numbers = defaultdict(list)
    for number, solution in enumerate(solutions, 1):
        if solution.estimated:
            numbers[solution.estimate_note].append(str(number))
    notes = [text(f" Option {', '.join(listed)}. {note}.") for note, listed in numbers.items()]
    if any(solution.ranges for solution in solutions):
        notes.append(Text(" Each range holds the true figure about nine times in ten.\n", "dim"))
    return notes


def _fitted_tables(lines: list[list[Text]], width: int) -> list[Table]:
    """Tables that each fit `width`, with an option per row or, if that is narrower, per column."""
    by_option = [list(cells) for cells in zip(*lines, strict=True)]
    columns_shown = min((lines, by_option), key=lambda layout: max(_width(layout), width))
    first, *others = columns_shown
    pieces = [[first]]
    for column in others:
        if len(pieces[-1]) > 1 and _width([*pieces[-1], column]) > width:
            pieces.append([first])
        pieces[-1].append(column)
    return [_table(piece, names_first=columns_shown is by_option) for piece in pieces]


def _other_columns(solutions: Sequence[Solution]) -> list[list[Text]]:
    """The table's other columns. If there are too many, the first in which the options differ."""
    names = dict.fromkeys(name for solution in solutions for name in solution.attributes)
    columns = {name: [s.attributes.get(name, "") for s in solutions] for name in names}
    shown = [name for name in names if any(columns[name])]
    if len(shown) > _MOST_OTHER_COLUMNS:
        shown = [name for name in shown if len(set(columns[name])) > 1][:_MOST_OTHER_COLUMNS]
    return [[text(name), *map(_excerpt, columns[name])] for name in shown]


def _definitions(solutions: Sequence[Solution], run: RunInfo) -> list[list[Text]]:
    """A column for each shown definition that is a single number."""
    if not all(solution.definitions for solution in solutions):
        return []
    declared = as_declared(run.definitions, run.definition_arrays)
    return [
        [
            text(arrays.title(definition.name, definition.unit), "not bold"),
            *(Text(brief(solution.definitions[definition.name]), "dim") for solution in solutions),
        ]
        for definition in declared
        if isinstance(definition, Definition)
    ][:_MOST_OTHER_COLUMNS]


def _array_tables(solutions: Sequence[Solution], run: RunInfo) -> list[Group]:
    """For each of the first arrays, a line for each option."""
    by_array = zip(*(arrays.listings(solution, run) for solution in solutions), strict=False)
    tables = []
    for listings in list(by_array)[:_MOST_ARRAYS]:
        table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
        table.add_column(justify="right", style="bold")
        table.add_column(overflow="fold")
        most = _MOST_ENTRIES[kind := listings[0].kind]
        is_cut = kind == "names" and any(len(listing.entries) > most for listing in listings)
        for number, listing in enumerate(
            arrays.differences_first(listings) if is_cut else listings, 1
        ):
            table.add_row(str(number), text(listing.text(most)))
        tables.append(Group(text(f" {listings[0].title}", "bold"), table, Text()))
    return tables


def _excerpt(content: str) -> Text:
    excerpt = text(content, "dim")
    excerpt.truncate(_LONGEST_EXCERPT, overflow="ellipsis")
    return excerpt


def _table(columns: Sequence[Sequence[Text]], names_first: bool) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading, *_ in columns:
        is_name = heading.plain == "Row" or (names_first and not table.columns)
        table.add_column(heading, justify="left" if is_name else "right", overflow="fold")
    for row in list(zip(*columns, strict=True))[1:]:
        table.add_row(*row)
    return table


def row_name(solution: Solution) -> str:
    return (
        f"{solution.label} (row {solution.row_number})"
        if solution.label
        else f"row {solution.row_number}"
    )


def _heading(objective: Objective) -> Text:
    return Text("\n").join(
        [
            text(arrays.title(objective.name, objective.unit)),
            Text(printable(what_is_better(objective)), "dim not bold"),
        ]
    )


def _with_best_marked(objective: Objective, values: list[float], cells: list[str]) -> list[Text]:
    cells = list(map(objective.text, values)) if objective.grades else cells
    costs = list(map(objective.cost, values))
    least = min((cost for cost in costs if not math.isnan(cost)), default=0)
    # Two distances from a target may differ only by rounding.
    tie = 0 if objective.target is None else _ROUNDING
    best = {
        c for c, cost in zip(cells, costs, strict=True) if math.isclose(cost, least, rel_tol=tie)
    }
    marked = best if best < set(cells) else set()
    return [text(f"{_BEST} {cell}", "green") if cell in marked else text(cell) for cell in cells]


def _width(columns: Sequence[Sequence[Text]]) -> int:
    """The estimated width of a table with these columns."""
    lengths = (
        max(cell_len(line) for cell in column for line in cell.plain.split("\n"))
        for column in columns
    )
    return sum(_COLUMN_GAP + min(length, _WIDEST_NAME) for length in lengths)
