"""What the terminal says about an external run's evaluations and its workers."""

from collections.abc import Mapping, Sequence

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from bcemo_client.cli.render.display import text
from bcemo_client.models.run_info import RunInfo
from bcemo_client.models.simulators.evaluations import EvaluationStatus, RunEvaluation
from bcemo_formats.numbers import brief
from bcemo_formats.simulators.durations import rough_duration

_BARS = "▁▂▃▄▅▆▇█"
_PLOT_WIDTH = 30
_MOST_OBJECTIVES_LISTED = 4  # So that the list fits a terminal. An export has them all.
_STYLES = {"working": "bold", "not_needed": "bold", "paused": "bold red"}


def status_view(status: EvaluationStatus, run_arguments: str) -> Group:
    """`run_arguments` name the run in a command."""
    lines = [Text(status.headline, _STYLES.get(status.activity, "bold yellow"))]
    lines += [Text(line) for line in (status.detail, counts(status)) if line]
    if status.failed_count and status.latest_failure:
        lines.append(text(f"The latest failure: {status.latest_failure}", "dim"))
    return Group(*lines, _plots(status), *map(text, ways_on(status, run_arguments)))


def counts(status: EvaluationStatus) -> str:
    line = f"{status.done_count:,} done, {status.failed_count:,} failed"
    line += f", {status.running_count:,} running"
    if budget := status.info.settings.max_evaluations:
        line += f", of at most {budget:,}"
    if status.since_last_result is None:
        return f"{line}."
    return f"{line}. Last result {rough_duration(status.since_last_result.total_seconds())} ago."


def ways_on(status: EvaluationStatus, run_arguments: str) -> list[str]:
    worker = f"bcemo worker {run_arguments} --command COMMAND"
    retry = f"bcemo retry {run_arguments}"
    finish = f"To finish with the best so far: bcemo resume {run_arguments} --best-so-far"
    ways = {
        "no_worker": [f"To start one: {worker}"],
        "worker_lost": [f"To start another: {worker}"],
        "slow": ["If it hangs, stop its worker and start one with --timeout SECONDS."],
        "paused": [
            f"Mend the simulator, then retry the failed designs for free: {retry}",
            f"To go on without them: {retry} --none",
        ],
    }.get(status.activity, [])
    if ways and not status.owned:
        ways = ["The run's owner can see to this."]
    may_finish = ways and any(status.best_so_far.values()) and not status.info.participant
    return ways + [finish] * bool(may_finish)


def failure_warning(info: RunInfo) -> str:
    share = f"{info.failure_count:,} of {info.evaluation_count:,} evaluations have failed"
    return f"{share}, so better options may be missing."


def _plots(status: EvaluationStatus) -> Table:
    table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
    for objective in status.info.objectives:
        if steps := status.best_so_far[objective.name]:
            best = f"best so far {brief(steps[max(steps)])} {objective.unit}"
            plot = Text(_sparkline(steps, status.result_count), "cyan", no_wrap=True)
            table.add_row(text(objective.name), plot, text(best))
    return table


def _sparkline(steps: Mapping[int, float], result_count: int) -> str:
    """The best value after each result or, if there are many, after evenly spaced ones."""
    width = min(max(result_count, 1), _PLOT_WIDTH)
    # Halved, so that the range of huge values stays finite.
    least, most = min(steps.values()) / 2, max(steps.values()) / 2

    def bar(result_number: int) -> str:
        if (latest := max((n for n in steps if n <= result_number), default=None)) is None:
            return " "
        share = (steps[latest] / 2 - least) / (most - least) if most > least else 0.5
        return _BARS[round(share * (len(_BARS) - 1))]

    return "".join(bar(result_count * (i + 1) // width) for i in range(width))


def evaluations_table(evaluations: Sequence[RunEvaluation], info: RunInfo) -> Table:
    objectives = info.objectives[:_MOST_OBJECTIVES_LISTED]
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    for heading in ("Id", "State"):
        table.add_column(heading, no_wrap=True)
    for objective in objectives:
        table.add_column(text(objective.name), justify="right", overflow="fold")
    for heading in ("Reported", "Design and notes"):
        table.add_column(heading, overflow="fold", no_wrap=heading == "Reported")
    for one in evaluations:
        state = "infeasible" if one.state == "done" and not one.feasible else one.state
        time = f"{one.report_time.astimezone():%m-%d %H:%M}" if one.report_time else ""
        values = (brief(one.objectives[o.name]) if one.objectives else "" for o in objectives)
        table.add_row(one.id, state, *values, time, Text("\n").join(_notes(one)))
    return table


def _notes(one: RunEvaluation) -> list[Text]:
    inactive = set(one.inactive)
    design = " ".join(
        f"{name}={value if isinstance(value, str) else brief(value)}"
        for name, value in one.variables.items()
        if name not in inactive
    )
    notes = [one.label, one.failure, one.retried_as and f"retried as {one.retried_as}"]
    notes += [f"{name}: {value}" for name, value in one.attributes.items()]
    return [text(design), *(text(note, "dim") for note in notes if note)]
