"""A table's rows, and the changes to them."""

from collections import Counter
from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console

from bcemo_client.cli.render.arrays import title
from bcemo_client.cli.render.display import text
from bcemo_client.models.results.rows import Row, RowsUpdate
from bcemo_client.models.run_info import RunInfo
from bcemo_client.printing import printable
from bcemo_formats.criteria import GAP
from bcemo_formats.names import shortened

_MOST_CHANGES = 10  # How many of each kind are named.


def rows_table(rows: Sequence[Row], run: RunInfo) -> str:
    """A line for each row. Rich would take a minute to lay out 50,000."""
    lines = [["Row", "Id", "Label", *(title(o.name, o.unit) for o in run.objectives)]]
    lines += [
        [str(r.row_number), r.id, shortened(r.label), *map(_cell, r.objectives.values())]
        for r in rows
    ]
    lines = [[printable(" ".join(cell.split())) for cell in line] for line in lines]
    columns = (
        _aligned(cells, place in (1, 2)) for place, cells in enumerate(zip(*lines, strict=True))
    )
    return "\n".join(map("  ".join, zip(*columns, strict=True)))


def show_changes(update: RowsUpdate, out: Console) -> None:
    counts = update.added_count, update.corrected_count, update.removed_count
    totals, shown = (
        dict(zip(("added", "corrected", "removed"), counts, strict=True)),
        Counter[str](),
    )
    for change in sorted(update.changes, key=lambda change: change.kind):
        shown[change.kind] += 1
        if shown[change.kind] <= _MOST_CHANGES:
            name = (
                f"{change.label} (row {change.row_number})"
                if change.label
                else f"row {change.row_number}"
            )
            notes = ", ".join(filter(None, (change.description, "lacks a value" * change.left_out)))
            out.print(text(f"  {change.kind:9}  {name}{': ' * bool(notes)}{notes}"))
        elif shown[change.kind] == _MOST_CHANGES + 1:
            out.print(f"  {change.kind:9}  and {totals[change.kind] - _MOST_CHANGES:,} more")


def _cell(value: float | str | None) -> str:
    return GAP if value is None else value if isinstance(value, str) else f"{value:.15g}"


def _aligned(cells: Sequence[str], is_text: bool) -> list[str]:
    width = max(map(cell_len, cells))
    pads = (" " * (width - cell_len(cell)) for cell in cells)
    return [cell + pad if is_text else pad + cell for cell, pad in zip(cells, pads, strict=True)]
