"""Picks the reader for a file by its name."""

from pathlib import PurePath

from bcemo_formats.spreadsheets.contract import (
    SUFFIXES,
    WORKBOOK_SUFFIXES,
    Bounds,
    FileOptions,
    OnRemark,
    TableError,
)
from bcemo_formats.spreadsheets.files.delimited import read_delimited
from bcemo_formats.spreadsheets.files.workbooks import read_workbook
from bcemo_formats.spreadsheets.sheets import Sheet


def check_name(name: str) -> None:
    """Refuses a file that is no table by its suffix, so that a caller need not fetch it first."""
    if PurePath(name).suffix.lower() not in SUFFIXES:
        raise TableError(f"a table's name must end in one of {', '.join(SUFFIXES)}")


def read_sheets(
    name: str, content: bytes, options: FileOptions, bounds: Bounds, on_remark: OnRemark
) -> list[Sheet]:
    check_name(name)
    if PurePath(name).suffix.lower() in WORKBOOK_SUFFIXES:
        return read_workbook(content, bounds, on_remark)
    return [read_delimited(content, options, bounds, on_remark)]
