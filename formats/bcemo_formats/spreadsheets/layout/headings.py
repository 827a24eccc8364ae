"""Finds rows that are about the table: a stray heading in it, or weights above or below it."""

import re
from collections.abc import Sequence
from itertools import takewhile

from bcemo_formats.names import plain, quoted
from bcemo_formats.spreadsheets.cells.number_formats import Shapes, is_missing
from bcemo_formats.spreadsheets.contract import (
    Doubt,
    OnRemark,
    Option,
    RemarkKind,
    Reply,
    TableError,
)
from bcemo_formats.spreadsheets.layout import doubtful_rows
from bcemo_formats.spreadsheets.layout.body import Body
from bcemo_formats.spreadsheets.layout.headers import Header
from bcemo_formats.spreadsheets.layout.row_ranges import RowRanges, span
from bcemo_formats.spreadsheets.sheets import cell_text

# What a weighted sum in a spreadsheet calls the rows that hold its settings.
_NAMES_WEIGHTS = re.compile(
    r"\W*(?:(?:criteri\w+|relative|normali[sz]ed)\s+)?"
    r"(?:weight(?:ing)?s?|importance|gewicht(?:ung)?|poids|pondération|peso|weging)"
    r"(?:\s+factors?)?\W*(?:\(.*\))?",
    re.I,
)
_MAY_GO_WITH_WEIGHTS = re.compile(r"\W*(?:shares?|priority|direction|normali[sz]ed)?\W*", re.I)
_MOST_SETTING_ROWS = 8  # At either end of the table.
_HAS_DIGIT_OR_NO_LETTER = re.compile(r".*\d.*|[\W_]*", re.S)


class Headings:
    def __init__(self, header: Header, body: Body, numeric: Sequence[int], include: RowRanges):
        """`numeric` has the indices of the columns that mostly hold numbers."""
        self._header, self._body, self._numeric, self._include = header, body, numeric, include

    def check_weights(self) -> None:
        """Raises TableError if the table starts or ends with rows of weights."""
        numbers, indices = self._body.row_numbers, range(len(self._body.row_numbers))
        top = list(takewhile(self._may_be_setting, indices[:_MOST_SETTING_ROWS]))
        bottom = list(takewhile(self._may_be_setting, indices[::-1][:_MOST_SETTING_ROWS]))[::-1]
        for block, rest in ((top, numbers[len(top) :]), (bottom, numbers[: -len(bottom)])):
            if rest and (named := [i for i in block if _NAMES_WEIGHTS.fullmatch(self._name(i))]):
                raise _weights_error([numbers[i] for i in block], self._name(named[0]), rest)

    def strays(self, on_remark: OnRemark) -> list[int]:
        """The indices of the rows that head the columns anew. Raises TableError if unclear."""
        found = []
        for index in self._without_numbers():
            number, name = self._body.row_numbers[index], self._name(index)
            if number in self._include or not self._heads_columns(index):
                continue
            if not self._is_like_header(index):
                finding = "looks like the heading of another table, whose columns may differ"
                raise _heading_error(number, name, finding, self._body.row_numbers, index)
            kind, finding = RemarkKind.REPEATED_HEADER, "looks like a second heading"
            on_remark(doubtful_rows.left_out(kind, number, name, finding))
            found.append(index)
        return found

    def _without_numbers(self) -> list[int]:
        """The rows with words in the first column of numbers, which is quick to find out."""
        if len(self._numeric) < 2:
            return []
        texts = [c if isinstance(c, str) else "" for c in self._body.columns[self._numeric[0]]]
        return list(Shapes(texts).mismatches(_HAS_DIGIT_OR_NO_LETTER))

    def _heads_columns(self, index: int) -> bool:
        """A row that says "sold out" under each heading is an option without values."""
        texts = [cell_text(self._body.columns[i][index]) for i in self._numeric]
        are_words = all(text[:1].isalpha() and not is_missing(text) for text in texts)
        return are_words and len(set(texts)) == len(texts)

    def _is_like_header(self, index: int) -> bool:
        """Whether it shares a heading with the header, and has none of them in another column."""
        places = {plain(self._header.heading(i)): i for i in range(len(self._header.cells))}
        texts = (plain(cell_text(cells[index])) for cells in self._body.columns)
        shared = [places[text] == i for i, text in enumerate(texts) if text and text in places]
        return bool(shared) and all(shared)

    def _may_be_setting(self, index: int) -> bool:
        if self._body.row_numbers[index] in self._include:
            return False
        name, texts = self._name(index), [cell_text(c[index]) for c in self._body.columns]
        is_named_so = _NAMES_WEIGHTS.fullmatch(name) or _MAY_GO_WITH_WEIGHTS.fullmatch(name)
        return bool(name and is_named_so) or not any(map(str.isdigit, "".join(texts)))

    def _name(self, index: int) -> str:
        texts = (cell_text(cells[index]) for cells in self._body.columns)
        return next((text for text in texts if any(map(str.isalpha, text))), "")


def _weights_error(numbers: Sequence[int], name: str, rest: Sequence[int]) -> TableError:
    block, options = span(numbers), span(rest)
    rows = f"rows {block} look" if len(numbers) > 1 else f"row {block} looks"
    finding = f"{rows} like weights ({quoted(name)}), which your answers will replace"
    replies = [
        Reply(f"No, the options are in rows {options}", {"skip": [block]}),
        Reply("Yes, they are options", {"include": [block]}),
    ]
    return TableError(
        lambda named: (
            f"{finding}; read only the options with {named(Option.ROWS)} {options} or, "
            f"if these are options too, give {named(Option.INCLUDE)} {block}"
        ),
        Option.ROWS,
        Doubt(f"rows {block}", f"R{finding[1:]}. Are they options?", replies),
    )


def _heading_error(
    number: int, name: str, finding: str, numbers: Sequence[int], index: int
) -> TableError:
    row, above = doubtful_rows.cited(number, name), numbers[:index]
    replies = [Reply("The rows below it have the same columns", {"skip": [str(number)]})]
    if above:
        replies.append(Reply(f"The table ends at row {above[-1]}", {"skip": [f"{number}-"]}))
    replies.append(Reply("It is an option", {"include": [str(number)]}))
    return TableError(
        lambda named: (
            f"{row} {finding}; if they are the same, give {named(Option.SKIP)} {number}"
            + (f", or else {named(Option.ROWS)} {span(above)}" if above else "")
        ),
        Option.SKIP,
        Doubt(f"row {number}", f"R{row[1:]} {finding}. Which is right?", replies),
    )
