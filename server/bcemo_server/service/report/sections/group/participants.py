"""Who took part, how far each got, and how much each counts."""

from bcemo.v1.group_service_pb2 import ParticipantOverview
from bcemo_formats.numbers import single
from bcemo_server.service.report.blocks import Block, Blocks, Cell, Row, paragraph, row, table
from bcemo_server.service.report.phrases import listed, person
from bcemo_server.service.report.snapshot import People


def blocks(people: People) -> Blocks:
    found = people.overview
    yield paragraph(found.wording.turnout, _extent(people))
    if not found.participants:
        return
    is_weighted = any(one.participant.weight != 1 for one in found.participants)
    rows = (_row(people, one, is_weighted) for one in found.participants)
    yield table("participants", ["Participant", "Weight", "Say", "How far they got"], rows)
    if people.shares:
        yield Block(
            note="A participant's say is their share of the group's average. It follows their"
            " weight, which is 1 unless the run's owner has changed it, and shrinks if their"
            " answers look more like guesses than like any one taste. “Settled” means that more"
            " answers of theirs would change little."
        )
    group = found.run.group
    if not people.is_complete and (count := group.participant_count - group.answered_count):
        more = count - len(people.missing)
        names = [*map(person, people.missing), *[f"{more:,} more"] * (more > 0)]
        yield paragraph(f"Missing: {listed(names, len(names))}.")


def _extent(people: People) -> str:
    if people.is_complete:
        return ""
    count = len(people.overview.participants)
    which = f"the {count} who lose most by the choice" if people.losses else f"the first {count}"
    return f"This report lists {which}; the run's page has everyone."


def _row(people: People, one: ParticipantOverview, is_weighted: bool) -> Row:
    weight, share = one.participant.weight, people.shares.get(one.participant.id, 0)
    digits = 0 if people.is_complete else 2
    return row(
        person(one.participant.display_name),
        Cell(text=single(weight) * is_weighted, number=weight),
        Cell(text=f"{share:.{digits}%}" * bool(people.shares), number=share),
        one.wording.status,
    )
