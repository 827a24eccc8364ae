"""Guesses the sheet and the header when no column has been named, and asks where it is unsure."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from bcemo_formats.spreadsheets.cells.number_formats import BARE_NUMBER
from bcemo_formats.spreadsheets.contract import Doubt, FileOptions, Reply, TableError
from bcemo_formats.spreadsheets.layout.headers import (
    Header,
    check_readable,
    given_header,
    sheets_to_search,
)
from bcemo_formats.spreadsheets.sheets import Cells, Sheet, beginning, cell_text, cell_texts

_SAMPLED_ROWS = 200
_FULL_SHARE = 0.75  # Of the usual row's cells. A title or a line of notes has fewer.
_OTHER_ROWS_OFFERED = 4
_CODE_PAGES = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "mac_roman": "older Mac",
    "cp932": "Japanese",
    "gb18030": "Chinese",
}
_WORD_BEYOND_ASCII = re.compile(rb"[A-Za-z]{0,12}[\x80-\xff][A-Za-z\x80-\xff]{0,23}")


def likeliest_sheet(sheets: Sequence[Sheet], options: FileOptions) -> tuple[Sheet, Doubt | None]:
    """The one that is named or, failing that, the one with the most cells in its first rows."""
    searched = sheets_to_search(sheets, options.sheet)
    if not (sheet := max(searched, key=_fullness, default=None)) or not _fullness(sheet):
        check_readable(searched)
        raise TableError("the table is empty")
    others = [other for other in sheets_to_search(sheets, None) if other is not sheet]
    offered = [sheet, *filter(_fullness, others)]
    replies = [Reply(one.name, {"sheet": one.name}) for one in offered]
    return sheet, Doubt("sheet", "Which sheet has the options?", replies) if offered[1:] else None


def likeliest_header(sheet: Sheet, options: FileOptions) -> tuple[Header, Doubt | None]:
    if options.header is not None:
        if not (header := given_header(sheet, options.header)):
            raise TableError(f"there is no row {options.header}")
        return header, None
    rows = dict(islice(_filled_rows(sheet), _SAMPLED_ROWS))
    header = Header(sheet, _first_full_row(rows))
    has_numbers = any(map(BARE_NUMBER.fullmatch, rows[header.index]))
    if header.index == next(iter(rows)) and not has_numbers:
        return header, None
    place = list(rows).index(header.index)
    nearby = list(rows)[max(place - _OTHER_ROWS_OFFERED + 1, 0) : place + 2]
    replies = [
        Reply(f"Row {index + 1}: {_outline(rows[index])}", {"header": index + 1})
        for index in dict.fromkeys([header.index, *nearby])
    ]
    replies.append(Reply("None: the columns have no names", {"header": 0}))
    return header, Doubt("header", "Which row names the columns?", replies)


def encoding_doubt(content: bytes) -> Doubt:
    """For text that is not Unicode. It shows one word as each code page would read it."""
    words = (word[0] for word in islice(_WORD_BEYOND_ASCII.finditer(content), _SAMPLED_ROWS))
    word, replies = max(words, key=lambda w: sum(b > 0x7F for b in w), default=b""), []
    for encoding, name in _CODE_PAGES.items():
        with suppress(UnicodeError):
            content.decode(encoding)
            text = f"{word.decode(encoding, 'ignore')} ({name})"
            replies.append(Reply(text, {"encoding": encoding}))
    return Doubt("encoding", "The file is not saved as UTF-8. Which spelling is right?", replies)


def _filled_rows(sheet: Sheet) -> Iterator[tuple[int, list[str]]]:
    rows = enumerate(map(cell_texts, sheet.rows))
    return ((index, texts) for index, texts in rows if any(texts))


def _fullness(sheet: Sheet) -> int:
    return sum(_width(texts) for _, texts in islice(_filled_rows(sheet), _SAMPLED_ROWS))


def _width(texts: Sequence[str]) -> int:
    return len(texts) - texts.count("")


def _first_full_row(rows: dict[int, list[str]]) -> int:
    widths = Counter(map(_width, rows.values()))
    usual = max(widths, key=lambda width: (widths[width] * width, width))
    for index, texts in rows.items():
        # A header's corner is often blank, above the rows' names.
        width = _width(texts) + (not texts[0] and _width(texts) > 1)
        if width >= _FULL_SHARE * usual and not _is_over_header(texts, rows.get(index + 1, [])):
            return index
    return max(rows, key=lambda index: _width(rows[index]))


def _is_over_header(texts: Sequence[str], below: Sequence[str]) -> bool:
    """Whether the row only groups the columns, which the next row names."""
    return _width(below) > _width(texts) + (not texts[0]) and not any(
        text[:1].isdigit() for text in below
    )


def _outline(cells: Cells) -> str:
    return beginning(", ".join(filter(None, map(cell_text, cells))))
