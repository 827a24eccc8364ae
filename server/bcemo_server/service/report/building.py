"""Puts the report together. To add a section, write its module and list it here."""

from collections.abc import Iterable, Sequence
from datetime import UTC

from bcemo.v1.report_pb2 import Report, ReportSection
from bcemo_server.engine.groups.outcomes import Loss
from bcemo_server.service.report import phrases
from bcemo_server.service.report.blocks import Blocks
from bcemo_server.service.report.comparing import compare
from bcemo_server.service.report.sections import (
    answers,
    changes,
    choice,
    designs,
    exclusions,
    method,
    priorities,
    ranking,
    reasons,
)
from bcemo_server.service.report.sections.group import differences, losses, own_result, participants
from bcemo_server.service.report.snapshot import Snapshot

Section = tuple[str, str, Blocks]  # Its id, its title and its content, without which it is dropped.

_LONGEST_TITLE = 200


def build_report(snapshot: Snapshot) -> Report:
    """Of one person's result."""
    given = "answers", "The answers given", answers.blocks(snapshot)
    return _report(snapshot, [*_sections(snapshot), given])


def group_report(snapshot: Snapshot) -> Report:
    """For a group's owner."""
    people = snapshot.people
    assert people is not None
    about_people = (
        ("participants", "Who took part", participants.blocks(people)),
        ("losses", "What the choice costs each of them", losses.blocks(snapshot, people)),
        ("rules", "Would the other rule choose differently?", losses.rule_blocks(snapshot, people)),
        ("differences", "What matters to whom", differences.blocks(snapshot, people)),
    )
    return _report(snapshot, _sections(snapshot, about_people))


def members_report(group: Snapshot, own: Snapshot, loss: Loss | None) -> Report:
    """For a member who may see the group's result."""
    name = own.member_name
    result = "own_result", f"The result for {name}", own_result.blocks(group, own, loss)
    sections = [section for section in _sections(group, [result]) if section[0] != "priorities"]
    sections += (
        ("priorities", f"What mattered to {name}", priorities.blocks(own)),
        ("answers", f"The answers of {name}", answers.blocks(own, named_as=group)),
    )
    return _report(group, sections)


def _sections(snapshot: Snapshot, about_people: Sequence[Section] = ()) -> list[Section]:
    first = snapshot.choice
    compared = [compare(snapshot, first, rival) for rival in snapshot.runners_up] if first else []
    return [
        ("choice", choice.title(snapshot), choice.blocks(snapshot, compared)),
        ("method", "How it was decided", method.blocks(snapshot)),
        *about_people,
        ("ranking", ranking.title(snapshot), ranking.blocks(snapshot)),
        ("designs", "The designs in detail", designs.blocks(snapshot)),
        ("reasons", reasons.title(snapshot), reasons.blocks(snapshot, compared)),
        ("changes", "What would change the result", changes.blocks(snapshot, compared)),
        ("priorities", priorities.title(snapshot), priorities.blocks(snapshot)),
        ("exclusions", "What was ruled out", exclusions.blocks(snapshot)),
    ]


def _report(snapshot: Snapshot, sections: Iterable[Section]) -> Report:
    written = (ReportSection(id=name, title=title, blocks=b) for name, title, b in sections)
    record, time = snapshot.record, snapshot.run.update_time.ToDatetime(UTC)
    return Report(
        title=phrases.clipped(record.display_name, _LONGEST_TITLE) or "Decision report",
        subtitle=f"The decision as it stood on {time.day} {time:%B %Y, at %H:%M} UTC."
        f" From bcemo run {record.id}.",
        revision=snapshot.run.revision,
        sections=(section for section in written if section.blocks),
    )
