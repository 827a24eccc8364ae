"""How far a search can be trusted, and how to go on with it."""

from rich.console import Console

from bcemo_client.models.views import RunInfo

_STATUSES = {
    "proven_best": "Search: proven best. No feasible solution suits {taste} noticeably better.",
    "stopped_improving": "Search: stopped improving. That is no proof that nothing is better.",
    "still_improving": "Search: still improving when it ended, so better solutions may well exist.",
    "outdated": "Search: outdated. Your answers or limits have changed since it ended.",
    "overruled": "Search: complete for the taste learned, which your own statement overrules.",
}


def show_status(info: RunInfo, resume_command: str, out: Console) -> None:
    """Says nothing of a table, all of whose rows are known."""
    if not info.variables:
        return
    if info.state != "finished":
        out.print(f"Search: not finished. To go on: {resume_command}", soft_wrap=True)
        return
    if status := _STATUSES.get(info.search_status or ""):
        taste = "the taste learned" if len(info.objectives) > 1 else "the objective"
        is_warning = info.search_status in ("still_improving", "outdated")
        out.print(status.format(taste=taste), style="bold yellow" if is_warning else "")
    if info.search_status not in ("proven_best", "overruled"):
        show_way_on(info, resume_command, out)


def show_way_on(info: RunInfo, resume_command: str, out: Console) -> None:
    budget = info.settings.max_evaluations
    if is_spent(info) or (info.external and info.finish_reason == "all_evaluations_failed"):
        option = f"--max-evaluations {(budget or 0) + info.evaluation_count}"
        out.print(f"To search more, raise the budget: {resume_command} {option}", soft_wrap=True)
    else:
        out.print(f"To search more: {resume_command} --search-more", soft_wrap=True)


def is_spent(info: RunInfo) -> bool:
    budget = info.settings.max_evaluations
    return budget is not None and info.evaluation_count >= budget


def loss_scope(info: RunInfo) -> str:
    """What to add to an expected loss, which knows nothing of solutions that were not found."""
    is_complete = not info.variables or info.search_status == "proven_best"
    return "" if is_complete else ", counting only the solutions found"
