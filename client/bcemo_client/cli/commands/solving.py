"""Drives a new or a stored run to its end, with answers from the terminal or from the page."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import click
from rich.console import Console

from bcemo_client.blocking import Client, Run
from bcemo_client.cli.commands.web import answer_on_page
from bcemo_client.cli.options.common import run_arguments
from bcemo_client.cli.prompt.limits import with_limit
from bcemo_client.cli.prompt.session import Session
from bcemo_client.cli.render import evaluations, report, search_status
from bcemo_client.errors import InvalidInputError, NoSolutionError, PausedError, UnavailableError
from bcemo_client.models.objectives import Limit
from bcemo_client.models.settings import Settings
from bcemo_client.models.views import RunInfo
from bcemo_client.printing import printable
from bcemo_client.problems.problem import Problem
from bcemo_client.simulation import weights_by_objective
from bcemo_client.workers.worker import Worker


@dataclass(frozen=True)
class Solver:
    client: Client
    server: str | None
    weights: Mapping[str, float] | None
    web: bool
    outputs: Mapping[Path, bool]  # The files to write, and whether each may replace any file.
    worker: Worker | None
    console: Console = field(default_factory=report.console)

    def start(
        self, problem: Problem, settings: Settings, answers_from: str, start_from: Path | None
    ) -> None:
        self._check_worker(problem.request.problem.HasField("external"))
        run = self.client.create_run(
            problem, settings, starting_solutions=start_from or (), answers_from=answers_from
        )
        try:
            self._check_weights(run.info)
        except click.BadParameter:
            run.delete()
            raise
        self._solve(run)

    def resume(
        self,
        run_id: str,
        questions: int | None,
        search_more: bool,
        retry_failed: bool,
        best_so_far: bool,
        generations: int | None,
        typed_limits: Sequence[str],
        retract: Sequence[str],
        max_evaluations: int | None,
    ) -> None:
        if best_so_far and (questions or search_more or generations or retry_failed):
            raise click.UsageError(
                "--best-so-far ends the run, so it can neither ask nor search more"
            )
        run = self.client.get_run(run_id)
        self._check_weights(run.info)
        self._check_worker(run.info.external)
        limits = _limits_after(typed_limits, run.info)
        if retract and (unknown := set(retract) - {entry.id for entry in run.preferences()}):
            message = f"the run has no answer {min(unknown)}"
            raise click.BadParameter(message, param_hint="--retract")

        def change(session: Session) -> None:
            if typed_limits:
                session.set_limits(limits)
            for preference_id in retract:
                run.retract(preference_id)
            if max_evaluations:
                run.update(max_evaluations=max_evaluations)
            if retry_failed:
                run.retry_failed()
            if generations:
                _check_budget(run.info, "--generations")
                length = (run.info.settings.final_generations or 0) + generations
                run.update(final_generations=length)
            if questions:
                run.ask_more(questions)
            if search_more and run.info.state == "finished":
                _check_budget(run.info, "--search-more")
                run.search_more()
            if best_so_far:
                with suppress(NoSolutionError):  # The result says so, with the nearest misses.
                    run.finish(best_so_far=True)

        self._solve(run, change)

    def _check_weights(self, info: RunInfo) -> None:
        try:
            if self.weights is not None:
                weights_by_objective(self.weights, info)
        except InvalidInputError as error:
            raise click.BadParameter(str(error), param_hint="--simulate") from None

    def _check_worker(self, is_external: bool) -> None:
        if self.worker and not is_external:
            raise click.BadParameter("only an external problem needs one", param_hint="--command")

    def _solve(self, run: Run, change: Callable[[Session], None] | None = None) -> None:
        say = functools.partial(self.console.print, soft_wrap=True)
        run.use(self.worker)
        with _saying_how_to_resume(self._resume_command(run)):
            session = Session(run, self.console, self.weights, run_arguments(run.id, self.server))
            if change:
                change(session)
            report.introduce(run.info, self.console)
            needs_workers = run.info.external and not self.worker and run.info.state != "finished"
            if needs_workers and run.evaluation_status().owned:
                command = f"bcemo worker {run_arguments(run.id, self.server)} --command COMMAND"
                say(f"Workers evaluate this run. To start one: {command}")
            if self.web:
                answer_on_page(
                    run, self.server is None, self.worker, lambda: self._export_and_show(run)
                )
                return
            try:
                session.ask_until_finished()
            except PausedError:
                ways = evaluations.ways_on(
                    run.evaluation_status(), run_arguments(run.id, self.server)
                )
                lines = printable(run.info.pause_reason()), *ways
                raise click.ClickException("\n".join(lines)) from None
        self._export_and_show(run)
        if self.weights is None and run.info.answer_count and not run.info.nothing_to_ask:
            say(f"For more questions: {self._resume_command(run)} --questions 3")

    def _export_and_show(self, run: Run) -> None:
        for path, overwrite in self.outputs.items():
            from bcemo_client.exports.exporting import export  # Most runs need no file writers.

            export(run, path, overwrite=overwrite)
            click.echo(f"Wrote {printable(str(path))}")
        report.show_result(run, self._resume_command(run), self.console)

    def _resume_command(self, run: Run) -> str:
        options = " --web" * self.web + " --command COMMAND" * bool(self.worker)
        return f"bcemo resume {run_arguments(run.id, self.server)}{options}"


def _limits_after(typed_limits: Sequence[str], info: RunInfo) -> Mapping[str, Limit]:
    limits = info.limits
    try:
        for typed in typed_limits:
            limits = with_limit(limits, typed, info)
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--limit") from None
    return limits


def _check_budget(info: RunInfo, option: str) -> None:
    if search_status.is_spent(info):
        spent = f"the run has spent its {info.settings.max_evaluations:,} evaluations"
        raise click.BadParameter(f"{spent}; raise --max-evaluations", param_hint=option)


@contextmanager
def _saying_how_to_resume(command: str) -> Iterator[None]:
    advice = f"Your answers are saved. To go on: {command}"
    try:
        yield
    except KeyboardInterrupt:
        click.echo(f"\n{advice}", err=True)
        raise
    except EOFError:
        click.echo()
        raise click.ClickException(f"the input ended before the questions did. {advice}") from None
    except UnavailableError:
        click.echo(advice, err=True)
        raise
