"""A cell that is merged down over several rows belongs to each, but is stored only in the first."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree import ElementTree

Range = tuple[tuple[int, int], tuple[int, int]]  # The first and last (row, column), from 0.

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_SPANS_ROWS = re.compile(rb"""number-rows-spanned=["'](?!1["'])""")


def fill_down(rows: list[list[Any]], ranges: Iterable[Range]) -> None:
    """A row with no cell of its own stays empty, since it only makes the row above it taller."""
    for (top, column), (bottom, _) in ranges:
        for row in rows[top + 1 : bottom + 1]:
            if column < len(row) and row.count("") < len(row):
                row[column] = rows[top][column]


def of_ods(archive: zipfile.ZipFile) -> defaultdict[str, list[Range]] | None:
    """By sheet, since the library finds them only in other kinds of workbook. None for those."""
    if "content.xml" not in archive.namelist():
        return None
    ranges = defaultdict[str, list[Range]](list)
    if _SPANS_ROWS.search(content := archive.read("content.xml")):
        for table in ElementTree.fromstring(content).iter(f"{_TABLE}table"):
            ranges[table.get(f"{_TABLE}name", "")] += _ranges(table)
    return ranges


def _ranges(table: ElementTree.Element) -> Iterator[Range]:
    top = 0
    for row in table.iter(f"{_TABLE}table-row"):
        column = 0
        for cell in row:
            if (height := _count(cell, "rows-spanned")) > 1:
                yield (top, column), (top + height - 1, column)
            column += _count(cell, "columns-repeated")
        top += _count(row, "rows-repeated")


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", "1"))
