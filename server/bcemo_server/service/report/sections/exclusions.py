"""What never had a chance, and why: rows left out, limits, requirements and failures."""

import numpy as np

from bcemo.v1.group_service_pb2 import StatedLimit
from bcemo_server.arrays import Indices
from bcemo_server.problems.schema import Exclusion
from bcemo_server.service.report import caveats
from bcemo_server.service.report.blocks import (
    Blocks,
    Cell,
    Row,
    paragraph,
    row,
    table,
    wide_table,
)
from bcemo_server.service.report.phrases import clipped, listed, person
from bcemo_server.service.report.snapshot import Option, Snapshot
from bcemo_server.service.wording.english import counted

_LISTED_ROWS, _LISTED_DESIGNS = 15, 3
_VALUED = 2000  # Of the rows that miss the limits by least, which bounds the time.
_LONGEST_REASON = 300


def blocks(snapshot: Snapshot) -> Blocks:
    if exclusions := snapshot.schema.exclusions:
        count = sum(exclusion.count for exclusion in exclusions)
        yield paragraph(f"Before any comparison, {counted(count, 'row')} of the table dropped out.")
        yield table(
            "left_out", ["Why a row was left out", "Rows", "Which"], map(_left_out, exclusions)
        )
    yield from _groups_limits(snapshot) if snapshot.is_group else _limits(snapshot)
    if snapshot.people or not snapshot.is_group:  # It would show a member the others' limits.
        yield from _missing_them(snapshot)
    if snapshot.choice and (constraints := snapshot.schema.constraints):
        names = dict.fromkeys(clipped(c.name.partition("[")[0] or c.name) for c in constraints)
        yield paragraph(f"A design counted only if it met the requirements: {listed([*names])}.")
    if count := snapshot.run.failure_count:
        latest = clipped(snapshot.run.latest_failure, _LONGEST_REASON)
        failed = f"{counted(count, 'evaluation')} gave no usable result."
        yield paragraph(failed, f"The latest reason: {latest}" * bool(latest))
    if snapshot.schema.keeps_gaps:
        kept = "Options with an unknown figure were kept. Each gap counts as the worst"
        yield paragraph(
            f"{kept} on record, so such an option may be better than its rank suggests."
        )


def _left_out(exclusion: Exclusion) -> Row:
    names = [
        f"{clipped(label)} (row {n})" if label else f"row {n}" for n, label in exclusion.first_rows
    ]
    shown = names[: _LISTED_ROWS // 2]
    more = exclusion.count - len(shown)
    return row(
        f"It {clipped(exclusion.reason, _LONGEST_REASON)}",
        Cell(text=f"{exclusion.count:,}", number=exclusion.count),
        listed(shown + [f"{more:,} more"] * bool(more and shown), _LISTED_ROWS),
    )


def _limits(snapshot: Snapshot) -> Blocks:
    if not (limits := snapshot.state.settings.limits):
        return
    population = snapshot.state.population
    counts = (snapshot.state.feasibility.violations(population.solutions)[1] > 0).sum(axis=0)
    missing = counted(len(population) - population.feasible_count, "option")
    setter = "The decision maker" + " or the run's owner" * bool(snapshot.member_name)
    said = f"{setter} set {counted(len(limits), 'limit')}"
    yield paragraph(f"{said}, which ruled out {missing}." if snapshot.is_table else f"{said}.")
    rows = (
        row(
            caveats.limit(snapshot, i),
            Cell(text=f"{counts[i]:,}" * snapshot.is_table, number=counts[i]),
        )
        for i in (limit.objective for limit in limits)
    )
    yield table("limits", ["Limit", "Options that miss it"], rows)


def _groups_limits(snapshot: Snapshot) -> Blocks:
    if not snapshot.state.settings.limits:
        return
    population = snapshot.state.population
    missing = counted(len(population) - population.feasible_count, "option")
    yield paragraph(
        "A limit that a participant or the run's owner sets binds the whole group.",
        f"Together they ruled out {missing}." * snapshot.is_table,
    )
    if snapshot.people:
        rows = (_stated(snapshot, stated) for stated in snapshot.people.overview.limits)
        yield table("limits", ["Limit", "Set by", "Options that miss it"], rows)


def _stated(snapshot: Snapshot, stated: StatedLimit) -> Row:
    limit = stated.limit
    objective = [one.name for one in snapshot.schema.objectives].index(limit.objective)
    values = snapshot.state.population.solutions.raw_objectives[:, objective]
    is_lower = limit.HasField("lower")
    count = len(values) - int((values >= limit.lower if is_lower else values <= limit.upper).sum())
    ends = (limit.lower, None) if is_lower else (None, limit.upper)
    return row(
        snapshot.figures[objective].limit(*ends),
        person(stated.participant.display_name) if stated.participant.id else "The run's owner",
        Cell(text=f"{count:,}" * snapshot.is_table, number=count),
    )


def _missing_them(snapshot: Snapshot) -> Blocks:
    """A search's infeasible designs are chance finds, and matter only if there is nothing else."""
    population = snapshot.state.population
    rows = np.arange(population.feasible_count, len(population))[:_VALUED]
    if not len(rows) or (snapshot.choice and not snapshot.is_table):
        return
    most = _LISTED_ROWS if snapshot.is_table else _LISTED_DESIGNS
    if snapshot.choice and snapshot.model:
        rows, stronger = _by_value(snapshot, snapshot.choice, rows)
        if stronger:
            names = [
                snapshot.name(o.message)
                for o in snapshot.options(rows[: min(stronger, 3)].tolist())
            ]
            others = ["others"] * (stronger > len(names))
            yield paragraph(
                f"But for the limits, {listed(names + others)} would outscore the choice."
            )
    kind = "Some of the strongest" if snapshot.choice and snapshot.model else "The nearest"
    yield paragraph(f"{kind if len(rows) > most else 'All'} of those that do not qualify:")
    options = snapshot.options(rows[:most].tolist())
    headings = [snapshot.noun.title(), "Misses on", *snapshot.headings()]
    made = (_miss(snapshot, option, place) for place, option in enumerate(options, 1))
    yield from wide_table("ruled_out", headings, made, repeated=1)


def _by_value(snapshot: Snapshot, choice: Option, rows: Indices) -> tuple[Indices, int]:
    """Those rows, best first, and how many of them are worth more than the choice."""
    assert snapshot.model is not None
    values = snapshot.model.values(snapshot.state.population.solutions.objectives[rows])
    return rows[(-values).argsort(kind="stable")], int((values > choice.message.value).sum())


def _miss(snapshot: Snapshot, option: Option, place: int) -> Row:
    of_constraints, of_limits = snapshot.state.feasibility.violations(option.solution)
    broken = [snapshot.schema.constraints[i].name for i in np.flatnonzero(of_constraints)]
    broken += [snapshot.schema.objectives[i].name for i in np.flatnonzero(of_limits)]
    return row(
        snapshot.name(option.message, f"Near miss {place}"),
        listed(list(map(clipped, broken))),
        *snapshot.cells(option.message),
        solution_id=option.message.id,
    )
