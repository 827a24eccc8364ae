"""The way in: a connection to a server, or to one that it starts."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Self

from bcemo.v1 import run_service_pb2 as pb
from bcemo.v1.landscape_service_pb2 import AnalyzeLandscapeRequest, EvaluateLandscapeRequest
from bcemo_client.connection import Connection
from bcemo_client.documents import read_document
from bcemo_client.landscape import Landscape
from bcemo_client.landscape_views import Analysis, Evaluation, Normalization
from bcemo_client.private_server import PrivateServer
from bcemo_client.problem import Problem
from bcemo_client.run import Run, new_request_id
from bcemo_client.settings import Settings
from bcemo_client.views import RunInfo


class Client:
    """Made by `connect`. Threads may share a client, though not a `Run`."""

    def __init__(self, connection: Connection, resources: ExitStack) -> None:
        self._connection = connection
        self._stub = connection.runs
        self._resources = resources

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    def create_run(
        self, problem: Problem, settings: Settings | None = None, *, display_name: str = ""
    ) -> Run:
        """A new run. `settings` and `display_name` take the place of the problem's own."""
        request = pb.CreateRunRequest(
            request_id=problem.request.request_id or new_request_id(),
            display_name=display_name or problem.request.display_name,
            problem=problem.request.problem,
            settings=(settings or Settings()).over(problem.request.settings),
        )
        response = self._connection.call(self._stub.CreateRun, request)
        return Run(self._connection, RunInfo.from_message(response.run))

    def get_run(self, run_id: str) -> Run:
        response = self._connection.call(self._stub.GetRun, pb.GetRunRequest(run_id=run_id))
        return Run(self._connection, RunInfo.from_message(response.run))

    def list_runs(self) -> Iterator[Run]:
        """Every run, newest first."""
        for page in self._connection.pages(self._stub.ListRuns, pb.ListRunsRequest()):
            yield from (Run(self._connection, RunInfo.from_message(run)) for run in page.runs)

    def evaluate_landscape(self, landscape: Landscape, solutions: Iterable[str]) -> Evaluation:
        """The values of solutions such as "0110", sent in as many batches as they need."""
        method = self._connection.landscapes.EvaluateLandscape
        replies = (
            self._connection.call(method, request) for request in landscape.batches(solutions)
        )
        return Evaluation.from_messages(replies)

    def expand_landscape(self, landscape: Landscape) -> Landscape:
        """The same landscape with its terms written out, in `objectives`."""
        request = EvaluateLandscapeRequest(landscape=landscape.message, include_terms=True)
        reply = self._connection.call(self._connection.landscapes.EvaluateLandscape, request)
        return Landscape(reply.landscape)

    def analyze_landscape(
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
        return Analysis.from_message(
            self._connection.call(self._connection.landscapes.AnalyzeLandscape, request)
        )


def connect(
    address: str | None = None,
    *,
    token: str | None = None,
    timeout: float = 30.0,
    database: str | None = None,
) -> Client:
    """A client of the server at `address` ("host:port"), with `token` or else BCEMO_TOKEN.

    Without an address it starts a private server, on `database` or else the user's default one,
    and stops it on `close()`. A call is retried for `timeout` seconds; a search may take longer
    as long as it makes progress.
    """
    resources = ExitStack()
    if address is None:
        server = PrivateServer(database)
        resources.callback(server.close)
        address, token = server.address, server.token
    elif database is not None:
        raise ValueError("a database can be chosen only for a private server, without an address")
    connection = Connection(address, token or os.environ.get("BCEMO_TOKEN", "").strip(), timeout)
    resources.callback(connection.close)
    return Client(connection, resources)
