"""What matters to whom, and where the members really disagree."""

from bcemo_server.service.report.blocks import Block, Blocks, Cell, paragraph, row, wide_table
from bcemo_server.service.report.phrases import person
from bcemo_server.service.report.snapshot import People, Snapshot


def blocks(snapshot: Snapshot, people: People) -> Blocks:
    found = people.overview
    rows = [
        row(
            person(one.participant.display_name),
            *(Cell(text=f"{share:.0%}", number=share) for share in one.importances),
        )
        for one in found.participants
        if len(one.importances) > 1
    ]
    if not rows:
        return
    if found.wording.agreement:
        yield paragraph(found.wording.agreement, *(one.wording for one in found.disagreements))
    yield paragraph(
        "Each participant's figures add up to 100%. A criterion's part is its share of what they",
        "would lose if each criterion in turn went from its best figure to its worst.",
    )
    headings = ["Participant", *(figures.name for figures in snapshot.figures)]
    yield from wide_table("priorities", headings, rows, repeated=1)
    yield Block(
        note="These are estimates from a few answers each. A difference is called a disagreement"
        " only if it is larger than the doubt about them can explain."
    )
