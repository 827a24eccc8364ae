"""The asyncio client: creating and finding runs, and the calls on landscapes."""

from collections.abc import AsyncGenerator, Iterable, Mapping
from pathlib import Path
from typing import Self

from bcemo.v1 import run_service_pb2 as pb
from bcemo.v1.group_service_pb2 import JoinRunRequest
from bcemo.v1.landscape_service_pb2 import AnalyzeLandscapeRequest, EvaluateLandscapeRequest
from bcemo_client.aio import sharing
from bcemo_client.aio.handle import Handle, new_request_id
from bcemo_client.aio.run import AsyncRun
from bcemo_client.aio.tables import SECONDS_PER_ROW
from bcemo_client.arguments import checked, checked_methods
from bcemo_client.connection.channels import AsyncChannel
from bcemo_client.connection.connection import Connection
from bcemo_client.connection.destination import choose_destination
from bcemo_client.landscapes.landscape import Landscape
from bcemo_client.landscapes.results import Analysis, Evaluation, Normalization
from bcemo_client.models.participants import Joined, Participant, participant_messages
from bcemo_client.models.settings import Settings
from bcemo_client.problems.problem import Problem
from bcemo_client.problems.studies import Starts, starting_messages
from bcemo_formats.documents import read_document

# Added to the timeout, since the server analyses a landscape in one long step.
_LANDSCAPE_SECONDS = 180


@checked_methods
class AsyncClient:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._runs, self._landscapes = connection.runs, connection.landscapes

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._connection.close()

    async def create_run(
        self,
        problem: Problem,
        settings: Settings | None = None,
        *,
        display_name: str = "",
        starting_solutions: Starts = (),
        answers_from: str = "",
        participants: Iterable[Participant | str] = (),
        labels: Mapping[str, object] | None = None,
    ) -> AsyncRun:
        """A new run. `settings` and `display_name` override the problem's own.

        `starting_solutions` are added to the problem's own; give them in the same form as in a
        problem file, or as `Solution`s. An external problem also takes an Optuna study, its
        `trials_dataframe()`, or the path of a CSV file of that.
        `answers_from` is the id of an earlier run with the same objectives.
        With `participants`, or ids of them, a group decides: see `Run.participant` and `Run.group`.
        `labels` are your own, such as {"ticket": 4711}. They are added to the problem's, as text.
        """
        request = pb.CreateRunRequest(
            request_id=problem.request.request_id or new_request_id(),
            display_name=display_name or problem.request.display_name,
            problem=problem.request.problem,
            settings=(settings or Settings()).over(problem.request.settings),
            starting_solutions=[
                *problem.request.starting_solutions,
                *starting_messages(starting_solutions, problem.request.problem),
            ],
            answers_from_run_id=answers_from or problem.request.answers_from_run_id,
            participants=participant_messages(participants) or problem.request.participants,
            labels=problem.request.labels,
        )
        read_document({"labels": labels}, request)
        seconds = SECONDS_PER_ROW * len(request.problem.table.rows)
        response = await self._connection.call(self._runs.CreateRun, request, work_seconds=seconds)
        return AsyncRun(Handle(self._connection, response.run))

    async def get_run(self, run_id: str) -> AsyncRun:
        response = await self._connection.call(self._runs.GetRun, pb.GetRunRequest(run_id=run_id))
        return AsyncRun(Handle(self._connection, response.run))

    async def join_run(self, run_id: str, display_name: str) -> Joined:
        """Joins a group, with an invitation as the token. To answer, connect with the `secret`."""
        request = JoinRunRequest(
            run_id=run_id, request_id=new_request_id(), display_name=display_name
        )
        response = await self._connection.call(self._connection.groups.JoinRun, request)
        return Joined(Participant.from_message(response.participant), response.secret)

    async def list_runs(
        self, search: str = "", *, labels: Mapping[str, object] | None = None
    ) -> AsyncGenerator[AsyncRun, None]:
        """The runs, newest first, that have all these `labels`.

        Each word of `search` must be in a run's name, or in one of its labels.
        """
        request = read_document({"search": search, "labels": labels}, pb.ListRunsRequest())
        async for page in self._connection.pages(self._runs.ListRuns, request):
            for run in page.runs:
                yield AsyncRun(Handle(self._connection, run))

    async def link(self) -> str:
        """The address of the page that lists the runs. On a shared server it asks for a token."""
        return await sharing.link(self._connection)

    async def evaluate_landscape(
        self, landscape: Landscape, solutions: Iterable[str]
    ) -> Evaluation:
        """The values of solutions such as "0110", sent in as many batches as they need."""
        method = self._landscapes.EvaluateLandscape
        replies = [
            await self._connection.call(method, request, work_seconds=_LANDSCAPE_SECONDS)
            for request in landscape.batches(solutions)
        ]
        return Evaluation.from_messages(replies)

    async def expand_landscape(self, landscape: Landscape) -> Landscape:
        """The same landscape with its terms written out, in `objectives`."""
        request = EvaluateLandscapeRequest(landscape=landscape.message, include_terms=True)
        reply = await self._connection.call(self._landscapes.EvaluateLandscape, request)
        return Landscape(reply.landscape)

    async def analyze_landscape(
        self,
        landscape: Landscape,
        *,
        temperature: float | None = None,
        normalization: Normalization | None = None,
        max_points: int = 0,
    ) -> Analysis:
        """The exact analysis, with up to `max_points` solutions described one by one."""
        options = {
            "temperature": temperature,
            "normalization": normalization,
            "max_points": max_points,
        }
        request = read_document(options, AnalyzeLandscapeRequest(landscape=landscape.message))
        method = self._landscapes.AnalyzeLandscape
        return Analysis.from_message(
            await self._connection.call(method, request, work_seconds=_LANDSCAPE_SECONDS)
        )


@checked
def connect(
    address: str | None = None,
    *,
    token: str | None = None,
    timeout: float = 30.0,
    database: str | None = None,
    ca_file: str | Path | None = None,
    page: bool = False,
) -> AsyncClient:
    """As `bcemo_client.connect`, from inside the event loop that will use it."""
    destination = choose_destination(address, token, database, ca_file, page)
    return AsyncClient(Connection(AsyncChannel(), destination, timeout))
