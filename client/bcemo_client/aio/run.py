"""The public interface of one run, as coroutines."""

import functools
from collections.abc import AsyncGenerator, Iterable, Mapping
from contextlib import suppress
from datetime import timedelta
from threading import Event
from typing import Literal

from bcemo.v1 import run_service_pb2 as pb
from bcemo_client.aio import evaluations, lists, searching, sharing, streams, tables
from bcemo_client.aio.group import AsyncGroup
from bcemo_client.aio.handle import Handle, OnProgress, Pending, new_request_id
from bcemo_client.aio.worker_loop import WorkerLoop
from bcemo_client.arguments import checked_methods
from bcemo_client.connection.addressed import for_everyone
from bcemo_client.errors import NoSolutionError, NotFoundError, StateError
from bcemo_client.models.history import Preference
from bcemo_client.models.objectives import Limit, Value
from bcemo_client.models.pictures import Picture
from bcemo_client.models.query import Opinions, Query, Turn, option_messages
from bcemo_client.models.results.population import Population
from bcemo_client.models.results.recommendation import OptionScore, Recommendation
from bcemo_client.models.results.report import Report
from bcemo_client.models.results.rows import Row, RowsUpdate
from bcemo_client.models.run_info import RunInfo
from bcemo_client.models.simulators.candidates import Candidate, Outcome, result_message
from bcemo_client.models.simulators.evaluations import Evaluations, EvaluationStatus
from bcemo_client.models.solution import Solution
from bcemo_client.models.tokens import Role, RunToken
from bcemo_client.notebooks.page import InlinePage
from bcemo_client.notebooks.tables import Table, Tabular
from bcemo_client.problems.problem import Problem
from bcemo_client.problems.rows import RowData, RowName, replace_request, update_request
from bcemo_client.workers.worker import Worker
from bcemo_formats.documents import read_document


@checked_methods
class AsyncRun(Tabular):
    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._methods = handle.methods
        self.id = handle.info.id

    def __repr__(self) -> str:
        return f"<Run {self.id} {self.info.state}, generation {self.info.generation}>"

    def _table(self, is_shown: bool) -> Table:
        return self.info._table(is_shown)

    @property
    def info(self) -> RunInfo:
        """The run as the latest call left it."""
        return self._handle.info

    @property
    def volunteer(self) -> Opinions[Pending]:
        """For opinions that no query asked for, on solutions of the population or of any query."""
        return Opinions(self.info, functools.partial(self._handle.answer, self._handle.submit, ""))

    @property
    def group(self) -> AsyncGroup:
        """In a run with participants: their result together and, for the owner, who they are."""
        return AsyncGroup(self._handle)

    async def participant(self, participant_id: str) -> "AsyncRun":
        """One participant's view of a group's run, with their own queries, answers and link."""
        connection = for_everyone(self._handle.connection)
        request = pb.GetRunRequest(run_id=self.id, participant_id=participant_id)
        handle = Handle(connection, (await connection.call(self._methods.GetRun, request)).run)
        handle.worker = self._handle.worker
        return AsyncRun(handle)

    async def queries(
        self, on_progress: OnProgress | None = None
    ) -> AsyncGenerator[Query[Pending], None]:
        """One query after another, until the run finishes. Answer one before taking the next."""
        while query := await self.next_query(on_progress):
            yield query
            if self.info.revision == query.info.revision:
                raise StateError(f"query {query.id} is still open; answer or skip it, or finish()")

    def interact(self, page_size: int = 10) -> AsyncGenerator[Turn[Pending], None]:
        """Each query with the `page_size` best solutions, over one stream, and then the result."""
        return streams.Conversation(self._handle, page_size).turns()

    def watch(self) -> AsyncGenerator[RunInfo, None]:
        """The run now, and whenever it changes. It goes on until you leave the loop."""
        return streams.watch(self._handle)

    async def next_query(self, on_progress: OnProgress | None = None) -> Query[Pending] | None:
        """Searches, or waits for workers, until the run needs an answer. None means finished."""
        return await searching.next_query(self._handle, on_progress)

    def use(self, worker: Worker | None) -> None:
        """From now on, whenever this object would wait for evaluations, `worker` does them."""
        if worker and not self.info.external:
            message = f"run {self.id} needs no worker; only an external problem does"
            raise StateError(message, "NOT_EXTERNAL")
        self._handle.worker = worker

    async def work(
        self, worker: Worker, on_progress: OnProgress | None = None, *, stop: Event | None = None
    ) -> RunInfo:
        """Evaluates until the run finishes, waiting while its queries are answered elsewhere.

        Setting `stop`, from any thread, gives back the designs under way and ends the work.
        """
        await WorkerLoop(self._handle, worker, until_query=False, stop=stop).work(on_progress)
        return self.info

    async def lease(
        self, count: int = 1, *, seconds: float = 600, wait: float = 0
    ) -> list[Candidate]:
        """Up to `count` designs to evaluate yourself, after waiting up to `wait` seconds."""
        return await evaluations.lease(self._handle, count, seconds, wait, new_request_id())

    async def report(self, outcomes: Mapping[str, Outcome]) -> list[str]:
        """Records outcomes by candidate id, and returns the ids that had a result already."""
        results = [result_message(name, outcome, self.info) for name, outcome in outcomes.items()]
        return await evaluations.submit(self._handle, results)

    async def evaluations(self) -> Evaluations:
        """An external run's every starting solution and candidate, failed and running ones too."""
        return await evaluations.listed(self._handle)

    async def evaluation_status(self) -> EvaluationStatus:
        """What the workers are doing. It leaves `info` alone, so any thread may call it."""
        return await evaluations.status(self._handle)

    async def retry_failed(self) -> RunInfo:
        """Offers the failed designs again at no cost to the budget, and ends any pause."""
        return await self._update({"retry_failed": True})

    async def resume(self) -> RunInfo:
        """Ends a pause, and goes on without the failed designs."""
        return await self._update({"resume": True})

    async def step(self, generations: int | None = None, *, stop_asking: bool = False) -> RunInfo:
        """Searches until the run has to wait or ends, or for at most `generations`."""
        await searching.step(self._handle, generations, stop_asking)
        return self.info

    async def finish(
        self, on_progress: OnProgress | None = None, *, best_so_far: bool = False
    ) -> Solution:
        """Asks no more, does the final search, and returns the recommendation.

        That search spends the rest of an external run's budget. With `best_so_far` there is none.
        A participant ends only their own queries. A group's owner closes the run for everyone.
        """
        await searching.step(self._handle, 0, stop_asking=True, stop_searching=best_so_far)
        # The last participant to finish sets off the group's final search.
        if self.info.state != "finished" or self.info.participant:
            await self.next_query(on_progress)
        return await self.best()

    async def best(self) -> Solution:
        """The recommendation so far. Raises NoSolutionError rather than give an infeasible one."""
        leaders = await self.population(limit=1)
        if leaders and leaders[0].feasible:
            return leaders[0]
        raise _no_solution(await self.refresh())

    async def recommendation(self) -> Recommendation:
        """`best()`, with its runners-up and what the answers say about the person's values."""
        request = pb.GetRecommendationRequest(run_id=self.id)
        response = await self._handle.call(self._methods.GetRecommendation, request)
        if not response.HasField("recommendation"):
            raise _no_solution(self.info)
        return Recommendation.from_message(response.recommendation, self.info)

    async def report_file(self, kind: Literal["html", "xlsx"] = "html") -> bytes:
        """The result and the reasons for it, as a file for someone who was not there."""
        request = read_document({"format": kind}, pb.GetReportRequest(run_id=self.id))
        return bytes((await self._handle.connection.call(self._methods.GetReport, request)).file)

    async def get_report(self) -> Report:
        """The content of `report_file`."""
        request = pb.GetReportRequest(run_id=self.id)
        return Report((await self._handle.connection.call(self._methods.GetReport, request)).report)

    async def score_options(self, options: Iterable[Mapping[str, Value]]) -> list[OptionScore]:
        """How much the person would like each of `options`, which need not be in the run."""
        request = pb.ScoreOptionsRequest(
            run_id=self.id, options=option_messages(options, self.info)
        )
        response = await self._handle.connection.call(self._methods.ScoreOptions, request)
        return list(map(OptionScore.from_message, response.scores))

    async def population(self, limit: int | None = None) -> Population:
        """The solutions of one revision, best first."""
        return await lists.population(self._handle, limit)

    async def ranking_csv(self) -> bytes:
        """The same solutions as the content of a CSV file, which the server writes."""
        return await lists.ranking_csv(self._handle)

    async def picture(self, solution: Solution | str) -> Picture | None:
        """The solution's picture, or the one with that id, as it is stored. None for none."""
        if not (picture_id := solution if isinstance(solution, str) else solution.picture_id):
            return None
        request = pb.GetPictureRequest(run_id=self.id, picture_id=picture_id)
        response = await self._handle.connection.call(self._methods.GetPicture, request)
        return Picture(response.content, response.media_type, response.link)

    async def preferences(self) -> list[Preference]:
        """Every answer, oldest first, retracted ones included."""
        return await lists.preferences(self._handle)

    async def retract(self, preference_id: str, *, ask_again: bool = False) -> RunInfo:
        """Takes an answer back and refunds its query. `ask_again` reopens a run that it ended."""
        request = pb.RetractPreferenceRequest(
            run_id=self.id, preference_id=preference_id, ask_again=ask_again
        )
        await self._handle.change(self._methods.RetractPreference, request)
        return self.info

    async def undo(self, *, ask_again: bool = False) -> Preference | None:
        """Retracts the latest answer that is not yet retracted, and returns it, or else None."""
        standing = [entry for entry in await self.preferences() if not entry.retracted]
        if not standing:
            return None
        await self.retract(standing[-1].id, ask_again=ask_again)
        return standing[-1]

    async def update(
        self,
        *,
        limits: Mapping[str, Limit] | None = None,
        max_queries: int | None = None,
        final_generations: int | None = None,
        max_evaluations: int | None = None,
        target_loss: float | None = None,
    ) -> RunInfo:
        """`limits` replace all earlier ones. A higher budget or lower target reopens a run."""
        changes: dict[str, object] = {
            "max_queries": max_queries,
            "final_generations": final_generations,
            "max_evaluations": max_evaluations,
            "target_loss": target_loss,
        }
        if limits is not None:
            changes["limits"] = {"items": [self.info.limit_item(*item) for item in limits.items()]}
        return await self._update(changes)

    async def rename(self, display_name: str) -> RunInfo:
        return await self._update({"display_name": display_name})

    async def update_labels(self, labels: Mapping[str, object]) -> RunInfo:
        """Adds or changes these labels, removes those given as None, and keeps the others."""
        removed = [key for key, value in labels.items() if value is None]
        return await self._update({"labels": labels, "remove_labels": removed})

    async def ask_more(self, count: int) -> RunInfo:
        """Asks `count` more queries, even if the run has finished, unless `nothing_to_ask`."""
        return await self._update({"more_queries": count})

    async def search_more(self, max_evaluations: int | None = None) -> RunInfo:
        """Gives a finished run another final search, which `finish()` or `next_query()` then does.

        A run that has spent its budget needs a higher `max_evaluations`.
        """
        return await self._update({"search_more": True, "max_evaluations": max_evaluations})

    async def _update(self, changes: Mapping[str, object]) -> RunInfo:
        request = pb.UpdateRunRequest(run_id=self.id, request_id=new_request_id())
        await self._handle.change(self._methods.UpdateRun, read_document(changes, request))
        return self.info

    async def rows(self, search: str = "") -> list[Row]:
        """A table's rows by number, or those with `search` in their label, or as id or number."""
        return await tables.rows(self._handle, search)

    async def update_rows(
        self,
        *,
        add: Iterable[RowData] = (),
        correct: Mapping[str, RowData] | None = None,
        remove: RowName | Iterable[RowName] = (),
        dry_run: bool = False,
    ) -> RowsUpdate:
        """Changes a table's rows, all at once or not at all, and keeps the answers.

        A row is given as in {"id": "A7", "label": "Cleo", "price": 500, "cut": "Good"}, or as in a
        problem file. `correct` gives, by the row's id, only what changes.
        """
        request = update_request(self.info, add, correct or {}, remove)
        return await tables.update(self._handle, request, dry_run)

    async def read_table(self, /, source: object, **options: object) -> Problem:
        """Reads a file or a DataFrame as this run's table was read, except as `options` say.

        They are the keywords of `load_table`.
        """
        return await tables.read_again(self._handle, source, options)

    async def replace_rows(self, table: object, *, dry_run: bool = False) -> RowsUpdate:
        """Brings the rows up to date with the edited table: a file, a DataFrame or a `Problem`."""
        table = table if isinstance(table, Problem) else await self.read_table(table)
        return await tables.update(self._handle, replace_request(table), dry_run)

    async def link(self, lifetime: timedelta | None = None, display_name: str = "") -> str:
        """The address of this run's page, with a new decision maker's token if it needs one.

        That token lasts for `lifetime`, by default 30 days, and is listed as `display_name`. In a
        group each participant has their own link, and `group` has an invitation and the owner's.
        """
        if self.info.is_whole_group:  # The owner's link in its place might be passed on.
            message = "several people decide in this run, and each has a link of their own"
            advice = "use participant(id).link(), group.invitation() or group.owner_link()"
            raise StateError(f"{message}; {advice}", "PARTICIPANT_REQUIRED")
        connection, member_id = self._handle.connection, self._handle.participant_id
        return await sharing.link(
            connection, self.id, lifetime, display_name, participant_id=member_id
        )

    async def page(self, height: int = 720) -> InlinePage:
        """The decision maker's page, for a notebook to show. No token is saved with the notebook.

        The address in the cell's output works once, and only within two minutes.
        """
        if self.info.group and not self.info.participant:
            message = "each participant has a page of their own; use run.participant(id).page()"
            raise StateError(message, "PARTICIPANT_REQUIRED")
        handle = self._handle
        return await sharing.inline_page(handle.connection, self.id, handle.participant_id, height)

    async def create_token(
        self, role: Role, lifetime: timedelta | None = None, display_name: str = ""
    ) -> RunToken:
        """A token whose `secret` lets someone else take that role in this run, and in no other."""
        return await sharing.create_token(
            self._handle.connection, self.id, role, lifetime, display_name
        )

    async def tokens(self) -> list[RunToken]:
        """Oldest first, without their secrets."""
        return await sharing.tokens(self._handle.connection, self.id)

    async def revoke_token(self, token_id: str) -> None:
        await sharing.revoke_token(self._handle.connection, self.id, token_id)

    async def refresh(self) -> RunInfo:
        return await self._handle.refresh()

    async def delete(self) -> None:
        """Permanently removes the run and its answers. It is no error if they are gone already."""
        with suppress(NotFoundError):
            await self._handle.connection.call(
                self._methods.DeleteRun, pb.DeleteRunRequest(run_id=self.id)
            )


def _no_solution(info: RunInfo) -> NoSolutionError:
    if obstacle := info.obstacle():
        return NoSolutionError(obstacle, "NO_FEASIBLE_SOLUTION")
    if info.external and not info.evaluation_count:
        return NoSolutionError("the first evaluations are not complete yet", "NO_SOLUTIONS")
    return NoSolutionError(info.total_failure(), "ALL_EVALUATIONS_FAILED")
