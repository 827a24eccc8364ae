"""Writes columns to a workbook.

With XlsxWriter in place of rustpy-xlsxwriter, a whole export takes almost three times as long from
10,000 rows up.
"""

import io
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from operator import truediv
from typing import Any

from rustpy_xlsxwriter import Format, write_worksheets

from bcemo.v1.report_pb2 import Report
from bcemo_formats.exports.columns import Column
from bcemo_formats.exports.report_html import Pictures
from bcemo_formats.exports.report_sheet import Line, Style, report_lines
from bcemo_formats.names import REPORT_SHEET

_NARROWEST, _WIDEST = 10, 40  # Column widths, in characters.
_PROSE_WIDTH, _REPORT_WIDTH = 70.0, 18.0  # Of its first column, and of the others.
_PICTURE_BOX, _PICTURE_MARGIN = (480, 210), 8  # In pixels. It fits the report's first column.
_POINTS_PER_PIXEL = 0.75
_FILTER_BUTTON_WIDTH = 3
_ROWS_MEASURED = 200  # A column is as wide as the longest text among this many rows.


def workbook(
    sheets: Mapping[str, Sequence[Column]],
    report: Report | None = None,
    pictures: Pictures | None = None,
) -> bytes:
    """A report is the last sheet. The other sheets' headings must be unique.

    The library never writes text as a formula.
    """
    content, looks = io.BytesIO(), dict[str, Any]()
    widths = {name: list(map(_width, columns)) for name, columns in sheets.items()}
    records = [(name, _records(columns)) for name, columns in sheets.items()]
    if report is not None:
        lines = list(report_lines(report, pictures or {}))
        count, looks = max(len(line.cells) for line in lines), _report_looks(lines)
        widths[REPORT_SHEET] = [_PROSE_WIDTH, *[_REPORT_WIDTH] * (count - 1)]
        records.append((REPORT_SHEET, _report_records(report.title, lines, count)))
    write_worksheets(
        [*records],
        content,
        bold_headers=True,
        freeze_panes={name: {"row": 1} for name in sheets},
        autofilter=dict.fromkeys(sheets, True),
        column_widths={**widths},
        **looks,
    )
    return content.getvalue()


def _report_looks(lines: Sequence[Line]) -> dict[str, Any]:
    images, heights = [], {}
    for row, line in enumerate(lines, 1):
        if line.image:
            # The library's own fitting goes by the default size of a cell.
            scale = min(1, *map(truediv, _PICTURE_BOX, line.image_size))
            images.append({"row": row, "data": line.image, "scale": scale})
            heights[row] = _POINTS_PER_PIXEL * (scale * line.image_size[1] + _PICTURE_MARGIN)
    return {
        "images": {REPORT_SHEET: images},
        "row_heights": {REPORT_SHEET: heights},
        "header_format": {REPORT_SHEET: _format("title")},
        "row_formats": {
            REPORT_SHEET: {row: _format(line.style) for row, line in enumerate(lines, 1)}
        },
        "page_setup": {REPORT_SHEET: {"landscape": True, "fit_to_pages": (1, 0)}},
    }


def _report_records(title: str, lines: Sequence[Line], count: int) -> Iterator[dict[str, object]]:
    """The library always writes headings, so they are the title and then blanks that differ."""
    headings = [title, *(" " * (place + 1) for place in range(count - 1))]
    for line in lines:
        yield dict(zip_longest(headings, (None if cell == "" else cell for cell in line.cells)))


def _format(style: Style) -> Format:
    made = Format().set_text_wrap().set_align("top")
    if style == "title":
        made = made.set_font_size(14)
    if style == "heading":
        made = made.set_background_color("#E4E9F0")
    return made if style == "plain" else made.set_bold()


def _records(columns: Sequence[Column]) -> Iterator[dict[str, object]]:
    headings = [column.heading for column in columns]
    for cells in zip(*map(Column.typed_cells, columns), strict=True):
        yield dict(zip(headings, cells, strict=True))
    if not columns[0].cells:
        yield dict.fromkeys(headings)  # The library takes the headings from the first record.


def _width(column: Column) -> float:
    texts = [cell for cell in column.cells[:_ROWS_MEASURED] if isinstance(cell, str)]
    longest = max(map(len, [column.heading, *texts]))
    return min(max(longest + _FILTER_BUTTON_WIDTH, _NARROWEST), _WIDEST)
