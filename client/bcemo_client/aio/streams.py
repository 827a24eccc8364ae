"""The streaming calls, Interact and WatchRun. Both reconnect automatically."""

from collections.abc import AsyncGenerator
from typing import Any

from bcemo.v1 import run_service_pb2 as pb
from bcemo_client.aio import evaluations
from bcemo_client.aio.handle import Handle, Pending
from bcemo_client.aio.worker_loop import WorkerLoop
from bcemo_client.connection.channels import Stream
from bcemo_client.connection.statuses import rejection_error
from bcemo_client.errors import StateError
from bcemo_client.models.query import PreferenceId, Turn
from bcemo_client.models.results.population import Population
from bcemo_client.models.run_info import RunInfo
from bcemo_client.models.solution import read_solutions
from bcemo_formats.documents import read_document


async def watch(handle: Handle) -> AsyncGenerator[RunInfo, None]:
    request = pb.WatchRunRequest(run_id=handle.info.id)
    while True:
        await handle.refresh()  # Waits for the server, with the usual retries.
        stream = await handle.connection.open(handle.methods.WatchRun, request)
        try:
            while response := await handle.connection.receive(stream):
                request.after_revision = response.run.revision
                handle.update_info(response.run)
                yield RunInfo.from_message(response.run)
        finally:
            stream.cancel()


class Conversation:
    """An Interact stream, which yields a run's turns and carries the answers back."""

    def __init__(self, handle: Handle, page_size: int) -> None:
        self._handle = handle
        start = pb.StartInteraction(run_id=handle.info.id)
        self._start = read_document({"page_size": page_size}, start)
        self._stream: Stream | None = None
        self._is_reading = False

    async def turns(self) -> AsyncGenerator[Turn[Pending], None]:
        try:
            while (turn := await self._next_turn()).query:
                yield turn
                if self._handle.info.revision == turn.info.revision:
                    raise StateError(f"query {turn.query.id} is still open; answer or skip it")
        finally:
            self._close_stream()
        yield turn

    async def _next_turn(self) -> Turn[Pending]:
        handle, page = self._handle, None
        while True:
            if self._stream is None:
                await handle.refresh()  # Waits for the server, with the usual retries.
                first = pb.InteractRequest(start=self._start)
                self._stream = await handle.connection.open(handle.methods.Interact, first)
            event = await self._receive()
            if event is None or event.run.revision < handle.info.revision:
                page = None  # The stream broke or the event is stale; a current one follows.
            elif event.HasField("population"):
                page = event.population
                if handle.info.state == "finished":
                    return Turn(handle.info, self._population(page), None)
                evaluations.check_not_paused(handle)
                if handle.worker and handle.info.state == "awaiting_evaluations":
                    # An open stream would queue an unread population for every batch.
                    self._close_stream()
                    await WorkerLoop(handle, handle.worker, until_query=True).work(None)
                    page = None
            elif event.HasField("query"):
                if page is None:  # A new stream sends the open query without a population.
                    request = pb.GetPopulationRequest(
                        run_id=self._start.run_id, page_size=self._start.page_size
                    )
                    page = await handle.connection.call(handle.methods.GetPopulation, request)
                query = handle.query(event.query, self._submit)
                return Turn(handle.info, self._population(page), query)

    def _population(self, page: pb.GetPopulationResponse) -> Population:
        return Population(read_solutions(page.solutions, self._handle.info), self._handle.info)

    async def _submit(self, request: pb.SubmitPreferenceRequest) -> PreferenceId:
        if self._is_reading:  # Another task is reading the stream, and would discard the reply.
            return await self._handle.submit(request)
        if self._stream is not None:
            self._stream.send(pb.InteractRequest(submit=request))
        while self._stream is not None and (event := await self._receive()):
            if event.acknowledged.request_id == request.request_id:
                return PreferenceId.from_message(event.acknowledged)
            if event.rejected.request_id == request.request_id:
                self._close_stream()  # A new stream resends the open query, if we skipped it.
                raise rejection_error(event.rejected)
        # It is unknown whether the answer arrived; its request id makes a repeat safe.
        return await self._handle.submit(request)

    async def _receive(self) -> Any:
        event, self._is_reading = None, True
        try:
            event = self._stream and await self._handle.connection.receive(self._stream)
        finally:
            self._is_reading = False
            if event:
                self._handle.update_info(event.run)
            else:  # Also when the read was cancelled, which ends the stream.
                self._close_stream()
        return event

    def _close_stream(self) -> None:
        if self._stream is not None:
            self._stream.cancel()
            self._stream = None
