"""No request, however odd, makes the server fail. REQUEST_EXAMPLES lengthens the search."""

import os
import random
from base64 import b64encode

import pytest
from google.protobuf import json_format
from google.protobuf.descriptor import FieldDescriptor as Field
from google.protobuf.message_factory import GetMessageClass

from bcemo_server.service.messages import paging
from bcemo_server.service.methods import METHODS
from tests.criteria.diamonds import diamonds
from tests.external import SHORT, RawRun, external
from tests.support import CRASHWORTHINESS, KINDS, Api, RefusedError, Server, table

EXAMPLES = int(os.environ.get("REQUEST_EXAMPLES", 25))
SPARE_EXAMPLES = 500  # Tried only until enough mutants have been served.
UNARY = [name for name, method in METHODS.items() if not method.server_streaming]
UNARY.remove("RedeemTicket")  # Its request has no field, and an owner cannot make it.
TEXTS = ["", " ", "\0", "x", "f1", "1/x", "zdt1", "p1", "c1", "é" * 300, "0110", "\U0001f600"]
TEXTS += [paging.token((2**62, "\0")), paging.token((0, "a")), "%", "'"]
REALS = [0.0, -0.0, 1.0, -1.0, 0.5, 5e-324, 1e-9, 1e100, -1e308, 1e308, float("inf"), float("nan")]
WHOLES = {
    Field.CPPTYPE_INT32: [-(2**31), -1, 0, 1, 2, 3, 2**31 - 1],
    Field.CPPTYPE_INT64: [-(2**63), -1, 0, 1, 2, 3, 2**53, 2**63 - 1],
    Field.CPPTYPE_UINT32: [0, 1, 2, 2**32 - 1],
    Field.CPPTYPE_UINT64: [0, 1, 2, 2**64 - 1],
    Field.CPPTYPE_ENUM: [-1, 0, 1, 2, 3, 99],
    Field.CPPTYPE_BOOL: [False, True],
}
VALUES = {**WHOLES, Field.CPPTYPE_STRING: TEXTS, Field.CPPTYPE_DOUBLE: REALS}
NEED_A_QUERY = {"SubmitPreference", "RetractPreference", "GetRecommendation"}
ALLOWED = {"INVALID_ARGUMENT", "NOT_FOUND", "FAILED_PRECONDITION", "ABORTED"}


def mutate(message, rng):
    """Changes one field, at any depth. Those that are set are likelier, to get past the checks."""
    fields = [*message.DESCRIPTOR.fields, *3 * [field for field, _ in message.ListFields()]]
    if not fields:
        return
    field = rng.choice(fields)
    value = getattr(message, field.name)
    if rng.random() < 0.1:
        message.ClearField(field.name)
    elif field.message_type and field.message_type.GetOptions().map_entry:
        text, kind = rng.choice(TEXTS), field.message_type.fields_by_name["value"].type
        others = {Field.TYPE_BYTES: text.encode(), Field.TYPE_DOUBLE: rng.choice(REALS)}
        value[rng.choice([*TEXTS, *value])] = others.get(kind, text)
    elif field.message_type and field.is_repeated:
        mutate(rng.choice(value) if value and rng.random() < 0.8 else value.add(), rng)
    elif field.message_type:
        value.SetInParent()
        mutate(value, rng)
    elif field.is_repeated:
        place = rng.randrange(len(value) + 1)
        value[place : place + 1] = [rng.choice(VALUES[field.cpp_type])]
    elif field.type == Field.TYPE_BYTES:
        place = rng.randrange(len(value) + 1)
        setattr(message, field.name, value[:place] + rng.randbytes(2) + value[place + 1 :])
    else:
        setattr(message, field.name, rng.choice(VALUES[field.cpp_type]))


def sound_answers(query):
    ids = [solution.id for solution in query.solutions]
    return [
        {"ranking": {"tiers": [{"solution_ids": [one]} for one in ids]}},
        {"comparisons": {"pairs": [{"better_id": ids[0], "worse_id": ids[1]}]}},
        {"aspiration": {"objectives": list(query.solutions[0].objectives)}},
    ]


def sound_rows_request(api, name, rng):
    run_id = api.create(diamonds())
    answer = sound_answers(api.GetQuery(run_id=run_id).query)[0]
    api.SubmitPreference(run_id=run_id, answer=answer)
    edits = {
        "add": [{"id": "x", "objectives": [1, 2, 3]}],
        "correct": [{"id": "row-1", "objectives": {"price": 5}}],
        "remove_ids": ["row-2"],
    }
    return {"run_id": run_id} | ({} if name == "ListRows" else rng.choice([edits, diamonds()]))


def sound_group_request(api, name, rng):
    people = [{"id": "x", "weight": 2}, {"id": "f1"}]
    problem, settings = rng.choice(list(KINDS.values())), SHORT | {"open_to_join": True}
    run_id = api.CreateRun(problem=problem, settings=settings, participants=people).run.id
    own = {"run_id": run_id, "participant_id": "x"}
    if (query := api.GetQuery(**own).query).solutions:
        api.SubmitPreference(**own, query_id=query.id, answer=sound_answers(query)[0])
    fields = own | {"participants": [{"id": "y"}], "weight": 3, "display_name": "Y"}
    fields |= {"request_id": "r" * 20, "group_rule": "GROUP_RULE_FAIREST"}
    return {key: fields[key] for key in fields.keys() & METHODS[name].input_type.fields_by_name}


def sound_request(api, name, rng):
    """A request that would succeed, on a new run that has had an answer."""
    if "Landscape" in name:
        landscape = {"variable_count": 4, "random": {"max_orders": [2, 1]}}
        return {"landscape": landscape} | ({"solutions": ["0110"]} if "Evaluate" in name else {})
    if name == "ReadProblemFile":
        return {"name": "car.toml", "content": b64encode(CRASHWORTHINESS.read_bytes()).decode()}
    if name == "PreviewTable":
        content = b64encode(b"van,price,trim\nA,5,low\nB,7,high\nC,,low\n").decode()
        choices = {
            "minimize": ["price"],
            "grades": [{"column": "trim", "words": ["low", "high"]}],
            "where": [{"column": "price", "operator": "!=", "values": ["9"]}],
        }
        return {"file": {"name": "vans.csv", "content": content, "choices": choices}}
    if name == "GetPicture":
        rows = [{"objectives": [1], "picture": {"data_url": "data:,<svg/>"}}]
        run_id = api.create({"table": table([[1]])["table"] | {"rows": rows}})
        return {"run_id": run_id, "picture_id": api.population(run_id)[0].picture_id}
    if METHODS[name].containing_service.name == "GroupService":
        return sound_group_request(api, name, rng)
    if name.endswith("Rows"):
        return sound_rows_request(api, name, rng)
    problem = rng.choice([*KINDS.values(), external()])
    if name in ("CreateRun", "ListRuns"):
        return {"problem": problem, "settings": SHORT} if name == "CreateRun" else {}
    is_for_workers = METHODS[name].containing_service.name == "EvaluationService"
    run = RawRun(api, external() if is_for_workers else problem)
    fields = {}
    if is_for_workers:
        [candidate] = run.lease(1)
        fields["results"] = [{"candidate_id": candidate.id, "objectives": [1, 2]}]
        fields["lease_ids"] = [candidate.lease_id]
    elif (query := run.GetQuery().query).solutions:
        first_answer = sound_answers(query)[0]
        fields["preference_id"] = run.SubmitPreference(answer=first_answer).preference_id
        if name == "SubmitPreference" and (query := run.GetQuery().query).solutions:
            fields["query_id"] = query.id
        fields["answer"] = rng.choice(sound_answers(query)) if query.solutions else None
    if name in NEED_A_QUERY and not fields.get("answer"):
        return sound_request(api, name, rng)  # This run had nothing to ask, so try another.
    if name == "RevokeRunToken":
        fields["token_id"] = run.CreateRunToken(role="ROLE_WORKER").token.id
    fields |= {"run_id": run.id, "role": "ROLE_WORKER"}
    fields["options"] = [{"objectives": [x] * len(run.created.objectives)} for x in (0, 1)]
    fields["limits"] = {"items": [{"objective": run.created.objectives[0].name, "upper": 1}]}
    return {key: fields[key] for key in fields.keys() & METHODS[name].input_type.fields_by_name}


@pytest.fixture(scope="module")
def api(postgresql, tmp_path_factory):
    """On PostgreSQL, which is the stricter about what it stores."""
    folder, url = tmp_path_factory.mktemp("odd"), postgresql.new_database()
    with Server(folder, url=url, BCEMO_TOKEN="t") as server:
        yield Api(server.address, [("authorization", "Bearer t")])
    assert not [entry for entry in server.log() if entry["level"] != "info"]


def mutated_payload(name, sound, rng):
    request = json_format.ParseDict(sound, GetMessageClass(METHODS[name].input_type)())
    for _ in range(rng.randint(1, 3)):
        mutate(request, rng)
    if name == "LeaseEvaluations" and 0 < request.wait.seconds + request.wait.nanos / 1e9 < 9:
        request.ClearField("wait")
    payload = bytearray(request.SerializeToString())
    if payload and rng.random() < 0.1:
        payload[rng.randrange(len(payload))] ^= 0x80
    return bytes(payload)


def assert_run_works(api, run_id):
    api.Step(run_id=run_id, generations=2)
    try:
        api.GetRecommendation(run_id=run_id)
    except RefusedError as refusal:
        assert refusal.reason == "NO_SOLUTIONS"  # noqa: PT017


@pytest.mark.parametrize("name", UNARY)
def test_request_is_served_before_it_is_mutated(api, name):
    """Otherwise its mutants would all stop at the same check, and test nothing behind it."""
    rng = random.Random(name)
    for _ in range(5):
        getattr(api, name)(**sound_request(api, name, rng))


@pytest.mark.parametrize("name", UNARY)
def test_mutated_request_is_served_or_refused_with_a_reason(api, name):
    rng, served_count = random.Random(name), 0
    examples = EXAMPLES * (8 if name == "CreateRun" else 1)
    # A changed id names nothing, so a request that holds only ids may always be refused.
    has_only_ids = all(field.name.endswith("_id") for field in METHODS[name].input_type.fields)
    fewest_served = 0 if has_only_ids else 3
    for example in range(examples + SPARE_EXAMPLES):
        if example >= examples and served_count >= fewest_served:
            break
        if example % 25 == 0 or name == "CreateRun":
            sound = sound_request(api, name, rng)
        payload = mutated_payload(name, sound, rng)
        try:
            reply = getattr(api, name)(payload)
        except RefusedError as refusal:
            assert refusal.code in ALLOWED, payload  # noqa: PT017
            assert refusal.reason, payload  # noqa: PT017
            continue
        served_count += 1
        if name in ("CreateRun", "SubmitPreference", "UpdateRun", "SubmitEvaluations"):
            assert_run_works(api, reply.run.id)
        if name == "SubmitPreference":
            sound = sound_request(api, name, rng)  # Its query has been answered.
    assert served_count >= fewest_served
