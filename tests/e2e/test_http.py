import asyncio
import json
import signal
from base64 import b64encode
from contextlib import closing

import pytest
from google.protobuf import json_format

from bcemo.v1.run_service_pb2 import GetRunRequest, GetRunResponse, ReadProblemFileResponse
from bcemo_client import load_problem
from bcemo_server.transport.http.application import with_upload_timeout
from tests.http_api import Http, path_of
from tests.support import (
    KINDS,
    QUICK,
    ROOT,
    TRADE_OFF,
    Api,
    Server,
    eventually,
    failure_to_start,
    table,
)

FRIEND = "https://friend.example"


@pytest.fixture(scope="module")
def http(server):
    return Http(server)


@pytest.mark.parametrize("kind", KINDS)
def test_run_over_json_equals_the_run_over_grpc(http, api, kind):
    settings = QUICK | {"max_queries": 2}
    run_id = http.call("CreateRun", problem=KINDS[kind], settings=settings)["run"]["id"]
    while query := http.call("GetQuery", runId=run_id).get("query"):
        answer = {"best_id": query["solutions"][0]["id"]}
        http.call("SubmitPreference", run_id=run_id, queryId=query["id"], answer=answer)
    twin = api.create(KINDS[kind], **settings)
    while (query := api.GetQuery(run_id=twin).query).solutions:
        api.answer(twin, query, best_id=query.solutions[0].id)
    assert http.call("GetPopulation", runId=run_id) == json_format.MessageToDict(
        api.GetPopulation(run_id=twin)
    )
    for name in ("GetRecommendation", "ListPreferences"):
        expected = json_format.MessageToDict(getattr(api, name)(run_id=run_id))
        assert http.call(name, runId=run_id) == expected


def test_large_messages_take_the_same_form(http, api):
    problem = table([[i, -i * 1.5] for i in range(3000)] + [["NaN", 1]])
    run = http.call("CreateRun", problem=problem)["run"]
    assert run["skippedRows"] == [3001]
    page = api.GetPopulation(run_id=run["id"], page_size=3000)
    assert http.call("GetPopulation", runId=run["id"], pageSize=3000) == (
        json_format.MessageToDict(page)
    )
    problem["table"]["rows"][2999]["lable"] = "x"
    message = http.post("CreateRun", json.dumps({"problem": problem}))[1]["message"]
    assert message == 'problem.table.rows[2999]: has no field "lable"; did you mean "label"?'


def test_binary_messages_work_too(http, api):
    body = GetRunRequest(run_id=(run_id := api.create())).SerializeToString()
    with http.open("POST", path_of("GetRun"), body, content_type="application/proto") as reply:
        assert GetRunResponse.FromString(reply.read()) == api.GetRun(run_id=run_id)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('{"problm": {}}', 'request: has no field "problm"; did you mean "problem"?'),
        ('{"settings": {"zzz": 1}}', 'settings: has no field "zzz"; it has seed, populationSize'),
        ('{"settings": {"seed": "many"}}', "settings.seed: "),
        ('{"settings": {}, "settings": {}}', "appears twice"),
        ('{"displayName": "\\ud800"}', "displayName: "),
        ('{"\\ud800": 1}', "request: "),
        ('{"problem": ', "line 1 column 12"),
        ('{"problem": {"benchmark": "zdt1"}}', "problem.benchmark: must be a JSON object"),
        ('{"problem": {"table": {"rows": 1}}}', "problem.table.rows: must be a list"),
        ('{"problem": {"table": {}, "knapsack": {}}}', 'has both "table" and "knapsack"'),
        (
            '{"problem": {"table": {"objectives": [{}, {"direction": "min"}]}}}',
            "problem.table.objectives[1].direction: must be DIRECTION_MINIMIZE or",
        ),
        ("[]", "must be a JSON object"),
        ('{"problem":' + "[" * 100_000, "request: "),
        (b'{"displayName": "\xe9"}', "must be UTF-8"),
        ("", "problem: "),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_bad_json_is_explained(http, body, message):
    status, error = http.post("CreateRun", body)
    assert (status, error["code"]) == (400, "invalid_argument")
    assert message in error["message"]
    assert error["details"][1]["debug"]["fieldViolations"][0]["field"]


def test_request_that_is_no_call_is_told_what_to_send(http):
    status, error = http.post("GetRun", "{}", "application/x-www-form-urlencoded")
    assert (status, "Content-Type: application/json" in error["message"]) == (415, True)
    assert "application/connect+json" in http.post("WatchRun", "{}")[1]["message"]
    assert http.post("Interact", "{}")[1]["code"] == "unimplemented"
    with http.open("POST", "/bcemo.v1.RunService/GetRuns", "{}") as reply:
        assert (reply.status, "did you mean" in reply.read().decode()) == (404, True)
    assert http.post("ListRuns", b"\xef\xbb\xbf{}", cookie="caf\xe9")[0] == 200


def test_oversized_request_is_refused_before_it_is_read(http):
    status, error = http.post("CreateRun", None, content_length=str(2**30))
    assert (status, error["details"][0]["debug"]["reason"]) == (400, "LIMIT_EXCEEDED")


def test_upload_may_not_stall_but_a_call_may_last():
    async def received(first):
        (sent := asyncio.Queue()).put_nowait(first)
        receive = with_upload_timeout(sent.get, 0.01)
        await receive()
        asyncio.get_running_loop().call_later(0.1, sent.put_nowait, {"type": "later"})
        return (await receive())["type"]

    assert asyncio.run(received({"more_body": True})) == "http.disconnect"
    assert asyncio.run(received({"more_body": False})) == "later"


def test_watch_follows_a_run_until_it_is_deleted(http, api):
    run_id = api.create()
    with closing(http.stream("WatchRun", runId=run_id)) as messages:
        assert next(messages)["run"]["state"] == "RUN_STATE_READY"
        api.Step(run_id=run_id)
        assert next(messages)["run"]["generation"] > 0
        api.DeleteRun(run_id=run_id)
        assert list(messages)[-1]["error"]["code"] == "not_found"


def test_leaving_or_running_out_of_time_ends_a_call(tmp_path):
    with Server(tmp_path, "--metrics-port=0", http=True) as server:
        http, run_id = Http(server), Api(server.address).create(initial_generations=10**6)
        body = json.dumps({"runId": run_id})
        assert http.post("Step", body, connect_timeout_ms="200")[1]["code"] == "deadline_exceeded"
        with closing(http.stream("WatchRun", runId=run_id)) as messages:
            next(messages)
            assert server.metric("bcemo_open_calls", method="WatchRun") == 1
        eventually(lambda: server.metric("bcemo_open_calls") == 0)
        with closing(http.stream("WatchRun", runId=run_id)) as messages:
            next(messages)
            server.process.send_signal(signal.SIGTERM)
            assert list(messages)[-1]["error"]["code"] == "unavailable"
        assert server.process.wait(30) == 0
    assert {entry["level"] for entry in server.log()} == {"info"}


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": FRIEND},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"host": "rebound.example", "origin": "http://rebound.example"},
        {"host": "localhost.rebound.example"},
        {"host": "["},
    ],
    ids=str,
)
def test_another_site_can_neither_read_nor_drive_the_server(http, api, headers):
    run_id = api.create()
    assert http.post("DeleteRun", json.dumps({"runId": run_id}), **headers)[0] == 403
    assert api.GetRun(run_id=run_id).run.id == run_id
    for verb, path in (("GET", "/"), ("OPTIONS", path_of("ListRuns"))):
        with http.open(verb, path, access_control_request_method="POST", **headers) as reply:
            assert (reply.status, reply.getheader("access-control-allow-origin")) == (403, None)


def test_own_page_may_call_and_no_other_may_frame_it(http):
    host = f"localhost:{http.port}"
    assert http.post("ListRuns", "{}", host=host, origin=f"http://{host}")[0] == 200
    with http.open("GET", "/") as reply:
        assert reply.getheader("content-security-policy").endswith("frame-ancestors 'self'")
    with http.open("GET", "/../__init__.py") as reply:
        assert reply.status == 404


def test_configured_origins_and_names_are_allowed(tmp_path):
    flags = ["--allow-origin", f"{FRIEND.upper()}:443/", "--public-url", "https://us.example/x"]
    with Server(tmp_path, *flags, http=True, BCEMO_TOKEN="t") as server:
        http = Http(server, "t")
        preflight = {"access_control_request_method": "POST"}
        preflight |= {"access_control_request_headers": "authorization", "origin": FRIEND}
        with Http(server).open("OPTIONS", path_of("ListRuns"), **preflight) as reply:
            assert reply.getheader("access-control-allow-origin") == FRIEND
            assert reply.getheader("access-control-allow-headers") == "authorization"
        assert http.post("ListRuns", "{}", origin=FRIEND)[0] == 200
        assert http.post("ListRuns", "{}", origin=f"{FRIEND}.evil")[0] == 403
        assert http.post("ListRuns", "{}", host="us.example", origin="https://us.example")[0] == 200
        assert http.call("GetAccess")["publicUrl"] == "https://us.example/x/"


def test_mistakes_with_the_http_port_are_explained(server):
    assert "--http-port" in failure_to_start("--port", "0", "--http-port", str(server.http_port))
    assert "BCEMO_TOKEN must be set" in failure_to_start("--public-url", FRIEND)


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.toml")), ids=lambda path: path.name)
def test_server_reads_a_problem_file_as_the_client_does(http, path):
    content = b64encode(path.read_text().replace("\n", "\r\n").encode("utf-16")).decode()
    reply = http.call("ReadProblemFile", name=path.name, content=content)
    read = json_format.ParseDict(reply, ReadProblemFileResponse())
    assert read.request == load_problem(path).request


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("vans.csv", "a,b", "name: a problem file must end in .toml or .json"),
        ("a.toml", "[formla]", 'did you mean "formula"?'),
        ("a.toml", "a" + ".a" * 100_000 + " = 1", "not valid TOML"),
        ("a.json", '{"display_name": "\\ud800"}', "content: "),
        ("a.json", '{"\\ud800": 1}', "content: "),
        ("a.json", '{"benchmark": {}, "settings": {"svm_rank": {"kernels": [9]}}}', "one of"),
        ("a.json", '{"landscape": {"random": {"max_orders": [1e30]}}}', "out of range"),
        ("a.json", json.dumps(TRADE_OFF | {"x" * 10**6: 1}), "unknown key"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_problem_file_is_explained(http, name, content, message):
    body = json.dumps({"name": name, "content": b64encode(content.encode()).decode()})
    status, error = http.post("ReadProblemFile", body)
    assert (status, message in error["message"]) == (400, True), error
