"""The answers, each with the options as they were shown."""

import math
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain

from bcemo.v1 import run_pb2
from bcemo_server.engine.people.log import Preference, retracted_ids
from bcemo_server.preferences.answers import Aspiration, Best, Comparisons, Observed, Ranking, Skip
from bcemo_server.service.messages import replies
from bcemo_server.service.report.blocks import Block, Blocks, Cell, Row, paragraph, row, wide_table
from bcemo_server.service.report.figures import ESTIMATE
from bcemo_server.service.report.phrases import listed
from bcemo_server.service.report.snapshot import Snapshot
from bcemo_server.service.wording.english import counted

# The latest answers are listed, up to this many figures. That is 100 pairs on six criteria.
_MOST_FIGURES = 1200
_MOST_RIVALS_NAMED = 3


def blocks(snapshot: Snapshot, named_as: Snapshot | None = None) -> Blocks:
    """Designs have the names that `named_as` gives them, if the rest of the report is of that."""
    given = [
        (entry, time)
        for _, entry, time in snapshot.log
        if isinstance(entry, Preference) and snapshot.may_see(entry)
    ]
    retracted = retracted_ids(snapshot.person.log)
    standing = [(entry, time) for entry, time in given if entry.id not in retracted]
    if not given and not snapshot.run.answer_count:
        return
    shown = _latest(standing, _MOST_FIGURES // len(snapshot.figures))
    yield paragraph(*_introduction(snapshot, len(given), len(standing), len(shown)))
    rows = [
        made
        for number, (preference, time) in enumerate(shown, len(standing) - len(shown) + 1)
        for made in _rows(snapshot, named_as or snapshot, number, preference, time)
    ]
    if rows:
        headings = [snapshot.noun.title(), "Answer", *snapshot.headings()]
        yield from wide_table("answers", headings, rows, repeated=2)
    if any(cell.text.startswith(ESTIMATE) for made in rows for cell in made.cells[2:]):
        note = f"Figures marked {ESTIMATE.strip()} were a model's estimates at the time."
        yield Block(note=f"{note} A predicted design had not been evaluated at all.")


def _latest(
    answers: Sequence[tuple[Preference, int]], most_rows: int
) -> Sequence[tuple[Preference, int]]:
    """At least one, however many solutions it shows."""
    for count, (preference, _) in enumerate(reversed(answers)):
        most_rows -= max(len(preference.solutions), 2)
        if most_rows < 0 and count:
            return answers[-count:]
    return answers


def _introduction(snapshot: Snapshot, given: int, standing: int, shown: int) -> Iterator[str]:
    if shown:
        whose = "This participant's" if snapshot.member_name else "The"
        yield f"{whose} result rests on these answers, in this order."
        yield "Figures are as they were then."
    if shown < standing:
        yield f"Only the latest {shown:,} of {standing:,} are here; the run's export has them all."
    if hidden := snapshot.run.answer_count - standing:
        yield f"Only the run's owner can see {counted(hidden, 'answer')} from an earlier decision."
    if given > standing:
        yield f"Not listed, and not counted: {counted(given - standing, 'answer')} taken back."


def _rows(
    snapshot: Snapshot, named_as: Snapshot, number: int, preference: Preference, time: int
) -> Iterator[Row]:
    yield Row(heading=" ".join(_heading(snapshot, number, preference, time)))
    answer = preference.answer
    if isinstance(answer, Aspiration):
        hoped = _cells(snapshot, preference, run_pb2.Solution(objectives=answer.raw_objectives))
        yield row("Hoped for", "These figures", *hoped, emphasized=True)
        return
    message = replies.preference_message(preference, False, time, snapshot.problem)
    solutions = message.solutions[:]
    if isinstance(answer, Observed):
        solutions = [run_pb2.Solution(objectives=values) for values in answer.raw_objectives]
    noun = snapshot.noun.title()
    names = [named_as.name(s, f"{noun} {number}.{i}") for i, s in enumerate(solutions, 1)]
    tiers = answer.tiers if isinstance(answer, Ranking) else ()
    for place in dict.fromkeys(chain(*tiers, range(len(solutions)))):  # The ranked ones come first.
        solution, name, verdict = solutions[place], names[place], _verdict(answer, place, names)
        cells = _cells(snapshot, preference, solution)
        is_first = verdict in ("Preferred", "Ranked 1")
        name += " (as it was then)" * (solution.id in message.changed_ids)
        yield row(name, verdict, *cells, emphasized=is_first, solution_id=solution.id)


def _cells(snapshot: Snapshot, preference: Preference, solution: run_pb2.Solution) -> list[Cell]:
    """An answer from an earlier run says nothing of an objective that was added since."""
    is_added = [bool(preference.origin) and math.isnan(x) for x in preference.front_bounds[0]]
    cells = zip(snapshot.cells(solution), is_added, strict=True)
    return [Cell(text="not shown") if added else cell for cell, added in cells]


def _heading(snapshot: Snapshot, number: int, preference: Preference, time: int) -> Iterator[str]:
    moment = datetime.fromtimestamp(time / 1e6, UTC)
    if preference.origin:
        yield f"Answer {number}, from an earlier decision."
    else:
        yield f"Answer {number}, on {moment.day} {moment:%B %Y}."
    if isinstance(preference.answer, Observed):
        yield "A choice made elsewhere."
    elif not preference.was_asked():
        yield "Stated without being asked."
    if preference.id in snapshot.person.statements.replaced_ids:
        yield "A later one has replaced it."
    if preference.id in snapshot.person.statements.lapsed_ids:
        yield "Its rows have been corrected since, so it is evidence but no longer binding."
    if snapshot.insight and preference.id in snapshot.insight.slips:
        yield "It conflicts with the other answers, and may have been a slip."


def _verdict(
    answer: Best | Ranking | Comparisons | Observed | Skip, place: int, names: Sequence[str]
) -> str:
    match answer:
        case Best(chosen) | Observed(_, chosen):
            return "Preferred" * (place == chosen)
        case Ranking(tiers):
            return next((f"Ranked {i}" for i, tier in enumerate(tiers, 1) if place in tier), "")
        case Comparisons(pairs):
            own = [pair for pair in pairs if pair.better == place]
            beaten, tied = ([names[p.worse] for p in own if p.tie is tie] for tie in (False, True))
            verdicts = {"Preferred to": beaten, "Tied with": tied}
            return ". ".join(
                f"{words} {listed(list(dict.fromkeys(others)), _MOST_RIVALS_NAMED)}"
                for words, others in verdicts.items()
                if others
            )
    return "Could not say"
