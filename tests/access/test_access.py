import copy
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial
from urllib.parse import parse_qsl

import grpc
import pytest
from google.protobuf import json_format
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from bcemo.v1.access_service_pb2 import ROLE_DECISION_MAKER
from bcemo_client import AccessError, Problem, connect
from bcemo_server.identities import Grant
from bcemo_server.service.methods import METHODS
from bcemo_server.store.database import Database
from bcemo_server.store.tokens import TokenStore
from tests.external import external
from tests.http_api import Http
from tests.support import (
    BIN,
    TRADE_OFF,
    Api,
    Conversation,
    RefusedError,
    Server,
    eventually,
    refusal_of,
    table,
)

OPERATOR = "s3cret"
MISSING = "0" * 16
# Every method that a lesser role may call. A new one is for owners until it is named here.
ALLOWED = {
    "ROLE_DECISION_MAKER": {
        *("GetRun", "ListRuns", "GetQuery", "GetPopulation", "GetRecommendation"),
        *("ListPreferences", "Interact", "WatchRun", "Step", "SubmitPreference"),
        *("RetractPreference", "UpdateRun", "GetAccess", "ExportRanking", "ScoreOptions"),
        *("ListEvaluations", "ExportEvaluations", "GetEvaluationStatus"),
        *("GetPicture", "GetReport"),
    },
    "ROLE_WORKER": {"GetRun", "LeaseEvaluations", "RenewLeases", "SubmitEvaluations"},
}  # tests/groups/test_privacy.py has an invitation's, and those of a group's participants.


@pytest.fixture(scope="module")
def closed(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("closed"), http=True, BCEMO_TOKEN=OPERATOR) as server:
        yield server
    assert not [entry for entry in server.log() if entry["level"] != "info"]


def holder(server, secret):
    return Api(server.address, [("authorization", f"Bearer {secret}")])


def principal(server, name):
    return holder(server, TokenStore(Database(server.url)).issue(Grant(name), 0, None)[1])


def run_fields(message, path=()):
    """The path of every field, at any depth, that names a run."""
    for field in message.fields:
        if field.name.endswith("run_id"):
            yield (*path, field.name)
        elif field.message_type:
            yield from run_fields(field.message_type, (*path, field.name))


def attempt(api, method, run_id):
    """The code and message that any kind of method ends with, or begins with if it streams."""
    fields = run_id
    for name in reversed(path := next(run_fields(method.input_type), ())):
        fields = {name: fields}
    request = json_format.ParseDict(fields if path else {}, GetMessageClass(method.input_type)())
    send = api.channel.stream_stream(f"/{method.containing_service.full_name}/{method.name}")
    replies = send(iter([request.SerializeToString()]), 60, api.metadata)
    try:
        next(replies)
    except grpc.RpcError as failure:
        return failure.code().name, failure.details()
    replies.cancel()
    return "OK", ""


def test_every_served_method_needs_a_token(closed):
    reflection = ProtoReflectionDescriptorDatabase((stranger := Api(closed.address)).channel)
    ours = [name for name in reflection.get_services() if not name.startswith("grpc.")]
    methods = [m for n in ours for m in DescriptorPool(reflection).FindServiceByName(n).methods]
    assert {method.name for method in methods} == set(METHODS)
    for header in (None, "Bearer wrong", OPERATOR, "Bearer ", f"Basic {OPERATOR}"):
        api = Api(closed.address, [("authorization", header)] if header else [])
        assert {attempt(api, m, MISSING)[0] for m in METHODS.values()} == {"UNAUTHENTICATED"}
    probe = health_pb2_grpc.HealthStub(stranger.channel).Check(health_pb2.HealthCheckRequest())
    assert probe.status == probe.SERVING


def test_http_has_the_same_gate(closed):
    run_id = (ada := principal(closed, "ada")).create()
    worker = ada.CreateRunToken(run_id=run_id, role="ROLE_WORKER").secret
    for name in (name for name, method in METHODS.items() if not method.client_streaming):
        assert Http(closed).outcome(name) == ("unauthenticated", "BAD_TOKEN")
        if name not in ALLOWED["ROLE_WORKER"]:
            assert Http(closed, worker).outcome(name) == ("permission_denied", "ROLE_FORBIDS")
        if "run_id" in METHODS[name].input_type.fields_by_name:
            assert Http(closed, OPERATOR).outcome(name, runId=run_id)[0] == "not_found"


def test_link_holds_a_decision_makers_token_and_never_its_owners(closed):
    with connect(closed.address, token=OPERATOR) as client:
        run = client.create_run(Problem(TRADE_OFF))
        page, _, fragment = run.link(timedelta(1)).partition("#")
        assert client.link() == page == closed.page
        named = dict(parse_qsl(fragment))
        access = holder(closed, named["token"]).GetAccess()
        run.delete()
    assert (named["run"], access.run_id, access.role) == (run.id, run.id, ROLE_DECISION_MAKER)


def test_a_call_names_runs_only_where_the_check_looks():
    unary = [method for method in METHODS.values() if not method.client_streaming]
    assert {len(path) for method in unary for path in run_fields(method.input_type)} == {1}
    named = [method.input_type.fields_by_name.get("run_id") for method in unary]
    assert {(field.index, field.number) for field in named if field} == {(0, 1)}


def test_no_method_tells_anothers_run_from_a_missing_one(closed):
    ada = principal(closed, "ada")
    run_id, other_id = ada.create(), ada.create()
    before = ada.GetRun(run_id=run_id)
    outsiders = [(principal(closed, "bob"), METHODS, []), (holder(closed, OPERATOR), METHODS, [])]
    for role, names in ALLOWED.items():
        secret = ada.CreateRunToken(run_id=other_id, role=role).secret
        outsiders.append((holder(closed, secret), names, [other_id]))
    for api, names, visible in outsiders:
        for method in (
            METHODS[name] for name in names if any(run_fields(METHODS[name].input_type))
        ):
            code, message = attempt(api, method, run_id)
            assert code == "NOT_FOUND", method.name
            assert (code, message.replace(run_id, MISSING)) == attempt(api, method, MISSING)
        if "ListRuns" in names:
            assert [run.id for run in api.ListRuns().runs] == visible
    assert ada.GetRun(run_id=run_id) == before


def test_outsider_does_not_wait_for_a_busy_run(closed):
    ada = principal(closed, "ada")
    step = {"run_id": ada.create(initial_generations=1_000_000), "generations": 1_000_000}
    guest = ada.CreateRunToken(run_id=ada.create(), role="ROLE_DECISION_MAKER").secret
    with ThreadPoolExecutor() as pool, ada.channel:
        pool.submit(ada.Step, **step)
        eventually(lambda: ada.GetRun(run_id=step["run_id"]).run.generation)
        for api in (principal(closed, "bob"), holder(closed, guest)):
            assert refusal_of(partial(api.Step, **step, timeout=20))[0] == "NOT_FOUND"


@pytest.mark.parametrize("role", ALLOWED)
def test_role_may_call_its_methods_and_no_other(closed, role):
    owner = principal(closed, "cy")
    run_id = owner.create(external())
    api = holder(closed, owner.CreateRunToken(run_id=run_id, role=role).secret)
    codes = {name: attempt(api, method, run_id)[0] for name, method in METHODS.items()}
    assert {name for name, code in codes.items() if code != "PERMISSION_DENIED"} == ALLOWED[role]
    assert set(codes.values()) <= {"OK", "INVALID_ARGUMENT", "PERMISSION_DENIED"}


def test_decision_maker_sets_limits_but_no_budget(closed):
    owner = principal(closed, "cy")
    run_id = owner.create()
    api = holder(closed, owner.CreateRunToken(run_id=run_id, role="ROLE_DECISION_MAKER").secret)
    limits = {"items": [{"objective": "f1", "upper": 1}]}
    assert api.UpdateRun(run_id=run_id, request_id="a", limits=limits).run.limits.items
    refusal = refusal_of(lambda: api.UpdateRun(run_id=run_id, limits=limits, max_queries=0))
    assert refusal == ("PERMISSION_DENIED", "ROLE_FORBIDS")


def test_request_ids_and_runs_belong_to_the_principal_not_the_token(closed):
    apis = [principal(closed, name) for name in ("dee", "dee", "eve")]
    first, rotated, other = (api.CreateRun(request_id="1", problem=TRADE_OFF).run for api in apis)
    assert first.id == rotated.id != other.id


def test_revoked_token_ends_its_stream_and_stays_out_of_log_and_database(closed):
    owner = principal(closed, "fay")
    run_id, other_id = owner.create(), owner.create()
    minted = owner.CreateRunToken(run_id=run_id, role="ROLE_DECISION_MAKER")
    wrong_run = refusal_of(lambda: owner.RevokeRunToken(run_id=other_id, token_id=minted.token.id))
    assert wrong_run == ("NOT_FOUND", "TOKEN_NOT_FOUND")
    with Conversation(holder(closed, minted.secret), run_id=run_id) as talk:
        query = talk.receive()[1].query
        owner.RevokeRunToken(run_id=run_id, token_id=minted.token.id)
        talk.send(submit={"query_id": query.id, "answer": {"skip": {}}})
        assert refusal_of(talk.receive) == ("UNAUTHENTICATED", "TOKEN_REVOKED")
    owner.SubmitPreference(run_id=run_id, answer={"aspiration": {"objectives": [0.71828, 0]}})
    assert len(owner.ListPreferences(run_id=run_id).preferences) == 1
    assert {"fay"} == {e["principal"] for e in closed.log() if e.get("token_id") == minted.token.id}
    kept = b"".join(path.read_bytes() for path in closed.database.parent.iterdir())
    assert not [text for text in (minted.secret, OPERATOR, "0.71828") if text.encode() in kept]


def test_tokens_are_paged_and_bad_ones_are_refused_by_field(closed):
    owner = principal(closed, "fay")
    run_id = owner.create()
    ids = [owner.CreateRunToken(run_id=run_id, role="ROLE_WORKER").token.id for _ in range(3)]
    first = owner.ListRunTokens(run_id=run_id, page_size=2)
    last = owner.ListRunTokens(run_id=run_id, page_token=first.next_page_token)
    assert ([token.id for token in [*first.tokens, *last.tokens]], last.next_page_token) == (
        ids,
        "",
    )
    for field, request in {"role": {}, "lifetime": {"role": 2, "lifetime": "0s"}}.items():
        with pytest.raises(RefusedError, match=f"^{field}: "):
            owner.CreateRunToken(run_id=run_id, **request)


def command(program, *arguments, **environment):
    words = [BIN / program, "tokens", *arguments]
    return subprocess.run(words, capture_output=True, text=True, env=os.environ | environment)


def test_first_token_closes_a_running_server_for_good(own_server):
    def tokens(*arguments):
        return command("bcemo-server", *arguments, BCEMO_DATABASE=own_server.url)

    anyone = Api(own_server.address)
    run_id = anyone.create()
    minting = refusal_of(lambda: anyone.CreateRunToken(run_id=run_id, role="ROLE_WORKER"))
    assert minting == ("FAILED_PRECONDITION", "SERVER_IS_OPEN")
    assert "lower-case letters" in tokens("issue", "Ada Lovelace").stderr
    operator = holder(own_server, tokens("issue", "operator", "--days", "1").stdout.strip())
    assert operator.GetRun(run_id=run_id).run.id == run_id
    [_, row] = tokens("list").stdout.splitlines()
    assert "\toperator\towner\t" in row
    assert tokens("revoke", row.split()[0]).returncode == 0
    assert refusal_of(operator.ListRuns) == ("UNAUTHENTICATED", "TOKEN_REVOKED")
    assert refusal_of(anyone.ListRuns) == ("UNAUTHENTICATED", "BAD_TOKEN")


def test_listing_tokens_creates_no_database(tmp_path):
    result = command("bcemo-server", "list", BCEMO_DATABASE=f"sqlite:///{tmp_path}/misspelt.db")
    assert (result.returncode, "unable to open" in result.stderr) == (1, True)
    assert not list(tmp_path.iterdir())


def test_client_and_command_share_a_run(closed):
    secret = TokenStore(Database(closed.url)).issue(Grant("gus"), 0, None)[1]
    with connect(closed.address, token=secret) as client:
        run = client.create_run(Problem(TRADE_OFF))
        brief = run.create_token("worker", timedelta(microseconds=1))
        with (
            connect(closed.address, token=brief.secret) as late,
            pytest.raises(AccessError, match="expired"),
        ):
            late.get_run(run.id)
        words = [run.id, "--role", "decision-maker", "--server", closed.address]
        issued = command("bcemo", "issue", *words, BCEMO_TOKEN=secret).stdout.strip()
        with connect(closed.address, token=issued) as guest:
            [shared] = guest.list_runs()
            shared.next_query().skip()
            with pytest.raises(AccessError, match="may not call DeleteRun"):
                shared.delete()
        run.revoke_token(brief.id)
        states = [(token.role, token.revoked) for token in run.tokens()]
    assert states == [("worker", True), ("decision_maker", False)]


def test_guest_is_shown_nothing_of_the_answers_that_a_run_took_over(closed):
    owner, rows = principal(closed, "hal"), table([[i, (20 - i) ** 2] for i in range(20)])
    labelled = copy.deepcopy(rows)
    for row in labelled["table"]["rows"]:
        row |= {"label": "Hush Ltd", "attributes": {"margin": "Hush 12%"}}
    earlier = owner.create(labelled, bayesian={"target_loss": 0})
    for choose in (min, min, max, min, min):  # The third is a slip.
        query = owner.GetQuery(run_id=earlier).query
        owner.answer(
            earlier, query, best_id=choose(query.solutions, key=lambda s: s.objectives[0]).id
        )
    run_id = owner.CreateRun(problem=rows, answers_from_run_id=earlier).run.id
    owner.DeleteRun(run_id=earlier)
    inherited = owner.ListPreferences(run_id=run_id).preferences
    assert [entry.earlier_run_id for entry in inherited] == [earlier] * 5
    assert "Hush" not in str(inherited)
    assert owner.GetRecommendation(run_id=run_id).recommendation.suspected_slips

    guest = holder(closed, owner.CreateRunToken(run_id=run_id, role="ROLE_DECISION_MAKER").secret)
    assert not guest.ListPreferences(run_id=run_id).preferences
    assert not guest.GetRecommendation(run_id=run_id).recommendation.suspected_slips
    retracting = partial(guest.RetractPreference, run_id=run_id, preference_id="p1")
    assert refusal_of(retracting) == ("NOT_FOUND", "PREFERENCE_NOT_FOUND")
    own = guest.SubmitPreference(run_id=run_id, answer={"aspiration": {"objectives": [1, 1]}})
    listed = guest.ListPreferences(run_id=run_id, page_size=1)
    assert ([p.id for p in listed.preferences], listed.next_page_token) == ([own.preference_id], "")
