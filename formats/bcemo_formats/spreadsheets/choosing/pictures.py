"""Reads a column of pictures: data URLs, the names of image files, or web addresses."""

import re
from collections.abc import Callable

from bcemo.v1.problem_pb2 import Picture
from bcemo_formats.errors import InvalidInputError
from bcemo_formats.names import quoted
from bcemo_formats.pictures.sources import PictureReader
from bcemo_formats.spreadsheets.cells.number_formats import is_missing
from bcemo_formats.spreadsheets.choosing.selection import Selection
from bcemo_formats.spreadsheets.contract import (
    Doubt,
    OnRemark,
    Remark,
    RemarkKind,
    Reply,
    TableError,
)

# By the path in a cell. It raises InvalidInputError, with the reason MISSING_FILE if there is none.
ReadFile = Callable[[str], bytes]

_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]+://", re.I)
_SECURE_ADDRESS = re.compile(r"https://", re.I)
_IMAGE_ITSELF = re.compile(r"data:|<", re.I)


class PictureColumn:
    def __init__(
        self, selection: Selection, name: str, allows_links: bool, on_remark: OnRemark
    ) -> None:
        self._name, self._on_remark = name, on_remark
        self._numbers = selection.columns.body.row_numbers
        texts = selection.columns.texts(selection.columns.header.column(name))
        self._sources = {row: texts[row] for row in selection.rows if not is_missing(texts[row])}
        linked = [row for row, text in self._sources.items() if _ADDRESS.match(text)]
        secure = {row for row in linked if _SECURE_ADDRESS.match(texts[row])}
        self._pass_over([row for row in linked if row not in secure], "is not an https address")
        if secure and not allows_links:
            self._pass_over_links(sorted(secure))

    def file_names(self) -> list[str]:
        texts = dict.fromkeys(self._sources.values())
        return [text for text in texts if not (_ADDRESS.match(text) or _IMAGE_ITSELF.match(text))]

    def read(self, read_file: ReadFile) -> dict[int, Picture]:
        """By the row's index. A row whose file is not there goes without."""
        reader, pictures, lacking = PictureReader(read_file, allows_links=True), {}, []
        for row, source in self._sources.items():
            try:
                if picture := reader.read(source):
                    pictures[row] = picture
            except InvalidInputError as error:
                if error.reason != "MISSING_FILE":
                    place = f"column {quoted(self._name)}, row {self._numbers[row]}"
                    raise TableError(f"{place}: {error}") from None
                lacking.append(row)
        self._pass_over(lacking, "was not found")
        return pictures

    def _pass_over_links(self, rows: list[int]) -> None:
        question = (
            f"The pictures in {quoted(self._name)} are on other sites, which the browser of "
            "everyone who opens the run would contact. Show them?"
        )
        replies = [Reply("No, go without", {}), Reply("Yes, show them", {"link_pictures": True})]
        fault = "is on another site, and you did not choose to link pictures"
        self._pass_over(rows, fault, Doubt("links", question, replies))

    def _pass_over(self, rows: list[int], fault: str, doubt: Doubt | None = None) -> None:
        if rows:
            cell = f"{quoted(self._sources[rows[0]])} in row {self._numbers[rows[0]]}"
            others = f"it and {len(rows) - 1:,} more have" if rows[1:] else "it has"
            message = f"column {quoted(self._name)}: {cell} {fault}, so {others} no picture"
            self._on_remark(Remark(RemarkKind.UNREAD, message, doubt=doubt))
        for row in rows:
            del self._sources[row]
