"""A table's rows in plain data, whose values may go by name and give grades as words."""

from collections.abc import Mapping, Sequence
from typing import Any

from bcemo_formats.criteria import read_value
from bcemo_formats.documents import as_list, in_order, is_list, key_for

# For each objective in order, its name and its grades.
Scales = Sequence[tuple[str, Sequence[str]]]


def with_numbers(table: Mapping[str, Any], path: str) -> Mapping[str, Any]:
    """The table as its message has it. What is malformed is left for `read_document` to name."""
    objectives, rows = table.get(key_for(table, "objectives")), table.get(key_for(table, "rows"))
    if not (isinstance(objectives, list | tuple) and is_list(rows)):
        return table
    if not all(isinstance(objective, Mapping) for objective in objectives):
        return table
    scales = list(map(_scale, objectives))
    read = [row_with_numbers(row, scales, f"{path}.rows[{i}]") for i, row in enumerate(rows or ())]
    return {**table, key_for(table, "rows"): read}


def row_with_numbers(row: Any, scales: Scales, path: str) -> Any:
    """Of values by name, one that is left out is a gap."""
    if not isinstance(row, Mapping):
        return row
    values, path = row.get(key := key_for(row, "objectives")), f"{path}.objectives"
    if isinstance(values, Mapping):
        names = [name for name, _ in scales]
        values = in_order(values, names, path, optional=names)
    elif not (is_list(values) and any(grades for _, grades in scales)):
        return row
    if len(values := as_list(values)) == len(scales):
        values = [
            read_value(*scale, value, f"{path}[{i}]")
            for i, (scale, value) in enumerate(zip(scales, values, strict=True))
        ]
    return {**row, key: values}


def _scale(objective: Mapping[str, Any]) -> tuple[str, Sequence[str]]:
    name, grades = (objective.get(key_for(objective, key)) for key in ("name", "grades"))
    return str(name), list(map(str, grades)) if isinstance(grades, list | tuple) else ()
