"""What the terminal says about a run, its result and its answers."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console, JustifyMethod
from rich.table import Table

from bcemo_client.blocking import Run
from bcemo_client.cli.render import display, groups
from bcemo_client.cli.render.display import text
from bcemo_client.cli.render.findings import show_findings, standing
from bcemo_client.cli.render.search_status import show_status, show_way_on
from bcemo_client.cli.render.solution import is_cut_short, solution_view
from bcemo_client.errors import NoSolutionError
from bcemo_client.models.run_info import RunInfo
from bcemo_client.models.solution import Solution

_MOST_ROWS_LISTED = 20  # How many skipped rows are named.
_NEAREST = 3  # How many infeasible solutions are shown when none is feasible.
_NEAREST_SEARCHED = 1000  # They are picked from this many, since the best has many near-copies.
_STATUSES = {
    "ready": "searching",
    "awaiting_preference": "asking",
    "awaiting_evaluations": "evaluating",
    "finished": "finished",
}


def console() -> Console:
    return Console(highlight=False, markup=False, emoji=False)


def introduce(info: RunInfo, out: Console) -> None:
    out.print(text(info.display_name, "bold"))
    out.print(f"Run {info.id}, seed {info.settings.seed}")
    if info.labels:
        out.print(text(f"Labels: {info.labels_text()}"))
    for exclusion in info.exclusions:
        if exclusion.kind != "missing_value":
            listed = _listed(list(exclusion.first_rows), exclusion.count)
            out.print(text(f"Left out, each row that {exclusion.reason}: {listed}"))
    if rows := info.skipped_rows:
        out.print(f"Rows left out for a missing value: {_listed(rows, len(rows))}")
    if info.participant:
        out.print(text(f"Participant: {info.participant.display_name}"))
    if info.limits:
        show_limits(info, out)


def _listed(first_rows: Sequence[int], count: int) -> str:
    shown = first_rows[:_MOST_ROWS_LISTED]
    if not shown:
        return f"{count:,} in all"
    return ", ".join(map(str, shown)) + f" and {count - len(shown):,} more" * (count > len(shown))


def show_limits(info: RunInfo, out: Console) -> None:
    described = "; ".join(f"{name} {limit}" for name, limit in info.limits.items())
    out.print(text(f"Limits: {described or 'none'}"))


def show_nearest(run: Run, out: Console) -> None:
    """Shows the solutions that come nearest to being feasible, for a run that has none."""
    by_rounded_values: dict[tuple[str, ...], Solution] = {}
    for solution in run.population(limit=_NEAREST_SEARCHED):
        by_rounded_values.setdefault(
            tuple(f"{value:.4g}" for value in solution.objectives.values()), solution
        )
    nearest = list(by_rounded_values.values())[:_NEAREST]
    if nearest and run.info.unmet_constraints:
        out.print("\nThe nearest solution, which is infeasible", style="bold")
        out.print(solution_view(nearest[0], run.info))
    elif nearest:
        out.print("\nThe nearest solutions", style="bold")
        out.print(display.options_table(nearest, run.info, out.width))


def show_result(run: Run, resume_command: str, out: Console, in_full: bool = False) -> None:
    """Raises NoSolutionError, after showing the nearest misses, if nothing is feasible."""
    if run.info.is_whole_group:
        groups.show_overview(run, out, in_full)
        if run.info.learning_status == "nothing_learned" and run.info.state != "finished":
            return  # Whatever came first would be nobody's choice.
    _show_recommendation(run, resume_command, out, in_full)
    if run.info.participant:
        groups.show_group_choice(run, out)


def _show_recommendation(run: Run, resume_command: str, out: Console, in_full: bool) -> None:
    try:
        found = run.recommendation()
    except NoSolutionError:
        if run.info.search_status != "proven_impossible":
            show_nearest(run, out)
            if run.info.variables and run.info.state == "finished" and not run.info.group:
                show_way_on(run.info, resume_command, out)
        raise
    info, best = run.info, found.solution
    title = "Recommended solution" if info.state == "finished" else "Best solution so far"
    if info.group:
        title = "Your own favourite" if info.participant else "The group's choice"
        title += " so far" * (info.state != "finished")
    if best.row_number:
        title += f": {display.row_name(best)}"
    out.print()
    out.print(text(title, "bold"))
    out.print(solution_view(best, info, in_full))
    if not in_full and is_cut_short(best, info):
        out.print("\n`bcemo show --all` lists every entry.", style="dim")
    out.print(f"\n{found.wording.source}")
    if info.failure_count:
        how = "failed" if info.external else "gave NaN or infinity"
        out.print(f"{info.failure_count:,} evaluations {how} and were left out.")
    if info.latest_failure and info.failure_count:
        out.print(text(f"The latest failure: {info.latest_failure}"))
    if info.many_failures:
        out.print(f"To try them again, for free: {resume_command} --retry-failed", soft_wrap=True)
    if info.wording.learning and info.learning_status != "nothing_learned":
        is_warning = info.learning_status == "inconsistent"
        out.print(standing(found, info), style="bold yellow" * is_warning)
    if info.state == "finished" and info.wording.questions and not info.is_whole_group:
        out.print(info.wording.questions)
    show_status(info, resume_command, out)
    show_findings(found, info, out)


def show_answers(run: Run, out: Console) -> None:
    for preference in [] if run.info.is_whole_group else run.preferences():
        origin = f"from run {preference.earlier_run_id}" if preference.earlier_run_id else None
        marks = [origin or "volunteered"] * (not preference.query_id)
        marks += ["retracted"] * preference.retracted
        note = f" ({', '.join(marks)})" if marks else ""
        out.print()
        out.print(text(f"Answer {preference.id}{note}: {preference.summary()}", "bold"))
        if shown := preference.shown():
            out.print(display.options_table(shown, run.info, out.width))
        if changed := [display.row_name(s) for s in shown if s.id in preference.changed_ids]:
            out.print(text(f"Corrected or removed since: {', '.join(changed)}", "dim"))


def status(info: RunInfo) -> str:
    return "paused" if info.paused else _STATUSES[info.state]


def runs_table(infos: Iterable[RunInfo]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    for heading in ("Run", "Name", "State", "Answers", "Started"):
        justify: JustifyMethod = "right" if heading == "Answers" else "left"
        table.add_column(heading, justify=justify, no_wrap=heading != "Name", overflow="fold")
    for info in infos:
        started = f"{info.create_time.astimezone():%Y-%m-%d %H:%M}"
        name = text(info.display_name)
        if info.labels:
            name.append("\n" * bool(name)).append_text(text(info.labels_text(), "dim"))
        table.add_row(info.id, name, status(info), str(info.answer_count), started)
    return table
