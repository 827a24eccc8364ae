"""What mattered to the person, and how sure that is."""

from bcemo_formats.criteria import grade_step
from bcemo_formats.numbers import rough
from bcemo_server.engine.results import findings
from bcemo_server.engine.results.recommendation import Insight, Rate
from bcemo_server.service.report.blocks import Block, Blocks, Cell, Row, paragraph, row, table
from bcemo_server.service.report.figures import Figures
from bcemo_server.service.report.phrases import listed, percent, with_unit
from bcemo_server.service.report.snapshot import Snapshot


def title(snapshot: Snapshot) -> str:
    return "What mattered to the group as a whole" if snapshot.is_group else "What mattered"


def blocks(snapshot: Snapshot) -> Blocks:
    if not (insight := snapshot.insight) or not snapshot.advice or len(snapshot.figures) < 2:
        return
    if not insight.importances:
        yield paragraph("The answers do not show how much each criterion matters by itself.")
        return
    ranges = snapshot.criteria.without_gaps(snapshot.advice.ranges)
    yield paragraph(
        leaders(snapshot),
        "A criterion's importance is its share of what would be lost if each in turn went from",
        f"its best figure to its worst, among the {snapshot.noun}s worth considering. So one on",
        "which they hardly differ counts for little here, however much it matters in general.",
    )
    order = findings.importance_order(insight.importances)
    rows = (_importance_row(snapshot.figures[i], insight, i, ranges[:, i].tolist()) for i in order)
    yield table(
        "importances", ["Criterion", "From best to worst", "Importance", "Likely range"], rows
    )
    if rates := [rate for rate in insight.rates if _is_plain(snapshot, insight, rate)]:
        unit = snapshot.figures[insight.numeraire]
        yield paragraph("For figures near those of the choice, the answers imply these trade-offs:")
        rows = (
            _rate_row(snapshot.figures[r.objective], unit, r, *ranges[:, r.objective].tolist())
            for r in rates
        )
        yield table("rates", ["An improvement", "Is worth about", "Likely range"], rows)
    yield Block(note=_doubt(snapshot, insight))


def leaders(snapshot: Snapshot) -> str:
    """A sentence on the criteria that mattered most, if that is known."""
    if not (insight := snapshot.insight) or len(insight.importances) < 2:
        return ""
    if not (leading := findings.leading_objectives(insight.importances)):
        return "No criterion mattered much more than the others."
    said = f"The answers give most weight to {listed([snapshot.figures[i].name for i in leading])}"
    if likely := insight.likely_importances:
        highest = max(high for i, (_, high) in enumerate(likely) if i not in leading)
        said += ", though another criterion may matter as much" * (highest >= likely[leading[0]][0])
    return f"{said}."


def _importance_row(figures: Figures, insight: Insight, objective: int, ends: list[float]) -> Row:
    share, likely = insight.importances[objective], insight.likely_importances
    return row(
        figures.heading,
        " to ".join(map(figures.text, ends)),
        Cell(text=f"{share:.0%}", number=share, bar=share / max(insight.importances)),
        " to ".join(f"{end:.0%}" for end in likely[objective]) if likely else "",
    )


def _is_plain(snapshot: Snapshot, insight: Insight, rate: Rate) -> bool:
    """An amount of grades, or of nearness to a target, is no price that a reader could picture."""
    unit = snapshot.schema.objectives[insight.numeraire]
    return findings.is_informative(rate.likely) and not unit.grades and unit.target is None


def _rate_row(figures: Figures, unit: Figures, rate: Rate, best: float, worst: float) -> Row:
    own = figures.objective
    step = 1 if own.grades else findings.round_step(best, worst)
    gain = f"{with_unit(rough(step), own.unit)} in {figures.name}"
    if rate.grade is not None:
        gain = grade_step(figures.name, figures.text(rate.grade), figures.text(rate.grade - 1))
    worth = with_unit(rough(step * rate.amount), unit.objective.unit)
    return row(
        gain + ", towards its target" * (own.target is not None),
        Cell(text=f"{worth} in {unit.name}", number=step * rate.amount),
        " to ".join(rough(step * end) for end in rate.likely or ()),
    )


def _doubt(snapshot: Snapshot, insight: Insight) -> str:
    if insight.expected_loss is None:
        return "The method that was used, support vector ranking, cannot say how sure it is."
    return (
        "These are estimates, each with an 80% chance of lying within its likely range. The choice"
        " can be clear even if the ranges are wide, when it does well across them. Allowing for the"
        f" doubt, it is expected to lose {percent(insight.expected_loss)} against"
        f" {snapshot.decider}'s true favourite, where the worst {snapshot.noun} worth considering"
        " would lose 100%."
    )
