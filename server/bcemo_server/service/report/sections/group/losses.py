"""What the group's choice costs each member, and what the other rule would choose."""

from itertools import pairwise

import numpy as np

from bcemo.v1 import group_service_pb2 as pb
from bcemo_server.service.report.blocks import (
    Block,
    Blocks,
    Cell,
    Row,
    paragraph,
    row,
    table,
    wide_table,
)
from bcemo_server.service.report.phrases import person
from bcemo_server.service.report.snapshot import People, Snapshot
from bcemo_server.service.wording.groups import RULES

_BANDS = 0, 5, 10, 20, 40, 100  # Of loss, in points.
_OTHER_DESIGN = "Another design"


def scale(snapshot: Snapshot) -> str:
    return (
        f"A loss is on that person's own scale: 0 for the {snapshot.noun} that they would like"
        " best, and 100 for the one that they would like least, among those worth considering"
        " within the limits. It allows for the doubt about their taste, so it may be"
        " above 0 even for their likeliest favourite."
    )


def blocks(snapshot: Snapshot, people: People) -> Blocks:
    found = people.overview
    if not found.HasField("choice"):
        return
    yield paragraph(found.wording.choice, scale(snapshot))
    if not people.is_complete:
        yield _bands(people)
    counted = [one for one in found.participants if one.HasField("loss")]
    other = snapshot.name(found.other_choice.solution, _OTHER_DESIGN)
    headings = ["Participant", "Loss", "Likely range", "Own favourite", f"Loss with {other}"]
    yield table("losses", headings, (_loss_row(snapshot, one, _differs(found)) for one in counted))
    if any(one.HasField("loss_range") for one in counted):
        yield Block(note="The true loss lies within its likely range about nine times in ten.")
    yield Block(heading="Their own favourites")
    headings = ["Participant", snapshot.noun.title(), *snapshot.headings()]
    yield from wide_table("favourites", headings, _favourites(snapshot, found), repeated=1)


def rule_blocks(snapshot: Snapshot, people: People) -> Blocks:
    found = people.overview
    if not found.HasField("choice") or len(people.shares) < 2:
        return
    yield paragraph(
        "The average rule takes what costs the participants least on average, even if it costs one",
        "of them much. The fairest rule takes what costs least to whoever loses most. This",
        f"decision follows the {RULES[found.choice.rule]} rule.",
        found.wording.other_rule,
    )
    if _differs(found):
        headings = ["Rule", "Chooses", "Average loss", "Largest loss", "Whose"]
        rows = (
            _rule_row(snapshot, c, c is found.choice) for c in (found.choice, found.other_choice)
        )
        yield from wide_table("rules", [*headings, *snapshot.headings()], rows, repeated=1)


def _differs(found: pb.GetGroupOverviewResponse) -> bool:
    return found.other_choice.solution.id != found.choice.solution.id


def _points(loss: float, has_bar: bool = False) -> Cell:
    return Cell(text=f"{100 * loss:.0f}", number=100 * loss, bar=loss if has_bar else None)


def _bands(people: People) -> Block:
    counts, _ = np.histogram(100 * np.array([*people.losses.values()]), _BANDS)
    rows = (
        row(f"{low} to {high}", Cell(text=f"{count:,}", number=count, bar=count / counts.max()))
        for (low, high), count in zip(pairwise(_BANDS), counts.tolist(), strict=True)
    )
    return table("loss_bands", ["Loss", "Participants"], rows)


def _loss_row(snapshot: Snapshot, one: pb.ParticipantOverview, has_other: bool) -> Row:
    ends = (f"{100 * end:.0f}" for end in (one.loss_range.low, one.loss_range.high))
    likely = " to ".join(dict.fromkeys(ends))
    return row(
        person(one.participant.display_name),
        _points(one.loss, has_bar=True),
        likely * one.HasField("loss_range"),
        _favourite(snapshot, one) * snapshot.is_table,
        _points(one.other_loss) if has_other else "",
    )


def _favourite(snapshot: Snapshot, one: pb.ParticipantOverview) -> str:
    if not one.HasField("favourite"):
        return "None within their limits"
    note = " (breaks another's limit)" * (not one.favourite.feasible)
    return snapshot.name(one.favourite, _OTHER_DESIGN) + note


def _favourites(snapshot: Snapshot, found: pb.GetGroupOverviewResponse) -> list[Row]:
    """Below the group's choice, to compare with."""
    choice = found.choice.solution
    name, cells = snapshot.name(choice), snapshot.cells(choice)
    return [row("The group", name, *cells, emphasized=True, solution_id=choice.id)] + [
        row(
            person(one.participant.display_name),
            _favourite(snapshot, one),
            *snapshot.cells(one.favourite),
            solution_id=one.favourite.id,
        )
        for one in found.participants
        if one.HasField("favourite")
    ]


def _rule_row(snapshot: Snapshot, choice: pb.GroupChoice, is_followed: bool) -> Row:
    return row(
        RULES[choice.rule].title(),
        snapshot.name(choice.solution, _OTHER_DESIGN),
        _points(choice.average_loss),
        _points(choice.worst_loss),
        person(choice.worst_off.display_name),
        *snapshot.cells(choice.solution),
        emphasized=is_followed,
        solution_id=choice.solution.id,
    )
