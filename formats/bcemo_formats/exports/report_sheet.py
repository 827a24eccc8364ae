"""A report as the lines of one sheet, to be read from top to bottom."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from bcemo.v1.report_pb2 import Report, ReportBlock, ReportCell

Style = Literal["title", "heading", "strong", "plain"]

_NUMBER = re.compile(r"[-+]?[0-9,]+(\.[0-9]+)?(e[-+][0-9]+)?")


class Line(NamedTuple):
    cells: Sequence[str | float]
    style: Style = "plain"


def report_lines(report: Report) -> Iterator[Line]:
    """Those below the title."""
    yield Line([report.subtitle])
    for section in report.sections:
        yield Line([])
        yield Line([section.title], "title")
        for block in section.blocks:
            yield from _block_lines(block)


def _block_lines(block: ReportBlock) -> Iterator[Line]:
    match kind := block.WhichOneof("kind"):
        case "table":
            yield Line(block.table.headings[:], "heading")
            for row in block.table.rows:
                cells = list(map(_value, row.cells)) or [row.heading]
                yield Line(cells, "strong" if row.emphasized or row.heading else "plain")
            yield Line([])
        case "headline" | "heading" | "warning":
            yield Line([getattr(block, kind)], "strong")
        case "paragraph" | "note":
            yield Line([getattr(block, kind)])


def _value(cell: ReportCell) -> str | float:
    """A figure stays a number, so that it sums, and is rounded as in the HTML file."""
    is_figure = cell.HasField("number") and _NUMBER.fullmatch(cell.text.lstrip(","))
    return float(cell.text.replace(",", "")) if is_figure else cell.text
