"""Leads a serialised request to its use case."""

from collections.abc import Callable, Sequence
from typing import Any

from google.protobuf.message import Message

from bcemo.v1 import run_service_pb2 as pb
from bcemo_server.service import (
    answering,
    changing,
    evaluating,
    landscapes,
    population,
    problem_files,
    recommending,
    runs,
    searching,
    sharing,
)
from bcemo_server.service.access import Guard
from bcemo_server.service.calls import Unfinished
from bcemo_server.service.clock import now
from bcemo_server.service.permissions import Credential
from bcemo_server.service.repository import Repository
from bcemo_server.store.database import Database
from bcemo_server.store.records import ConflictError
from bcemo_server.store.runs import RunStore

_USE_CASES: dict[str, Callable[..., Any]] = {
    "GetQuery": searching.get_query,
    "SubmitPreference": answering.submit_preference,
    "Step": searching.step,
    "GetPopulation": population.get_population,
    "GetRecommendation": recommending.get_recommendation,
    "GetRun": runs.get_run,
    "DeleteRun": runs.delete_run,
    "UpdateRun": changing.update_run,
    "ListPreferences": answering.list_preferences,
    "RetractPreference": changing.retract_preference,
    "LeaseEvaluations": evaluating.lease_evaluations,
    "RenewLeases": evaluating.renew_leases,
    "SubmitEvaluations": evaluating.submit_evaluations,
    "ListRunTokens": sharing.list_run_tokens,
    "RevokeRunToken": sharing.revoke_run_token,
    "ReadProblemFile": lambda _, request: problem_files.read_problem_file(request),
    "EvaluateLandscape": lambda _, request: landscapes.evaluate_landscape(request),
    "AnalyzeLandscape": lambda _, request: landscapes.analyze_landscape(request),
}
_CHANGES_OF_MIND = pb.SubmitPreferenceRequest, pb.RetractPreferenceRequest, pb.UpdateRunRequest
_LEAST_CLAIM_MICROSECONDS = 200_000
# These are also told who is calling.
_PERSONAL_USE_CASES: dict[str, Callable[..., Any]] = {
    "CreateRun": runs.create_run,
    "ListRuns": runs.list_runs,
    "GetAccess": lambda _runs, _request, grant: sharing.get_access(grant),
    "CreateRunToken": sharing.create_run_token,
}


class Service:
    def __init__(self, database_url: str) -> None:
        self.database = Database(database_url)
        self._runs = Repository(RunStore(self.database))
        self.guard = Guard(self._runs.store)

    def revisions(self, run_ids: Sequence[str]) -> dict[str, int]:
        return self._runs.store.revisions(run_ids)

    def call(
        self, credential: Credential, method: str, request: Message, resumed: Unfinished | None
    ) -> Message | Unfinished | None:
        """The reply or, if there is none yet, the `resumed` to call again with.

        Raises RefusalError if the call is refused.
        """
        grant = self.guard.authorize(credential, method, request)
        arguments: list[object] = [grant] if method in _PERSONAL_USE_CASES else []
        arguments += [] if resumed is None else [resumed]
        use_case = _PERSONAL_USE_CASES.get(method) or _USE_CASES[method]
        started = now()
        try:
            reply: Message | Unfinished = use_case(self._runs, request, *arguments)
        except ConflictError:
            if isinstance(request, _CHANGES_OF_MIND):
                # A search on another replica commits so often that it would win every time.
                until = now() + 3 * (now() - started) + _LEAST_CLAIM_MICROSECONDS
                self._runs.store.claim(request.run_id, until)
            return resumed
        return reply
