"""A handle on one run."""

import functools
import itertools
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from bcemo.v1 import preference_pb2
from bcemo.v1 import run_service_pb2 as pb
from bcemo_client.connection import Connection
from bcemo_client.errors import NoSolutionError, NotFoundError, StateError
from bcemo_client.query import Query
from bcemo_client.views import RunInfo, Solution, read_solutions

OnProgress = Callable[[RunInfo], None]

_SECONDS_BETWEEN_REPORTS = 0.2
_PAGE_SIZE = 20_000
_READ_ATTEMPTS = 5


class Run:
    """`info` is the run as the latest call left it."""

    def __init__(self, connection: Connection, info: RunInfo) -> None:
        self._connection = connection
        self._stub = connection.runs
        self.id = info.id
        self.info = info

    def __repr__(self) -> str:
        return f"<Run {self.id} {self.info.state}, generation {self.info.generation}>"

    def queries(self, on_progress: OnProgress | None = None) -> Iterator[Query]:
        """Each query in turn, until the run finishes. Answer one before taking the next."""
        previous_id = None
        while query := self.next_query(on_progress):
            if query.id == previous_id:
                raise StateError(f"query {query.id} is still open; answer or skip it, or finish()")
            previous_id = query.id
            yield query

    def next_query(self, on_progress: OnProgress | None = None) -> Query | None:
        """Searches until the run needs an answer. None means that it has finished."""
        if on_progress:
            self._search_in_steps(on_progress)
        response = self._search(self._stub.GetQuery, pb.GetQueryRequest(run_id=self.id))
        if not response.HasField("query"):
            return None
        solutions = read_solutions(response.query.solutions, self.info)
        return Query(
            response.query.id, solutions, functools.partial(self._submit, response.query.id)
        )

    def step(self, generations: int | None = None, *, stop_asking: bool = False) -> RunInfo:
        """Searches until the run needs an answer or ends, or for at most `generations`."""
        request = pb.StepRequest(
            run_id=self.id,
            request_id=new_request_id(),
            generations=generations,
            stop_asking=stop_asking,
        )
        self._search(self._stub.Step, request)
        return self.info

    def finish(self, on_progress: OnProgress | None = None) -> Solution:
        """Asks no more, does the final search, and returns the recommendation."""
        if self.info.state != "finished":
            self.step(0, stop_asking=True)
            self.next_query(on_progress)
        return self.best()

    def best(self) -> Solution:
        """The recommendation so far. Raises NoSolutionError rather than give an infeasible one."""
        leaders = self.population(limit=1)
        if leaders and leaders[0].feasible:
            return leaders[0]
        if unmet := ", ".join(self.refresh().unmet_constraints):
            message = f"no solution meets the constraints; the nearest breaks: {unmet}"
            raise NoSolutionError(message, "NO_FEASIBLE_SOLUTION")
        raise NoSolutionError("every evaluation gave NaN or infinity", "ALL_EVALUATIONS_FAILED")

    def population(self, limit: int | None = None) -> list[Solution]:
        """The solutions of one revision, best first."""
        for _ in range(_READ_ATTEMPTS - 1):
            try:
                return list(itertools.islice(self._solutions(limit), limit))
            except StateError:  # The ranking changed between two pages.
                continue
        return list(itertools.islice(self._solutions(limit), limit))

    def refresh(self) -> RunInfo:
        self._call(self._stub.GetRun, pb.GetRunRequest(run_id=self.id))
        return self.info

    def delete(self) -> None:
        """Removes the run and its answers for good. It is no error if they are gone already."""
        with suppress(NotFoundError):
            self._connection.call(self._stub.DeleteRun, pb.DeleteRunRequest(run_id=self.id))

    def _solutions(self, limit: int | None) -> Iterator[Solution]:
        request = pb.GetPopulationRequest(
            run_id=self.id, page_size=min(limit or _PAGE_SIZE, _PAGE_SIZE)
        )
        for page in self._connection.pages(self._stub.GetPopulation, request):
            yield from read_solutions(page.solutions, self.info)

    def _submit(self, query_id: str, answer: preference_pb2.Answer) -> str:
        # An answer to a query is safe to repeat as it is, so it needs no request id.
        request = pb.SubmitPreferenceRequest(run_id=self.id, query_id=query_id, answer=answer)
        return str(self._call(self._stub.SubmitPreference, request).preference_id)

    def _search_in_steps(self, on_progress: OnProgress) -> None:
        generations = 20
        while self.info.state == "ready":
            on_progress(self.info)
            started = time.perf_counter()
            self.step(generations)
            speed_up = _SECONDS_BETWEEN_REPORTS / (time.perf_counter() - started)
            generations = max(1, round(generations * min(speed_up, 10)))

    def _search(self, method: Any, request: Any) -> Any:
        """A search may take longer than the timeout, as long as it keeps moving."""
        return self._call(method, request, lambda: self.info.revision < self.refresh().revision)

    def _call(self, method: Any, request: Any, *is_progressing: Callable[[], bool]) -> Any:
        response = self._connection.call(method, request, *is_progressing)
        self.info = RunInfo.from_message(response.run)
        return response


def new_request_id() -> str:
    return str(uuid.uuid4())
