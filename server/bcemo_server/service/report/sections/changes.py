"""What would have to change for a runner-up to overtake the choice."""

import math
from collections.abc import Iterator, Sequence

from bcemo_server.engine.explanations.break_even import BreakEven
from bcemo_server.engine.explanations.contributions import turning_factor
from bcemo_server.service.report.blocks import Block, Blocks, Cell, Row, paragraph, row, table
from bcemo_server.service.report.comparing import Comparison
from bcemo_server.service.report.snapshot import Snapshot

_LARGEST_FACTOR = 10  # Nobody misjudges their priorities by more.
_UNMATCHED = " *"
_HEADINGS = "Criterion", "It has", "It would need", "Or the criterion would have to"


def blocks(snapshot: Snapshot, compared: Sequence[Comparison]) -> Blocks:
    if not (snapshot.model and snapshot.choice and compared):
        return
    own = snapshot.name(snapshot.choice.message)
    if snapshot.standings.is_overruled():
        yield paragraph(
            f"{own} is first because of what the decision maker stated outright. The result would",
            "change if they withdrew or contradicted that statement.",
        )
        return
    break_even = BreakEven(
        snapshot.state, snapshot.model, snapshot.criteria, snapshot.choice.solution
    )
    yield paragraph(
        f"Any one of these changes would be enough for that runner-up to overtake {own}, with",
        "everything else as it is. It would need a better figure, or else a criterion would have",
        "to matter more or less than the answers suggest. The smaller the change, the closer",
        "the decision.",
    )
    rows = [made for comparison in compared for made in _rows(snapshot, comparison, break_even)]
    if not any(made.cells for made in rows):
        yield from (paragraph(made.heading) for made in rows)
        return
    yield table("changes", _HEADINGS, rows)
    notes = ["A dash, or a criterion that is not listed, means that no plausible change would do."]
    if any(made.cells and made.cells[2].text.endswith(_UNMATCHED) for made in rows):
        notes.append(f"* No {snapshot.noun} in the comparison has so good a figure.")
    yield Block(note=" ".join(notes))


def _rows(snapshot: Snapshot, comparison: Comparison, break_even: BreakEven) -> Iterator[Row]:
    name = snapshot.name(comparison.rival.message)
    if comparison.is_held_back:
        yield Row(heading=f"{name} stays behind for as long as a stated preference stands.")
        return
    objectives = range(len(snapshot.figures))
    rows = list(filter(None, (_row(snapshot, comparison, break_even, i) for i in objectives)))
    if rows:
        yield Row(heading=f"For {name} to overtake it")
        yield from rows
    else:
        yield Row(heading=f"{name} would need to improve on more than one criterion.")


def _row(
    snapshot: Snapshot, comparison: Comparison, break_even: BreakEven, objective: int
) -> Row | None:
    figures, rival = snapshot.figures[objective], comparison.rival
    needed, factor = (
        break_even.figure(rival.solution, objective),
        _factor(snapshot, comparison, objective),
    )
    if needed is None and factor is None:
        return None
    figure = Cell(text="\N{EN DASH}")
    if needed is not None:
        mark = _UNMATCHED * break_even.is_unmatched(objective, needed)
        figure = Cell(text=figures.text(needed) + mark, number=needed)
    return row(
        figures.heading,
        snapshot.cells(rival.message)[objective],
        figure,
        Cell(text=_in_words(factor), number=factor),
        solution_id=rival.message.id,
    )


def _factor(snapshot: Snapshot, comparison: Comparison, objective: int) -> float | None:
    """Rounded away from 1, so that it is enough."""
    if comparison.points is None or not comparison.advantages(of_rival=True):
        return None
    if comparison.rival.message.front and snapshot.model and not snapshot.model.respects_dominance:
        return None  # Such a ranking goes by front, whatever the priorities.
    factor = turning_factor(comparison.points, objective)
    if factor is None or factor >= _LARGEST_FACTOR:
        return None
    if factor < 1:
        return max(math.ceil(factor * 100) - 1, 0) / 100
    steps = 100 if factor < 2 else 10
    return (math.floor(factor * steps) + 1) / steps


def _in_words(factor: float | None) -> str:
    if factor is None:
        return "\N{EN DASH}"
    if factor >= 2:
        return f"matter {factor:g} times as much"
    return f"matter {abs(factor - 1):.0%} {'more' if factor > 1 else 'less'}"
