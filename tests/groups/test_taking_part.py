"""Answering, joining, leaving and closing, through the Python clients, Interact and HTTP."""

import asyncio
import base64
import csv
import json
import sqlite3
import uuid
from contextlib import closing
from urllib.parse import parse_qs, urlsplit

import pytest

import bcemo_client
from bcemo_client import (
    AccessError,
    InvalidInputError,
    NotFoundError,
    Participant,
    Problem,
    Settings,
    SimulatedDecisionMaker,
    StateError,
    aio,
    connect,
)
from tests.external import SHORT, RawRun
from tests.groups.committees import BOTH, LEFT, OPERATOR, RIGHT, ROWS, answer, holder, pair, play
from tests.http_api import Http
from tests.results.images import image_file
from tests.support import (
    TRADE_OFF,
    Conversation,
    RefusedError,
    at_once,
    refusal_of,
    server_command,
    table,
)


def token_in(link):
    return parse_qs(urlsplit(link).fragment)["token"][0]


def reason_of(call, kind=StateError):
    with pytest.raises(kind) as refusal:
        call()
    return refusal.value.reason


def test_each_has_their_own_questions_history_undo_and_budget(either_owner):
    run = pair(either_owner, max_queries=2)
    left, right = map(run.participant, BOTH)
    waiting = right.next_query()
    assert answer(left, LEFT, 2) == ["p1", "p2"]
    assert (left.next_query(), run.refresh().state) == (None, "awaiting_preference")
    assert SimulatedDecisionMaker(RIGHT).answer(waiting) == "p1"
    right.undo()
    assert right.next_query().solutions == waiting.solutions
    assert [p.retracted for p in (*left.preferences(), *right.preferences())] == [
        False,
        False,
        True,
    ]
    assert play(run, BOTH).info.state == "finished"
    assert (run.info.answer_count, run.info.group.finished_count) == (4, 2)
    left.undo(ask_again=True)
    assert (run.refresh().state, right.refresh().state) == ("awaiting_preference", "finished")


def test_more_questions_for_one_or_for_all(owner):
    run = play(pair(owner, max_queries=1), BOTH)
    run.participant("left").ask_more(1)
    assert play(run, BOTH).info.answer_count == 3
    run.update(max_queries=3)
    assert play(run, BOTH).info.answer_count == 6


def test_calls_about_one_person_need_to_name_one(owner):
    run = pair(owner)
    for call in (run.next_query, run.preferences, lambda: run.ask_more(1)):
        assert reason_of(call, InvalidInputError) == "PARTICIPANT_REQUIRED"
    assert reason_of(run.link) == "PARTICIPANT_REQUIRED"  # Not the owner's, to be passed on.
    assert reason_of(lambda: run.participant("Left"), NotFoundError) == "PARTICIPANT_NOT_FOUND"
    assert reason_of(pair(owner, ()).group.overview) == "NOT_A_GROUP"


@pytest.mark.parametrize(
    ("people", "cause"),
    [
        (["a", "a"], r"participants\[1\].id"),
        ([" "], "is required"),
        ([Participant("a", weight=-1)], "weight"),
        ([Participant("a", weight=float("nan"))], "weight"),
        ("ab", "must be a list"),
        (list(map(str, range(5001))), "5,000"),
    ],
)
def test_bad_participants_are_refused(owner, people, cause):
    with pytest.raises(InvalidInputError, match=cause):
        pair(owner, people)


def test_problem_file_names_them_in_short_or_in_full(owner):
    people = ["left", {"id": "right", "display_name": "Right", "weight": 2}]
    document = table(ROWS) | {"participants": people, "settings": {"group_rule": "fairest"}}
    run = owner.create_run(Problem(document))
    listed = [one.participant for one in run.group.overview().participants.values()]
    assert listed == [Participant("left", "left", 1), Participant("right", "Right", 2)]
    assert run.info.settings.group_rule == "fairest"


def test_people_join_at_one_link(either, either_owner):
    run = pair(either_owner, (), open_to_join=True, max_participants=2)
    with connect(either.address, token=token_in(run.group.invitation())) as invited:
        joined = [invited.join_run(run.id, "Visitor") for _ in BOTH]
        assert reason_of(lambda: invited.join_run(run.id, "Late")) == "RUN_FULL"
        for one, taste in zip(joined, BOTH.values(), strict=True):
            with connect(either.address, token=one.secret) as own:
                SimulatedDecisionMaker(taste).solve(own.get_run(run.id))
        assert (run.refresh().state, run.best().row_number) == ("awaiting_preference", 2)
        assert run.group.update(open_to_join=False).state == "finished"
        assert reason_of(lambda: invited.join_run(run.id, "Late")) == "NOT_OPEN_TO_JOIN"


def test_repeated_joins_add_one_person_and_a_rush_keeps_to_the_most(either, either_owner):
    run = pair(either_owner, (), open_to_join=True, max_participants=4)
    invited = holder(either, token_in(run.group.invitation()))

    def joining(request_id):
        return lambda: invited.JoinRun(run_id=run.id, request_id=request_id, display_name="V")

    repeat = joining(str(uuid.uuid4()))
    [(member_id, _)] = {(r.participant.id, r.secret) for r in at_once([repeat] * 4)}
    rush = at_once([joining(str(uuid.uuid4())) for _ in range(8)])
    assert [one.reason for one in rush if isinstance(one, RefusedError)] == ["RUN_FULL"] * 5
    assert run.refresh().group.participant_count == 4
    assert refusal_of(joining("1")) == ("INVALID_ARGUMENT", "INVALID_FIELD")
    run.group.remove(member_id)
    assert refusal_of(repeat) == ("NOT_FOUND", "PARTICIPANT_NOT_FOUND")


def test_adding_reopens_and_removing_leaves_no_trace(either, either_owner):
    run = play(pair(either_owner, ["left"]), {"left": LEFT})
    before = [(s.id, s.value) for s in run.population()]
    assert run.group.add(["right", "left"]).state == "awaiting_preference"
    assert reason_of(lambda: run.group.add([Participant("left", weight=2)]), InvalidInputError)
    link = run.participant("right").link()
    assert play(run, BOTH).best().row_number == 2
    assert (run.group.remove("right"), run.group.remove("right")) == (True, False)
    assert [(s.id, s.value) for s in run.population()] == before
    assert run.info.answer_count == len(run.participant("left").preferences())
    run.group.add(["right"])
    assert run.participant("right").preferences() == []
    with connect(either.address, token=token_in(link)) as former:
        assert reason_of(lambda: former.get_run(run.id), AccessError) == "TOKEN_REVOKED"


def test_request_ids_are_each_members_own(either, either_owner):
    run, api = pair(either_owner, ["a", "A"]), holder(either, OPERATOR)

    def submit(name):
        wish = {"aspiration": {"objectives": [1, 2]}}
        api.SubmitPreference(run_id=run.id, participant_id=name, request_id="first", answer=wish)
        return len(run.participant(name).preferences())

    assert list(map(submit, "aaAA")) == [1, 1, 1, 1]
    run.group.remove("a")
    run.group.add(["a"])
    assert list(map(submit, "aA")) == [1, 1]


def test_closing_and_reopening(either_owner):
    run = play(pair(either_owner, [*BOTH, "absent"]), {"left": LEFT})
    right = run.participant("right")
    answer(right, RIGHT)
    query, best = right.next_query(), run.finish()
    assert (run.info.group.closed, run.info.finish_reason) == (True, "stopped_asking")
    late = query.skip, right.undo, lambda: right.volunteer.aspire({"f1": 1, "f2": 1})
    assert [reason_of(call) for call in late] == ["RUN_CLOSED"] * 3
    assert (right.next_query(), run.participant("absent").next_query()) == (None, None)
    assert run.best() == best
    assert not run.group.reopen().group.closed
    assert right.next_query().solutions == query.solutions
    assert query.skip() == "p2"


@pytest.mark.parametrize("best_so_far", [False, True])
def test_group_that_has_finished_can_be_closed(owner, best_so_far):
    run = play(pair(owner, max_queries=1), BOTH)
    run.finish(best_so_far=best_so_far)
    assert reason_of(run.participant("left").undo) == "RUN_CLOSED"


def test_finishing_ends_only_ones_own_questions_even_before_the_search(owner):
    settings = Settings(seed=1, initial_generations=10, final_generations=5)
    run = owner.create_run(Problem(TRADE_OFF), settings, participants=[*BOTH])
    run.participant("left").finish(best_so_far=True)
    assert (run.refresh().group.finished_count, run.info.group.closed) == (1, False)
    assert run.participant("right").next_query().info.generation == 10


def test_each_streams_on_their_own_with_the_asyncio_client(guarded, owner):
    run = pair(owner)

    async def take_part(name):
        async with aio.connect(
            guarded.address, token=token_in(run.participant(name).link())
        ) as own:
            view = await own.get_run(run.id)
            with pytest.raises(StateError, match="hidden until you have finished"):
                await view.group.recommendation()
            async for turn in view.interact():
                if turn.query:
                    await SimulatedDecisionMaker(BOTH[name]).answer(turn.query)
            assert (await view.group.population())[0].score == 100
            return turn.population[0].row_number

    async def everyone():
        async with aio.connect(guarded.address, token=OPERATOR) as client:
            group = (await client.get_run(run.id)).group
            return await asyncio.gather(group.wait(), *map(take_part, BOTH))

    info, *favourites = asyncio.run(everyone())
    assert (info.group.finished_count, favourites, run.best().row_number) == (2, [1, 5], 2)


def test_stream_refuses_anothers_answer_and_ends_on_closing_or_removal(guarded, owner):
    run, api = pair(owner), holder(guarded, OPERATOR)
    with (
        Conversation(api, run_id=run.id, participant_id="left") as left,
        Conversation(api, run_id=run.id, participant_id="right") as right,
    ):
        query = left.receive()[1].query
        left.send(submit={"participant_id": "right", "query_id": query.id, "answer": {"skip": {}}})
        assert left.receive()[1].rejected.field == "participant_id"
        assert right.receive()[0] == "query"
        run.group.remove("right")
        assert refusal_of(right.receive) == ("NOT_FOUND", "PARTICIPANT_NOT_FOUND")
        run.finish()
        events = [*iter(left.receive, ("end", None))]
    assert events[-1][1].run.group.closed


def test_over_http_with_the_names_of_the_contract(guarded):
    http, people = Http(guarded, OPERATOR), [{"id": "1", "displayName": "Left"}, {"id": "2"}]
    settings = {"groupRule": "GROUP_RULE_FAIREST", "maxQueries": 4, "seed": 1}
    run = {
        "runId": http.call(
            "CreateRun", problem=table(ROWS), settings=settings, participants=people
        )["run"]["id"]
    }
    for column, person in enumerate(people):
        made = http.call(
            "CreateRunToken", **run, role="ROLE_DECISION_MAKER", participantId=person["id"]
        )
        own = Http(guarded, made["secret"])
        while query := own.call("GetQuery", **run).get("query"):
            order = sorted(query["solutions"], key=lambda s: s["objectives"][column])
            ranking = {"tiers": [{"solutionIds": [s["id"]]} for s in order]}
            own.call("SubmitPreference", **run, queryId=query["id"], answer={"ranking": ranking})

    def best(**whose):
        return own.call("GetRecommendation", **run, **whose)["recommendation"]["solution"]["id"]

    assert (best(), best(participantId="2")) == ("row-3", "row-5")


def test_queries_show_the_workers_pictures(guarded):
    run = RawRun(holder(guarded, OPERATOR), settings=SHORT, participants=[{"id": "a"}])
    picture = {"content": base64.b64encode(image_file()).decode()}
    while candidates := run.lease():
        results = [
            {"candidate_id": c.id, "objectives": [c.variables[0]] * 2, "picture": picture}
            for c in candidates
        ]
        run.SubmitEvaluations(results=results)
    shown = run.GetQuery(participant_id="a").query.solutions
    assert [bool(solution.picture_id) for solution in shown] == [True, True]


def test_exports_have_everyones_answers_for_the_owner_and_only_their_own_for_others(
    guarded, owner, tmp_path
):
    run = play(pair(owner, max_queries=2), BOTH)
    for suffix in ("json", "csv", "xlsx"):
        bcemo_client.export(run, tmp_path / f"all.{suffix}")
    with (tmp_path / "all-answers.csv").open(encoding="utf-8-sig") as file:
        given = {(row["participant"], row["preference"]) for row in csv.DictReader(file)}
    assert given == {(name, f"p{number}") for name in BOTH for number in (1, 2)}
    document = json.loads((tmp_path / "all.json").read_bytes())
    assert list(document["preferences_by_participant"]) == list(document["group"]["participants"])
    with connect(guarded.address, token=token_in(run.participant("left").link())) as own:
        [path] = bcemo_client.export(own.get_run(run.id), tmp_path / "own.json")
    assert len(json.loads(path.read_bytes())["preferences"]) == 2
    assert '"right"' not in path.read_text()


def test_backup_keeps_a_group_whole_and_deleting_leaves_nothing(guarded, owner, tmp_path):
    run = play(pair(owner), {"left": LEFT})
    answer(right := run.participant("right"), RIGHT)
    query, copy = right.next_query(), tmp_path / "copy.db"
    assert server_command("backup", "--database", guarded.url, copy).returncode == 0
    with connect(database=f"sqlite:///{copy}") as restored:
        twin = restored.get_run(run.id)
        assert twin.group.overview() == run.group.overview()
        assert twin.participant("right").next_query().solutions == query.solutions
        assert play(twin, BOTH).population() == play(run, BOTH).population()
        twin.delete()
    with closing(sqlite3.connect(copy)) as database:
        for name in ("members", "member_log", "receipts"):
            assert not database.execute(
                f"SELECT 1 FROM {name} WHERE run_id = ?", [run.id]
            ).fetchall()
