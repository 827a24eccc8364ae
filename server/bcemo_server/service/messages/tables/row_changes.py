"""Says what UpdateRows has done."""

from collections import Counter
from collections.abc import Iterator, Sequence

from bcemo.v1 import table_service_pb2 as pb
from bcemo_formats.criteria import GAP
from bcemo_formats.names import shortened
from bcemo_server.engine.results.standings import Standings
from bcemo_server.engine.state import RunState
from bcemo_server.problems.captions import Caption, captions
from bcemo_server.problems.problem import Problem
from bcemo_server.problems.schema import Objective, ProblemSchema
from bcemo_server.problems.tables.editing import Change, Row

_MOST_LISTED = 1000  # Of each kind of change.
_MOST_DIFFERENCES = 3  # In one row's description.


def changes_message(changes: Sequence[Change], schema: ProblemSchema) -> pb.UpdateRowsResponse:
    response, counts, skipped = pb.UpdateRowsResponse(), Counter[str](), set(schema.skipped_rows)
    for kind, row, old in changes:
        counts[kind] += 1
        if counts[kind] <= _MOST_LISTED:
            response.changes.add(
                kind=pb.RowChangeKind.Value(f"ROW_CHANGE_KIND_{kind.upper()}"),
                id=row.caption.id,
                label=shortened(row.caption.label),
                row_number=row.caption.row_number,
                description=_description(old, row, schema.objectives) if old else "",
                left_out=kind != "removed" and row.caption.row_number in skipped,
            )
    response.added_count, response.removed_count = counts["added"], counts["removed"]
    response.corrected_count = counts["corrected"]
    return response


def leader(state: RunState, standings: Standings, problem: Problem) -> Caption | None:
    if not state.population.feasible_count:
        return None
    designs = standings.leader().variables
    return captions(designs, problem.packed_captions(designs))[0]


def explanation(
    response: pb.UpdateRowsResponse, best: Caption | None, before: RunState, after: RunState
) -> str:
    counts = response.added_count, response.corrected_count, response.removed_count
    if not any(counts):
        return "No row has changed."
    kinds = zip(counts, ("added", "corrected", "removed"), strict=True)
    done = ", ".join(f"{count:,} row{'s' * (count > 1)} {kind}" for count, kind in kinds if count)
    return " ".join((f"{done}.", *_consequences(response, best, before, after)))


def _consequences(
    response: pb.UpdateRowsResponse, best: Caption | None, before: RunState, after: RunState
) -> Iterator[str]:
    if any(change.left_out for change in response.changes):
        yield "A row that lacks a value is left out until it has one."
    if best is None:
        yield "No row meets the limits."
    else:
        name = shortened(best.label) or f"row {best.row_number}"
        yield f"The best is {'now' if response.recommendation_changed else 'still'} {name}."
    if response.lapsed_preference_ids:
        yield "What you preferred outright no longer decides, since those rows have changed."
    old_query, query = before.sole_participant.query, after.sole_participant.query
    if before.progress.is_finished and query:
        yield "The change leaves some doubt, so the run has a new question."
    elif old_query and old_query is not query:
        yield f"The open question has been {'replaced' if query else 'withdrawn'}."


def _description(old: Row, new: Row, objectives: Sequence[Objective]) -> str:
    differences = [
        f"{shortened(objective.name)} {_text(objective, was)} to {_text(objective, now)}"
        for objective, was, now in zip(objectives, old.values, new.values, strict=True)
        if was != now
    ]
    if old.caption.label != new.caption.label:
        differences.append(f'was called "{shortened(old.caption.label)}"')
    was, now = old.caption.attributes, new.caption.attributes
    differences += [
        shortened(name) for name in sorted({*was, *now}) if was.get(name) != now.get(name)
    ]
    differences += ["picture"] * (old.caption.picture_id != new.caption.picture_id)
    more = len(differences) - _MOST_DIFFERENCES
    return ", ".join(differences[:_MOST_DIFFERENCES]) + f" and {more} more" * (more > 0)


def _text(objective: Objective, value: float | None) -> str:
    if value is None:
        return GAP
    return shortened(objective.grades[int(value)]) if objective.grades else f"{value:.15g}"
