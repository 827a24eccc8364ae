"""A sheet of raw cells, and how a spreadsheet program shows cells and names columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any

Cells = Sequence[Any]

_SHOWN_LENGTH = 48
_LARGEST_IN_FULL = 1e16  # From here on a float's last digits are noise, so it gets an exponent.


@dataclass(frozen=True)
class Sheet:
    rows: Sequence[Cells]
    name: str = ""
    hidden: bool = False
    separator: str = ""  # Empty unless the sheet is a text file.
    first_number: int = 1  # The row number of rows[0]. It is 0 for the headings of a DataFrame.
    fault: str = ""  # Why it has no rows, if it could not be read. It reads on from its name.
    stray_cells: Sequence[str] = ()  # Such as "XFD1048576". They are not in `rows`.


def cell_text(cell: object) -> str:
    """A cell as a spreadsheet program shows it when it has no format."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float):
        return (
            f"{cell:.0f}" if cell.is_integer() and abs(cell) < _LARGEST_IN_FULL else f"{cell:.15g}"
        )
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell).upper() if isinstance(cell, bool) else str(cell)


def cell_texts(cells: Cells) -> list[str]:
    """The `cell_text` of each, which is several times quicker if all are text."""
    try:
        return list(map(str.strip, cells))
    except TypeError:
        return list(map(cell_text, cells))


def beginning(text: str) -> str:
    """As much of a cell as a preview shows."""
    return text if len(text) <= _SHOWN_LENGTH else text[: _SHOWN_LENGTH - 1].rstrip() + "…"


def column_letters(index: int) -> str:
    """The column's name in a spreadsheet program: A for index 0, and AA for 26."""
    before, last = divmod(index, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)
