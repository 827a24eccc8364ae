"""The result, with all that a reader who stops here needs to know."""

from collections.abc import Iterator, Sequence

import numpy as np

from bcemo_server.arrays import Floats
from bcemo_server.engine.results.recommendation import Basis
from bcemo_server.service.report import caveats
from bcemo_server.service.report.blocks import Block, Blocks, Row, paragraph, row, table
from bcemo_server.service.report.comparing import Comparison
from bcemo_server.service.report.figures import Figures
from bcemo_server.service.report.phrases import clipped, listed, percent
from bcemo_server.service.report.sections import priorities
from bcemo_server.service.report.snapshot import Option, Snapshot
from bcemo_server.service.wording import groups

_MOST_ATTRIBUTES = 20
_LONGEST_ATTRIBUTE = 300
_MOST_ADVANTAGES = 3


def title(snapshot: Snapshot) -> str:
    if snapshot.choice is None:
        return "The result"
    if snapshot.model is None and not caveats.is_obvious(snapshot):
        return f"The most balanced {snapshot.noun}"
    if not snapshot.state.progress.is_finished:
        return f"The leading {snapshot.noun} so far"
    return "The group's choice" if snapshot.is_group else "The choice"


def blocks(snapshot: Snapshot, compared: Sequence[Comparison]) -> Blocks:
    if (choice := snapshot.choice) is None:
        lack = f"{snapshot.noun} qualifies" if len(snapshot.state.population) else "result"
        yield Block(headline=f"No {lack}" + " so far" * _may_yet(snapshot))
        yield paragraph(caveats.obstacle(snapshot))
        return
    yield from snapshot.picture(choice)
    yield Block(headline=snapshot.name(choice.message))
    yield paragraph(_standing(snapshot, choice, compared), *_reasons(snapshot, compared))
    if snapshot.people and (costs := snapshot.people.overview.wording).choice:
        yield paragraph(costs.choice, costs.other_rule * (len(snapshot.people.shares) > 1))
    sureness = caveats.sureness(snapshot), _closest(snapshot, compared)
    if any(findings := (priorities.leaders(snapshot), *sureness)):
        yield paragraph(*findings)
    yield from (Block(warning=text) for text in caveats.warnings(snapshot, choice))
    yield _criteria(snapshot, choice)
    if facts := [pair for pair in sorted(choice.message.attributes.items()) if pair[1].strip()]:
        said = (f"{clipped(k)}: {clipped(v, _LONGEST_ATTRIBUTE)}" for k, v in facts)
        shown = "; ".join(list(said)[:_MOST_ATTRIBUTES]) + "; …" * (len(facts) > _MOST_ATTRIBUTES)
        yield Block(note=f"Also on record, but not scored. {shown}")


def _may_yet(snapshot: Snapshot) -> bool:
    return not snapshot.is_table and not snapshot.state.progress.is_finished


def _standing(snapshot: Snapshot, choice: Option, compared: Sequence[Comparison]) -> str:
    name, count = snapshot.name(choice.message), snapshot.state.population.feasible_count
    kept = " that meet the limits" * (count < len(snapshot.state.population))
    if snapshot.is_table and count == 1:
        return f"{name} is the only option{kept.replace('meet', 'meets')}."
    field = f"the {count:,} options{kept}" if snapshot.is_table else "the designs found"
    if snapshot.standings.is_overruled():
        return _overruling(snapshot, name, field, compared)
    if caveats.is_obvious(snapshot):
        return f"Of {field}, none is better than {name} on any criterion."
    if snapshot.model is None:
        return f"Of {field}, {name} comes nearest to being best on every criterion at once."
    if snapshot.is_group:
        return f"Of {field}, {name} suits the group best. {groups.rule(snapshot.run)}"
    return f"Of {field}, {name} best fits the priorities that the decision maker's answers show."


def _overruling(snapshot: Snapshot, name: str, field: str, compared: Sequence[Comparison]) -> str:
    favourite = snapshot.standings.learned_leader_row()
    [other] = (snapshot.name(c.rival.message) for c in compared if c.rival.row == favourite)
    why = "the decision maker stated a preference outright that puts it there"
    if snapshot.advice and snapshot.advice.basis is Basis.ASPIRATION:
        why = "it best meets the figures that the decision maker said they were hoping for"
    return (
        f"Of {field}, {name} comes first because {why}. By their answers as a whole, {other} would."
    )


def _reasons(snapshot: Snapshot, compared: Sequence[Comparison]) -> Iterator[str]:
    if twins := [snapshot.name(c.rival.message) for c in compared if c.is_twin]:
        yield f"It ties with {listed(twins)}: no criterion tells them apart."
    nearest = next((c for c in compared if not c.is_twin), None)
    if nearest is None or nearest.points is None or nearest.unexplained:
        return
    rival = snapshot.name(nearest.rival.message)
    gains, losses = (
        listed(
            [snapshot.figures[i].name for i in nearest.advantages(side, True)][:_MOST_ADVANTAGES]
        )
        for side in (False, True)
    )
    margin = f"{nearest.lead:.1f}" if nearest.lead else "under 0.1"
    yield (
        f"It leads {rival} by {margin} points out of 100"
        + f", mainly on {gains}" * bool(gains)
        + "."
    )
    yield f"Against that, it is worse on {losses}." * bool(losses)


def _closest(snapshot: Snapshot, compared: Sequence[Comparison]) -> str:
    closest = max(compared, key=lambda comparison: comparison.chance or 0, default=None)
    if closest is None or closest.chance is None or snapshot.standings.is_overruled():
        return ""
    rival, chance = snapshot.name(closest.rival.message), percent(closest.chance)
    said = (
        f"The closest call is with {rival}: the chance that {snapshot.decider} would in fact"
        f" prefer it is {chance}."
    )
    safer = f" {snapshot.name(closest.choice.message)} still does better on average."
    return said + safer * (closest.chance > 0.5)


def _criteria(snapshot: Snapshot, choice: Option) -> Block:
    population = snapshot.state.population
    others = population.solutions.raw_objectives[: population.feasible_count]
    if not snapshot.is_table and snapshot.advice:  # A search's population has poor designs too.
        others = snapshot.advice.ranges
    rows = (_criterion(snapshot, choice, i, column) for i, column in enumerate(others.T))
    field = "all that qualify" if snapshot.is_table else "the good designs found"
    name, likely = snapshot.name(choice.message), "True value, 9 times in 10"
    return table("choice", ["Criterion", name, likely, f"Among {field}", "Aim"], rows)


def _criterion(snapshot: Snapshot, choice: Option, objective: int, others: Floats) -> Row:
    figures, ranges = snapshot.figures[objective], choice.message.ranges
    likely = [ranges[objective].low, ranges[objective].high] if ranges else []
    return row(
        figures.heading,
        snapshot.cells(choice.message)[objective],
        _span(figures, np.array(likely)),
        _span(figures, others[~np.isnan(others)]),
        figures.better,
    )


def _span(figures: Figures, values: Floats) -> str:
    if not len(values) or values.min() == values.max():
        return ""
    return f"{figures.text(float(values.min()))} to {figures.text(float(values.max()))}"
