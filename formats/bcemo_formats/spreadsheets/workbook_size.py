"""Refuses a workbook that would take far more memory to open than its size suggests."""

import io
import re
import zipfile
import zlib
from functools import reduce

from bcemo_formats.spreadsheets.contract import TableError

_MOST_UNPACKED_BYTES = 32 * 2**20  # About a million cells, which is more than a reply can hold.
_MOST_CELLS = 4_000_000  # Up to the last cell with a value, since a sheet is read as a full grid.
_CELL_WITH_VALUE = re.compile(rb"""\sr=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>]{0,200}(?<!/)>""")


def check_workbook(content: bytes) -> None:
    """For files from other people. It accepts only xlsx, whose size can be told in advance."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            archive.getinfo("xl/workbook.xml")
            parts = archive.infolist()
            is_small = sum(part.file_size for part in parts) <= _MOST_UNPACKED_BYTES
            is_small = is_small and sum(_extent(archive.read(p)) for p in parts) <= _MOST_CELLS
    except (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError, EOFError, OSError, ValueError):
        raise TableError("save it as .csv, or as .xlsx without a password") from None
    if not is_small:
        raise TableError("the workbook is too large; save the sheet that is needed as .csv")


def _extent(part: bytes) -> int:
    """The number of cells from A1 to the last row and column that have a value."""
    cells = _CELL_WITH_VALUE.findall(part)
    columns = map(_column_number, {letters.upper() for letters, _ in cells})
    return max(columns, default=0) * max((int(row) for _, row in cells), default=0)


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)
