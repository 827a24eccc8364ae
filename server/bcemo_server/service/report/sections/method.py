"""How the result came about, for a reader who has never met the method."""

from collections.abc import Iterator

from bcemo.v1 import run_pb2 as pb
from bcemo.v1.settings_pb2 import GROUP_RULE_FAIREST
from bcemo_server.service.report import caveats
from bcemo_server.service.report.blocks import Blocks, paragraph
from bcemo_server.service.report.phrases import listed
from bcemo_server.service.report.snapshot import Snapshot
from bcemo_server.service.wording.english import counted

_PROOF = "It is proven that no design fits the learned priorities noticeably better than {best}."
_SEARCH_ENDINGS = {
    pb.SEARCH_STATUS_PROVEN_BEST: _PROOF.format(best="the choice"),
    pb.SEARCH_STATUS_OVERRULED: _PROOF.format(best="the best that was found"),
    pb.SEARCH_STATUS_STOPPED_IMPROVING: "The search went on until it had stopped finding better"
    " ones, which is no proof that none exists.",
}


def blocks(snapshot: Snapshot) -> Blocks:
    run, criteria = (
        snapshot.run,
        "one criterion" if len(snapshot.figures) == 1 else f"{len(snapshot.figures)} criteria",
    )
    if snapshot.is_table:
        scope = list(_narrowing(snapshot, criteria))
    else:
        how = "by a simulator or an experiment" if run.external else "by calculation"
        tried = f"A search made {counted(run.evaluation_count, 'evaluation')} of designs, {how},"
        scope = [f"{tried} and judged them on {criteria}."]
        scope.append(_SEARCH_ENDINGS.get(run.search_status, "") if snapshot.choice else "")
    yield paragraph(*scope)
    if snapshot.model and snapshot.choice and snapshot.is_group:
        yield paragraph(*_together(snapshot))
    elif snapshot.model and snapshot.choice:
        yield paragraph(
            f"The decision maker gave {counted(run.answer_count - run.skip_count, 'answer')},",
            f"such as which of a few {snapshot.noun}s they would rather have. From those, the",
            "software estimated how they trade one criterion against another, and scored the",
            f"{snapshot.noun}s accordingly. So the scores reflect that person's judgement, and",
            "take no account of anything but these criteria.",
        )


def _together(snapshot: Snapshot) -> Iterator[str]:
    run, people = snapshot.run, counted(snapshot.run.group.answered_count, "participant")
    yield (
        f"The result rests on {counted(run.answer_count - run.skip_count, 'answer')} by {people},"
        f" such as which of a few {snapshot.noun}s they would rather have. Each answered questions"
        " of their own, without seeing anyone else's answers. From those, the software estimated"
        " how each person trades one criterion against another, and so how much each"
        f" {snapshot.noun} would lose them beside their own favourite."
    )
    is_fairest = run.settings.group_rule == GROUP_RULE_FAIREST
    yield (
        f"The {snapshot.noun}s were then scored by the"
        f" {'largest of those losses' if is_fairest else 'average of those losses'}, with each"
        " person counting by their weight. So the scores reflect these people's judgement, and take"
        " no account of anything but these criteria."
    )
    if run.settings.show_group_result:
        yield "The participants are allowed to see the group's result while they answer."


def _narrowing(snapshot: Snapshot, criteria: str) -> Iterator[str]:
    population = snapshot.state.population
    if left_out := sum(exclusion.count for exclusion in snapshot.schema.exclusions):
        total = len(population) + left_out
        yield f"Of the {total:,} rows in the table, {left_out:,} did not take part."
    yield f"The comparison was of {counted(len(population), 'option')}, on {criteria}."
    if missing := len(population) - population.feasible_count:
        limits = [caveats.limit(snapshot, own.objective) for own in snapshot.state.settings.limits]
        which = "" if snapshot.is_group else f" ({listed(limits)})"  # A group's may be private.
        yield f"Limits ruled out {missing:,} of them{which}."
