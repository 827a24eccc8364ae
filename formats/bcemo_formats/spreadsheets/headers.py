"""Finds a table's header, which is the first row that names every requested column."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from bcemo_formats.names import hint, plain
from bcemo_formats.spreadsheets.contract import (
    Option,
    TableError,
)
from bcemo_formats.spreadsheets.sheets import Cells, Sheet, cell_text, column_letters

_ROWS_SEARCHED = 1_000  # How far down a sheet the header may be.
_NAME_AND_UNIT = re.compile(r"(?P<name>.+?)\s*[(\[\uff08](?P<unit>[^()\[\]]*)[)\]\uff09]", re.S)


@dataclass(frozen=True)
class Header:
    sheet: Sheet
    index: int  # The header's index in `sheet.rows`.

    @property
    def cells(self) -> Cells:
        return self.sheet.rows[self.index]

    def column(self, name: str) -> int:
        """The index of the one column that `name` matches."""
        first, *others = _matches(name, self.cells)
        if others:
            places = (
                f'{column_letters(i)} ("{cell_text(self.cells[i])}")' for i in (first, *others)
            )
            raise TableError(
                f'"{name}" could be column {" or ".join(places)}; '
                "give the full name or, if they are alike, rename one"
            )
        return first

    def unit(self, name: str) -> str:
        """The unit in the column's heading: "EUR" if "price" is headed "Price (EUR)"."""
        heading = cell_text(self.cells[self.column(name)])
        parts = _NAME_AND_UNIT.fullmatch(heading)
        return parts["unit"].strip() if parts and _key(heading) != _key(name) else ""

    def distinct_names(self, width: int) -> list[str]:
        """A unique name for each column. A blank or repeated heading gets the column's letter."""
        names = [" ".join(cell_text(cell).split()) for cell in self.cells]
        names += [""] * (width - len(names))
        uses = Counter(names)
        return [
            name if name and uses[name] == 1 else f"{name} (column {column_letters(i)})".strip()
            for i, name in enumerate(names)
        ]


def find_header(sheets: Sequence[Sheet], names: Sequence[str], sheet_name: str | None) -> Header:
    candidates = [_likeliest_header(sheet, names) for sheet in sheets_to_search(sheets, sheet_name)]
    if not (headers := [header for header in candidates if header]):
        raise TableError("the table is empty")
    complete = [header for header in headers if not _missing_names(names, header.cells)]
    if len(complete) > 1:
        listed = " and ".join(f'"{header.sheet.name}"' for header in complete)
        raise TableError(
            lambda option: f"the sheets {listed} have these columns; choose one with {option}",
            Option.SHEET,
        )
    if not complete:
        raise _missing_column_error(
            names, min(headers, key=lambda header: _mismatch(names, header.cells))
        )
    return complete[0]


def sheets_to_search(sheets: Sequence[Sheet], name: str | None) -> list[Sheet]:
    if name is None:
        return [sheet for sheet in sheets if not sheet.hidden]
    if not (names := [sheet.name for sheet in sheets if sheet.name]):
        raise TableError(
            lambda option: f"only a workbook has sheets; leave out {option}", Option.SHEET
        )
    named = [sheet for sheet in sheets if sheet.name == name]
    if not (named := named or [sheet for sheet in sheets if plain(sheet.name) == plain(name)]):
        raise TableError(f'there is no sheet "{name}"{hint(name, names)}', Option.SHEET)
    return named


def _likeliest_header(sheet: Sheet, names: Sequence[str]) -> Header | None:
    """The header or, failing that, the row most like one. None if the sheet is empty."""
    mismatches = {}
    for index, cells in enumerate(sheet.rows[:_ROWS_SEARCHED]):
        if any(map(cell_text, cells)):
            mismatches[index] = _mismatch(names, cells)
            if not _missing_names(names, cells):
                break
    return Header(sheet, min(mismatches, key=mismatches.__getitem__)) if mismatches else None


def _mismatch(names: Sequence[str], cells: Cells) -> tuple[int, int]:
    """Sorts rows by missing names, and then by text cells, of which a header has the most."""
    return len(_missing_names(names, cells)), -sum(
        any(map(str.isalpha, cell_text(cell))) for cell in cells
    )


def _missing_names(names: Sequence[str], cells: Cells) -> list[str]:
    return [name for name in names if not _matches(name, cells)]


def _matches(name: str, cells: Cells) -> list[int]:
    """The columns headed `name` exactly, or else after normalising, or else followed by a unit."""
    headings, key = list(map(cell_text, cells)), _key(name)
    return (
        [i for i, heading in enumerate(headings) if heading == name]
        or [i for i, heading in enumerate(headings) if _key(heading) == key]
        or [
            i
            for i, parts in enumerate(map(_NAME_AND_UNIT.fullmatch, headings))
            if parts and _key(parts["name"]) == key
        ]
    )


def _key(name: str) -> str:
    # Commas are ignored, so that any heading can be named in a comma-separated list.
    return plain(name).replace(",", "")


def _missing_column_error(names: Sequence[str], nearest: Header) -> TableError:
    name, sheet = _missing_names(names, nearest.cells)[0], nearest.sheet
    headings = [heading for heading in map(cell_text, nearest.cells) if heading]
    place = f" in row {number}" if (number := nearest.index + sheet.first_number) else ""
    place += f' of sheet "{sheet.name}"' if sheet.name else ""
    problem = f'there is no column "{name}"{place}'
    advice = hint(name, (heading.replace(",", "") for heading in headings))
    is_unsplit = any(re.search(r"[,;\t|]", h) and _key(name) in _key(h) for h in headings)
    if sheet.separator and is_unsplit:
        return TableError(
            lambda option: f"{problem} (if its cells are split wrongly, give {option}){advice}",
            Option.SEPARATOR,
        )
    return TableError(problem + advice)
