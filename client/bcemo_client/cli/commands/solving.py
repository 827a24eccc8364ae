"""Drives a new or a stored run to its end, with answers from the terminal or from the page."""

import functools
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import click
from rich.console import Console

from bcemo_client.blocking import Client, Run
from bcemo_client.cli.commands.web import answer_on_page
from bcemo_client.cli.options.common import run_arguments
from bcemo_client.cli.options.groups import People, Tastes, one_person, run_as
from bcemo_client.cli.prompt import groups
from bcemo_client.cli.prompt.background import BackgroundWorker
from bcemo_client.cli.prompt.limits import with_limit
from bcemo_client.cli.prompt.session import Session
from bcemo_client.cli.render import evaluations, report, search_status
from bcemo_client.errors import (
    InvalidInputError,
    NoSolutionError,
    NotFoundError,
    PausedError,
    StateError,
    UnavailableError,
)
from bcemo_client.models.objectives import Limit
from bcemo_client.models.participants import Participant
from bcemo_client.models.run_info import RunInfo
from bcemo_client.models.settings import Settings
from bcemo_client.printing import printable
from bcemo_client.problems.problem import Problem
from bcemo_client.simulation import weights_by_objective
from bcemo_client.workers.worker import Worker
from bcemo_formats.system.terminals import write_command


@dataclass(frozen=True)
class Solver:
    client: Client
    server: str | None
    weights: Mapping[str, float] | None
    tastes: Tastes  # Of the simulated participants of a group.
    web: bool
    outputs: Mapping[Path, bool]  # The files to write, and whether each may replace any file.
    worker: Worker | None
    console: Console = field(default_factory=report.console)

    def start(
        self,
        problem: Problem,
        settings: Settings,
        answers_from: str,
        start_from: Path | None,
        people: People,
    ) -> None:
        self._check_worker(problem.request.problem.HasField("external"))
        if not (people or problem.request.participants):
            people = dict.fromkeys(self.tastes)
        run = self.client.create_run(
            problem,
            settings,
            starting_solutions=start_from or (),
            answers_from=answers_from,
            participants=[Participant(name, weight=weight) for name, weight in people.items()],
        )
        ids = list(people) or [person.id for person in problem.request.participants]
        try:
            self._check_weights(run)
            if settings.group_rule and not run.info.group:
                raise click.BadParameter("it needs --participants", param_hint="--rule")
        except click.BadParameter:
            run.delete()
            raise
        tastes = {name: self.weights for name in ids if self.weights} | self.tastes
        replace(self, tastes=tastes)._solve(run, invited=[i for i in ids if i not in tastes])

    def resume(
        self,
        run_id: str,
        participant_id: str | None,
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
        run = run_as(self.client, run_id, participant_id)
        if questions or retract or self.weights is not None:
            one_person(run)
        self._check_weights(run)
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

    def _check_weights(self, run: Run) -> None:
        if self.weights is not None:
            with _blaming("--simulate"):
                weights_by_objective(self.weights, run.info)
        with _blaming("--simulate-as"):
            for name, weights in self.tastes.items():
                if not run.info.is_whole_group:
                    raise InvalidInputError("it is for the owner of a group; use --simulate")
                weights_by_objective(weights, run.participant(name).info)

    def _check_worker(self, is_external: bool) -> None:
        if self.worker and not is_external:
            raise click.BadParameter("only an external problem needs one", param_hint="--command")

    def _solve(
        self,
        run: Run,
        change: Callable[[Session], None] | None = None,
        invited: Sequence[str] | None = None,
    ) -> None:
        """`invited` is given for a new run: in a group, those who have yet to be told of it."""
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
            try:
                if run.info.is_whole_group:
                    self._lead(run, invited)
                elif not self.web:
                    with self._background_worker(run) or nullcontext() as background:
                        session.ask_until_finished(background)
            except PausedError:
                ways = evaluations.ways_on(
                    run.evaluation_status(), run_arguments(run.id, self.server)
                )
                lines = printable(run.info.pause_reason()), *ways
                raise click.ClickException("\n".join(lines)) from None
            if self.web:
                answer_on_page(
                    run, self.server is None, self.worker, lambda: self._export_and_show(run)
                )
                return
        self._export_and_show(run)
        info = run.info
        if info.is_whole_group and info.state != "finished":
            say(f"\nTo follow it: bcemo group watch {run_arguments(run.id, self.server)}")
        elif self.weights is None and info.answer_count and not (info.nothing_to_ask or info.group):
            say(f"For more questions: {self._resume_command(run)} --questions 3")

    def _lead(self, run: Run, invited: Sequence[str] | None) -> None:
        """The owner of a group stays only for a worker, or for files that need the result."""
        if invited is None and self.web and self.server is None:  # The page has a new address.
            invited = list(run.group.overview().participants)
        if invited is not None:
            self._invite(run, invited)
        groups.simulate(run, self.tastes, self.console)
        run.step()
        if (self.worker or self.outputs) and not self.web and run.info.state != "finished":
            groups.watch(run, self.console)

    def _invite(self, run: Run, ids: Sequence[str]) -> None:
        if self.server or self.web:
            with suppress(StateError):  # The server has no page.
                groups.show_links(run, ids, self.console)
                return
        groups.show_turns(ids, f"bcemo resume {run_arguments(run.id, self.server)}", self.console)

    def _background_worker(self, run: Run) -> BackgroundWorker | None:
        """Where no time would be saved there is none, so that a seed repeats a scripted run."""
        if not self.worker or run.info.settings.strategy != "surrogate":
            return None
        is_attended = self.weights is None and sys.stdin.isatty()
        if not is_attended and (self.worker.concurrency or 1) == 1:
            return None
        run.use(None)
        return BackgroundWorker(self.client.get_run(run.id), self.worker)

    def _export_and_show(self, run: Run) -> None:
        for path, overwrite in self.outputs.items():
            from bcemo_client.exports.exporting import export  # Most runs need no file writers.

            export(run, path, overwrite=overwrite)
            click.echo(f"Wrote {printable(str(path))}")
        report.show_result(run, self._resume_command(run), self.console)

    def _resume_command(self, run: Run) -> str:
        options = " --web" * self.web + " --command COMMAND" * bool(self.worker)
        if person := run.info.participant:
            options = f" --as {printable(write_command([person.id]))}{options}"
        return f"bcemo resume {run_arguments(run.id, self.server)}{options}"


def _limits_after(typed_limits: Sequence[str], info: RunInfo) -> Mapping[str, Limit]:
    limits = info.own_limits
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
def _blaming(option: str) -> Iterator[None]:
    try:
        yield
    except (InvalidInputError, NotFoundError) as error:
        raise click.BadParameter(printable(str(error)), param_hint=option) from None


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
