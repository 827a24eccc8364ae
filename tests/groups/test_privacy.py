"""Every RPC against every role, and what each reply may show of other people."""

import base64
import io
import re
import struct
import uuid
import zipfile
from typing import NamedTuple

import grpc
import pytest
from google.protobuf import json_format
from google.protobuf.message_factory import GetMessageClass

from bcemo_server.identities import Grant
from bcemo_server.service.methods import METHODS
from bcemo_server.store.database import Database
from bcemo_server.store.tokens import TokenStore
from tests.external import SHORT, RawRun, external
from tests.groups.committees import OPERATOR, ROWS, holder
from tests.http_api import Http
from tests.results.images import image_file
from tests.support import RefusedError, refusal_of, table

# What only the owner and the other participant know. Its figures are in no solution.
OTHER = {"id": "q7-other", "display_name": "Zq7 Confidential", "weight": 3.0625}
WISH, LIMIT = 0.718281, 941.5927
SECRETS = OTHER["id"], OTHER["display_name"], OTHER["weight"], WISH

OWN = {
    *("GetRun", "ListRuns", "WatchRun", "GetQuery", "Step", "Interact", "SubmitPreference"),
    *("RetractPreference", "UpdateRun", "ListPreferences", "GetEvaluationStatus"),
}
RESULTS = {"GetPopulation", "ExportRanking", "GetRecommendation", "ScoreOptions", "GetReport"}
CHANGES = {"SubmitPreference", "RetractPreference", "UpdateRun"}
AFTERWARDS = {"ListEvaluations", "ExportEvaluations"}
FOR_PARTICIPANTS = OWN | RESULTS | AFTERWARDS | {"GetPicture", "GetAccess"}
FOR_WORKERS = {"GetRun", "LeaseEvaluations", "RenewLeases", "SubmitEvaluations"}
FOR_INVITED = {"JoinRun", "GetAccess"}
ONLY_OF = {
    "table": ("NOT_A_TABLE", {"ListRows", "UpdateRows"}),
    "external": ("NOT_EXTERNAL", FOR_WORKERS - {"GetRun"} | AFTERWARDS | {"GetEvaluationStatus"}),
}


class Outcome(NamedTuple):
    reason: str  # Empty if the call succeeded.
    reply: object  # Or the error's message.


class Scene:
    """A group in which `me` has answered once. So has OTHER, with a wish and a limit as well."""

    def __init__(self, server, kind="table", others_column=1):
        self.server, self.kind, self.owner = server, kind, holder(server, OPERATOR)
        problem, settings = external(), SHORT | {"max_queries": 9, "open_to_join": True}
        if kind == "table":
            problem, settings = table(ROWS), {"seed": 1, "open_to_join": True}
            picture = {"content": base64.b64encode(image_file()).decode()}
            problem["table"]["rows"][0]["picture"] = picture
        people = [{"id": "me"}, OTHER, {"id": "gone"}]
        self.run = run = RawRun(self.owner, problem, settings, participants=people)
        while kind == "external" and (candidates := run.lease()):
            run.report(candidates)
        self.picture_id = max(s.picture_id for s in run.GetPopulation().solutions) or "none"
        self.secrets = {
            "participant": self.token("DECISION_MAKER", participant_id="me"),
            "removed": self.token("DECISION_MAKER", participant_id="gone"),
            "worker": self.token("WORKER"),
            "invited": self.token("INVITATION"),
        }
        run.RemoveParticipant(participant_id="gone")
        self.answer("me", 0)
        self.answer(OTHER["id"], others_column)
        run.SubmitPreference(
            participant_id=OTHER["id"], answer={"aspiration": {"objectives": [WISH] * 2}}
        )
        limit = {"objective": run.created.objectives[0].name, "upper": LIMIT}
        run.UpdateRun(participant_id=OTHER["id"], limits={"items": [limit]})

    def token(self, role, **whose):
        return self.run.CreateRunToken(role=f"ROLE_{role}", **whose).secret

    def answer(self, name, column):
        query = self.run.GetQuery(participant_id=name).query
        best = min(query.solutions, key=lambda solution: solution.objectives[column])
        self.run.SubmitPreference(
            participant_id=name, query_id=query.id, answer={"best_id": best.id}
        )

    def finish(self):
        self.run.Step(participant_id="me", stop_asking=True, generations=0)

    def requests(self, name, whose=""):
        """Well-formed ones for the RPC. One that is not named here needs only the run's id."""
        fields = METHODS[name].input_type.fields_by_name
        common = {"run_id": self.run.id, "participant_id": whose}
        if name == "Interact":
            return [{"start": common}]
        common = {field: value for field, value in common.items() if field in fields}
        particular = {
            "SubmitPreference": [{"answer": {"aspiration": {"objectives": [0.25, 0.5]}}}],
            "RetractPreference": [{"preference_id": "p1"}],
            "UpdateRun": [{"limits": {}}],
            "ScoreOptions": [{"options": [{"objectives": [0, 1]}, {"objectives": [1, 0]}]}],
            "GetReport": [{}, {"format": "REPORT_FORMAT_HTML"}, {"format": "REPORT_FORMAT_XLSX"}],
            "ExportEvaluations": [{}, {"workbook": True}],
            "GetPicture": [{"picture_id": self.picture_id}],
            "UpdateRows": [{"add": [{"objectives": [200, 200]}]}],
            "AddParticipants": [{"participants": [{"id": "new"}]}],
            "JoinRun": [{"request_id": str(uuid.uuid4()), "display_name": "New"}],
            "CreateRunToken": [{"role": "ROLE_DECISION_MAKER"}],
            "RevokeRunToken": [{"token_id": self.run.ListRunTokens().tokens[-1].id}]
            if name == "RevokeRunToken"
            else [],
        }
        return [common | one for one in particular.get(name, [{}])]

    def outcomes(self, secret, whose=""):
        """Of every RPC, with the calls that destroy anything last."""
        names = sorted(
            METHODS, key=lambda name: {"RemoveParticipant": 1, "DeleteRun": 2}.get(name, 0)
        )
        api = holder(self.server, secret)
        with api.channel:
            for name in names:
                for request in self.requests(name, whose):
                    yield name, attempt(api, name, request)

    def usual_reason(self, name):
        """What any caller gets who is allowed to make the call."""
        reasons = [
            reason
            for kind, (reason, names) in ONLY_OF.items()
            if name in names and kind != self.kind
        ]
        is_pictureless = (name, self.kind) == ("GetPicture", "external")
        return "PICTURE_NOT_FOUND" if is_pictureless else "".join(reasons)

    def others_view(self):
        whose = {"participant_id": OTHER["id"]}
        return (
            self.run.GetQuery(**whose).query,
            self.run.ListPreferences(**whose),
            self.run.GetRun(**whose).run.limits,
        )


def attempt(api, name, fields):
    """A stream's first message stands for its reply."""
    method = METHODS[name]
    request = json_format.ParseDict(fields, GetMessageClass(method.input_type)())
    send = api.channel.stream_stream(f"/{method.containing_service.full_name}/{name}")
    replies = send(iter([request.SerializeToString()]), 60, api.metadata)
    try:
        return Outcome("", GetMessageClass(method.output_type).FromString(next(replies)))
    except grpc.RpcError as failure:
        return Outcome(RefusedError(failure).reason, failure.details())
    finally:
        replies.cancel()


def leaked(outcome, secrets):
    """Those that the reply holds as text or as a number, also inside a workbook."""
    reply = outcome.reply
    content = reply.encode() if outcome.reason else reply.SerializeToString()
    for _, value in () if outcome.reason else reply.ListFields():
        if isinstance(value, bytes) and zipfile.is_zipfile(file := io.BytesIO(value)):
            with zipfile.ZipFile(file) as workbook:
                content += b"".join(map(workbook.read, workbook.namelist()))

    def forms(secret):
        if isinstance(secret, str):
            return [secret.encode()]
        return [struct.pack("<d", secret), str(secret).encode()]

    return [secret for secret in secrets if any(form in content for form in forms(secret))]


def takes(name, field):
    return name == "Interact" or field in METHODS[name].input_type.fields_by_name


def whose(reply):
    """Whose view a reply says that it is, or None if it does not say."""
    fields = reply.DESCRIPTOR.fields_by_name
    if "run" in fields or "runs" in fields:
        [run] = [reply.run] if "run" in fields else reply.runs
        return run.participant.id
    return reply.participant_id if "participant_id" in fields else None


@pytest.fixture(params=ONLY_OF)
def scene(request, guarded):
    return Scene(guarded, request.param)


def test_owner_may_make_every_call_and_is_shown_the_secrets(scene):
    """This also shows that the requests are sound, and that `leaked` finds what is there."""
    shown = set()
    for name, outcome in scene.outcomes(OPERATOR, OTHER["id"]):
        if takes(name, "run_id"):
            assert outcome.reason == scene.usual_reason(name), (name, outcome)
        shown.update(leaked(outcome, SECRETS))
    assert shown == set(SECRETS)


@pytest.mark.parametrize("stage", ["unfinished", "finished", "shown the result", "closed"])
def test_participant(scene, stage):
    if stage == "finished":
        scene.finish()
    elif stage == "shown the result":
        scene.run.UpdateGroup(show_group_result=True)
    elif stage == "closed":
        scene.run.Step(stop_asking=True, stop_searching=True)
    sees_result = stage != "unfinished"
    before, secret = scene.others_view(), scene.secrets["participant"]
    for named in ("", "me"):
        for name, outcome in scene.outcomes(secret, named):
            expected = scene.usual_reason(name) if name in FOR_PARTICIPANTS else "ROLE_FORBIDS"
            if name in AFTERWARDS and not sees_result:
                expected = "HIDDEN_UNTIL_FINISHED"
            if name in CHANGES and stage == "closed":
                expected = "RUN_CLOSED"
            assert outcome.reason == expected, (name, outcome)
            is_groups = name in RESULTS and sees_result and not named
            # The limits that the group's choice had to meet are part of its result.
            assert not leaked(outcome, SECRETS if is_groups else (*SECRETS, LIMIT)), name
            if not outcome.reason:
                assert whose(outcome.reply) in (None, "" if is_groups else "me"), name
    assert scene.others_view() == before


@pytest.mark.parametrize("is_finished", [False, True], ids=["unfinished", "finished"])
def test_participant_can_neither_reach_another_nor_tell_who_there_is(either, is_finished):
    scene = Scene(either)
    if is_finished:
        scene.finish()
    before, api = scene.others_view(), holder(either, scene.secrets["participant"])
    for name in METHODS:
        if takes(name, "participant_id"):
            refusals = {
                attempt(api, name, request)
                for other in (OTHER["id"], "gone", "nobody", "1")
                for request in scene.requests(name, other)
            }
            assert [refusal.reason for refusal in refusals] == ["ROLE_FORBIDS"], name
    # Only the other has a second answer.
    outcome = attempt(api, "RetractPreference", {"run_id": scene.run.id, "preference_id": "p2"})
    assert outcome.reason == "PREFERENCE_NOT_FOUND"
    api.Step(run_id=scene.run.id, stop_asking=True, stop_searching=True)
    assert scene.others_view() == before
    assert not scene.run.GetRun().run.group.closed


@pytest.mark.parametrize(("role", "allowed"), [("worker", FOR_WORKERS), ("invited", FOR_INVITED)])
def test_worker_and_invitation(scene, role, allowed):
    for name, outcome in scene.outcomes(scene.secrets[role]):
        expected = scene.usual_reason(name) if name in allowed else "ROLE_FORBIDS"
        assert outcome.reason == expected, (name, outcome)
        assert not leaked(outcome, SECRETS if role == "worker" else (*SECRETS, LIMIT)), name
    request = {"run_id": scene.run.id, "participant_id": OTHER["id"]}
    assert (
        attempt(holder(scene.server, scene.secrets[role]), "GetRun", request).reason
        == "ROLE_FORBIDS"
    )


def test_outsiders(either):
    scene, elsewhere = Scene(either), Scene(either)
    principal = TokenStore(Database(either.url)).issue(Grant("another"), 0, None)[1]
    for secret, reasons in (
        (scene.secrets["removed"], {"TOKEN_REVOKED"}),
        ("unknown", {"BAD_TOKEN"}),
        (principal, {"RUN_NOT_FOUND"}),
        (elsewhere.secrets["participant"], {"RUN_NOT_FOUND", "ROLE_FORBIDS"}),
        (elsewhere.secrets["invited"], {"RUN_NOT_FOUND", "ROLE_FORBIDS"}),
    ):
        for name, outcome in scene.outcomes(secret, "me"):
            assert outcome.reason in reasons or not takes(name, "run_id"), (name, outcome)
            assert outcome.reason or not leaked(outcome, (*SECRETS, LIMIT, scene.run.id)), name


def test_http_refuses_the_same(guarded):
    scene = Scene(guarded)
    http = Http(guarded, scene.secrets["participant"])
    for name in METHODS.keys() - {"Interact"}:
        if name not in FOR_PARTICIPANTS or takes(name, "participant_id"):
            request = scene.requests(name, OTHER["id"])[0]
            assert http.outcome(name, **request) == ("permission_denied", "ROLE_FORBIDS"), name


def test_nothing_that_an_unfinished_participant_sees_depends_on_the_others_answers(guarded):
    """Two groups differ only in what the other has done. Any leak would tell them apart."""

    def seen(scene):
        for name, outcome in scene.outcomes(scene.secrets["participant"]):
            reply = outcome.reply
            if not (outcome.reason or getattr(reply, "file", b"")):  # It presents the same report.
                reply = json_format.MessageToJson(reply).replace(scene.run.id, "RUN")
                yield name, re.sub(r"\d{4}-\d\d-\d\d[T ][\d:.]+", "TIME", reply)

    quiet, busy = Scene(guarded), Scene(guarded, others_column=0)
    for _ in range(3):
        busy.answer(OTHER["id"], 0)
    busy.run.Step(participant_id=OTHER["id"], stop_asking=True)
    busy.run.UpdateParticipant(participant_id=OTHER["id"], weight=50)
    busy.run.AddParticipants(participants=[{"id": "third"}])
    assert quiet.run.GetPopulation().solutions != busy.run.GetPopulation().solutions
    assert list(seen(quiet)) == list(seen(busy))


def test_stream_is_silent_about_the_others_answers(guarded):
    scene = Scene(guarded)
    api = holder(guarded, scene.secrets["participant"])
    stream = Http(guarded, scene.secrets["participant"]).stream("WatchRun", run_id=scene.run.id)
    first = next(stream)["run"]
    scene.answer(OTHER["id"], 1)
    api.SubmitPreference(**scene.requests("SubmitPreference")[0])
    second = next(stream)["run"]
    stream.close()
    assert (second["answerCount"], int(second["revision"])) == (2, int(first["revision"]) + 1)


def test_result_is_shown_on_finishing_on_closing_or_if_the_owner_says_so(guarded):
    scene = Scene(guarded)
    run, api = scene.run, holder(guarded, scene.secrets["participant"])

    def is_shown():
        is_groups = not api.GetPopulation(run_id=run.id).participant_id
        assert api.GetRun(run_id=run.id).run.group.result_visible == is_groups
        return is_groups

    for show, hide in (
        (
            lambda: run.UpdateGroup(show_group_result=True),
            lambda: run.UpdateGroup(show_group_result=False),
        ),
        (lambda: run.Step(stop_asking=True), lambda: run.UpdateGroup(reopen=True)),
        (scene.finish, lambda: run.UpdateRun(participant_id="me", more_queries=1)),
    ):
        show()
        assert is_shown()
        hide()
        assert not is_shown()


def test_answers_cannot_be_inherited_out_of_a_group(guarded):
    scene = Scene(guarded)
    request = {"problem": table(ROWS), "answers_from_run_id": scene.run.id}
    assert refusal_of(lambda: scene.owner.CreateRun(**request))[0] == "INVALID_ARGUMENT"
