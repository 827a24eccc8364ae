"""A table with a person's choices applied, and its message."""

from collections.abc import Mapping, Sequence

from bcemo.v1 import problem_pb2 as pb
from bcemo_formats.names import EXCLUDED_ROWS_LISTED, quoted, shortened
from bcemo_formats.spreadsheets.cells.amounts import Numbers
from bcemo_formats.spreadsheets.choosing import objectives
from bcemo_formats.spreadsheets.choosing.pictures import PictureColumn, ReadFile
from bcemo_formats.spreadsheets.choosing.selection import Selection
from bcemo_formats.spreadsheets.contract import OnRemark, TableError, TableOptions
from bcemo_formats.spreadsheets.layout.headers import Header


class ChosenTable:
    def __init__(self, header: Header, options: TableOptions, on_remark: OnRemark) -> None:
        self._options = options
        self._places = places = objectives.objective_columns(header, options.objectives)
        self._label = list(map(header.column, options.label))
        measures = [index for name, index in places.items() if name not in options.grades]
        self.selection = selection = Selection(header, measures, self._label, options, on_remark)
        selection.drop_headings()
        selection.apply_filters({places[name]: words for name, words in options.grades.items()})
        self._numbers: Mapping[str, Numbers] = {
            name: selection.numbers(index, name)
            for name, index in places.items()
            if objectives.is_measured(selection.columns, index, name, options)
        }
        selection.drop_summaries(
            list(map(self._every_value, self._numbers)), keeps_gaps=options.keep_gaps
        )
        self.objectives = list(map(self._objective, places))
        self.pictures = None
        if options.picture:
            self.pictures = PictureColumn(
                selection, options.picture, options.link_pictures, on_remark
            )

    def fill(self, table: pb.TableProblem, read_file: ReadFile) -> None:
        pictures = self.pictures.read(read_file) if self.pictures else {}
        table.objectives.extend(objective.message for objective in self.objectives)
        table.keep_gaps = self._options.keep_gaps
        table.exclusions.extend(exclusions(self.selection))
        labels, numbers = self.selection.labels, self.selection.columns.body.row_numbers
        values = list(zip(*(objective.values for objective in self.objectives), strict=True))
        attributes, ids = self._attributes().items(), self._ids()
        add_row = table.rows.add
        for index in self.selection.rows:
            row = add_row()  # Setting its fields is a fifth quicker than passing them.
            row.label, row.row_number = labels[index], numbers[index]
            row.objectives.extend(values[index])
            if ids:
                row.id = ids[index]
            if index in pictures:
                row.picture.CopyFrom(pictures[index])
            cells = row.attributes
            for heading, texts in attributes:
                cells[heading] = texts[index]

    def _every_value(self, name: str) -> Sequence[float]:
        """Those of filtered rows too, which are not read for a column with text in one of them."""
        try:
            return self.selection.columns.numbers_despite_text(self._places[name]).values
        except TableError:
            return self._numbers[name].values

    def _ids(self) -> Sequence[str]:
        if not (name := self._options.id):
            return ()
        columns, first_rows = self.selection.columns, dict[str, int]()
        ids, numbers = columns.texts(columns.header.column(name)), columns.body.row_numbers
        for index in self.selection.rows:
            if ids[index] and (first := first_rows.setdefault(ids[index], index)) != index:
                rows = f"rows {numbers[first]} and {numbers[index]}"
                raise TableError(
                    f"{rows} have the same {quoted(name)}, {quoted(ids[index])}; ids must differ"
                )
        return ids

    def _objective(self, name: str) -> objectives.ObjectiveColumn:
        columns, rows = self.selection.columns, self.selection.rows
        if name in self._numbers:
            return objectives.measured(columns, name, self._numbers[name], self._options)
        return objectives.graded(columns, self._places[name], name, rows, self._options)

    def _attributes(self) -> dict[str, Sequence[str]]:
        """The other columns, and the objectives whose cells say more than their numbers."""
        columns, keep = self.selection.columns, self._options.keep
        hidden = [*self._options.hide, *filter(None, [self._options.picture])]
        used = {*self._label, *self._places.values(), *map(columns.header.column, hidden)}
        kept = range(len(columns.names)) if keep is None else map(columns.header.column, keep)
        attributes: dict[str, Sequence[str]] = {
            columns.names[i]: columns.texts(i)
            for i in kept
            if i not in used and (columns.header.heading(i) or any(columns.texts(i)))
            if not next(filter(None, columns.texts(i)), "").startswith("data:image/")
        }
        for name, numbers in self._numbers.items():
            if numbers.has_words and keep is None:
                attributes[f"{name}, as written"] = columns.texts(self._places[name])
        return attributes


def exclusions(selection: Selection) -> list[pb.Exclusion]:
    return [
        pb.Exclusion(
            kind=kind,
            reason=reason,
            count=len(numbers),
            first_rows=(
                pb.ExcludedRow(row_number=number, label=shortened(selection.label_of(number)))
                for number in sorted(numbers)[:EXCLUDED_ROWS_LISTED]
            ),
        )
        for (kind, reason), numbers in selection.left_out.items()
        if numbers
    ]
