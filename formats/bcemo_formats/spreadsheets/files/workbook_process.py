"""The process that `workbooks` starts. It is given a workbook, and gives its sheets or an error."""

import gc
import io
import pickle
import sys
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    SheetTypeEnum,
    SheetVisibleEnum,
    load_workbook,
)

from bcemo_formats.spreadsheets.contract import Bounds, TableError
from bcemo_formats.spreadsheets.files import far_cells, merges
from bcemo_formats.spreadsheets.sheets import Sheet
from bcemo_formats.system.processes import limit_this_process

# zipfile raises RuntimeError for a password, and NotImplementedError, a kind of it, for a method.
_DAMAGE = (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, RuntimeError, EOFError)
_TOO_LARGE = (
    "is too large, at over {:,} cells; "
    "delete any cells far from the table, or save what is needed as .csv"
)


def _sheets(content: bytes, bounds: Bounds) -> list[Sheet]:
    trimmed, ods_merges = far_cells.Trimmed(content), None
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _check_unpacked_size(archive, bounds)
            trimmed = far_cells.trim(content, archive, bounds.cells)
            ods_merges = merges.of_ods(archive)
    sheets, room = [], bounds.cells
    with load_workbook(io.BytesIO(trimmed.content)) as book:
        # Hidden sheets come last, so that they take no room from the others.
        for about in sorted(book.sheets_metadata, key=_is_hidden):
            if about.typ != SheetTypeEnum.WorkSheet:
                continue
            strays = trimmed.stray_cells.get(about.name, ())
            sheet = Sheet([], about.name, _is_hidden(about), stray_cells=strays)
            source = book.get_sheet_by_name(about.name, load_merged_cells=ods_merges is None)
            if about.name in trimmed.emptied or _cell_count(source) > room:
                sheets.append(replace(sheet, fault=_TOO_LARGE.format(bounds.cells)))
                continue
            room -= _cell_count(source)
            ranges = source.merged_cell_ranges if ods_merges is None else ods_merges[about.name]
            sheets.append(_filled(sheet, source, ranges))
    return sheets


def _is_hidden(about: Any) -> bool:
    return bool(about.visible != SheetVisibleEnum.Visible)


def _check_unpacked_size(archive: zipfile.ZipFile, bounds: Bounds) -> None:
    parts = (part for part in archive.infolist() if "/media/" not in part.filename)
    if sum(part.file_size for part in parts) > bounds.unpacked_bytes:
        raise TableError(
            f"the workbook is too large: it unpacks to over {bounds.unpacked_bytes >> 20:,} MiB; "
            "save the sheet that is needed as .csv"
        )


def _cell_count(source: CalamineSheet) -> int:
    return (source.end[0] + 1) * (source.end[1] + 1) if source.end else 0


def _filled(sheet: Sheet, source: CalamineSheet, ranges: list[merges.Range]) -> Sheet:
    try:
        rows = source.to_python(skip_empty_area=False)
    except MemoryError:
        raise
    except BaseException:  # A panic of the library is no Exception.
        fault = f"has a date or a duration far out of range in row {_unreadable_row(source)}"
        return replace(sheet, fault=f"{fault}; correct it")
    merges.fill_down(rows, ranges)
    return replace(sheet, rows=rows)


def _unreadable_row(source: CalamineSheet) -> int:
    number = 1
    with suppress(BaseException):
        for _ in source.iter_rows():
            number += 1
    return number


def _main() -> None:
    gc.disable()  # Cells hold no cycles, and the process is short.
    bounds = Bounds(*map(int, sys.argv[1:]))
    limit_this_process(bounds.memory_bytes, bounds.seconds)
    outcome: list[Sheet] | str
    try:
        outcome = _sheets(sys.stdin.buffer.read(), bounds)
    except TableError as error:
        outcome = str(error)
    except _DAMAGE as error:
        outcome = f"cannot be opened as a workbook ({error}); save it as .xlsx without a password"
    pickle.dump(outcome, sys.stdout.buffer)


if __name__ == "__main__":
    _main()
