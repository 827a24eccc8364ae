"""A table, as HTML for a notebook and as a pandas DataFrame."""

import html
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from bcemo_client.printing import printable
from bcemo_formats.exports.columns import Column
from bcemo_formats.numbers import comparable
from bcemo_formats.requirements import WRITING_FRAMES

# A notebook saves what it shows, so it is shown only this much.
MOST_ROWS = 20
_MOST_COLUMNS = 40
_LONGEST_TEXT = 300
# Or Jupyter would typeset whatever stands between two dollar signs in a user's text.
_NO_MATHEMATICS = "tex2jax_ignore mathjax_ignore"


class Tabular:
    """Something that a notebook shows as a table."""

    def _table(self, is_shown: bool) -> "Table":
        """One that `is_shown` to a person has units in its headings, and may be cut short."""
        raise NotImplementedError

    def to_dataframe(self) -> Any:
        """A pandas DataFrame with one plain value in each cell, indexed by id."""
        return _data_frame(self._table(is_shown=False))

    def _repr_html_(self) -> str:
        return _markup(self._table(is_shown=True))


@dataclass(frozen=True)
class Table(Tabular):
    columns: Sequence[Column]
    title: str = ""
    notes: Sequence[str] = ()  # Sentences to go below it. Empty ones are passed over.
    row_count: int = 0  # If `columns` hold only the first rows.
    is_one_thing: bool = False  # Its one row is then shown as a column.
    grades: Mapping[str, Sequence[str]] = field(default_factory=dict)  # By heading, worst first.

    def _table(self, is_shown: bool) -> "Table":
        return self


def shares(values: Iterable[float | None], is_shown: bool) -> list[object]:
    """Values from 0 to 1, which a person is shown as percentages."""
    return [f"{value:.0%}" if is_shown and value is not None else value for value in values]


def _escaped(text: str) -> str:
    return html.escape(printable(text[:_LONGEST_TEXT]) + "…" * (len(text) > _LONGEST_TEXT))


def _data_frame(table: Table) -> Any:
    WRITING_FRAMES.check()
    import pandas as pd  # type: ignore[import-untyped]

    def series(column: Column) -> Any:
        if grades := table.grades.get(column.heading):
            return pd.Categorical(column.cells, grades, ordered=True)
        is_blank = all(cell is None for cell in column.cells)
        return pd.Series(column.typed_cells(), dtype=float if is_blank else None)

    return pd.DataFrame({one.heading: series(one) for one in table.columns}).set_index("id")


def _markup(table: Table) -> str:
    filled = [c for c in table.columns if any(cell not in (None, "") for cell in c.cells)]
    columns = filled[:_MOST_COLUMNS]
    headings = [f"<th>{_escaped(column.heading)}</th>" for column in columns]
    cells = [_cells(column.cells[:MOST_ROWS]) for column in columns]
    if table.is_one_thing:
        grid = _rows(zip(headings, (one for [one] in cells), strict=True))
    else:
        grid = f"<thead>{_rows([headings])}</thead><tbody>{_rows(zip(*cells, strict=True))}</tbody>"
    row_count = table.row_count or len(table.columns[0].cells)
    unshown = {"row": row_count - MOST_ROWS, "column": len(filled) - _MOST_COLUMNS}
    more = " and ".join(f"{n:,} more {what}{'s' * (n > 1)}" for what, n in unshown.items() if n > 0)
    notes = [more and f"to_dataframe() has {more}.", "" if row_count else "There are none."]
    below = "".join(f"<p>{_escaped(note)}</p>" for note in (*notes, *table.notes) if note)
    above = f"<p><strong>{_escaped(table.title)}</strong></p>" * bool(table.title)
    return (
        f'<div class="{_NO_MATHEMATICS}">{above}<div style="overflow-x: auto">'
        f'<table class="dataframe">{grid}</table></div>{below}</div>'
    )


def _rows(rows: Iterable[Iterable[str]]) -> str:
    return "".join(f"<tr>{''.join(row)}</tr>" for row in rows)


def _cells(cells: Sequence[object]) -> list[str]:
    numbers = [cell for cell in cells if isinstance(cell, float) and math.isfinite(cell)]
    figures = dict(zip(numbers, comparable(numbers) if numbers else (), strict=True))
    texts = (figures.get(cell, "") if isinstance(cell, float) else _text(cell) for cell in cells)
    return [f"<td>{_escaped(text)}</td>" for text in texts]


def _text(cell: object) -> str:
    if isinstance(cell, datetime):
        return f"{cell.astimezone():%Y-%m-%d %H:%M}"
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return "" if cell is None else str(cell)
