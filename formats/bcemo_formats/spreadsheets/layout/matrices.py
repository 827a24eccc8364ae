"""Finds a matrix with names down the side and across the top, such as a table of distances."""

from collections.abc import Sequence

from bcemo_formats.names import plain, quoted
from bcemo_formats.spreadsheets.cells.number_formats import BARE_NUMBER, is_missing
from bcemo_formats.spreadsheets.contract import OnRemark, Option, Remark, RemarkKind, TableError
from bcemo_formats.spreadsheets.layout.headers import Header, check_readable, sheets_to_search
from bcemo_formats.spreadsheets.layout.summaries import SAYS_SUMMARY
from bcemo_formats.spreadsheets.sheets import Sheet, cell_text, column_letters


def find_matrix(
    sheets: Sequence[Sheet], label: str, sheet_name: str | None, on_remark: OnRemark
) -> tuple[Header, int, list[int]]:
    """Its header, the column of its rows' names, and the columns of its numbers.

    The names are in the column that is headed `label` or, if none is, in the first.
    """
    sheet = _only_sheet(sheets, sheet_name)
    filled = [[i for i, cell in enumerate(cells) if cell_text(cell)] for cells in sheet.rows]
    # A title has fewer cells than the header, which lacks at most the corner.
    widest = max(map(len, filled))
    index = next(r for r, row in enumerate(filled) if _may_be_header(row, widest))
    header, first = Header(sheet, index), min(row[0] for row in filled[index:] if row)
    headings = {i: cell_text(header.cells[i]) for i in filled[index]}
    side = next((i for i, text in headings.items() if plain(text) == plain(label)), first)
    indices = [i for i in headings if i > side]
    if not indices or BARE_NUMBER.fullmatch(headings.get(side, "")):
        raise TableError("a matrix needs names down the side and across the top")
    while len(indices) > 1 and _is_total_or_notes(header, indices[-1]):
        name = quoted(headings[indices[-1]])
        message = f"column {column_letters(indices.pop())} ({name}) is left out"
        on_remark(Remark(RemarkKind.SUMMARY_LEFT_OUT, message))
    return header, side, indices


def _is_total_or_notes(header: Header, column: int) -> bool:
    rows = header.sheet.rows[header.index :]
    heading, *cells = (cell_text(cells[column]) for cells in rows if column < len(cells))
    texts = [cell for cell in cells if not is_missing(cell)]
    is_notes = bool(texts) and not any(character.isdigit() for text in texts for character in text)
    return is_notes or bool(SAYS_SUMMARY.fullmatch(heading))


def _may_be_header(filled: Sequence[int], widest: int) -> bool:
    return bool(filled) and (filled[-1] >= widest - 1 and 2 * len(filled) >= widest)


def _only_sheet(sheets: Sequence[Sheet], name: str | None) -> Sheet:
    found = [
        sheet
        for sheet in sheets_to_search(sheets, name)
        if any(cell_text(cell) for cells in sheet.rows for cell in cells)
    ]
    if not found:
        check_readable(sheets_to_search(sheets, name))
        raise TableError("the table is empty")
    if len(found) > 1:
        listed = " and ".join(quoted(sheet.name) for sheet in found)
        raise TableError(
            lambda named: (
                f'has the sheets {listed}; choose one with {named(Option.SHEET)} "{found[0].name}"'
            ),
            Option.SHEET,
        )
    return found[0]
