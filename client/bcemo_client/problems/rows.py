"""Requests to change a table's rows, from plain data shaped like the rows of a problem file."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from bcemo.v1 import table_service_pb2 as pb
from bcemo.v1.table_file_pb2 import TableChoices
from bcemo_client.errors import InvalidInputError
from bcemo_client.files import files_in
from bcemo_client.models.results.rows import Row
from bcemo_client.models.run_info import RunInfo
from bcemo_client.models.solution import Solution
from bcemo_client.problems.problem import Problem, load_problem, warn
from bcemo_formats.criteria import read_value
from bcemo_formats.documents import invalid, read_document
from bcemo_formats.names import hint, plain
from bcemo_formats.pictures.sources import PictureReader
from bcemo_formats.problem_files.model_data.rows import row_with_numbers

RowData = Mapping[str, Any]
RowName = str | Solution | Row  # A row's id, or something that has it.

_FIELDS = "id", "label", "row_number", "objectives", "attributes", "picture"


def update_request(
    run: RunInfo,
    add: Iterable[RowData],
    correct: Mapping[str, RowData],
    remove: RowName | Iterable[RowName],
) -> pb.UpdateRowsRequest:
    names = [remove] if isinstance(remove, RowName) else remove
    request = pb.UpdateRowsRequest(remove_ids=(str(getattr(name, "id", name)) for name in names))
    scales = [(objective.name, objective.grades) for objective in run.objectives]
    pictures = PictureReader(files_in(Path()))
    for i, given in enumerate([add] if isinstance(add, Mapping) else add):
        row = _gathered(given, run, pictures, path := f"add[{i}]")
        read_document(row_with_numbers(row, scales, path), request.add.add(), path)
    for name, given in correct.items():
        row = _gathered(given, run, pictures, path := f'correct["{name}"]')
        values = row.pop("objectives")
        message = read_document(row | {"id": name}, request.correct.add(), path)
        if not isinstance(values, Mapping):
            raise invalid(path, "must give its values by name")
        for key, value in values.items():
            if (objective := run.objective(key)) is None:
                advice = hint(key, (name for name, _ in scales))
                raise invalid(path, f'there is no objective "{key}"{advice}')
            message.objectives[objective.name] = read_value(key, objective.grades, value, path)
    return request


def reread(source: Any, earlier: TableChoices, run: RunInfo, options: Mapping[str, Any]) -> Problem:
    """A table that is read as the run's own was, except as `options` say."""
    from bcemo_client.problems.tables import load_table  # Most callers need no spreadsheet reader.
    from bcemo_formats.spreadsheets import choices

    name = str(source) if isinstance(source, str | PathLike) else "DataFrame"
    if name.lower().endswith((".toml", ".json")):
        if options:
            raise InvalidInputError(f'"{min(options)}" is for a spreadsheet, not a problem file')
        return load_problem(source)
    earlier = choices.for_file(earlier, name)
    for field in {"rows", "skip", "include"}.intersection(options):
        earlier.ClearField(field)  # type: ignore[arg-type]
    if caution := choices.caution(earlier):
        warn(name, caution)
    given = choices.keywords(earlier) if earlier.ByteSize() else _columns_of(run)
    return load_table(source, **given | dict(options))


def _columns_of(run: RunInfo) -> dict[str, Any]:
    directed = [o for o in run.objectives if not o.grades and o.target is None]
    return {
        "minimize": [o.name for o in directed if not o.maximize],
        "maximize": [o.name for o in directed if o.maximize],
        "grades": {o.name: o.grades for o in run.objectives if o.grades},
        "target": {o.name: o.target for o in run.objectives if o.target is not None},
        "keep_gaps": run.keep_gaps,
    }


def replace_request(table: Problem) -> pb.UpdateRowsRequest:
    if not table.request.problem.HasField("table"):
        raise InvalidInputError("the rows can only be replaced by those of a table")
    return pb.UpdateRowsRequest(table=table.request.problem.table)


def _gathered(given: RowData, run: RunInfo, pictures: PictureReader, path: str) -> dict[str, Any]:
    """The row with its picture read, and with any values that stand beside its label gathered."""
    if not isinstance(given, Mapping):
        raise invalid(path, f"must be a mapping of names to values, not {type(given).__name__}")
    fields = {plain(field): field for field in _FIELDS}
    row = {
        fields[plain(str(key))]: value for key, value in given.items() if plain(str(key)) in fields
    }
    if loose := {str(key): value for key, value in given.items() if plain(str(key)) not in fields}:
        if "objectives" in row:
            raise invalid(
                path, f'has both "objectives" and "{min(loose)}"; give the values one way'
            )
        row["objectives"] = loose
    if not isinstance(source := row.get("picture"), Mapping | None):
        try:
            picture = pictures.read(source)
        except InvalidInputError as error:
            raise invalid(f"{path}.picture", str(error)) from None
        row["picture"] = {"content": picture.content} if picture else {}
    return {"objectives": {}} | row
