"""Queries and results as tables. Users' text is always `Text`, so it is never taken for markup."""

from collections.abc import Sequence

from rich import box
from rich.cells import cell_len
from rich.table import Table
from rich.text import Text

from bcemo_client.cli.numbers import distinguishable, single
from bcemo_client.views import Objective, RunInfo, Solution, VariableValue

_MOST_VARIABLES_LISTED = 30
_BEST = "*"


def text(content: str, style: str = "") -> Text:
    """`content` without the control characters that could drive the terminal."""
    safe = (
        c if c.isprintable() else " " if c.isspace() else "\N{REPLACEMENT CHARACTER}"
        for c in content
    )
    return Text("".join(safe), style)


def options_table(solutions: Sequence[Solution], run: RunInfo, width: int) -> Table:
    """The options as rows or, if those would not fit in `width`, as columns."""
    lines = [[Text("Option"), *(Text(str(i + 1), "bold") for i in range(len(solutions)))]]
    if solutions[0].row_number:
        lines.append([Text("Row"), *(text(row_name(solution)) for solution in solutions)])
    columns = [[solution.objectives[o.name] for solution in solutions] for o in run.objectives]
    for objective, values, cells in zip(
        run.objectives, columns, distinguishable(columns), strict=True
    ):
        lines.append([_heading(objective), *_with_best_marked(objective, values, cells)])
    by_option = [list(cells) for cells in zip(*lines, strict=True)]
    rows = min((by_option, lines), key=lambda layout: max(_width(layout), width))
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in rows[0]:
        is_name = heading.plain == "Row" or (rows is lines and not table.columns)
        table.add_column(heading, justify="left" if is_name else "right", overflow="fold")
    for row in rows[1:]:
        table.add_row(*row)
    return table


def solution_table(solution: Solution, run: RunInfo) -> Table:
    table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
    for justify in ("left", "right", "left"):
        table.add_column(justify=justify, overflow="fold")
    sections: dict[str, list[tuple[str, VariableValue, str]]] = {
        "Objectives": [(o.name, solution.objectives[o.name], o.unit) for o in run.objectives],
        "Variables": [(v.name, solution.variables[v.name], v.unit) for v in run.variables],
        "Constraints": [(name, value, "") for name, value in solution.constraints.items()],
        "Other columns": [(name, value, "") for name, value in solution.attributes.items()],
    }
    if len(run.variables) > _MOST_VARIABLES_LISTED and {v.kind for v in run.variables} == {
        "binary"
    }:
        del sections["Variables"]
        chosen = ", ".join(name for name, value in solution.variables.items() if value)
        table.caption, table.caption_justify = text(f"\nSet to 1: {chosen or 'none'}"), "left"
        table.min_width = 72
    for title, entries in sections.items():
        if entries:
            table.add_row()
            table.add_row(Text(title, "bold"))
        for name, value, unit in entries:
            table.add_row(text(name), text(_shown(value)), text(unit))
    return table


def row_name(solution: Solution) -> str:
    return (
        f"{solution.label} (row {solution.row_number})"
        if solution.label
        else f"row {solution.row_number}"
    )


def _shown(value: VariableValue) -> str:
    return value if isinstance(value, str) else single(value)


def _heading(objective: Objective) -> Text:
    name = f"{objective.name} ({objective.unit})" if objective.unit else objective.name
    return Text("\n").join(
        [
            text(name),
            Text("higher is better" if objective.maximize else "lower is better", "dim not bold"),
        ]
    )


def _with_best_marked(objective: Objective, values: list[float], cells: list[str]) -> list[Text]:
    best = cells[values.index(max(values) if objective.maximize else min(values))]
    return [
        Text(f"{_BEST} {cell}", "green") if cell == best and len(set(cells)) > 1 else Text(cell)
        for cell in cells
    ]


def _width(rows: Sequence[Sequence[Text]]) -> int:
    return sum(
        3 + max(cell_len(line) for cell in column for line in cell.plain.split("\n"))
        for column in zip(*rows, strict=True)
    )
