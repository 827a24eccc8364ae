"""The OpenAPI description, against an outside validator and the server's real traffic."""

import copy
import json
from base64 import b64encode

import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from bcemo_server.service.methods import METHODS
from tests.external import external
from tests.http_api import Http, path_of
from tests.support import CRASHWORTHINESS, QUICK, ROOT, Server, table


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    public = "--public-url", "http://127.0.0.1/decide/"
    with Server(tmp_path_factory.mktemp("openapi"), *public, http=True, BCEMO_TOKEN="t") as server:
        yield server


@pytest.fixture(scope="module")
def description(guarded):
    with Http(guarded).open("GET", "/decide/openapi.json") as reply:
        assert (reply.status, reply.headers["content-type"]) == (200, "application/json")
        return json.load(reply)


class Checked:
    """Makes calls whose requests and replies must fit the description, with no field beyond it."""

    def __init__(self, http, description):
        self._http, self._description = http, copy.deepcopy(description)
        for schema in self._description["components"]["schemas"].values():
            schema["additionalProperties"] = False

    def check(self, body, value):
        schema = body["content"]["application/json"]["schema"]
        Draft202012Validator(schema | {"components": self._description["components"]}).validate(
            value
        )

    def __call__(self, name, /, status=200, **request):
        operation = self._description["paths"][path_of(name)]["post"]
        self.check(operation["requestBody"], request)
        got, reply = self._http.post(name, json.dumps(request))
        assert got == status, reply
        refusal = self._description["components"]["responses"]["Refusal"]
        self.check(operation["responses"].get(str(status), refusal), reply)
        return reply


def test_it_is_valid_and_has_every_call_with_its_comments(description):
    validate(description)
    served = {path_of(name) for name, method in METHODS.items() if not method.client_streaming}
    assert set(description["paths"]) == served
    schemas = description["components"]["schemas"]
    assert schemas["Run"]["properties"]["id"]["description"] == "Chosen by the server."
    assert "`RUN_STATE_READY`: It has searching to do" in schemas["RunState"]["description"]
    assert "Only one of `formula`, " in schemas["Problem"]["description"]
    assert all(one["post"]["description"] for one in description["paths"].values())


def test_real_requests_and_replies_fit_it(guarded, description):
    call = Checked(Http(guarded, "t"), description)
    content = b64encode(CRASHWORTHINESS.read_bytes()).decode()
    model = call("ReadProblemFile", name="a.toml", content=content)["request"]
    gaps = table([[0, 2], [1, "NaN"], [2, 0], [0.5, 1]])
    gaps["table"]["keepGaps"] = True
    people = [{"id": "finance", "weight": 2}, {"id": "design"}]
    quick = {"seed": str(2**64 - 1), "initialGenerations": QUICK["initial_generations"]}
    for request, who in (
        (model | {"settings": quick, "labels": {"team": "design"}}, {}),
        ({"problem": gaps, "participants": people}, {"participantId": "finance"}),
    ):
        run = {"runId": call("CreateRun", **request)["run"]["id"]}
        query = call("GetQuery", **run, **who)["query"]
        answer = {"bestId": query["solutions"][0]["id"]}
        call("SubmitPreference", **run, **who, queryId=query["id"], answer=answer)
        call("ListPreferences", **run, **who)
        for name in ("GetRecommendation", "GetReport", "ExportRanking", "GetRun"):
            call(name, **run)
        call("GetReport", **run, format="REPORT_FORMAT_HTML")
        call("CreateRunToken", **run, **who, role="ROLE_DECISION_MAKER", lifetime="90s")
    assert '"NaN"' in json.dumps(call("GetPopulation", **run))
    for name in ("GetGroupOverview", "ListRows", "ListRunTokens", "DeleteRun"):
        call(name, **run)

    run = {"runId": call("CreateRun", problem=external())["run"]["id"]}
    [candidate] = call("LeaseEvaluations", **run, maxCount=1, leaseDuration="1.5s")["candidates"]
    result = {"candidateId": candidate["id"], "failure": "no licence", "attributes": {"a": "b"}}
    call("SubmitEvaluations", **run, results=[result])
    for name in ("ListEvaluations", "GetEvaluationStatus"):
        call(name, **run)

    content = b64encode((ROOT / "examples" / "vans.csv").read_bytes()).decode()
    call("PreviewTable", file={"name": "vans.csv", "content": content})
    call("AnalyzeLandscape", landscape={"variableCount": 4, "random": {"maxOrders": [1, 2]}})
    call("ListRuns")
    call("GetAccess")
    call("GetRun", status=404, runId="none")
    call("CreateRun", status=400)
