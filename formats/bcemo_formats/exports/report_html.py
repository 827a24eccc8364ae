"""A report as one HTML file. It is built as a tree, so that no text is ever read as markup."""

import itertools
from base64 import b64encode
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Protocol
from urllib.parse import urlsplit
from xml.etree.ElementTree import Element, SubElement, tostring

from bcemo.v1.report_pb2 import Report, ReportBlock, ReportCell, ReportRow, ReportTable

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_SHORT_ROWS = 14  # Up to this many rows are kept together on a printed page.
_LONG_WORD = 22  # Characters. A longer word may be broken, so that its table fits the page.


class Picture(Protocol):
    """An image or a link, as either the server or a client holds it."""

    @property
    def content(self) -> bytes: ...
    @property
    def media_type(self) -> str: ...
    @property
    def link(self) -> str: ...


Pictures = Mapping[str, Picture]  # By id. Any that is missing is left out.


def as_html(report: Report, pictures: Pictures) -> bytes:
    head = SubElement(page := Element("html", lang="en"), "head")
    SubElement(head, "meta", charset="utf-8")
    SubElement(head, "meta", {"http-equiv": "Content-Security-Policy", "content": _POLICY})
    SubElement(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    _add(head, "title", report.title)
    _add(head, "style", files(__package__).joinpath("report.css").read_text("utf-8"))
    header = SubElement(body := SubElement(page, "body"), "header")
    _add(header, "h1", report.title)
    _add(header, "p", report.subtitle)
    main = SubElement(body, "main")
    for section in report.sections:
        _add(part := SubElement(main, "section", id=section.id), "h2", section.title)
        for block in section.blocks:
            _block(part, block, pictures)
    return f"<!doctype html>\n{tostring(page, 'unicode', method='html')}\n".encode()


def _add(parent: Element, tag: str, text: str = "", *classes: str, **attributes: str) -> Element:
    if names := " ".join(filter(None, classes)):
        attributes["class"] = names
    element = SubElement(parent, tag, attributes)
    element.text, element.tail = text, "\n" * (tag in ("p", "tr", "h2", "h3"))
    return element


def _block(parent: Element, block: ReportBlock, pictures: Pictures) -> None:
    match kind := block.WhichOneof("kind"):
        case "table":
            _table(parent, block.table)
        case "picture":
            if picture := pictures.get(block.picture.picture_id):
                _picture(SubElement(parent, "figure"), picture, block.picture.caption)
        case "heading":
            _add(parent, "h3", block.heading)
        case "headline" | "paragraph" | "warning" | "note":
            _add(parent, "p", getattr(block, kind), kind * (kind != "paragraph"))


def _picture(figure: Element, picture: Picture, caption: str) -> None:
    if picture.link:  # Opening the report must contact no site.
        _add(figure, "a", f"Picture at {urlsplit(picture.link).netloc}", href=picture.link)
    else:
        source = f"data:{picture.media_type};base64,{b64encode(picture.content).decode()}"
        SubElement(figure, "img", src=source, alt=f"Picture of {caption}")


def _table(parent: Element, table: ReportTable) -> None:
    is_short = "short" * (len(table.rows) <= _SHORT_ROWS)
    # It can take the focus, so that a keyboard can scroll it on a narrow screen.
    element = SubElement(
        _add(parent, "div", "", "table", table.id, is_short, tabindex="0"), "table"
    )
    columns = list(map(_Column, zip(*(row.cells for row in table.rows if row.cells), strict=True)))
    line = _add(SubElement(element, "thead"), "tr")
    for heading, column in zip(table.headings, columns, strict=False):
        _add(line, "th", heading, column.alignment, _length(heading), scope="col")
        column.add_bar(line, ReportCell())
    width = len(line)
    for group in _groups(table.rows):
        body = _add(element, "tbody", "", "short" * (len(group) <= _SHORT_ROWS))
        for row in group:
            _row(_add(body, "tr", "", "emphasized" * row.emphasized), row, columns, width)


def _groups(rows: Sequence[ReportRow]) -> list[Sequence[ReportRow]]:
    starts = {0, len(rows), *(place for place, row in enumerate(rows) if row.heading)}
    return [rows[start:end] for start, end in itertools.pairwise(sorted(starts))]


def _row(line: Element, row: ReportRow, columns: Sequence["_Column"], width: int) -> None:
    if row.heading:
        classes = "group", _length(row.heading)
        _add(line, "th", row.heading, *classes, colspan=str(width), scope="rowgroup")
    for place, (cell, column) in enumerate(zip(row.cells, columns, strict=False)):
        if place == 0 and cell.text:
            _add(line, "th", cell.text, _length(cell.text), scope="row")
        else:
            _add(line, "td", cell.text, column.alignment, _length(cell.text))
        column.add_bar(line, cell)


def _length(text: str) -> str:
    return "long" * (len(text) > _LONG_WORD)


class _Column:
    def __init__(self, cells: Sequence[ReportCell]) -> None:
        self.alignment = "figure" * any(cell.HasField("number") for cell in cells)
        self._has_bars = any(cell.HasField("bar") for cell in cells)
        # Signed bars start from the middle.
        self._is_signed = any(cell.text.startswith(("+", "-")) for cell in cells)

    def add_bar(self, line: Element, cell: ReportCell) -> None:
        """In a cell of its own, which a screen reader finds empty."""
        if self._has_bars:
            holder = _add(
                line, "td", "", "bars", "signed" * (self._is_signed and cell.HasField("bar"))
            )
            zero, end = (50, 50 + 50 * cell.bar) if self._is_signed else (0, 100 * cell.bar)
            if cell.bar:
                style = f"margin-left:{min(zero, end):.1f}%;width:{abs(end - zero):.1f}%"
                _add(holder, "span", "", "bar", "against" * (cell.bar < 0), style=style)
