"""Splits delimited text or a workbook into raw cells, without interpreting them.

Each reader imports its own library, so that a file pays only for the one that it needs.
"""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any

from bcemo_formats.errors import InvalidInputError
from bcemo_formats.spreadsheets.contract import (
    FileOptions,
    OnRemark,
    Option,
    Remark,
    RemarkKind,
    TableError,
)
from bcemo_formats.text_files import decode

Cells = Sequence[Any]

_SEPARATORS = (",", ";", "\t", "|")
_SAMPLE_CHARACTERS = 20_000  # How much of the text is used to detect the separator.
_LARGEST_IN_FULL = 1e16  # From here on a float's last digits are noise, so it gets an exponent.
# Excel takes the separator from a first line such as "sep=;", and does not count it as a row.
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.I)


@dataclass(frozen=True)
class Sheet:
    rows: Sequence[Cells]
    name: str = ""
    hidden: bool = False
    separator: str = ""  # Empty unless the sheet is a text file.
    first_number: int = 1  # The row number of rows[0]. It is 0 for the headings of a DataFrame.


def cell_text(cell: object) -> str:
    """A cell as a spreadsheet program shows it when it has no format."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float):
        return (
            f"{cell:.0f}" if cell.is_integer() and abs(cell) < _LARGEST_IN_FULL else f"{cell:.15g}"
        )
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell).upper() if isinstance(cell, bool) else str(cell)


def column_letters(index: int) -> str:
    """The column's name in a spreadsheet program: A for index 0, and AA for 26."""
    before, last = divmod(index, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)


def read_delimited(content: bytes, options: FileOptions, on_remark: OnRemark) -> Sheet:
    try:
        text, warning = decode(content, options.encoding)
    except InvalidInputError as error:
        raise TableError(str(error), Option.ENCODING) from None
    if warning:
        on_remark(Remark(RemarkKind.ASSUMED_ENCODING, warning))
    return _split(text, options.separator)


def _split(text: str, separator: str | None) -> Sheet:
    from clevercsv import Detector

    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise TableError(
            f'the separator must be one character such as ";", not "{separator}"', Option.SEPARATOR
        )
    if line := _SEPARATOR_LINE.match(text):
        text, separator = text[line.end() :], separator or line[1]
    if separator is None:
        sample = text[:_SAMPLE_CHARACTERS].replace("\0", "")  # The detector refuses NUL.
        dialect = Detector().detect(sample, delimiters=list(_SEPARATORS))
        # Without a separator there is one column, whose cells must not be split at commas.
        separator = (dialect and dialect.delimiter) or "\t"
    lines = io.StringIO(text)
    rows: list[Cells] = []
    try:
        # Strict, since an open quote would otherwise swallow the rows after it.
        rows.extend(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise TableError(
            f"row {len(rows) + 1} has a stray or unclosed quote ({error}); "
            'quotes go around a whole cell, and one inside it is written twice ("")'
        ) from None
    return Sheet(rows, separator=separator)


def read_workbook(content: bytes) -> list[Sheet]:
    from python_calamine import CalamineError, SheetTypeEnum, SheetVisibleEnum, load_workbook

    try:
        with load_workbook(io.BytesIO(content)) as book:
            return [
                Sheet(
                    book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(
                        skip_empty_area=False
                    ),
                    sheet.name,
                    hidden=sheet.visible != SheetVisibleEnum.Visible,
                )
                for sheet in book.sheets_metadata
                if sheet.typ == SheetTypeEnum.WorkSheet
            ]
    except CalamineError as error:
        raise TableError(
            f"cannot be opened as a workbook ({error}); save it as .xlsx without a password"
        ) from None
