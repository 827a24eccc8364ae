"""Columns as lines of CSV in UTF-8, in which a spreadsheet takes no text for a formula.

It formats a column at a time, which is four times as quick as the csv module's cell by cell.
"""

import codecs
import functools
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from types import NoneType
from typing import cast

import msgspec

from bcemo_formats.exports.columns import Column

_FORMULA_START = re.compile(r"\s*[=+\-@]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")
_NEED_QUOTES = ',"\r\n'
_NUMBERS = {int, float, NoneType}
_LINE_END = b"\r\n"
_CELL_START = "\0"
_HAS_FORMULA = re.compile(_CELL_START + _FORMULA_START.pattern)


def write_csv(path: Path, columns: Sequence[Column]) -> None:
    with path.open("wb") as file:
        file.write(heading_line(columns))
        file.writelines(row_lines(columns))


def heading_line(columns: Sequence[Column]) -> bytes:
    # Without the mark, Excel does not read the file as UTF-8.
    return codecs.BOM_UTF8 + b",".join(_field(column.heading) for column in columns) + _LINE_END


def row_lines(columns: Sequence[Column]) -> list[bytes]:
    parts: list[Sequence[bytes]] = []
    for are_numbers, run in groupby((column.cells for column in columns), _are_numbers):
        neighbours = list(run)
        parts += [_joined_numbers(neighbours)] if are_numbers else map(_fields, neighbours)
    return [b",".join(row) + _LINE_END for row in zip(*parts, strict=True)]


def _are_numbers(cells: Sequence[object]) -> bool:
    return bool(cells) and type(cells[0]) in _NUMBERS and _NUMBERS.issuperset(map(type, cells))


def _joined_numbers(columns: Iterable[Sequence[object]]) -> list[bytes]:
    """For each row, its fields in these neighbouring columns."""
    # Like `str`, but far sooner, JSON gives the fewest digits that read back exactly.
    rows = msgspec.json.encode(list(zip(*columns, strict=True)))
    return rows[2:-2].replace(b"null", b"").split(b"],[")


def _fields(cells: Sequence[object]) -> Sequence[bytes]:
    with suppress(TypeError):  # Unless all are text.
        texts = cast(Sequence[str], cells)
        joined = _CELL_START + _CELL_START.join(texts)
        if not (_needs_quotes(joined) or _HAS_FORMULA.search(joined)):
            return list(map(str.encode, texts))
    return list(map(functools.lru_cache(maxsize=None, typed=True)(_field), cells))


def _field(cell: object) -> bytes:
    """Guards against CSV injection: text that could be a formula gets a leading apostrophe."""
    if not isinstance(cell, str):
        return b"" if cell is None else str(cell).encode()
    is_formula = _FORMULA_START.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell)
    text = f"'{cell}" if is_formula else cell
    return ('"' + text.replace('"', '""') + '"' if _needs_quotes(text) else text).encode()


def _needs_quotes(text: str) -> bool:
    return any(map(text.__contains__, _NEED_QUOTES))
