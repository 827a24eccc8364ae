"""Every RPC, with its use case, roles and scheduling. Importing it loads no numerics."""

from dataclasses import dataclass

from google.protobuf.descriptor import MethodDescriptor

from bcemo.v1 import (
    access_service_pb2,
    evaluation_service_pb2,
    landscape_service_pb2,
    run_service_pb2,
    table_service_pb2,
)
from bcemo_server.identities import Role

_MODULES = (
    run_service_pb2,
    table_service_pb2,
    evaluation_service_pb2,
    landscape_service_pb2,
    access_service_pb2,
)
SERVICES = tuple(
    service for module in _MODULES for service in module.DESCRIPTOR.services_by_name.values()
)
METHODS: dict[str, MethodDescriptor] = {
    method.name: method for service in SERVICES for method in service.methods
}
METHODS_BY_PATH = {
    f"/{method.containing_service.full_name}/{name}": method for name, method in METHODS.items()
}


@dataclass(frozen=True)
class Traits:
    # "module:function" in `use_cases`, as text so that only job processes import it. None for a
    # stream, which `transport/calls/streams.py` builds from unary calls.
    use_case: str | None
    guests: tuple[Role, ...] = ()  # Who may call it, beside the run's owner.
    changes_run: bool = False  # It queues with the run's other changes, and wakes its streams.
    precedes_searches: bool = False  # It waits for no search, and wins over one in a conflict.
    bulky: bool = False  # Its request may be as large as `quotas.REQUEST_BYTES`.
    sheddable: bool = False  # If it proves long on a busy server, it is stopped and refused.


_PERSON, _WORKER = (Role.DECISION_MAKER,), (Role.WORKER,)

TRAITS = {
    "CreateRun": Traits("runs:create_run", bulky=True, sheddable=True),
    "ReadProblemFile": Traits("uploads:read_problem_file", sheddable=True),
    "PreviewTable": Traits("uploads:preview_table", bulky=True, sheddable=True),
    "GetRun": Traits("runs:get_run", _PERSON + _WORKER),
    "ListRuns": Traits("runs:list_runs", _PERSON),
    "DeleteRun": Traits("runs:delete_run", changes_run=True),
    "GetQuery": Traits("searching:get_query", _PERSON, changes_run=True),
    "Step": Traits("searching:step", _PERSON, changes_run=True),
    "SubmitPreference": Traits(
        "answering:submit_preference", _PERSON, changes_run=True, precedes_searches=True
    ),
    "RetractPreference": Traits(
        "changing:retract_preference", _PERSON, changes_run=True, precedes_searches=True
    ),
    "UpdateRun": Traits("changing:update_run", _PERSON, changes_run=True, precedes_searches=True),
    "ListPreferences": Traits("answering:list_preferences", _PERSON),
    "GetPopulation": Traits("population:get_population", _PERSON),
    "ExportRanking": Traits("population:export_ranking", _PERSON),
    "GetRecommendation": Traits("recommending:get_recommendation", _PERSON),
    "ScoreOptions": Traits("recommending:score_options", _PERSON),
    "GetReport": Traits("recommending:get_report", _PERSON),
    "GetPicture": Traits("population:get_picture", _PERSON),
    "Interact": Traits(None, _PERSON),
    "WatchRun": Traits(None, _PERSON),
    "ListRows": Traits("tables:list_rows"),
    "UpdateRows": Traits("tables:update_rows", changes_run=True, bulky=True),
    "LeaseEvaluations": Traits("evaluating:lease_evaluations", _WORKER, changes_run=True),
    "RenewLeases": Traits("evaluating:renew_leases", _WORKER),
    "SubmitEvaluations": Traits(
        "evaluating:submit_evaluations", _WORKER, changes_run=True, bulky=True
    ),
    "ListEvaluations": Traits("reviewing:list_evaluations", _PERSON),
    "ExportEvaluations": Traits("reviewing:export_evaluations", _PERSON),
    "GetEvaluationStatus": Traits("reviewing:get_evaluation_status", _PERSON),
    "EvaluateLandscape": Traits("landscapes:evaluate_landscape", bulky=True, sheddable=True),
    "AnalyzeLandscape": Traits("landscapes:analyze_landscape", bulky=True, sheddable=True),
    "GetAccess": Traits("sharing:get_access", _PERSON),
    "CreateRunToken": Traits("sharing:create_run_token"),
    "ListRunTokens": Traits("sharing:list_run_tokens"),
    "RevokeRunToken": Traits("sharing:revoke_run_token"),
}
