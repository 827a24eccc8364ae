"""How a run stands: its learning, its questions and its search."""

from bcemo.v1 import run_pb2 as pb
from bcemo_server.service.wording import groups
from bcemo_server.service.wording.limits import unmet_limits

_LEARNING = {
    pb.LEARNING_STATUS_NOTHING_LEARNED: "Nothing learned yet",
    pb.LEARNING_STATUS_OPEN: "Still open",
    pb.LEARNING_STATUS_TAKING_SHAPE: "Taking shape",
    pb.LEARNING_STATUS_NEARLY_SETTLED: "Nearly settled",
    pb.LEARNING_STATUS_SETTLED: "Settled",
    pb.LEARNING_STATUS_INCONSISTENT: "Your answers contradict each other",
    pb.LEARNING_STATUS_NO_CHOICE: "Nothing to trade off",
}
# No answer can settle a search that may still find better.
_LEARNING_WHILE_SEARCHING = _LEARNING | {
    pb.LEARNING_STATUS_NEARLY_SETTLED: "Your taste is nearly clear",
    pb.LEARNING_STATUS_SETTLED: "Your taste is clear",
}
_ENDINGS = {
    pb.FINISH_REASON_LEARNER_SETTLED: "The questions ended because more would change little.",
    pb.FINISH_REASON_QUERIES_SPENT: "All the questions have been asked.",
    pb.FINISH_REASON_STOPPED_ASKING: "You chose to finish.",
    pb.FINISH_REASON_EVALUATIONS_SPENT: "All evaluations have been used.",
}
_SEARCHES = {
    pb.SEARCH_STATUS_PROVEN_BEST: (
        "Search: proven best. No feasible solution suits {taste} noticeably better."
    ),
    pb.SEARCH_STATUS_STOPPED_IMPROVING: (
        "Search: stopped improving. That is no proof that nothing is better."
    ),
    pb.SEARCH_STATUS_STILL_IMPROVING: (
        "Search: still improving when it ended, so better solutions may well exist."
    ),
    pb.SEARCH_STATUS_OUTDATED: (
        "Search: outdated. Your answers or limits have changed since it ended."
    ),
    pb.SEARCH_STATUS_OVERRULED: (
        "Search: complete for the taste learned, which your own statement overrules."
    ),
}
_MOST_CONSTRAINTS_NAMED = 20  # An array constraint may have hundreds of elements.
_DOUBTFUL = pb.SEARCH_STATUS_STILL_IMPROVING, pb.SEARCH_STATUS_OUTDATED


def run_wording(run: pb.Run) -> pb.RunWording:
    has_choice = len(run.objectives) > 1
    is_doubtful = bool(run.variables) and run.search_status in _DOUBTFUL
    may_improve = is_doubtful or (run.variables and not run.search_status)
    headings = (
        _LEARNING_WHILE_SEARCHING if may_improve and not groups.is_whole_group(run) else _LEARNING
    )
    search = _SEARCHES.get(run.search_status, "") if run.variables else ""
    limits = unmet_limits(run)
    return pb.RunWording(
        learning=headings.get(run.learning_status, "") if has_choice else "",
        questions=_questions(run) if has_choice else "",
        search=search.format(taste="the taste learned" if has_choice else "the objective"),
        search_is_doubtful=is_doubtful,
        obstacle=_obstacle(run) or "".join(limits),
        unmet_limits=limits,
    )


def _obstacle(run: pb.Run) -> str:
    if run.finish_reason == pb.FINISH_REASON_ALL_EVALUATIONS_FAILED:
        if run.external:
            return f"every evaluation failed; the latest: {run.latest_failure}"
        return "every evaluation gave NaN or infinity"
    broken = ", ".join(run.unmet_constraints[:_MOST_CONSTRAINTS_NAMED])
    if (more := len(run.unmet_constraints) - _MOST_CONSTRAINTS_NAMED) > 0:
        broken += f" and {more:,} more"
    if run.search_status == pb.SEARCH_STATUS_PROVEN_IMPOSSIBLE:
        return (
            "the problem is proven impossible: within the variables' bounds, "
            f"no solution meets all of: {broken}"
        )
    return broken and f"no solution meets the constraints; the nearest breaks: {broken}"


def _questions(run: pb.Run) -> str:
    if groups.is_whole_group(run):
        return groups.progress(run)
    if run.group.closed:
        return "The run's owner has closed it."
    if run.phase == pb.RUN_PHASE_FINAL_SEARCH:
        return _ending(run)
    if run.learning_status == pb.LEARNING_STATUS_SETTLED:
        return "These are the further questions that were asked for. You can finish now."
    # Further questions that were asked for by number are all asked, and leave the rest unspent.
    is_counted = run.spent_query_count + run.remaining_query_count < run.settings.max_queries
    if run.settings.bayesian.target_loss and not is_counted:
        return "The questions end by themselves once it is settled. You can finish at any time."
    return "You can finish at any time."


def _ending(run: pb.Run) -> str:
    if run.nothing_to_ask:
        subject = "the solutions found" if run.variables else "these rows"
        return f"There is nothing more to ask about {subject}."
    if run.no_longer_settled:
        return "It seemed settled when the questions ended, but no longer does."
    return _ENDINGS.get(run.finish_reason, "")
