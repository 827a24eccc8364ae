"""Every RPC, with its use case, roles and scheduling. Importing it loads no numerics."""

from dataclasses import dataclass
from enum import Enum, auto

from google.protobuf.descriptor import MethodDescriptor

from bcemo.v1 import (
    access_service_pb2,
    evaluation_service_pb2,
    group_service_pb2,
    landscape_service_pb2,
    run_service_pb2,
    table_service_pb2,
)
from bcemo_server.identities import Role

_MODULES = (
    run_service_pb2,
    table_service_pb2,
    group_service_pb2,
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


class Subject(Enum):
    """Whom a call on a group's run is about. `groups/routing.py` applies it."""

    PERSON = auto()  # One participant.
    EITHER = auto()  # A participant if the request or the token names one, or else the group.
    RESULT = auto()  # The same, but a token stops naming its participant once they have finished.
    GROUP = auto()  # The group, which a participant may read only once they have finished.
    NOBODY = auto()  # It shows no taste or result, or its participant_id is only an argument.


@dataclass(frozen=True)
class Traits:
    # "module:function" in `use_cases`, or "groups.module:function". It is text so that only job
    # processes import it. None for a stream, which `transport/calls/streams.py` builds from others.
    use_case: str | None
    guests: tuple[Role, ...] = ()  # Who may call it, beside the run's owner.
    changes_run: bool = False  # It queues with the run's other changes, and wakes its streams.
    precedes_searches: bool = False  # It waits for no search, and wins over one in a conflict.
    bulky: bool = False  # Its request may be as large as `quotas.REQUEST_BYTES`.
    sheddable: bool = False  # If it proves long on a busy server, it is stopped and refused.
    subject: Subject = Subject.GROUP


_PERSON, _WORKER, _INVITED = (Role.DECISION_MAKER,), (Role.WORKER,), (Role.INVITATION,)

TRAITS = {
    "CreateRun": Traits("runs:create_run", bulky=True, sheddable=True),
    "ReadProblemFile": Traits("tables.uploads:read_problem_file", sheddable=True),
    "PreviewTable": Traits("tables.uploads:preview_table", bulky=True, sheddable=True),
    "GetRun": Traits("runs:get_run", _PERSON + _WORKER, subject=Subject.EITHER),
    "ListRuns": Traits("runs:list_runs", _PERSON, subject=Subject.EITHER),
    "DeleteRun": Traits("runs:delete_run", changes_run=True),
    "GetQuery": Traits("searching:get_query", _PERSON, changes_run=True, subject=Subject.EITHER),
    "Step": Traits("searching:step", _PERSON, changes_run=True, subject=Subject.EITHER),
    "SubmitPreference": Traits(
        "answering:submit_preference",
        _PERSON,
        changes_run=True,
        precedes_searches=True,
        subject=Subject.PERSON,
    ),
    "RetractPreference": Traits(
        "changing:retract_preference",
        _PERSON,
        changes_run=True,
        precedes_searches=True,
        subject=Subject.PERSON,
    ),
    "UpdateRun": Traits(
        "changing:update_run",
        _PERSON,
        changes_run=True,
        precedes_searches=True,
        subject=Subject.EITHER,
    ),
    "ListPreferences": Traits("answering:list_preferences", _PERSON, subject=Subject.PERSON),
    "GetPopulation": Traits("population:get_population", _PERSON, subject=Subject.RESULT),
    "ExportRanking": Traits("population:export_ranking", _PERSON, subject=Subject.RESULT),
    "GetRecommendation": Traits("recommending:get_recommendation", _PERSON, subject=Subject.RESULT),
    "ScoreOptions": Traits("recommending:score_options", _PERSON, subject=Subject.RESULT),
    "GetReport": Traits("recommending:get_report", _PERSON, subject=Subject.EITHER),
    "GetPicture": Traits("population:get_picture", _PERSON, subject=Subject.NOBODY),
    "Interact": Traits(None, _PERSON, subject=Subject.PERSON),
    "WatchRun": Traits(None, _PERSON, subject=Subject.EITHER),
    "ListRows": Traits("tables.rows:list_rows"),
    "UpdateRows": Traits("tables.rows:update_rows", changes_run=True, bulky=True),
    "GetGroupOverview": Traits("groups.overview:get_group_overview"),
    "AddParticipants": Traits("groups.managing:add_participants", changes_run=True),
    "UpdateParticipant": Traits(
        "groups.managing:update_participant", changes_run=True, subject=Subject.NOBODY
    ),
    "RemoveParticipant": Traits(
        "groups.managing:remove_participant",
        changes_run=True,
        precedes_searches=True,
        subject=Subject.NOBODY,
    ),
    "UpdateGroup": Traits("groups.managing:update_group", changes_run=True, precedes_searches=True),
    "JoinRun": Traits("groups.managing:join_run", _INVITED, subject=Subject.NOBODY),
    "LeaseEvaluations": Traits(
        "evaluations.evaluating:lease_evaluations", _WORKER, changes_run=True
    ),
    "RenewLeases": Traits("evaluations.evaluating:renew_leases", _WORKER),
    "SubmitEvaluations": Traits(
        "evaluations.evaluating:submit_evaluations", _WORKER, changes_run=True, bulky=True
    ),
    "ListEvaluations": Traits("evaluations.reviewing:list_evaluations", _PERSON),
    "ExportEvaluations": Traits("evaluations.reviewing:export_evaluations", _PERSON),
    "GetEvaluationStatus": Traits(
        "evaluations.reviewing:get_evaluation_status", _PERSON, subject=Subject.EITHER
    ),
    "EvaluateLandscape": Traits("landscapes:evaluate_landscape", bulky=True, sheddable=True),
    "AnalyzeLandscape": Traits("landscapes:analyze_landscape", bulky=True, sheddable=True),
    "GetAccess": Traits("sharing:get_access", _PERSON + _INVITED, subject=Subject.NOBODY),
    "CreateRunToken": Traits("sharing:create_run_token", subject=Subject.NOBODY),
    "ListRunTokens": Traits("sharing:list_run_tokens"),
    "RedeemTicket": Traits("sharing:redeem_ticket", (Role.TICKET,), subject=Subject.NOBODY),
    "RevokeRunToken": Traits("sharing:revoke_run_token"),
}
