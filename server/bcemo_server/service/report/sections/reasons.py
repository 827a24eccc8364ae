"""The choice against each runner-up, criterion by criterion."""

from collections.abc import Iterator, Sequence

import numpy as np

from bcemo_server.service.report.blocks import Block, Blocks, Cell, Row, paragraph, row, table
from bcemo_server.service.report.comparing import Comparison, rounded_to_sum
from bcemo_server.service.report.phrases import listed, percent
from bcemo_server.service.report.snapshot import Snapshot


def title(snapshot: Snapshot) -> str:
    return "Why it beat the runners-up" if snapshot.model else "How it compares"


def blocks(snapshot: Snapshot, compared: Sequence[Comparison]) -> Blocks:
    scored = [np.append(c.points, c.unexplained) for c in compared if c.points is not None]
    if scored:
        yield paragraph(
            "Each table splits the gap between two scores among the criteria. Points with a plus",
            f"count for {snapshot.name(compared[0].choice.message)}, points with a minus count for",
            "the runner-up, and together they add up to the gap. The same difference can earn",
            "more points in one table than in another, since its worth depends on the other",
            "figures.",
        )
    longest = float(np.abs(scored).max(initial=0)) or 1  # All bars are on one scale.
    for comparison in compared:
        names = [snapshot.name(o.message) for o in (comparison.choice, comparison.rival)]
        yield Block(heading=f"Against {names[1]}")
        yield from snapshot.picture(comparison.rival)
        yield paragraph(*_verdict(snapshot, comparison, *names))
        if not comparison.is_twin:
            rows = _rows(snapshot, comparison, longest)
            yield table("comparison", ["Criterion", *names, "Points"], rows)
        if _has_odd_sign(comparison):
            odd = "Where a better figure loses points, the answers seemed to favour the worse one."
            yield Block(note=f"{odd} That is more likely a lack of answers than a real taste.")


def _verdict(snapshot: Snapshot, comparison: Comparison, own: str, rival: str) -> Iterator[str]:
    gains, losses = (
        listed([snapshot.figures[i].name for i in comparison.advantages(side)])
        for side in (False, True)
    )
    if comparison.is_twin:
        yield "They are equally good on every criterion, so something else must decide."
    elif gains and losses:
        yield f"{own} is better on {gains}. {rival} is better on {losses}."
    else:
        better = own if gains else rival
        yield f"{better} is better on {gains or losses}, and no worse on anything."
    for name, option in ((own, comparison.choice), (rival, comparison.rival)):
        if gaps := [
            snapshot.figures[i].name for i in np.flatnonzero(np.isnan(option.message.objectives))
        ]:
            yield f"That counts the unknown {listed(gaps)} of {name} as the worst on record."
    if comparison.is_held_back:
        yield f"The decision maker has stated a preference that puts {own} ahead of it."
    if comparison.chance is not None and not snapshot.standings.is_overruled():
        chance = percent(comparison.chance)
        yield f"The chance that {snapshot.decider} would in fact prefer {rival} is {chance}."


def _rows(snapshot: Snapshot, comparison: Comparison, longest: float) -> Iterator[Row]:
    choice, rival = comparison.choice, comparison.rival
    *points, rest = _point_cells(comparison, longest) or [Cell()] * (len(snapshot.figures) + 1)
    pairs = zip(snapshot.cells(choice.message), snapshot.cells(rival.message), strict=True)
    for figures, pair, cell in zip(snapshot.figures, pairs, points, strict=True):
        yield row(figures.heading, *pair, cell, solution_id=rival.message.id)
    if comparison.unexplained:
        is_stated = snapshot.state.statements.wish or snapshot.state.statements.precedence
        why = "A stated preference" if is_stated else "Scores end at 0 and 100"
        yield row(why, "", "", rest, solution_id=rival.message.id)
    if comparison.points is not None:
        scores = [Cell(text=o.score_text, number=o.score) for o in (choice, rival)]
        lead = Cell(text=_signed(comparison.lead), number=scores[0].number - scores[1].number)
        yield row("Score", *scores, lead, emphasized=True, solution_id=rival.message.id)


def _point_cells(comparison: Comparison, longest: float) -> list[Cell]:
    """One for each objective, and then one for what they leave unexplained."""
    if comparison.points is None:
        return []
    exact = np.append(comparison.points, comparison.unexplained)
    return [
        Cell(text=_signed(shown), number=points, bar=points / longest)
        for points, shown in zip(exact, rounded_to_sum(exact, comparison.lead), strict=True)
    ]


def _signed(points: float) -> str:
    return f"{points:+.1f}" if points else "0.0"


def _has_odd_sign(comparison: Comparison) -> bool:
    """Only svm_rank can learn a value that falls as an objective improves."""
    if (points := comparison.points) is None:
        return False
    rounded, (gains, losses) = points.round(1), map(comparison.advantages, (False, True))
    return bool((rounded[gains] < 0).any() or (rounded[losses] > 0).any())
