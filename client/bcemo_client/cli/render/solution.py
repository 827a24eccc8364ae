"""One solution with all its values."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping

from rich.console import Group
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from bcemo_client.cli.render import arrays
from bcemo_client.cli.render.display import likely_range, text
from bcemo_client.models.objectives import Objective
from bcemo_client.models.run_info import RunInfo
from bcemo_client.models.solution import Solution
from bcemo_client.models.variables import Definition, Variable, as_declared
from bcemo_formats.numbers import single

_MOST_VARIABLES_LISTED = 30  # With more binary variables, only those set to 1 are named.
_MOST_ENTRIES = 40  # Of each array, unless all are asked for.
_ELEMENT = re.compile(r"(.+)\[[\d, ]+\]")

Row = tuple[str, str, str]  # A name, a value and a unit.


def solution_view(solution: Solution, run: RunInfo, in_full: bool = False) -> Group:
    """Unless `in_full`, long arrays are cut short and an array constraint takes one line."""
    variables = [
        v for v in as_declared(run.variables, run.variable_arrays) if isinstance(v, Variable)
    ]
    declared = as_declared(run.definitions, run.definition_arrays)
    definitions = [d for d in declared if isinstance(d, Definition)]
    paragraphs = [Group(Text(), text(f"{solution.estimate_note}."))] if solution.estimated else []
    if len(variables) > _MOST_VARIABLES_LISTED and all(v.kind == "binary" for v in variables):
        chosen = ", ".join(v.name for v in variables if solution.variables[v.name])
        paragraphs.append(Group(Text(), text(f"Set to 1: {chosen or 'none'}")))
        variables = []
    for listing in arrays.listings(solution, run):
        entries = text(listing.text(None if in_full else _MOST_ENTRIES))
        paragraphs.append(Group(Text(), text(listing.title, "bold"), entries))
    sections = {
        "Objectives": [_objective_row(o, solution) for o in run.objectives],
        "Details": [(d.name, single(solution.definitions[d.name]), d.unit) for d in definitions],
        "Variables": [_variable_row(solution, variable) for variable in variables],
        "Constraints": _constraint_rows(solution.constraints, in_full),
        "Attributes" if run.external else "Other columns": [
            (name, value, "") for name, value in solution.attributes.items() if value
        ],
    }
    return Group(_table(sections), *(Padding(p, (0, 0, 0, 2), expand=False) for p in paragraphs))


def is_cut_short(solution: Solution, run: RunInfo) -> bool:
    """Whether `solution_view` leaves out any entries of an array."""
    return any(len(listing.entries) > _MOST_ENTRIES for listing in arrays.listings(solution, run))


def _table(sections: Mapping[str, list[Row]]) -> Table:
    table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
    for justify in ("left", "right", "left"):
        table.add_column(justify=justify, overflow="fold")
    for title, rows in sections.items():
        if rows:
            table.add_row()
            table.add_row(Text(title, "bold"))
        for row in rows:
            table.add_row(*map(text, row))
    return table


def _objective_row(objective: Objective, solution: Solution) -> Row:
    value = solution.objectives[objective.name]
    if objective.grades or math.isnan(value):
        return objective.name, objective.text(value), ""
    target = "" if objective.target is None else f" (target {objective.text(objective.target)})"
    likely = f" (likely {ends})" if (ends := likely_range(solution, objective)) else ""
    return objective.name, single(value), (objective.unit + target + likely).strip()


def _variable_row(solution: Solution, variable: Variable) -> Row:
    if variable.name in solution.inactive:
        return variable.name, "not used", ""
    value, bounds = solution.variables[variable.name], variable.bounds or (0, 0)
    shown = value if isinstance(value, str) else single(value, bounds[1] - bounds[0])
    return variable.name, shown, variable.unit


def _constraint_rows(constraints: Mapping[str, float], in_full: bool) -> list[Row]:
    groups = defaultdict(list)
    for name, value in constraints.items():
        element = None if in_full else _ELEMENT.fullmatch(name)
        groups[f"{element[1]}[...]" if element else name].append(value)
    return [
        (name, " to ".join(dict.fromkeys(map(single, (min(values), max(values))))), "")
        for name, values in groups.items()
    ]
