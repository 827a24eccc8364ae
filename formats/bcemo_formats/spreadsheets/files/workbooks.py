"""Reads a workbook's sheets, by way of a process of its own.

The library that opens workbooks is native code. A damaged or hostile file can make it take all the
memory or abort, and neither may happen to a server or to a user's program.
"""

import os
import pickle
import subprocess
import sys

from bcemo_formats.names import quoted
from bcemo_formats.requirements import READING_WORKBOOKS
from bcemo_formats.spreadsheets.contract import Bounds, OnRemark, Remark, RemarkKind, TableError
from bcemo_formats.spreadsheets.sheets import Sheet
from bcemo_formats.system.processes import output_within


def read_workbook(content: bytes, bounds: Bounds, on_remark: OnRemark) -> list[Sheet]:
    READING_WORKBOOKS.check()
    output = output_within(
        bounds.memory_bytes,
        [sys.executable, "-P", "-m", f"{__package__}.workbook_process", *map(str, bounds)],
        content,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "RUST_BACKTRACE": "0"},
    )
    if not output:
        raise TableError(
            "the workbook is damaged or too large to open, perhaps for a cell far from the rest; "
            "save the sheet that is needed as .csv"
        )
    sheets: list[Sheet] | str = pickle.loads(output)  # From our own child.
    if isinstance(sheets, str):
        raise TableError(sheets)
    for sheet in sheets:
        if sheet.fault and not sheet.hidden:
            on_remark(Remark(RemarkKind.UNREAD, f"sheet {quoted(sheet.name)} {sheet.fault}"))
    return sheets
