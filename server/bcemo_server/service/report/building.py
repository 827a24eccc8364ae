"""Puts the report together. To add a section, write its module and list it here."""

from datetime import UTC, datetime

from bcemo.v1.report_pb2 import Report, ReportSection
from bcemo_server.service.report import phrases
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
from bcemo_server.service.report.snapshot import Snapshot

_LONGEST_TITLE = 200


def build_report(snapshot: Snapshot) -> Report:
    first, record = snapshot.choice, snapshot.record
    compared = [compare(snapshot, first, rival) for rival in snapshot.runners_up] if first else []
    sections = (
        ("choice", choice.title(snapshot), choice.blocks(snapshot, compared)),
        ("method", "How it was decided", method.blocks(snapshot)),
        ("ranking", ranking.title(snapshot), ranking.blocks(snapshot)),
        ("designs", "The designs in detail", designs.blocks(snapshot)),
        ("reasons", reasons.title(snapshot), reasons.blocks(snapshot, compared)),
        ("changes", "What would change the result", changes.blocks(snapshot, compared)),
        ("priorities", "What mattered", priorities.blocks(snapshot)),
        ("exclusions", "What was ruled out", exclusions.blocks(snapshot)),
        ("answers", "The answers given", answers.blocks(snapshot)),
    )
    written = (ReportSection(id=name, title=title, blocks=b) for name, title, b in sections)
    time = datetime.fromtimestamp(record.update_time / 1e6, UTC)
    return Report(
        title=phrases.clipped(record.display_name, _LONGEST_TITLE) or "Decision report",
        subtitle=f"The decision as it stood on {time.day} {time:%B %Y, at %H:%M} UTC."
        f" From bcemo run {record.id}.",
        revision=snapshot.run.revision,
        sections=(section for section in written if section.blocks),
    )
