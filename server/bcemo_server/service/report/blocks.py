"""Short ways to make the parts of a report."""

from collections.abc import Iterable, Iterator, Sequence

from bcemo.v1.report_pb2 import ReportBlock as Block
from bcemo.v1.report_pb2 import ReportCell as Cell
from bcemo.v1.report_pb2 import ReportRow as Row
from bcemo.v1.report_pb2 import ReportTable

__all__ = ["Block", "Blocks", "Cell", "Row", "paragraph", "row", "table", "wide_table"]

Blocks = Iterator[Block]

_MOST_COLUMNS = 9  # As many as fit across a printed page.


def paragraph(*sentences: str) -> Block:
    return Block(paragraph=" ".join(filter(None, sentences)))


def row(*cells: Cell | str, emphasized: bool = False, solution_id: str = "") -> Row:
    made = (Cell(text=cell) if isinstance(cell, str) else cell for cell in cells)
    return Row(cells=made, emphasized=emphasized, solution_id=solution_id)


def table(name: str, headings: Sequence[str], rows: Iterable[Row]) -> Block:
    """A column that is blank in every row is left out."""
    rows = list(rows)
    kept = [i for i in range(len(headings)) if any(r.cells and r.cells[i].text for r in rows)]
    return _of_columns(name, headings, rows, kept)


def wide_table(name: str, headings: Sequence[str], rows: Iterable[Row], repeated: int) -> Blocks:
    """As several tables if it is too wide for a page. Each has the first `repeated` columns."""
    whole = table(name, headings, rows).table
    rest = range(repeated, len(whole.headings))
    count = max(-(-len(rest) // (_MOST_COLUMNS - repeated)), 1)
    for part in range(count):
        own = rest[len(rest) * part // count : len(rest) * (part + 1) // count]
        yield _of_columns(name, whole.headings, whole.rows, [*range(repeated), *own])


def _of_columns(
    name: str, headings: Sequence[str], rows: Iterable[Row], columns: Sequence[int]
) -> Block:
    made = ReportTable(id=name, headings=(headings[i] for i in columns))
    for old in rows:
        cells = [old.cells[i] for i in columns] if old.cells else []
        made.rows.add(
            cells=cells, heading=old.heading, emphasized=old.emphasized, solution_id=old.solution_id
        )
    return Block(table=made)
