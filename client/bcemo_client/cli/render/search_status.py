"""How far a search can be trusted, and how to go on with it."""

from rich.console import Console

from bcemo_client.models.run_info import RunInfo


def show_status(info: RunInfo, resume_command: str, out: Console) -> None:
    """Says nothing of a table, all of whose rows are known, nor to a group's participant."""
    if not info.variables or info.participant:
        return
    if info.is_whole_group and info.state == "awaiting_preference":
        out.print("Search: not finished. It goes on as answers come in.")
        return
    if info.state != "finished":
        out.print(f"Search: not finished. To go on: {resume_command}", soft_wrap=True)
        return
    if info.wording.search:
        out.print(info.wording.search, style="bold yellow" * info.wording.search_is_doubtful)
    if info.search_status not in ("proven_best", "overruled"):
        show_way_on(info, resume_command, out)


def show_way_on(info: RunInfo, resume_command: str, out: Console) -> None:
    budget = info.settings.max_evaluations
    if info.external and info.finish_reason == "all_evaluations_failed":
        out.print(f"Mend the simulator, and then: {resume_command} --retry-failed", soft_wrap=True)
    elif is_spent(info):
        option = f"--max-evaluations {(budget or 0) + info.evaluation_count}"
        out.print(f"To search more, raise the budget: {resume_command} {option}", soft_wrap=True)
    else:
        out.print(f"To search more: {resume_command} --search-more", soft_wrap=True)


def is_spent(info: RunInfo) -> bool:
    budget = info.settings.max_evaluations
    return budget is not None and info.evaluation_count >= budget
