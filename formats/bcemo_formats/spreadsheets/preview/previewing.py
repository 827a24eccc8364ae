"""Builds a table's preview."""

import math
from collections.abc import Iterable, Sequence
from itertools import compress, islice

from bcemo.v1 import problem_pb2
from bcemo.v1 import table_file_pb2 as pb
from bcemo_formats.names import quoted
from bcemo_formats.spreadsheets.choosing.selection import Selection
from bcemo_formats.spreadsheets.choosing.table import ChosenTable
from bcemo_formats.spreadsheets.contract import (
    Bounds,
    Doubt,
    Remark,
    RemarkKind,
    Reply,
    TableOptions,
)
from bcemo_formats.spreadsheets.files.opening import read_sheets
from bcemo_formats.spreadsheets.preview import locating
from bcemo_formats.spreadsheets.preview.profiles import profile
from bcemo_formats.spreadsheets.preview.settling import settle
from bcemo_formats.spreadsheets.preview.suggestions import suggest
from bcemo_formats.spreadsheets.sheets import beginning, cell_text

_FIRST_ROWS = 20
_MOST_COLUMNS = 200
_MOST_REMARKS = 10
_MOST_PICTURE_FILES = 1_000
_LACKING_NAMED = 3


def preview(name: str, content: bytes, options: TableOptions, bounds: Bounds) -> pb.TablePreview:
    """Raises TableError only if the file has no table to show."""
    remarks: list[Remark] = []
    sheets = read_sheets(name, content, options, bounds, remarks.append)
    sheet, sheet_doubt = locating.likeliest_sheet(sheets, options)
    header, header_doubt = locating.likeliest_header(sheet, options)
    settled = settle(header, options)
    is_unicode = all(remark.kind is not RemarkKind.ASSUMED_ENCODING for remark in remarks)
    remarks = [r for r in remarks + settled.remarks if r.kind is not RemarkKind.ASSUMED_ENCODING]

    message = pb.TablePreview(sheet=sheet.name, header=header.number)
    encoding_doubt = None if is_unicode else locating.encoding_doubt(content)
    _ask(message, [sheet_doubt, encoding_doubt, header_doubt], is_assumed=True)
    _ask(message, settled.doubts, is_assumed=False)
    _ask(message, [remark.doubt for remark in remarks if remark.doubt][:_MOST_REMARKS], True)
    message.notes.extend([_sentence(r.message) for r in remarks if not r.doubt][:_MOST_REMARKS])
    if settled.fault:
        message.fault = _sentence(str(settled.fault))
    if settled.table:
        _describe(message, settled.table.selection)
        _count_options(message, settled.table, options.keep_gaps)
    if settled.doubts:  # What is left out has yet to be decided.
        message.ClearField("left_out")
    if settled.table and settled.table.pictures:
        message.picture_files.extend(settled.table.pictures.file_names()[:_MOST_PICTURE_FILES])
    return message


def _ask(message: pb.TablePreview, doubts: Iterable[Doubt | None], is_assumed: bool) -> None:
    for doubt in filter(None, doubts):
        question = message.questions.add(id=doubt.id, text=doubt.question, assumed=is_assumed)
        for reply in doubt.replies:
            question.answers.add(text=reply.text, choices=pb.TableChoices(**reply.changes))


def _describe(message: pb.TablePreview, selection: Selection) -> None:
    columns, header = selection.columns, selection.columns.header
    # Filtered rows count too, so that a column's range and words stay put as it is filtered.
    summaries = {
        number
        for (kind, _), numbers in selection.left_out.items()
        if kind == problem_pb2.EXCLUSION_KIND_SUMMARY
        for number in numbers
    }
    rows = [row for row, number in enumerate(columns.body.row_numbers) if number not in summaries]
    used = (i for i in range(len(columns.names)) if header.heading(i) or any(columns.texts(i)))
    shown = list(islice(used, _MOST_COLUMNS))
    if next(used, None) is not None:
        message.notes.append(f"Only the first {_MOST_COLUMNS} columns are shown.")
    message.columns.extend(profile(columns, index, rows) for index in shown)
    suggest(message.columns, len(rows))
    _add_first_rows(message, selection, shown)


def _add_first_rows(message: pb.TablePreview, selection: Selection, shown: Sequence[int]) -> None:
    sheet = selection.columns.header.sheet
    # Of rows outside the chosen ones there may be thousands, before the first option.
    reasons = {
        number: _sentence(f"left out, since it {reason}")
        for (kind, reason), numbers in selection.left_out.items()
        for number in numbers[: 3 if kind == problem_pb2.EXCLUSION_KIND_NOT_CHOSEN else _FIRST_ROWS]
    }
    firsts = selection.columns.body.row_numbers[:_FIRST_ROWS]
    for number in sorted({*firsts, *reasons})[:_FIRST_ROWS]:
        cells = sheet.rows[number - sheet.first_number]
        texts = (beginning(cell_text(cells[i])) if i < len(cells) else "" for i in shown)
        message.rows.add(row_number=number, cells=texts, left_out=reasons.get(number, ""))


def _count_options(message: pb.TablePreview, table: ChosenTable, keep_gaps: bool) -> None:
    selection, width = table.selection, len(table.objectives)
    gaps = {
        objective.message.name: set(
            compress(
                selection.rows, map(math.isnan, map(objective.values.__getitem__, selection.rows))
            )
        )
        for objective in table.objectives
    }
    empty = len(set.intersection(*gaps.values())) if width else 0
    partial = len(set().union(*gaps.values())) - empty
    if partial:
        lacking = [name for name, rows in gaps.items() if len(rows) > empty]
        _ask(message, [_gap_doubt(partial, len(selection.rows), lacking)], is_assumed=keep_gaps)
    left_out = {reason: len(numbers) for (_, reason), numbers in selection.left_out.items()}
    left_out["has no value in any chosen column"] = empty
    dropped = 0 if keep_gaps else partial  # Its question tells of these.
    message.option_count = len(selection.rows) - empty - dropped
    message.left_out.extend(_counted(count, why) for why, count in left_out.items() if count)
    total = message.option_count + dropped + sum(left_out.values())
    of_all = f", of {total:,} rows" * (total > message.option_count)
    message.summary = f"{message.option_count:,} option{'s' * (message.option_count != 1)}{of_all}"


def _gap_doubt(count: int, total: int, names: Sequence[str]) -> Doubt:
    listed = " or ".join(map(quoted, names[:_LACKING_NAMED])) + " or more" * bool(
        names[_LACKING_NAMED:]
    )
    has, them = ("has", "it") if count == 1 else ("have", "them")
    return Doubt(
        "gaps",
        f"{count:,} of {total:,} rows {has} no value for {listed}. Keep {them}?",
        [
            Reply("Yes: show the gap, and count it as the worst value", {"keep_gaps": True}),
            Reply(f"No, leave {them} out", {}),
        ],
    )


def _counted(count: int, reason: str) -> str:
    if count == 1:
        return f"1 row is left out, since it {reason}."
    return f"{count:,} rows are left out, since each {reason}."


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:] + "." * (not text.endswith("?"))
