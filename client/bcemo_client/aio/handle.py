"""What a run's calls and streams share: the connection, and the latest view of the run."""

import copy
import dataclasses
import functools
import uuid
from collections.abc import Callable, Coroutine
from typing import Any

from google.protobuf.descriptor import MethodDescriptor

from bcemo.v1 import preference_pb2, run_pb2
from bcemo.v1 import run_service_pb2 as pb
from bcemo_client.connection.addressed import Addressed, for_everyone
from bcemo_client.connection.connection import Connection
from bcemo_client.models.query import PreferenceId, Query
from bcemo_client.models.run_info import RunInfo
from bcemo_client.models.solution import read_solutions
from bcemo_client.workers.worker import Worker

OnProgress = Callable[[RunInfo], None]
Pending = Coroutine[Any, Any, PreferenceId]  # An answer being sent.
Submit = Callable[[pb.SubmitPreferenceRequest], Pending]

# Added to the timeout. Cross-validating an SVM on thousands of pairs can take minutes.
_SVM_TRAINING_SECONDS = 300


class Handle:
    def __init__(self, connection: Connection, run: run_pb2.Run) -> None:
        self.participant_id = run.participant.id  # In a group, whose view of the run this is.
        self.connection = (
            Addressed(connection, run.participant.id) if self.participant_id else connection
        )
        self.methods = connection.runs
        self.info = RunInfo.from_message(run)
        self.worker: Worker | None = None

    def of_group(self) -> "Handle":
        """For the whole run, if this is one participant's view of it."""
        if not self.participant_id:
            return self
        whole = copy.copy(self)
        whole.participant_id, whole.connection = "", for_everyone(self.connection)
        whole.info = dataclasses.replace(self.info, revision=0, participant=None)
        return whole

    def update_info(self, run: run_pb2.Run) -> None:
        """Updates `info` from a reply, unless a later revision is already known."""
        if run.revision > self.info.revision and run.participant.id == self.participant_id:
            self.info = RunInfo.from_message(run)

    async def call(self, method: MethodDescriptor, request: Any, **options: Any) -> Any:
        """Makes a call whose reply has a `run` field, and updates `info` from it."""
        response = await self.connection.call(method, request, **options)
        self.update_info(response.run)
        return response

    async def refresh(self) -> RunInfo:
        await self.call(self.methods.GetRun, pb.GetRunRequest(run_id=self.info.id))
        return self.info

    async def submit(self, request: pb.SubmitPreferenceRequest) -> PreferenceId:
        return PreferenceId.from_message(await self.change(self.methods.SubmitPreference, request))

    async def change(self, method: MethodDescriptor, request: Any, **options: Any) -> Any:
        """A call that may retrain the learner, which the server stops if the call times out."""
        seconds = _SVM_TRAINING_SECONDS if self.info.settings.svm_rank else 0
        return await self.call(method, request, work_seconds=seconds, **options)

    def query(self, message: run_pb2.Query, submit: Submit) -> Query[Pending]:
        answer = functools.partial(self.answer, submit, message.id)
        return Query(self.info, answer, message.id, read_solutions(message.solutions, self.info))

    def answer(self, submit: Submit, query_id: str, answer: preference_pb2.Answer) -> Pending:
        return submit(
            pb.SubmitPreferenceRequest(
                run_id=self.info.id, query_id=query_id, request_id=new_request_id(), answer=answer
            )
        )


def new_request_id() -> str:
    return str(uuid.uuid4())
