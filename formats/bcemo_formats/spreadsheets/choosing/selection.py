"""Decides which rows of a table are options, and keeps the reason for each that is not."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import filterfalse

from bcemo.v1 import problem_pb2 as pb
from bcemo_formats.names import quoted, shortened
from bcemo_formats.spreadsheets.cells.amounts import Numbers
from bcemo_formats.spreadsheets.choosing.columns import Columns
from bcemo_formats.spreadsheets.choosing.conditions import as_condition
from bcemo_formats.spreadsheets.choosing.filters import Filter
from bcemo_formats.spreadsheets.contract import (
    FileOptions,
    OnRemark,
    Option,
    Remark,
    RemarkKind,
    TableError,
)
from bcemo_formats.spreadsheets.layout.body import read_body
from bcemo_formats.spreadsheets.layout.headers import Header
from bcemo_formats.spreadsheets.layout.headings import Headings
from bcemo_formats.spreadsheets.layout.row_ranges import RowRanges
from bcemo_formats.spreadsheets.layout.summaries import SummaryRows
from bcemo_formats.spreadsheets.sheets import cell_text

Reason = tuple["pb.ExclusionKind.ValueType", str]

MOST_FILTERS = 64
_HEADING = pb.EXCLUSION_KIND_HEADING, "is a heading"
_SUMMARY = pb.EXCLUSION_KIND_SUMMARY, "sums up other rows"


class Selection:
    """`rows` has the indices in `columns` of the rows that are left after each step."""

    def __init__(
        self,
        header: Header,
        measures: Sequence[int],
        label: Sequence[int],
        options: FileOptions,
        on_remark: OnRemark,
    ) -> None:
        """`measures` are the columns that should hold numbers, and `label` those of the names."""
        self._options, self._label, self._pass_on = options, label, on_remark
        self._include = RowRanges(options.include, Option.INCLUDE)
        self.left_out: dict[Reason, list[int]] = {}  # The numbers of the rows.
        body = read_body(header, measures, next(iter(label), None), options, self._on_remark)
        outside = f"is outside the chosen rows, {shortened(options.rows or '')}"
        self._note((pb.EXCLUSION_KIND_NOT_CHOSEN, outside), body.outside)
        self._note((pb.EXCLUSION_KIND_NOT_CHOSEN, "is not meant as an option"), body.skipped)
        self.columns = Columns(header, body, options, measures)
        self.rows = list(range(len(body.row_numbers)))

    def drop_headings(self) -> None:
        header, body = self.columns.header, self.columns.body
        headings = Headings(header, body, self.columns.numeric, self._include)
        headings.check_weights()
        if strays := set(headings.strays(self._on_remark)):
            self.columns = self.columns.of_rows([row for row in self.rows if row not in strays])
            self.rows = list(range(len(self.rows) - len(strays)))

    def apply_filters(self, grades: Mapping[int, Sequence[str]]) -> None:
        if len(self._options.where) > MOST_FILTERS:
            raise TableError(f"there may be at most {MOST_FILTERS} filters", Option.WHERE)
        for given in self._options.where:
            test = Filter(as_condition(given), self.columns, grades)
            passing = set(test.passing(self.rows, self._on_remark))
            reason = pb.EXCLUSION_KIND_FILTER, f"fails the filter {quoted(test.text)}"
            self.drop(reason, filterfalse(passing.__contains__, self.rows))

    def numbers(self, index: int, name: str) -> Numbers:
        numbers = self.columns.numbers(index, name, self.rows)
        if numbers.conversion:
            message = f"column {quoted(name)}: {numbers.conversion}"
            self._on_remark(Remark(RemarkKind.CONVERTED, message))
        return numbers

    def drop_summaries(
        self,
        values: Sequence[Sequence[float]],
        keeps_doubtful: bool = False,
        keeps_gaps: bool = False,
    ) -> None:
        """A total is told by all the rows that it sums, even those that a filter took out."""
        if values:
            numbers, include = self.columns.body.row_numbers, self._include
            found = SummaryRows(
                self._names(),
                values,
                numbers,
                self._on_remark,
                include,
                self._is_described,
                keeps_doubtful,
                keeps_gaps,
            ).found
            gone = {numbers[row] for row in found}
            for reason in self.left_out.keys() - {_SUMMARY} if gone else ():
                self.left_out[reason] = [n for n in self.left_out[reason] if n not in gone]
            self.rows = list(filterfalse(found.__contains__, self.rows))

    def drop(self, reason: Reason, rows: Iterable[int]) -> None:
        gone = dict.fromkeys(rows)
        self._note(reason, list(map(self.columns.body.row_numbers.__getitem__, gone)))
        self.rows = list(filterfalse(gone.__contains__, self.rows))

    @cached_property
    def labels(self) -> list[str]:
        parts = [self.columns.texts(index) for index in self._label]
        if len(parts) > 1:
            return [" ".join(filter(None, texts)) for texts in zip(*parts, strict=True)]
        return parts[0] if parts else [""] * len(self.columns.body.row_numbers)

    def label_of(self, number: int) -> str:
        """Of any row of the sheet, even one that is left out."""
        sheet = self.columns.header.sheet
        cells = sheet.rows[number - sheet.first_number]
        return " ".join(filter(None, (cell_text(cells[i]) for i in self._label if i < len(cells))))

    def _names(self) -> list[str]:
        """Each row's label or else its first cell with a letter, where "Total" would be."""
        names = self.labels
        for index in range(len(self.columns.names)):
            if all(names):
                break
            if index not in self.columns.numeric or index == 0:
                texts = self.columns.texts(index)
                worded = {text: text for text in set(texts) if any(map(str.isalpha, text))}
                names = [
                    name or worded.get(text, "") for name, text in zip(names, texts, strict=True)
                ]
        return names

    def _is_described(self, row: int) -> bool:
        columns = self.columns.body.columns
        return all(cell_text(cells[row]) for cells in columns if cell_text(cells[row - 1]))

    def _note(self, reason: Reason, numbers: Sequence[int]) -> None:
        if numbers:
            self.left_out.setdefault(reason, []).extend(numbers)

    def _on_remark(self, remark: Remark) -> None:
        reasons = {RemarkKind.REPEATED_HEADER: _HEADING, RemarkKind.SUMMARY_LEFT_OUT: _SUMMARY}
        if remark.kind in reasons and remark.row is not None:
            self._note(reasons[remark.kind], [remark.row])
        self._pass_on(remark)
