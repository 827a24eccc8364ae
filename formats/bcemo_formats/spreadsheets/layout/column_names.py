"""Matches the name that a person gives a column with the headings of a row."""

import re
from collections.abc import Sequence

from bcemo_formats.names import plain
from bcemo_formats.spreadsheets.sheets import Cells, cell_text, column_letters

NAME_AND_UNIT = re.compile(r"(?P<name>.+?)\s*[(\[\uff08](?P<unit>[^()\[\]]*)[)\]\uff09]", re.S)
# As `Header.distinct_names` gives it, or just "column C".
_NAME_AND_LETTERS = re.compile(r"(?:(.*?)\s*\(|)column ([A-Z]{1,3})\)?", re.S | re.I)


def matching_columns(name: str, cells: Cells) -> list[int]:
    """The columns headed `name` exactly, or else after normalising, or else followed by a unit."""
    headings, key = list(map(cell_text, cells)), key_of(name)
    return (
        [i for i, heading in enumerate(headings) if heading == name]
        or [i for i, heading in enumerate(headings) if key_of(heading) == key]
        or [
            i
            for i, parts in enumerate(map(NAME_AND_UNIT.fullmatch, headings))
            if parts and key_of(parts["name"]) == key
        ]
        or _matches_by_letters(name, headings)
    )


def _matches_by_letters(name: str, headings: Sequence[str]) -> list[int]:
    if not (parts := _NAME_AND_LETTERS.fullmatch(name)):
        return []
    return [
        i
        for i, heading in enumerate(headings)
        if column_letters(i) == parts[2].upper()
        if not parts[1] or key_of(parts[1]) == key_of(heading)
    ]


def key_of(name: str) -> str:
    # Commas are ignored, so that any heading can be named in a comma-separated list.
    return plain(name).replace(",", "")
