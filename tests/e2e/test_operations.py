"""What an operator relies on: health, metrics, recovery, and refusals under overload."""

import resource
from concurrent.futures import ThreadPoolExecutor

import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.support import Api, Conversation, Server, descendants, eventually, refusal_of

LARGE_ANALYSIS = {"landscape": {"variable_count": 26, "random": {"max_orders": [3, 3]}}}
OVERLOADED = ("RESOURCE_EXHAUSTED", "OVERLOADED")
LOST = ("UNAVAILABLE", "DATABASE_UNAVAILABLE")


def health(server):
    """As gRPC, HTTP and the metrics each report it."""
    reply = health_pb2_grpc.HealthStub(Api(server.address).channel).Check(
        health_pb2.HealthCheckRequest(service="bcemo.v1.RunService")
    )
    is_serving = reply.status == reply.SERVING
    return is_serving, server.fetch("/healthz")[0], server.metric("bcemo_database_up")


@pytest.fixture(scope="module")
def small_server(tmp_path_factory):
    flags = ["--metrics-port", "0", "--workers", "1", "--max-calls", "3"]
    with Server(tmp_path_factory.mktemp("small"), *flags) as running:
        yield running


def test_call_past_the_limit_is_refused_and_counted_until_there_is_room(small_server):
    api = Api(small_server.address)
    run_id = api.create()
    with Conversation(api, run_id=run_id) as a, Conversation(api, run_id=run_id) as b:
        with Conversation(api, run_id=run_id) as c:
            assert [talk.receive()[0] for talk in (a, b, c)] == ["query"] * 3
            assert small_server.metric("bcemo_open_calls", method="Interact") == 3
            assert refusal_of(lambda: api.GetRun(run_id=run_id)) == OVERLOADED
        eventually(lambda: small_server.metric("bcemo_open_calls") == 2)
        assert api.GetRun(run_id=run_id).run.id == run_id
    assert small_server.metric("bcemo_calls_total", method="GetRun", reason="OVERLOADED") == 1
    assert small_server.metric("bcemo_call_seconds_count", method="GetRun") == 2
    assert run_id not in small_server.fetch("/metrics")[1]
    eventually(lambda: small_server.metric("bcemo_open_calls") == 0)


def test_large_call_holds_up_no_other_and_stops_when_it_is_cancelled(small_server):
    api = Api(small_server.address)
    with ThreadPoolExecutor() as pool:
        leaver = Api(small_server.address)
        pool.submit(leaver.AnalyzeLandscape, **LARGE_ANALYSIS)
        eventually(lambda: small_server.metric("bcemo_open_calls", method="AnalyzeLandscape"))
        assert api.ListRuns(page_size=1) is not None
        assert refusal_of(lambda: api.AnalyzeLandscape(**LARGE_ANALYSIS)) == OVERLOADED
        processes = set(descendants(small_server.process.pid))
        leaver.channel.close()
    eventually(lambda: small_server.metric("bcemo_busy_workers") == 0)
    eventually(lambda: processes - set(descendants(small_server.process.pid)))
    assert small_server.metric("bcemo_calls_total", method="AnalyzeLandscape", code="OK") == 0


def test_lost_database_shows_in_health_and_the_server_recovers(database_url, tmp_path, request):
    with Server(tmp_path, "--metrics-port", "0", url=database_url) as server:
        api = Api(server.address)
        run_id = api.create()
        assert health(server) == (True, 200, 1)
        if database_url.startswith("sqlite"):
            lose = lambda: server.database.rename(tmp_path / "aside")  # noqa: E731
            restore = lambda: (tmp_path / "aside").rename(server.database)  # noqa: E731
        else:
            cluster = request.getfixturevalue("postgresql")
            lose, restore = cluster.crash, cluster.start
            assert cluster.password not in server.log_path.read_text()
        lose()
        try:
            assert refusal_of(lambda: api.Step(run_id=run_id)) == LOST
            eventually(lambda: health(server) == (False, 503, 0))
        finally:
            restore()
        assert api.GetQuery(run_id=run_id).query.solutions
        eventually(lambda: health(server) == (True, 200, 1))
    assert [entry["cause"] for entry in server.log() if entry["event"] == "database lost"]


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_answer_that_cannot_be_written_is_refused_and_its_retry_is_kept(own_server):
    def limit_files(size):  # The log's writes fail too, as they would on a full disk.
        for pid in [own_server.process.pid, *descendants(own_server.process.pid)]:
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    api = Api(own_server.address)
    run_id = api.create()
    query = api.GetQuery(run_id=run_id).query
    limit_files(1)
    assert refusal_of(lambda: api.answer(run_id, query, "once", skip={})) == LOST
    limit_files(resource.RLIM_INFINITY)
    assert not api.ListPreferences(run_id=run_id).preferences
    api.answer(run_id, query, "once", skip={})
    assert len(api.ListPreferences(run_id=run_id).preferences) == 1


def test_text_in_place_of_a_run_id_stays_out_of_the_log(small_server):
    assert refusal_of(lambda: Api(small_server.address).GetRun(run_id="a-secret"))[0] == "NOT_FOUND"
    eventually(lambda: any(entry.get("code") == "NOT_FOUND" for entry in small_server.log()))
    assert "a-secret" not in small_server.log_path.read_text()
