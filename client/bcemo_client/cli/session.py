"""A run in the terminal, from its first search to its result."""

import importlib
import itertools
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from bcemo_client.cli import display, replies
from bcemo_client.errors import BcemoError, NoSolutionError
from bcemo_client.query import Query
from bcemo_client.run import OnProgress, Run
from bcemo_client.simulation import ValueFunction, linear_taste
from bcemo_client.views import RunInfo

_SEARCHES = {
    "initial_search": "Exploring the trade-offs",
    "training": "Searching with your answers",
    "final_search": "Final search",
}
_MOST_ROWS_LISTED = 20


class Session:
    def __init__(self, run: Run, weights: Mapping[str, float] | None) -> None:
        """With `weights`, a simulated decision maker answers in place of the person."""
        self._run = run
        self._weights = weights
        self._taste: ValueFunction | None = None
        self._console = Console(highlight=False, markup=False, emoji=False)
        self._has_explained = False
        if sys.stdin.isatty():
            with suppress(ImportError):
                importlib.import_module("readline")  # Gives input() its editing keys.

    def ask_until_finished(self) -> None:
        self._introduce()
        while query := self._next_query():
            info = self._run.info
            title = f"Question {info.spent_query_count + 1} of at most {info.settings.max_queries}"
            self._console.print(f"\n{title}: which do you prefer?", style="bold")
            self._console.print(display.options_table(query.solutions, info, self._console.width))
            if self._weights is None:
                self._ask_person(query)
            else:
                self._ask_simulation(query, self._weights)

    def show_result(self) -> None:
        """Raises NoSolutionError, after showing the nearest miss, if nothing is feasible."""
        info, console = self._run.info, self._console
        try:
            best = self._run.best()
        except NoSolutionError:
            for nearest in self._run.population(limit=1):
                console.print("\nThe nearest solution, which is infeasible", style="bold")
                console.print(display.solution_table(nearest, info))
            raise
        title = (
            f"Recommended: {display.row_name(best)}" if best.row_number else "Recommended solution"
        )
        console.print()
        console.print(display.text(title, "bold"))
        console.print(display.solution_table(best, info))
        work = f"{info.evaluation_count:,} {'rows' if best.row_number else 'evaluations'}"
        console.print(
            f"\nFrom {info.answer_count} answer{'s' * (info.answer_count != 1)} and {work}."
        )
        if info.failure_count:
            console.print(
                f"{info.failure_count:,} evaluations gave NaN or infinity and were left out."
            )
        if best.value is None and len(info.objectives) > 1:
            console.print("No preference was learned, so this is the most balanced solution.")

    def _introduce(self) -> None:
        info = self._run.info
        self._console.print(display.text(info.display_name, "bold"))
        self._console.print(f"Run {info.id}, seed {info.settings.seed}")
        if rows := info.skipped_rows:
            listed = ", ".join(map(str, rows[:_MOST_ROWS_LISTED]))
            more = f" and {len(rows) - _MOST_ROWS_LISTED:,} more" * (len(rows) > _MOST_ROWS_LISTED)
            self._console.print(f"Rows left out for a missing value: {listed}{more}")

    def _next_query(self) -> Query | None:
        with self._progress_bar() as on_progress:
            return self._run.next_query(on_progress)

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
                bar.update(
                    task,
                    description=_SEARCHES[info.phase],
                    completed=info.generation - first,
                    total=info.pause_generation - first,
                    at=f"generation {info.generation:,} of {info.pause_generation:,}",
                    visible=True,
                    refresh=True,
                )

            yield show

    def _ask_person(self, query: Query) -> None:
        if not self._has_explained:
            self._console.print(f"* marks the best of each objective. Type:\n{replies.HELP}\n")
            self._has_explained = True
        while not self._act_on(self._read_reply(), query):
            pass

    def _read_reply(self) -> str:
        try:
            reply = input("Your answer (? for help): ")
        except EOFError:
            print()
            raise BcemoError("the input ended before the questions did; f finishes early") from None
        if not sys.stdin.isatty():
            self._console.print(display.text(reply))  # No terminal echoed it.
        return reply.strip().lower()

    def _act_on(self, reply: str, query: Query) -> bool:
        """Whether the reply dealt with the query."""
        if reply in ("", "?", "h", "help"):
            self._console.print(replies.HELP)
            return False
        if reply in ("s", "skip"):
            query.skip()
        elif reply in ("f", "finish"):
            self._run.step(0, stop_asking=True)
        else:
            try:
                order = replies.read_order(reply, len(query.solutions))
            except ValueError as mistake:
                self._console.print(str(mistake))
                return False
            replies.submit_order(query, order)
        return True

    def _ask_simulation(self, query: Query, weights: Mapping[str, float]) -> None:
        self._taste = self._taste or linear_taste(weights, self._run)
        values = [self._taste(solution.objectives) for solution in query.solutions]
        order = sorted(range(len(values)), key=lambda i: -values[i])
        tiers = itertools.groupby(order, values.__getitem__)
        reply = " ".join("=".join(str(i + 1) for i in tier) for _, tier in tiers)
        self._console.print(f"The simulated decision maker answers: {reply}")
        self._act_on(reply, query)
