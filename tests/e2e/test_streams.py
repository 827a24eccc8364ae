import asyncio
import itertools
import signal
from contextlib import aclosing, closing
from dataclasses import replace

import grpc
import pytest

from bcemo.v1 import run_pb2
from bcemo.v1.run_service_pb2 import WatchRunRequest
from bcemo_client import (
    InvalidInputError,
    Limit,
    NotFoundError,
    Problem,
    Settings,
    SimulatedDecisionMaker,
    StateError,
    aio,
    connect,
)
from tests.support import (
    KINDS,
    QUICK,
    TRADE_OFF,
    Api,
    Conversation,
    eventually,
    formula,
    real,
    refusal_of,
)

PERSON = SimulatedDecisionMaker(lambda z: -sum(z.values()), answers="best")
SETTINGS = Settings(**QUICK | {"max_queries": 3})


def comparable(info):
    return replace(info, id="", create_time=None, update_time=None)


def unary_transcript(client, problem, settings=SETTINGS):
    run, turns = client.create_run(Problem(problem), settings), []
    for query in run.queries():
        turns.append((comparable(run.info), run.population(10), query.solutions))
        PERSON.answer(query)
    return [*turns, (comparable(run.info), run.population(10), None)]


def noted(turn):
    return comparable(turn.info), turn.population, turn.query and turn.query.solutions


def test_each_answer_is_followed_by_the_population_and_the_next_query(api):
    run_id = api.create(max_queries=2)
    with Conversation(api, run_id=run_id, page_size=7) as stream:
        kinds = []
        while (event := stream.receive())[0] != "end":
            kind, reply = event
            kinds.append(kind)
            assert reply.run.id == run_id
            if kind == "query":
                answer = {"best_id": reply.query.solutions[0].id}
                stream.send(submit={"query_id": reply.query.id, "answer": answer})
            elif kind == "population":
                assert reply.population == api.GetPopulation(run_id=run_id, page_size=7)
        assert kinds == [
            "query",
            "acknowledged",
            "population",
            "query",
            "acknowledged",
            "population",
        ]
        assert stream.call.code() is grpc.StatusCode.OK
    with Conversation(api, run_id=run_id) as stream:
        assert [stream.receive()[0] for _ in range(2)] == ["population", "end"]


def test_bad_message_is_rejected_without_ending_the_stream(api):
    run_id = api.create()
    with Conversation(api, run_id=run_id) as stream:
        opening = stream.receive()[1]
        skip = {"query_id": opening.query.id, "answer": {"skip": {}}}
        for message, code, field in [
            ({"submit": skip | {"answer": {"best_id": "nobody"}}}, 3, "answer.best_id"),
            ({"submit": skip | {"query_id": "q9"}}, 9, ""),
            ({"submit": skip | {"run_id": api.create()}}, 3, "run_id"),
            ({"start": {"run_id": run_id}}, 3, "submit"),
        ]:
            stream.send(**message)
            reply = stream.receive()[1]
            assert (reply.rejected.code, reply.rejected.field, reply.run) == (
                code,
                field,
                opening.run,
            )
        stream.send(submit=skip)
        stream.stop_sending()
        assert [stream.receive()[0] for _ in range(4)] == [
            "acknowledged",
            "population",
            "query",
            "end",
        ]


def test_stream_must_start_on_an_existing_run(api):
    with Conversation(api, run_id="nothing") as stream:
        assert refusal_of(stream.receive) == ("NOT_FOUND", "RUN_NOT_FOUND")
    with Conversation(api) as stream:
        stream.send(submit={})
        assert refusal_of(stream.receive)[0] == "INVALID_ARGUMENT"


def test_reconnecting_resends_the_query_and_changes_elsewhere_are_pushed(api):
    run_id = api.create()
    with Conversation(api, run_id=run_id) as first, Conversation(api, run_id=run_id) as second:
        query = first.receive()[1].query
        assert second.receive()[1].query == query
        api.answer(run_id, query, skip={})
        for stream in (first, second):
            assert stream.receive()[0] == "population"
            assert stream.receive()[1].query == api.GetQuery(run_id=run_id).query


@pytest.mark.parametrize("kind", KINDS)
def test_run_over_interact_equals_the_run_over_unary_calls(client, kind):
    turns = []
    for turn in client.create_run(Problem(KINDS[kind]), SETTINGS).interact():
        turns.append(noted(turn))
        if turn.query:
            PERSON.answer(turn.query)
    assert turns == unary_transcript(client, KINDS[kind])


@pytest.mark.parametrize("flavour", ["blocking", "asyncio"])
def test_stream_survives_kills_before_and_after_answers(client, killable_server, flavour):
    settings = replace(SETTINGS, generations_per_query=600)
    turns = []

    def restart_at(count):
        if len(turns) == count:
            killable_server.kill(with_workers=True)
            killable_server.start()

    def play():
        with connect(killable_server.address) as retrying:
            for turn in retrying.create_run(Problem(TRADE_OFF), settings).interact():
                turns.append(noted(turn))
                restart_at(1)  # The answer goes to a dead stream.
                if turn.query:
                    PERSON.answer(turn.query)
                restart_at(2)  # The search for the next query dies.

    async def play_async():
        async with aio.connect(killable_server.address) as retrying:
            async for turn in (await retrying.create_run(Problem(TRADE_OFF), settings)).interact():
                turns.append(noted(turn))
                restart_at(1)
                if turn.query:
                    await PERSON.answer(turn.query)
                restart_at(2)

    play() if flavour == "blocking" else asyncio.run(play_async())
    assert turns == unary_transcript(client, TRADE_OFF, settings)


def test_asyncio_stream_that_the_server_ended_leaves_no_task(server):
    async def tasks_left():
        async with aio.connect(server.address) as client:
            run = await client.create_run(Problem(TRADE_OFF), Settings(**QUICK))
            async with aclosing(run.interact()) as turns:
                await anext(turns)
                await run.delete()
                await asyncio.sleep(1)  # For the server's ending to arrive first.
            others = asyncio.all_tasks() - {asyncio.current_task()}
            return others and (await asyncio.wait(others, timeout=5))[1]

    assert not asyncio.run(tasks_left())


def test_client_stream_follows_undo_limits_and_rejections(client):
    run = client.create_run(Problem(TRADE_OFF), Settings(**QUICK))
    turns = run.interact()
    first = next(turns).query
    with pytest.raises(InvalidInputError):
        first.rank(first.solutions[:1])
    first.skip()
    next(turns)
    run.undo()
    assert next(turns).query.solutions == first.solutions
    run.update(limits={"f1": Limit(upper=0.5)})
    run.update(limits={"f1": Limit(upper=0.1)})
    assert all(solution.objectives["f1"] <= 0.1 for solution in next(turns).query.solutions)
    with pytest.raises(StateError, match="still open"):
        next(turns)


def test_watcher_sees_a_search_progress_and_the_run_deleted(api):
    run_id = api.create(initial_generations=8000)
    watch = api.stream("WatchRun")(WatchRunRequest(run_id=run_id, after_revision=1), timeout=60)
    final = api.Step(run_id=run_id).run
    seen = [reply.run.revision for reply in itertools.takewhile(lambda r: r.run != final, watch)]
    assert seen == sorted(set(seen))
    assert 1 < seen[0] < final.revision
    api.DeleteRun(run_id=run_id)
    assert watch.code() is grpc.StatusCode.NOT_FOUND


def test_watcher_reconnects(killable_server):
    with connect(killable_server.address) as client:
        api = Api(killable_server.address)
        run_id = api.create()
        with closing(client.get_run(run_id).watch()) as infos:
            assert next(infos).generation == 0
            api.Step(run_id=run_id, generations=2)
            assert next(infos).generation == 2
            killable_server.kill()
            killable_server.start()
            api = Api(killable_server.address)
            api.Step(run_id=run_id, generations=2)
            assert next(infos).generation == 4
            api.DeleteRun(run_id=run_id)
            with pytest.raises(NotFoundError):
                next(infos)


def test_asyncio_client_serves_many_runs_on_one_loop(server, client):
    async def solve(async_client):
        run = await async_client.create_run(Problem(TRADE_OFF), SETTINGS)
        async with aclosing(run.watch()) as infos:
            assert (await anext(infos)).generation == 0
            async for query in run.queries():
                await PERSON.answer(query)
            while (await anext(infos)).state != "finished":
                pass
        return await run.population(10)

    async def solve_all():
        async with aio.connect(server.address) as async_client:
            with pytest.raises(NotFoundError):
                await async_client.get_run("nothing")
            return await asyncio.gather(*(solve(async_client) for _ in range(8)))

    assert asyncio.run(solve_all()) == [unary_transcript(client, TRADE_OFF)[-1][1]] * 8


def test_asyncio_answer_survives_a_timeout_and_a_double_click(server):
    async def converse():
        async with aio.connect(server.address) as client:
            run = await client.create_run(Problem(TRADE_OFF), SETTINGS)
            turns = run.interact()
            query = (await anext(turns)).query
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(query.choose(query.solutions[0]), 1e-4)
            assert await query.choose(query.solutions[0]) == "p1"
            query = (await anext(turns)).query
            assert await asyncio.gather(query.skip(), query.skip()) == ["p2", "p2"]
            assert (await anext(turns)).query.id == "q3"

    asyncio.run(asyncio.wait_for(converse(), 60))


def test_slow_readers_hold_up_nobody_and_vanished_ones_leave_nothing(server, api):
    readers = Api(server.address)
    wide = formula([real("x")], ["x" + " " * 450_000, "-x"])
    run_id = api.create(wide, initial_generations=1000)
    unread = [readers.stream("WatchRun")(WatchRunRequest(run_id=run_id)) for _ in range(4)]
    revisions = [api.Step(run_id=run_id, generations=1).run.revision for _ in range(80)]
    received = itertools.takewhile(lambda reply: reply.run.revision < revisions[-1], unread[0])
    assert len(list(received)) < 40  # The rest were skipped, not queued.
    readers.channel.close()
    ended = ("WatchRun", run_id)
    eventually(lambda: sum((e.get("method"), e.get("run_id")) == ended for e in server.log()) == 4)


def test_sigterm_ends_open_streams_so_that_clients_retry(killable_server):
    api = Api(killable_server.address)
    with Conversation(api, run_id=api.create()) as stream:
        assert stream.receive()[1].run.state == run_pb2.RUN_STATE_AWAITING_PREFERENCE
        killable_server.process.send_signal(signal.SIGTERM)
        assert refusal_of(stream.receive) == ("UNAVAILABLE", "SHUTTING_DOWN")
    assert killable_server.process.wait(30) == 0
