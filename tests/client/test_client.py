import itertools
import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import bcemo_client
from bcemo_client import (
    Problem,
    Settings,
    SimulatedDecisionMaker,
    SvmRank,
    confusion,
    connect,
    inattention,
)
from bcemo_client.models.query import Query
from tests.support import QUICK, TRADE_OFF, eventually, formula, real, table


def test_settings_override_only_what_they_set(client):
    own = {"max_queries": 2, "query_size": 3, "svm_rank": {"c": 5, "kernels": ["gaussian"]}}
    overrides = Settings(max_queries=0, svm_rank=SvmRank(kernels=["linear"]))
    settings = client.create_run(Problem(TRADE_OFF | {"settings": own}), overrides).info.settings
    assert (settings.max_queries, settings.query_size) == (0, 3)
    assert settings.svm_rank == SvmRank(c=5, kernels=("linear",), folds=3, target_accuracy=1)


def test_refusals_become_typed_errors(client):
    with pytest.raises(bcemo_client.InvalidInputError) as refusal:
        client.create_run(Problem(TRADE_OFF), Settings(query_size=1))
    assert (refusal.value.field, refusal.value.reason) == ("settings.query_size", "INVALID_FIELD")
    run = client.create_run(Problem(TRADE_OFF), Settings(**QUICK))
    with pytest.raises(bcemo_client.StateError, match="still open"):
        list(run.queries())
    run.delete()
    run.delete()
    with pytest.raises(bcemo_client.NotFoundError):
        client.get_run(run.id)


def test_silent_server_ends_in_an_error_at_the_deadline():
    with socket.create_server(("127.0.0.1", 0)) as mute:
        address = f"127.0.0.1:{mute.getsockname()[1]}"
        with (
            bcemo_client.connect(address, timeout=0.3) as client,
            pytest.raises(bcemo_client.UnavailableError, match=address),
        ):
            client.get_run("any")


def test_search_may_outlast_the_timeout_while_it_progresses(server):
    with bcemo_client.connect(server.address, timeout=1) as client:
        run = client.create_run(Problem(TRADE_OFF), Settings(initial_generations=100_000))
        assert run.step(15_000).generation == 15_000


def test_population_is_read_whole_across_pages(client):
    problem = table([[i, -i] for i in range(300)])
    for row in problem["table"]["rows"]:
        row["label"] = "x" * 15_000
    run = client.create_run(Problem(problem))
    assert sorted(solution.row_number for solution in run.population()) == list(range(1, 301))
    assert len(run.population(limit=7)) == 7


def test_progress_is_reported_and_changes_nothing(client):
    runs = [client.create_run(Problem(TRADE_OFF), Settings(seed=1)) for _ in range(2)]
    reported = []
    assert runs[0].next_query(reported.append).solutions == runs[1].next_query().solutions
    assert [info.generation for info in reported[:2]] == [0, 20]


def test_linear_taste_respects_directions_and_ignores_units(client):
    run = client.create_run(
        Problem(formula([real("x")], ["1e6 * x^2"], ["x"])), Settings(seed=1, query_size=10)
    )
    run.step()
    person = SimulatedDecisionMaker(bcemo_client.linear_taste({"f1": 2, "f2": 1}, run))
    assert person.solve(run).variables["x"] == pytest.approx(0.25, abs=0.03)


@pytest.mark.parametrize("noise", [inattention(0.3), confusion(0.3)])
def test_noise_flips_pairs_as_often_as_the_paper_says(client, noise):
    run = client.create_run(
        Problem(table([[i, 59 - i] for i in range(60)])), Settings(seed=1, query_size=60)
    )
    shown, answers = run.next_query().solutions, []
    SimulatedDecisionMaker(lambda z: z["f1"], noise, seed=1).answer(
        Query(run.info, answers.append, "q", shown)
    )
    worth = {solution.id: solution.objectives["f1"] for solution in shown}
    flips = [worth[pair.better_id] < worth[pair.worse_id] for pair in answers[0].comparisons.pairs]
    chances = [noise(a.objectives, b.objectives) for a, b in itertools.combinations(shown, 2)]
    assert sum(flips) == pytest.approx(sum(chances), abs=2 * sum(chances) ** 0.5)


def test_confusion_grows_with_the_cosine():
    noise = confusion(0.3)
    assert noise({"a": 1, "b": 0}, {"a": 0, "b": 2}) == 0
    assert noise({"a": 3, "b": 4}, {"a": 4, "b": 3}) == pytest.approx(0.3 * 24 / 25)


def test_closing_ends_another_threads_watch_and_any_later_call_with_a_clear_error(server):
    with ThreadPoolExecutor() as pool, bcemo_client.connect(server.address) as client:
        run = client.create_run(Problem(TRADE_OFF))
        changes = run.watch()
        next(changes)
        watching = pool.submit(list, changes)
        eventually(watching.running)
    for call in (watching.result, run.refresh):
        with pytest.raises(bcemo_client.BcemoError, match="client has been closed"):
            call()


def test_slow_training_is_waited_for_beyond_the_usual_timeout(server, client):
    rows = Problem(table(np.random.default_rng(0).random((60, 6)).tolist()))
    run = client.create_run(rows, Settings(svm_rank=SvmRank(folds=20)))
    contradictory = sorted(run.population(), key=lambda solution: solution.id)
    with connect(server.address, timeout=1) as hasty:
        hasty.get_run(run.id).volunteer.rank(contradictory)
    assert run.refresh().answer_count == 1
