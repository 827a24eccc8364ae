"""Splits delimited text into raw cells, without interpreting them."""

import csv
import io
import re

from bcemo_formats.errors import InvalidInputError
from bcemo_formats.spreadsheets.contract import (
    Bounds,
    FileOptions,
    OnRemark,
    Option,
    Remark,
    RemarkKind,
    TableError,
)
from bcemo_formats.spreadsheets.sheets import Cells, Sheet
from bcemo_formats.text_files import decode

_SEPARATORS = (",", ";", "\t", "|")
_SAMPLE_CHARACTERS = 20_000  # How much of the text is used to detect the separator.
_FEWEST_OBVIOUS_COLUMNS = 3  # Two might be one column of numbers with a decimal comma.
_IN_THE_WAY = re.compile(r";base64,[\w+/=]*")
# Excel takes the separator from a first line such as "sep=;", and does not count it as a row.
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.I)


def read_delimited(
    content: bytes, options: FileOptions, bounds: Bounds, on_remark: OnRemark
) -> Sheet:
    try:
        text, warning = decode(content, options.encoding)
    except InvalidInputError as error:
        raise TableError(str(error), Option.ENCODING) from None
    if warning:
        on_remark(Remark(RemarkKind.ASSUMED_ENCODING, warning))
    text, separator = _with_separator(text, options.separator)
    # Counted first, since a cell takes a byte of the file and up to sixty of memory.
    _check_size(text.count(separator) + text.count("\n"), bounds)
    rows = _split(text, separator)
    _check_size(len(rows) * max(map(len, rows), default=0), bounds)
    return Sheet(rows, separator=separator)


def _with_separator(text: str, separator: str | None) -> tuple[str, str]:
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise TableError(
            f'the separator must be one character such as ";", not "{separator}"', Option.SEPARATOR
        )
    if line := _SEPARATOR_LINE.match(text):
        text, separator = text[line.end() :], separator or line[1]
    return text, separator or _detected_separator(text)


def _detected_separator(text: str) -> str:
    # Without NUL, which the detector refuses, and pictures, one of which could fill the sample.
    sample = _IN_THE_WAY.sub("", text[: 100 * _SAMPLE_CHARACTERS])[:_SAMPLE_CHARACTERS]
    if separator := _obvious_separator(sample):
        return separator
    from clevercsv import Detector  # Imported here, since most files do not need it.

    dialect = Detector().detect(sample.replace("\0", ""), delimiters=list(_SEPARATORS))
    # Without a separator there is one column, whose cells must not be split at commas.
    return (dialect and dialect.delimiter) or "\t"


def _obvious_separator(sample: str) -> str | None:
    """The first line's only one, if it splits every row into the same three or more cells."""
    lines = sample.split("\n")[:-1]  # The last may be cut short.
    found = [separator for separator in _SEPARATORS if lines and separator in lines[0]]
    if len(found) != 1:
        return None
    widths = set(map(len, csv.reader(lines, delimiter=found[0])))
    return found[0] if len(widths) == 1 and min(widths) >= _FEWEST_OBVIOUS_COLUMNS else None


def _split(text: str, separator: str) -> list[Cells]:
    lines = io.StringIO(text)
    rows: list[Cells] = []
    usual_limit = csv.field_size_limit(max(len(text), csv.field_size_limit()))  # For pictures.
    try:
        # Strict, since an open quote would otherwise swallow the rows after it.
        rows.extend(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise TableError(
            f"row {len(rows) + 1} has a stray or unclosed quote ({error}); "
            'quotes go around a whole cell, and one inside it is written twice ("")'
        ) from None
    finally:
        csv.field_size_limit(usual_limit)
    return rows


def _check_size(cell_count: int, bounds: Bounds) -> None:
    if cell_count > bounds.cells:
        raise TableError(
            f"the table is too large: it has {cell_count:,} cells, counting empty ones, and the "
            f"limit is {bounds.cells:,}; save only the rows and columns that are needed"
        )
