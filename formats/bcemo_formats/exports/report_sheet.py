"""A report as the lines of one sheet, to be read from top to bottom."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from bcemo.v1.report_pb2 import Report, ReportBlock, ReportCell
from bcemo_formats.errors import InvalidInputError
from bcemo_formats.exports.report_html import Picture, Pictures

Style = Literal["title", "heading", "strong", "plain"]

_NUMBER = re.compile(r"[-+]?[0-9,]+(\.[0-9]+)?(e[-+][0-9]+)?")


class Line(NamedTuple):
    cells: Sequence[str | float]
    style: Style = "plain"
    image: bytes = b""  # A JPEG file, which fills the line.
    image_size: tuple[int, int] = 0, 0  # In pixels.


def report_lines(report: Report, pictures: Pictures) -> Iterator[Line]:
    """Those below the title."""
    yield Line([report.subtitle])
    for section in report.sections:
        yield Line([])
        yield Line([section.title], "title")
        for block in section.blocks:
            yield from _block_lines(block, pictures)


def _block_lines(block: ReportBlock, pictures: Pictures) -> Iterator[Line]:
    match kind := block.WhichOneof("kind"):
        case "table":
            yield Line(block.table.headings[:], "heading")
            for row in block.table.rows:
                cells = list(map(_value, row.cells)) or [row.heading]
                yield Line(cells, "strong" if row.emphasized or row.heading else "plain")
            yield Line([])
        case "picture":
            if picture := pictures.get(block.picture.picture_id):
                yield _picture_line(picture)
        case "headline" | "heading" | "warning":
            yield Line([getattr(block, kind)], "strong")
        case "paragraph" | "note":
            yield Line([getattr(block, kind)])


def _picture_line(picture: Picture) -> Line:
    if picture.link:
        return Line([f"Picture at {picture.link}"])
    if picture.media_type != "image/svg+xml":
        # The light client has no Pillow, and a stored image is not known to decode to its end.
        with suppress(ImportError, InvalidInputError):
            return _image_line(picture.content)
    return Line(["This picture cannot be shown here. The HTML report has it."])


def _image_line(content: bytes) -> Line:
    from PIL import Image

    from bcemo_formats.pictures.preparing import prepare

    jpeg = prepare(content, as_jpeg=True).content
    return Line([], image=jpeg, image_size=Image.open(io.BytesIO(jpeg)).size)


def _value(cell: ReportCell) -> str | float:
    """A figure stays a number, so that it sums, and is rounded as in the HTML file."""
    is_figure = cell.HasField("number") and _NUMBER.fullmatch(cell.text.lstrip(","))
    return float(cell.text.replace(",", "")) if is_figure else cell.text
