"""Runs the dialogue in the terminal: shows progress, asks each query and acts on the reply."""

import importlib
import itertools
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from bcemo_client.aio.handle import OnProgress
from bcemo_client.blocking import Run
from bcemo_client.cli.prompt import limits, replies, simulators, waiting
from bcemo_client.cli.prompt.background import BackgroundWorker
from bcemo_client.cli.render import display, evaluations, findings, report
from bcemo_client.cli.render.solution import solution_view
from bcemo_client.errors import NoSolutionError, PausedError, StateError
from bcemo_client.models.objectives import Limit
from bcemo_client.models.query import Query
from bcemo_client.models.run_info import RunInfo
from bcemo_client.simulation import ValueFunction, linear_taste

# The progress bar's caption for each phase of a run.
_PHASE_CAPTIONS = {
    "initial_search": "Exploring the trade-offs",
    "training": "Searching with your answers",
    "final_search": "Final search",
}


class Session:
    """Raises EOFError if the input ends before the questions do."""

    def __init__(
        self, run: Run, console: Console, weights: Mapping[str, float] | None, run_arguments: str
    ) -> None:
        """With `weights`, a simulated decision maker answers in place of the person."""
        self._run = run
        self._console = console
        self._weights = weights
        self._run_arguments = run_arguments
        self._simulated_value: ValueFunction | None = None
        self._has_explained = False
        if sys.stdin.isatty():
            with suppress(ImportError):
                importlib.import_module("readline")  # Gives input() its editing keys.

    def ask_until_finished(self, background: BackgroundWorker | None = None) -> None:
        while query := self._next_query(background):
            info = self._run.info
            most = info.spent_query_count + info.remaining_query_count
            title = f"Question {info.spent_query_count + 1} of at most {most}"
            self._show_standing()
            self._console.print(f"\n{title}: which do you prefer?", style="bold")
            if info.many_failures:
                self._console.print(evaluations.failure_warning(info), style="yellow")
            self._console.print(display.options_table(query.solutions, info, self._console.width))
            try:
                if self._weights is None:
                    self._ask_person(query)
                else:
                    self._ask_simulation(query, self._weights)
            except StateError:
                group = self._run.refresh().group
                self._console.print(
                    "The run's owner has just closed it, so that was not recorded."
                    if group and group.closed
                    else "That question has been dealt with elsewhere meanwhile."
                )

    def set_limits(self, wanted: Mapping[str, Limit]) -> None:
        """Applies the limits. If no solution meets them, they stay only if the person confirms."""
        before, is_kept = self._run.info.own_limits, False
        try:
            info = self._run.update(limits=wanted)
            # Asked now, since a search under an impossible limit would end without questions.
            is_kept = not info.unmet_limits or info.state == "finished" or self._confirms_limits()
        finally:
            if not is_kept:
                self._run.update(limits=before)

    def _show_standing(self) -> None:
        info = self._run.info
        if info.learning_status == "nothing_learned":
            return
        with suppress(NoSolutionError):  # Limits set elsewhere may have left nothing.
            self._console.print(findings.standing(self._run.recommendation(), info), style="dim")

    def _confirms_limits(self) -> bool:
        self._console.print(display.text(f"Careful: {self._run.info.obstacle()}."))
        report.show_nearest(self._run, self._console)
        return self._read("Keep the limit and go on? [y/N]: ").lower() in ("y", "yes")

    def _next_query(self, background: BackgroundWorker | None) -> Query | None:
        if not self._run.info.external:
            with self._progress_bar() as on_progress:
                return self._run.next_query(on_progress)
        while True:
            try:
                with waiting.showing_status(self._run, self._console, self._run_arguments):
                    if background:
                        background.wait_until_idle(self._run)
                    return self._run.next_query()
            except PausedError:
                # Piped input holds answers to questions, and a simulation has nobody to ask.
                is_attended = self._weights is None and sys.stdin.isatty()
                if not (is_attended and self._run.evaluation_status().owned):
                    raise
                simulators.ask_about_pause(self._run, self._console, self._read)

    @contextmanager
    def _progress_bar(self) -> Iterator[OnProgress | None]:
        if not self._console.is_terminal:
            yield None
            return
        columns = TextColumn("{task.description}"), BarColumn(), TextColumn("{task.fields[at]}")
        with Progress(*columns, console=self._console, transient=True) as bar:
            task = bar.add_task("", at="", visible=False)
            first = self._run.info.generation

            def show(info: RunInfo) -> None:
                # With adaptive effort, the search moves its end as it goes.
                end = max(info.pause_generation, info.generation)
                about = "about " * bool(info.settings.adaptive_effort and info.phase != "training")
                at = f"generation {info.generation:,} of {about}{end:,}"
                done, total = info.generation - first, max(end - first, 1)
                if budget := info.settings.max_evaluations:
                    at = f"{info.evaluation_count:,} of at most {budget:,} evaluations"
                    done, total = info.evaluation_count, budget
                bar.update(
                    task,
                    description=_PHASE_CAPTIONS[info.phase],
                    completed=done,
                    total=total,
                    at=at,
                    visible=True,
                    refresh=True,
                )

            yield show

    def _ask_person(self, query: Query) -> None:
        if not self._has_explained:
            self._console.print("* marks the best of each objective. Type:")
            self._show_help()
            self._has_explained = True
        while True:
            try:
                if self._act_on(self._read("Your answer (? for help): "), query):
                    return
            except ValueError as mistake:
                self._console.print(display.text(str(mistake)))

    def _act_on(self, reply: str, query: Query) -> bool:
        """Whether the prompt is done. Raises ValueError for the user to read if unclear."""
        match reply.lower():
            case "" | "?" | "h" | "help":
                self._show_help()
                return False
            case "d" | "details":
                self._show_in_full(query)
                return False
            case "u" | "undo":
                if (undone := self._run.undo()) is None:
                    raise ValueError("There is no answer to undo.")
                self._console.print(display.text(f"Taken back: {undone.summary()}"))
            case "s" | "skip":
                query.skip()
            case "f" | "finish":
                simulators.finish(self._run, self._console, self._read)
            case "q" | "quit":
                raise KeyboardInterrupt
            case _ if limits.is_limit(reply):
                info = self._run.info
                self.set_limits(limits.with_limit(info.own_limits, reply, info))
                report.show_limits(self._run.info, self._console)
            case _:
                replies.submit_order(query, replies.read_order(reply, len(query.solutions)))
        return True

    def _ask_simulation(self, query: Query, weights: Mapping[str, float]) -> None:
        self._simulated_value = self._simulated_value or linear_taste(weights, self._run)
        values = [self._simulated_value(solution.objectives) for solution in query.solutions]
        order = sorted(range(len(values)), key=lambda i: -values[i])
        tiers = itertools.groupby(order, values.__getitem__)
        reply = " ".join("=".join(str(i + 1) for i in tier) for _, tier in tiers)
        self._console.print(f"The simulated decision maker answers: {reply}")
        self._act_on(reply, query)

    def _show_in_full(self, query: Query) -> None:
        for number, solution in enumerate(query.solutions, 1):
            self._console.print(f"\nOption {number}", style="bold")
            self._console.print(solution_view(solution, self._run.info, in_full=True))
        self._console.print()

    def _show_help(self) -> None:
        for line in replies.help_lines(self._run.info):
            self._console.print(display.text(line))
        self._console.print()

    def _read(self, prompt: str) -> str:
        reply = input(prompt)
        if not sys.stdin.isatty():
            self._console.print(display.text(reply))  # Piped input is not echoed by a terminal.
        return reply.strip()
