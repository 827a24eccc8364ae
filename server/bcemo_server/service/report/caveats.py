"""How far the result can be trusted or, if there is none, what stands in the way."""

import math
from collections.abc import Iterator

from bcemo.v1 import run_pb2 as pb
from bcemo_server.engine.results.learning import assess
from bcemo_server.engine.state import LearningStatus
from bcemo_server.service.report import phrases
from bcemo_server.service.report.figures import ESTIMATE
from bcemo_server.service.report.snapshot import Option, Snapshot

_SURENESS = {
    LearningStatus.SETTLED: "More answers are unlikely to lead to a noticeably better choice.",
    LearningStatus.NEARLY_SETTLED: "The answers nearly settle the choice.",
    LearningStatus.TAKING_SHAPE: "The answers narrow the choice down, but more could change it.",
}
_DOUBTS = {
    LearningStatus.NOTHING_LEARNED: "No answer has shown what matters to {decider}. This"
    " result treats all criteria alike, and reflects nobody's priorities.",
    LearningStatus.OPEN: "The answers so far leave the choice open. More could well change it.",
    LearningStatus.INCONSISTENT: "The answers contradict each other so much that they say little"
    " of what matters. Do not rely on this result or its scores.",
}
_SEARCH_DOUBTS = {
    pb.SEARCH_STATUS_STILL_IMPROVING: "The search was still finding better designs when it ended,"
    " so better ones may well exist.",
    pb.SEARCH_STATUS_OUTDATED: "Answers or limits were changed after the search had ended. The"
    " designs were ranked again, but a new search might find better ones.",
}


def is_obvious(snapshot: Snapshot) -> bool:
    """Whether one solution is best on every objective."""
    return _status(snapshot) is LearningStatus.NO_CHOICE


def sureness(snapshot: Snapshot) -> str:
    is_partial = snapshot.run.group.answered_count < snapshot.run.group.participant_count
    status = None if is_partial or snapshot.standings.is_overruled() else _status(snapshot)
    return _SURENESS.get(status, "") if status else ""


def warnings(snapshot: Snapshot, choice: Option) -> Iterator[str]:
    status, group = _status(snapshot), snapshot.run.group
    if snapshot.member_name:
        yield (
            f"This is the result for {snapshot.member_name} alone, who is one of several deciding"
            " together. The group's choice may differ."
        )
    if 0 < group.answered_count < group.participant_count:
        yield (
            f"This reflects only {group.answered_count:,} of the {group.participant_count:,}"
            " participants. Nothing is known of what the others want."
        )
    if not snapshot.state.progress.is_finished:
        work = "questions were" if snapshot.is_table else "questions and the search were"
        yield f"This is an interim result: the {work} not finished when it was written."
    is_stated = snapshot.standings.is_overruled() and status is LearningStatus.OPEN
    if status in _DOUBTS and not is_stated:
        yield _DOUBTS[status].format(decider=snapshot.decider)
    if doubt := _SEARCH_DOUBTS.get(snapshot.run.search_status):
        yield doubt
    if choice.message.estimated:
        count = choice.message.measurement_count
        times = "once" if count == 1 else f"{count:,} times"
        yield (
            f"Measurements vary, so figures marked {ESTIMATE.strip()} are a model's estimates of"
            f" the typical value, here and below. This design was measured {times}."
        )
    values = zip(snapshot.figures, choice.message.objectives, strict=True)
    if gaps := [figures.name for figures, value in values if math.isnan(value)]:
        yield f"Its {phrases.listed(gaps)} is unknown, and was counted as the worst on record."


def obstacle(snapshot: Snapshot) -> str:
    """For a run with nothing feasible."""
    run = snapshot.run
    if not len(snapshot.state.population):
        is_failure = run.finish_reason == pb.FINISH_REASON_ALL_EVALUATIONS_FAILED
        return "Every evaluation failed." if is_failure else "No results are in yet."
    if run.unmet_constraints:
        names = phrases.listed(list(map(phrases.clipped, run.unmet_constraints)))
        if run.search_status == pb.SEARCH_STATUS_PROVEN_IMPOSSIBLE:
            return f"It is proven that no design can meet all of these requirements: {names}."
        return f"No design that was found meets all the requirements. The nearest breaks {names}."
    found = "option" if snapshot.is_table else "design that was found"
    if snapshot.is_group:
        named = snapshot.people.overview.wording.limits if snapshot.people else ""
        return named or f"No {found} meets all the limits that were set."
    limits = [limit(snapshot, i) for i in snapshot.record.summary.unmet_limits]
    which = "these limits together" if len(limits) > 1 else "this limit"
    return f"No {found} meets {which}: {phrases.listed(limits)}."


def limit(snapshot: Snapshot, objective: int) -> str:
    [own] = (limit for limit in snapshot.state.settings.limits if limit.objective == objective)
    return snapshot.figures[objective].limit(own.lower, own.upper)


def _status(snapshot: Snapshot) -> LearningStatus | None:
    # An earlier version stored no status.
    learning = snapshot.record.summary.learning or assess(snapshot.state)
    return learning.status if learning else None
