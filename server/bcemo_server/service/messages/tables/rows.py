"""Reads the changes that UpdateRows asks for, and makes them in an `Editor`."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from bcemo.v1 import problem_pb2
from bcemo.v1 import table_service_pb2 as pb
from bcemo_formats.criteria import what_is_better
from bcemo_formats.spreadsheets.cells import units
from bcemo_server.errors import Code, RefusalError, hint, invalid, over_quota, quoted, within
from bcemo_server.problems.captions import packed, unpacked
from bcemo_server.problems.schema import Objective
from bcemo_server.problems.tables.editing import Change, Editor, Row, values_of
from bcemo_server.problems.tables.matching import replace_rows
from bcemo_server.problems.tables.table import TableSpec
from bcemo_server.service.messages.pictures import PictureIntake, picture_id
from bcemo_server.service.messages.problems.schemas import read_value
from bcemo_server.service.messages.problems.specs import (
    LAST_ROW_NUMBER,
    read_table,
    row_caption,
    row_values,
)
from bcemo_server.service.validation import checks, quotas
from bcemo_server.store.runs.pictures import StoredPicture


def edited(request: pb.UpdateRowsRequest, spec: TableSpec, editor: Editor) -> TableSpec:
    if request.HasField("table"):
        if request.add or request.correct or request.remove_ids:
            raise invalid("table", "cannot be combined with add, correct or remove_ids")
        with within("table"):
            return _replaced(request.table, spec.objectives, editor)
    _check_ids(request, editor)
    for name in request.remove_ids:
        editor.remove(name)
    for i, correction in enumerate(request.correct):
        with within(f"correct[{i}]"):
            editor.put(_corrected(editor.row(correction.id), correction, spec.objectives))
    _add(request.add, spec.objectives, editor)
    if len(editor) > quotas.ROWS:
        raise over_quota("add", "rows in the table", len(editor), quotas.ROWS)
    if not len(editor):
        raise invalid("remove_ids", "would leave the table without a row")
    return editor.spec()


def new_pictures(
    request: pb.UpdateRowsRequest, changes: Sequence[Change], stored_bytes: int
) -> list[StoredPicture]:
    """Not those that rows have already, since preparing a picture takes time."""
    wanted = {row.caption.picture_id for kind, row, _ in changes if kind != "removed"}
    wanted -= {old.caption.picture_id for _, _, old in changes if old}
    intake = PictureIntake(stored_bytes)
    lists: dict[str, Sequence[problem_pb2.Row | pb.RowCorrection]] = {
        "add": request.add,
        "correct": request.correct,
        "table.rows": request.table.rows,
    }
    for field, messages in lists.items():
        for i, message in enumerate(messages):
            if message.HasField("picture") and picture_id(message.picture) in wanted:
                with within(f"{field}[{i}].picture"):
                    intake.take(message.picture)
    return intake.pictures()


def row_message(row: Row) -> problem_pb2.Row:
    caption = row.caption
    return problem_pb2.Row(
        id=caption.id,
        label=caption.label,
        row_number=caption.row_number,
        attributes=caption.attributes,
        objectives=(math.nan if value is None else value for value in row.values),
    )


def _check_ids(request: pb.UpdateRowsRequest, editor: Editor) -> None:
    fields: dict[str, str] = {}
    for pattern, names, must_exist in (
        ("remove_ids[{}]", request.remove_ids, True),
        ("correct[{}].id", [correction.id for correction in request.correct], True),
        ("add[{}].id", [row.id for row in request.add], False),
    ):
        for i, name in enumerate(names):
            field = pattern.format(i)
            if name and (first := fields.setdefault(name, field)) != field:
                raise invalid(field, f"{quoted(name)} repeats {first}; each must differ")
            if must_exist and not editor.has(name):
                message = f"the table has no row with the id {quoted(name)}"
                raise RefusalError(Code.NOT_FOUND, "ROW_NOT_FOUND", message, field)
            if editor.has(name) and not must_exist:
                raise invalid(field, f"the table has {quoted(name)} already", "ROW_EXISTS")


def _corrected(row: Row, message: pb.RowCorrection, objectives: Sequence[Objective]) -> Row:
    names, values = [objective.name for objective in objectives], list(row.values)
    for name, value in message.objectives.items():
        if name not in names:
            raise invalid("objectives", f"there is no objective {quoted(name)}{hint(name, names)}")
        place, field = names.index(name), f"objectives[{quoted(name)}]"
        values[place] = None if math.isnan(value) else read_value(field, value, objectives[place])
    caption = replace(
        row.caption,
        label=message.label if message.HasField("label") else row.caption.label,
        attributes={**row.caption.attributes, **message.attributes},
    )
    if message.HasField("picture"):
        caption = replace(caption, picture_id=picture_id(message.picture))
    if (size := len(packed(caption))) > quotas.ROW_BYTES:
        raise over_quota("", "bytes", size, quotas.ROW_BYTES)
    return Row(caption, tuple(values))


def _add(rows: Sequence[problem_pb2.Row], objectives: Sequence[Objective], editor: Editor) -> None:
    values = values_of(row_values("add", rows, objectives))
    ids, numbers = {row.id for row in rows}, set(editor.numbers())
    for i, row in enumerate(rows):
        number, field = editor.last_number + 1, f"add[{i}].row_number"
        if row.HasField("row_number") and (number := row.row_number) in numbers:
            raise invalid(field, f"the table has a row {number:,} already", "ROW_EXISTS")
        numbers.add(checks.between(field, number, 1, LAST_ROW_NUMBER))
        name = row.id or editor.new_id(number, ids)
        editor.put(Row(row_caption(row, name, number), values[i]))


def _replaced(
    message: problem_pb2.TableProblem, objectives: Sequence[Objective], editor: Editor
) -> TableSpec:
    new = read_table(message)
    values = values_of(new.values[:, _columns(new.objectives, objectives)])
    captions = map(unpacked, new.packed_captions)
    rows = [
        Row(replace(caption, id=row.id), cells)
        for caption, row, cells in zip(captions, message.rows, values, strict=True)
    ]
    replace_rows(editor, rows)
    spec = replace(editor.spec(), exclusions=new.exclusions, keeps_gaps=new.keeps_gaps)
    return replace(spec, choices=new.choices or spec.choices)


def _columns(given: Sequence[Objective], wanted: Sequence[Objective]) -> list[int]:
    """The place among those `given` of each of the run's objectives."""
    folded = {objective.name.casefold(): place for place, objective in enumerate(given)}
    exact = {objective.name: place for place, objective in enumerate(given)}
    columns = [exact.get(o.name, folded.get(o.name.casefold(), -1)) for o in wanted]
    advice = "to change the objectives, start a new run from this one's answers"
    if sorted(columns) != list(range(len(given))):
        listed = ", ".join(quoted(objective.name) for objective in wanted)
        raise invalid("objectives", f"must be the run's: {listed}; {advice}", "OBJECTIVES_DIFFER")
    for place, objective in zip(columns, wanted, strict=True):
        # A sheet may lose its only mention of a unit along with a row.
        unit = given[place].unit
        unit = objective.unit if not unit or units.are_alike(unit, objective.unit) else unit
        other = replace(given[place], name=objective.name, unit=unit)
        if other != objective:
            rule = f"{quoted(objective.name)} is {_described(other)}, but in the run"
            message = f"{rule} {_described(objective)}; {advice}"
            raise invalid(f"objectives[{place}]", message, "OBJECTIVES_DIFFER")
    return columns


def _described(objective: Objective) -> str:
    scale = f"graded {', '.join(objective.grades)}" if objective.grades else "a number"
    in_unit = f" in {quoted(objective.unit)}" if objective.unit else ""
    return f"{scale}{in_unit} where {what_is_better(objective)}"
