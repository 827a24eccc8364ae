"""Takes stray cells out of an xlsx workbook, before it is opened.

A sheet is opened as a full grid, so one cell in its last corner would take 500 GB.
"""

import io
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, reduce
from itertools import pairwise
from xml.etree import ElementTree

# Without such a cell, a sheet has at most 26 columns and 99,999 rows, and needs no closer look.
_FAR_REFERENCE = re.compile(rb""" r=["'](?:[A-Za-z]{2}|[A-Za-z]\d{6})""")
_CELL_WITH_VALUE = re.compile(
    rb"""<((?:\w+:)?c)\s(?:[^<>]*?\s)?r=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>]*(?<!/)>.*?</\1>""",
    re.S,
)
# Cells are strays if they are few, and lie beyond this many empty rows or columns.
_ROW_GAP, _COLUMN_GAP, _MOST_STRAYS = 10_000, 200, 100
_EMPTY_SHEET = b"<worksheet><sheetData></sheetData></worksheet>"
_WORKBOOK, _LINKS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"


@dataclass(frozen=True)
class Trimmed:
    content: bytes
    stray_cells: Mapping[str, Sequence[str]] = field(default_factory=dict)  # By sheet.
    emptied: Sequence[str] = ()  # The sheets that are too large even without their strays.


def trim(content: bytes, archive: zipfile.ZipFile, most_cells: int) -> Trimmed:
    changed, strays, emptied = {}, {}, []
    for name, path in _sheet_paths(archive).items():
        if not _FAR_REFERENCE.search(part := archive.read(path)):
            continue
        cells = list(_CELL_WITH_VALUE.finditer(part))
        far, grid_size = _strays(cells)
        if grid_size > most_cells:
            changed[path] = _EMPTY_SHEET
            emptied.append(name)
        elif far:
            changed[path] = _without(part, far)
            strays[name] = [(cell[2] + cell[3]).decode() for cell in far]
    return Trimmed(_rewritten(archive, changed) if changed else content, strays, emptied)


def _sheet_paths(archive: zipfile.ZipFile) -> dict[str, str]:
    """The part that holds each sheet, by the sheet's name. Empty for another kind of workbook."""
    parts = set(archive.namelist())
    if not {_WORKBOOK, _LINKS} <= parts:
        return {}
    targets = {
        link.get("Id"): "xl/" + link.get("Target", "").removeprefix("/").removeprefix("xl/")
        for link in ElementTree.fromstring(archive.read(_LINKS))
    }
    return {
        sheet.get("name", ""): targets[link]
        for sheet in ElementTree.fromstring(archive.read(_WORKBOOK)).iterfind(".//{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id") and targets.get(link) in parts
    }


def _strays(cells: Sequence[re.Match[bytes]]) -> tuple[list[re.Match[bytes]], int]:
    """The stray cells, and the size of the grid without them."""
    places = [(int(cell[3]), _column_number(cell[2])) for cell in cells]
    last_row = _end_before_gap((row for row, _ in places), _ROW_GAP)
    last_column = _end_before_gap((column for _, column in places), _COLUMN_GAP)
    far = {i for i, (row, column) in enumerate(places) if row > last_row or column > last_column}
    if len(far) > _MOST_STRAYS:
        far = set()
    near = [place for i, place in enumerate(places) if i not in far] or [(0, 0)]
    rows, columns = map(max, zip(*near, strict=True))
    return [cells[i] for i in sorted(far)], rows * columns


def _end_before_gap(numbers: Iterable[int], gap: int) -> int:
    used = sorted({0, *numbers})
    return next((before for before, after in pairwise(used) if after - before > gap), used[-1])


@cache
def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters.upper(), 0)


def _without(part: bytes, cells: Sequence[re.Match[bytes]]) -> bytes:
    starts, ends = [0, *(c.end() for c in cells)], [*(c.start() for c in cells), len(part)]
    return b"".join(part[start:end] for start, end in zip(starts, ends, strict=True))


def _rewritten(archive: zipfile.ZipFile, changed: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w") as copy:
        for path in dict.fromkeys(archive.namelist()):
            if "/media/" not in path:
                copy.writestr(path, changed[path] if path in changed else archive.read(path))
    return content.getvalue()
