"""Finds a table's header, which is the first row that names every requested column."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from bcemo_formats.names import REPORT_SHEET, hint, plain, quoted
from bcemo_formats.spreadsheets.contract import FileOptions, Option, TableError
from bcemo_formats.spreadsheets.layout.column_names import NAME_AND_UNIT, key_of, matching_columns
from bcemo_formats.spreadsheets.layout.row_ranges import RowRanges
from bcemo_formats.spreadsheets.sheets import Cells, Sheet, cell_text, column_letters

_ROWS_SEARCHED = 1_000  # How far down a sheet the header may be.


@dataclass(frozen=True)
class Header:
    sheet: Sheet
    index: int  # The header's index in `sheet.rows`, or -1 if the table has none.

    @cached_property
    def cells(self) -> Cells:
        rows = self.sheet.rows
        return rows[self.index] if self.index >= 0 else [""] * max(map(len, rows))

    @property
    def number(self) -> int:
        return self.index + self.sheet.first_number

    def matches(self, name: str) -> list[int]:
        return matching_columns(name, self.cells)

    def column(self, name: str) -> int:
        """The index of the one column that `name` matches."""
        if not (matches := self.matches(name)):
            raise _missing_column_error([name], self)
        first, *others = matches
        if others:
            places = (
                f'{column_letters(i)} ("{cell_text(self.cells[i])}")' for i in (first, *others)
            )
            raise TableError(
                f'"{name}" could be column {" or ".join(places)}; '
                f"give the full name, such as {quoted(self.distinct_names(0)[first])}"
            )
        return first

    def unit(self, name: str) -> str:
        """The unit in the column's heading: "EUR" if "price" is headed "Price (EUR)"."""
        index = self.column(name)
        is_in_name = key_of(self.heading(index)) == key_of(name)
        return "" if is_in_name else self.name_and_unit(index)[1]

    def heading(self, index: int) -> str:
        return " ".join(cell_text(self.cells[index]).split()) if index < len(self.cells) else ""

    def name_and_unit(self, index: int) -> tuple[str, str]:
        parts = NAME_AND_UNIT.fullmatch(heading := self.heading(index))
        return (parts["name"], parts["unit"].strip()) if parts else (heading, "")

    def distinct_names(self, width: int) -> list[str]:
        """A unique name for each column. A blank or repeated heading gets the column's letter."""
        names = list(map(self.heading, range(max(width, len(self.cells)))))
        uses = Counter(names)
        return [
            name if name and uses[name] == 1 else f"{name} (column {column_letters(i)})".strip()
            for i, name in enumerate(names)
        ]


def find_header(sheets: Sequence[Sheet], names: Sequence[str], options: FileOptions) -> Header:
    searched = sheets_to_search(sheets, options.sheet)
    headers = [header for sheet in searched if (header := _header(sheet, names, options))]
    complete = [header for header in headers if not _missing_names(names, header.cells)]
    if not complete:
        check_readable(searched)
    if not headers:
        has_rows = options.header and any(sheet.rows for sheet in searched)
        raise TableError(f"there is no row {options.header}" if has_rows else "the table is empty")
    if len(complete) > 1:
        listed = " and ".join(f'"{header.sheet.name}"' for header in complete)
        raise TableError(
            lambda name: (
                f"the sheets {listed} have these columns; choose one with {name(Option.SHEET)}"
            ),
            Option.SHEET,
        )
    if not complete:
        raise _missing_column_error(
            names, min(headers, key=lambda header: _mismatch(names, header.cells))
        )
    return complete[0]


def sheets_to_search(sheets: Sequence[Sheet], name: str | None) -> list[Sheet]:
    if name is None:
        # An export's report repeats the headings of its ranking, but is no table.
        if [sheet.name for sheet in (*sheets[:2], *sheets[-1:])] == [
            "Ranking",
            "Answers",
            REPORT_SHEET,
        ]:
            sheets = sheets[:-1]
        return [sheet for sheet in sheets if not sheet.hidden]
    if not (names := [sheet.name for sheet in sheets if sheet.name]):
        raise TableError(
            lambda named: f"only a workbook has sheets; leave out {named(Option.SHEET)}",
            Option.SHEET,
        )
    named = [sheet for sheet in sheets if sheet.name == name]
    if not (named := named or [sheet for sheet in sheets if plain(sheet.name) == plain(name)]):
        raise TableError(f'there is no sheet "{name}"{hint(name, names)}', Option.SHEET)
    return named


def check_readable(sheets: Sequence[Sheet]) -> None:
    for sheet in sheets:
        if sheet.fault:
            raise TableError(f"sheet {quoted(sheet.name)} {sheet.fault}")


def given_header(sheet: Sheet, number: int) -> Header | None:
    """None if the sheet has no such row."""
    index = number - sheet.first_number
    return Header(sheet, index) if sheet.rows and -1 <= index < len(sheet.rows) else None


def _header(sheet: Sheet, names: Sequence[str], options: FileOptions) -> Header | None:
    if options.header is not None:
        return given_header(sheet, options.header)
    if not (first := _likeliest_header(sheet, names)):
        return None
    # The chosen rows may belong to a second table, with the same columns in another order.
    end = RowRanges(filter(None, [options.rows]), Option.ROWS).first - sheet.first_number
    above = range(first.index, min(end, len(sheet.rows)))[-_ROWS_SEARCHED:]
    nearest = next((i for i in reversed(above) if not _missing_names(names, sheet.rows[i])), None)
    return (
        first if nearest is None or sheet.rows[nearest] == first.cells else Header(sheet, nearest)
    )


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
    return [name for name in names if not matching_columns(name, cells)]


def _missing_column_error(names: Sequence[str], nearest: Header) -> TableError:
    name, sheet = _missing_names(names, nearest.cells)[0], nearest.sheet
    headings = [heading for heading in map(cell_text, nearest.cells) if heading]
    place = f" in row {number}" if (number := nearest.number) else ""
    place += f' of sheet "{sheet.name}"' if sheet.name else ""
    problem = f'there is no column "{name}"{place}'
    advice = hint(name, (heading.replace(",", "") for heading in headings))
    is_unsplit = any(re.search(r"[,;\t|]", h) and key_of(name) in key_of(h) for h in headings)
    if sheet.separator and is_unsplit:
        return TableError(
            lambda named: (
                f"{problem} (if it is split wrongly, give {named(Option.SEPARATOR)}){advice}"
            ),
            Option.SEPARATOR,
        )
    return TableError(problem + advice)
