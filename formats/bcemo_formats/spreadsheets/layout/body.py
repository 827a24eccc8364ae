"""Collects the rows below a header into columns, without blank rows or a row of units."""

import itertools
import operator
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bcemo_formats.spreadsheets.cells.amounts import holds_numbers
from bcemo_formats.spreadsheets.cells.number_formats import is_missing
from bcemo_formats.spreadsheets.contract import (
    Doubt,
    FileOptions,
    OnRemark,
    Option,
    Remark,
    RemarkKind,
    Reply,
    TableError,
)
from bcemo_formats.spreadsheets.layout.headers import Header
from bcemo_formats.spreadsheets.layout.row_ranges import RowRanges, span
from bcemo_formats.spreadsheets.sheets import Cells, Sheet, cell_text

# Up to 12 characters, perhaps in brackets. Digits may occur only as in m2, 1/s and l/100 km, so
# that a number is never mistaken for a unit.
_UNIT = re.compile(r"[(\[]?((?:[^\d()\[\]]|(?<=m)[23]|1/|/\d+){0,12})[)\]]?")
_ROWS_SAMPLED = 30  # To tell which columns hold numbers.


@dataclass(frozen=True)
class Body:
    row_numbers: Sequence[int]
    columns: Sequence[Cells]
    units: dict[int, str]  # By column index; empty unless the table has a row of units.
    # The numbers of the rows that the options leave out.
    outside: Sequence[int] = ()
    skipped: Sequence[int] = ()

    def of_rows(self, indices: Sequence[int]) -> "Body":
        return replace(
            self,
            row_numbers=[self.row_numbers[i] for i in indices],
            columns=[[cells[i] for i in indices] for cells in self.columns],
        )


def read_body(
    header: Header,
    measures: Sequence[int],
    label: int | None,
    options: FileOptions,
    on_remark: OnRemark,
) -> Body:
    """`measures`, whose values are needed, and `label` are column indices."""
    sheet, rows = header.sheet, _filled_rows(header)
    _remark_on_strays(sheet, on_remark)
    has_units = rows and sheet.first_number
    units = _take_units(rows, header, measures, label, on_remark) if has_units else {}
    if not rows:
        raise TableError("there are no rows below the header")
    outside, skipped = _take_unchosen(rows, options)
    _take_notes(rows, header, options, on_remark)
    is_header = map(operator.eq, rows.values(), itertools.repeat(header.cells))
    for number in list(itertools.compress(rows, is_header)):
        message = f"row {number} repeats the header; the rows below it are read too"
        on_remark(Remark(RemarkKind.REPEATED_HEADER, message, number))
        del rows[number]
    if not rows:
        raise TableError("there are no rows below the header")
    if sheet.separator:
        _check_lengths(rows, header, max(measures, default=0), on_remark)
    columns = list(itertools.zip_longest(*rows.values(), fillvalue=""))
    columns += [("",) * len(rows)] * (len(header.cells) - len(columns))
    return Body(list(rows), columns, units, outside, skipped)


def _filled_rows(header: Header) -> dict[int, Cells]:
    rows = enumerate(header.sheet.rows[header.index + 1 :], header.number + 1)
    if not header.sheet.first_number:  # A DataFrame's blank row is a record, not spacing.
        return dict(rows)
    text_of = str.strip if header.sheet.separator else cell_text  # A text file has only text.
    return {number: cells for number, cells in rows if any(map(text_of, cells))}


def _remark_on_strays(sheet: Sheet, on_remark: OnRemark) -> None:
    if strays := sheet.stray_cells:
        more = f", and so are {len(strays) - 1} more" * (len(strays) > 1)
        message = f"cell {strays[0]} is far from the table and is left out{more}"
        on_remark(Remark(RemarkKind.UNREAD, message))


def _take_unchosen(rows: dict[int, Cells], options: FileOptions) -> tuple[list[int], list[int]]:
    """Removes the rows that are outside `options.rows`, and those to skip. Gives their numbers."""
    chosen = RowRanges(filter(None, [options.rows]), Option.ROWS)
    skip, whole = RowRanges(options.skip, Option.SKIP), span(list(rows))
    outside = [number for number in rows if number not in chosen] if chosen else []
    for number in outside:
        del rows[number]
    skipped = [number for number in rows if number in skip] if skip else []
    for number in skipped:
        del rows[number]
    if not rows:
        option = Option.SKIP if skipped else Option.ROWS
        raise TableError(
            lambda name: f"{name(option)} leaves none of the table's rows, which are {whole}",
            option,
        )
    return outside, skipped


def _take_notes(
    rows: dict[int, Cells], header: Header, options: FileOptions, on_remark: OnRemark
) -> None:
    """Removes the footnotes: the last rows, below an empty one, with a few words in one cell."""
    notes = list(itertools.takewhile(lambda number: _is_phrase(rows[number]), reversed(rows)))
    if len(notes) == len(rows) or len(header.cells) < 2 or not header.sheet.first_number:
        return
    sheet, include = header.sheet, RowRanges(options.include, Option.INCLUDE)
    while notes and any(map(cell_text, sheet.rows[notes[-1] - 1 - sheet.first_number])):
        notes.pop()
    if notes := [number for number in reversed(notes) if number not in include]:
        which = f"rows {span(notes)} are notes" if notes[1:] else f"row {notes[0]} is a note"
        on_remark(Remark(RemarkKind.UNREAD, f"{which} below the table, and so left out", notes[0]))
        for number in notes:
            del rows[number]


def _is_phrase(cells: Cells) -> bool:
    texts = list(filter(None, map(cell_text, cells)))
    return len(texts) == 1 and " " in texts[0] and not holds_numbers(texts)


def _check_lengths(
    rows: dict[int, Cells], header: Header, last_measure: int, on_remark: OnRemark
) -> None:
    """Looks for rows with an extra or a missing separator, which shifts values between columns."""
    width, lengths = len(header.cells), Counter(map(len, rows.values()))
    named_width = max((i for i, cell in enumerate(header.cells, 1) if cell_text(cell)), default=0)
    if len(lengths) == 1 and width in lengths:
        return
    usual_length = max(lengths, key=lambda length: (lengths[length], -length), default=0)
    short, long = [], []
    for number, cells in rows.items():
        # A trailing separator is harmless if most rows have one.
        if len(cells) > width and (
            len(cells) > usual_length or any(map(cell_text, cells[named_width:]))
        ):
            long.append(number)
        if last_measure < len(cells) < named_width:
            short.append(number)
    if long:
        raise _long_rows_error(long, rows, header)
    if short:
        more = f" and {len(short) - 1:,} more" if len(short) > 1 else ""
        message = f"row {short[0]}{more}: fewer cells than the header; the last are taken as empty"
        on_remark(Remark(RemarkKind.SHORT_ROWS, message, short[0]))


def _long_rows_error(numbers: Sequence[int], rows: dict[int, Cells], header: Header) -> TableError:
    number, *others = numbers
    length, has_sound_rows = len(rows[number]), len(numbers) < len(rows)
    fault = f"{number} has {length} cells, but the header has {len(header.cells)}"
    more = f" and {len(others):,} more like it" * bool(others)
    question = f"Row {fault}, so its values may be in the wrong columns. Go on without it?"
    replies = [Reply(f"Leave out row {number}{more}", {"skip": [",".join(map(str, numbers))]})]
    return TableError(
        f'row {fault}; put quotes around any cell that holds "{header.sheet.separator}", '
        "or name every column",
        doubt=Doubt(f"long row {number}", question, replies) if has_sound_rows else None,
    )


def _take_units(
    rows: dict[int, Cells],
    header: Header,
    measures: Sequence[int],
    label: int | None,
    on_remark: OnRemark,
) -> dict[int, str]:
    """Removes and returns the first row if it holds units: no label, and a unit per measure."""
    (number, cells), *below = itertools.islice(rows.items(), _ROWS_SAMPLED)
    sample = itertools.zip_longest(*(row for _, row in below), fillvalue="")
    numeric = [i for i, column in enumerate(sample) if holds_numbers(column)]
    measures = [i for i in measures if i in numeric] or numeric
    label = 0 if label is None and 0 not in numeric else label
    texts = dict(enumerate(map(cell_text, cells)))
    found = {i: _UNIT.fullmatch(texts.get(i, "")) for i in measures}
    units = {i: unit[1] for i, unit in found.items() if unit and not is_missing(unit[1])}
    # The label's heading may be merged down over this row.
    no_labels = ("", "-", "unit", "units", header.heading(label or 0).lower())
    has_label = label is not None and texts.get(label, "").lower() not in no_labels
    if has_label or not units or not all(found.values()) or cells == header.cells:
        return {}
    message = f"row {number} is read as the units: {', '.join(units.values())}"
    on_remark(Remark(RemarkKind.UNITS_ROW, message, number))
    del rows[number]
    return units
