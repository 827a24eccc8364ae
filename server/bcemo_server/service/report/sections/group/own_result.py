"""One member's own favourite, beside the group's choice."""

from bcemo_server.engine.groups.outcomes import Loss
from bcemo_server.service.report import caveats
from bcemo_server.service.report.blocks import Blocks, paragraph, row, wide_table
from bcemo_server.service.report.phrases import listed
from bcemo_server.service.report.sections.group import losses
from bcemo_server.service.report.snapshot import Option, Snapshot
from bcemo_server.service.wording.groups import points_lost


def blocks(group: Snapshot, own: Snapshot, loss: Loss | None) -> Blocks:
    name = own.member_name
    if own.model is None:
        yield paragraph(f"No answer of {name} shows a taste, so they are missing from the result.")
    elif own.choice:
        yield from _favourite(group, own, own.choice)
    if loss:
        yield paragraph(
            f"By the group's choice, {name} loses {points_lost(loss.mean)} of 100.",
            losses.scale(group),
        )
    if limits := [caveats.limit(own, limit.objective) for limit in own.state.settings.limits]:
        yield paragraph(f"The limits that they or the run's owner set: {listed(limits)}.")


def _favourite(group: Snapshot, own: Snapshot, favourite: Option) -> Blocks:
    title = group.name(favourite.message, "another design")
    if group.choice and group.choice.message.id == favourite.message.id:
        yield paragraph(f"By the answers of {own.member_name} alone, {title} would be chosen too.")
        return
    is_ruled_out = not group.state.feasibility.met_by(favourite.solution).all()
    yield paragraph(
        f"By the answers of {own.member_name} alone, {title} would be chosen.",
        "It breaks a limit that someone else has set." * is_ruled_out,
    )
    compared = {"The group": group.choice, own.member_name + " alone": favourite}
    rows = (
        row(
            whose,
            group.name(option.message, "Another design"),
            *group.cells(option.message),
            solution_id=option.message.id,
        )
        for whose, option in compared.items()
        if option
    )
    headings = ["Chosen by", group.noun.title(), *group.headings()]
    yield from wide_table("favourites", headings, rows, repeated=1)
