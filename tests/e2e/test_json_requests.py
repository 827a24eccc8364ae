"""The mistakes that people make in JSON bodies."""

import json

import pytest

from tests.external import external
from tests.http_api import Http
from tests.support import table


@pytest.fixture(scope="module")
def http(server):
    return Http(server)


def settings(**fields):
    return "CreateRun", {"settings": fields}


def row(**fields):
    return "CreateRun", {"problem": {"table": {"rows": [fields]}}}


def answer(value):
    return "SubmitPreference", {"answer": value}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (row(id=5), "problem.table.rows[0].id: must be text in quotes, not 5"),
        (row(attributes={"a": [1]}), 'attributes["a"]: must be text in quotes, not a list'),
        (row(attributes=["a"]), 'must be a JSON object such as {"key": "value"}, not a list'),
        (row(objectives={"cost": 1}), "objectives: must be a list, not an object"),
        (row(objectives=[1, None]), 'objectives[1]: must be a number such as 1234.5, or "NaN"'),
        (row(objectives=["1,5"]), 'not "1,5"'),
        (row(objectives=[True]), "objectives[0]: must be a number"),
        (row(objectives=[10**400]), "objectives[0]: must be a number"),
        (row(rowNumber=1.5), "rowNumber: must be a whole number"),
        (settings(seed=-1), "seed: must be a whole number from 0 to 18,446,744,073,709,551,615"),
        (settings(seed="Infinity"), "seed: must be a whole number"),
        (settings(adaptiveEffort="false"), 'must be true or false, not "false"'),
        (settings(groupRule=True), "must be GROUP_RULE_AVERAGE or GROUP_RULE_FAIREST, not true"),
        (settings(svmRank={"kernels": ["linear"]}), "kernels[0]: must be KERNEL_LINEAR or"),
        (settings(maxQueries=1, max_queries=2), 'has both "maxQueries" and "max_queries"'),
        (("CreateRun", {"seed": 1}), 'has no field "seed"; it belongs inside "settings"'),
        (("SubmitPreference", {"bestId": "a"}), 'it belongs inside "answer"'),
        (("GetRun", {"queryId": "a"}), 'no field "queryId"; it has runId, participantId'),
        (answer({"best": "a"}), 'did you mean "bestId"?'),
        (answer({"bestId": 0}), "answer.bestId: must be text in quotes, not 0"),
        (answer({"skip": True}), "answer.skip: must be a JSON object such as {}, not true"),
        (answer({"ranking": {"tiers": [["a"]]}}), 'such as {"solutionIds": ...}, not a list'),
        (("LeaseEvaluations", {"wait": 5}), 'wait: must be seconds such as "90s", not 5'),
        (("PreviewTable", {"file": {"content": "a,b\n1,2"}}), "must be a file's bytes in base64"),
        (("ReadProblemFile", {"files": {"a.csv": "abcde"}}), 'files["a.csv"]: must be a file'),
    ],
)
def test_mistake_is_named_in_the_terms_of_json(http, call, message):
    status, error = http.post(call[0], json.dumps(call[1]))
    assert status == 400
    assert message in error["message"]


def test_numbers_and_truths_among_attributes_and_labels_become_text(http):
    given, stored = {"a": 12.5, "b": 7, "c": True, "d": None}, {"a": "12.5", "b": "7", "c": "true"}
    run = http.call("CreateRun", problem=external(), labels=given)["run"]
    assert run["labels"] == stored
    [candidate] = http.call("LeaseEvaluations", runId=run["id"], maxCount=1)["candidates"]
    result = {"candidateId": candidate["id"], "failure": "none", "attributes": given}
    http.call("SubmitEvaluations", runId=run["id"], results=[result])
    assert http.call("ListEvaluations", runId=run["id"])["evaluations"][0]["attributes"] == stored


def test_every_spelling_that_protobuf_allows_is_taken(http):
    problem = table([["1e0", 0], [0, float("nan")], [0.5, "0.5"]])
    problem["table"]["objectives"][0]["direction"] = 1
    spelt = {"seed": str(2**64 - 1), "max_queries": "1e1", "querySize": 2.0, "strategy": None}
    run = http.call("CreateRun", problem=problem, settings=spelt)["run"]
    assert (run["settings"]["seed"], run["settings"]["maxQueries"]) == (spelt["seed"], 10)
    assert run["skippedRows"] == [2]
    for content in ("YSxiCjEsMgo=", "YSxiCjEsMgo", "YSxi\nCjEs\nMgo=\n"):
        http.call("PreviewTable", file={"name": "a.csv", "content": content})
