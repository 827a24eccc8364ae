"""Leads a serialised request to its use case."""

from collections.abc import Callable, Sequence
from typing import Any

from google.protobuf.message import Message

from bcemo_server.service import (
    answering,
    changing,
    evaluating,
    landscapes,
    recommending,
    runs,
    searching,
)
from bcemo_server.service.calls import Unfinished
from bcemo_server.service.repository import Repository
from bcemo_server.store.database import Database
from bcemo_server.store.records import ConflictError
from bcemo_server.store.runs import RunStore

_USE_CASES: dict[str, Callable[..., Any]] = {
    "CreateRun": runs.create_run,
    "GetQuery": searching.get_query,
    "SubmitPreference": answering.submit_preference,
    "Step": searching.step,
    "GetPopulation": runs.get_population,
    "GetRecommendation": recommending.get_recommendation,
    "GetRun": runs.get_run,
    "ListRuns": runs.list_runs,
    "DeleteRun": runs.delete_run,
    "UpdateRun": changing.update_run,
    "ListPreferences": answering.list_preferences,
    "RetractPreference": changing.retract_preference,
    "LeaseEvaluations": evaluating.lease_evaluations,
    "RenewLeases": evaluating.renew_leases,
    "SubmitEvaluations": evaluating.submit_evaluations,
    "EvaluateLandscape": lambda _, request: landscapes.evaluate_landscape(request),
    "AnalyzeLandscape": lambda _, request: landscapes.analyze_landscape(request),
}


class Service:
    def __init__(self, database_url: str) -> None:
        self.database = Database(database_url)
        self._runs = Repository(RunStore(self.database))

    def revisions(self, run_ids: Sequence[str]) -> dict[str, int]:
        return self._runs.store.revisions(run_ids)

    def call(
        self, method: str, request: Message, resumed: Unfinished | None
    ) -> Message | Unfinished | None:
        """The reply or, if there is none yet, the `resumed` to call again with.

        Raises RefusalError if the call is refused.
        """
        arguments = () if resumed is None else (resumed,)
        try:
            reply: Message | Unfinished = _USE_CASES[method](self._runs, request, *arguments)
        except ConflictError:
            return resumed
        return reply
