import sqlite3
import time
from contextlib import closing
from uuid import uuid4

import pytest

from tests.support import RefusedError, formula, real

COSTLY = {
    "formula": formula([real("x")], ["+".join(["x"] * 30_000), "-x"]),
    "landscape": {"landscape": {"variable_count": 17, "random": {"max_orders": [17, 17]}}},
}


@pytest.mark.parametrize("kind", COSTLY)
def test_costly_problem_is_refused_a_population_that_would_hold_a_worker(api, kind):
    with pytest.raises(RefusedError, match=r"settings\.population_size: 20,000 .* this large"):
        api.create(COSTLY[kind], population_size=20_000)


def test_negative_zero_counts_as_zero(api):
    def values(sigma):
        landscape = {"variable_count": 4, "random": {"max_orders": [2], "sigma": sigma}}
        return api.EvaluateLandscape(landscape=landscape, solutions=["0110"])

    assert values(-0.0) == values(0.0)


def stored_bytes(server, run_id):
    """Of the text and the blobs in the run's rows, in every table."""
    tables = "SELECT name FROM sqlite_master WHERE type = 'table'"
    with closing(sqlite3.connect(server.database)) as connection:
        names = [name for (name,) in connection.execute(tables)]
        rows = [row for name in names for row in connection.execute(f"SELECT * FROM {name}")]
    return sum(len(v) for row in rows if run_id in row for v in row if isinstance(v, bytes | str))


def test_storage_does_not_grow_with_generations(server, api):
    run_id = api.create(initial_generations=10_000)
    api.Step(run_id=run_id, generations=300, request_id=str(uuid4()))
    early = stored_bytes(server, run_id)
    api.Step(run_id=run_id, generations=1000, request_id=str(uuid4()))
    assert 0 < stored_bytes(server, run_id) < 1.1 * early


def test_step_with_a_request_id_adds_only_a_small_receipt_that_expires(server, api):
    run_id, step_count = api.create(initial_generations=10_000), 50
    api.Step(run_id=run_id, generations=100)
    early = stored_bytes(server, run_id)
    for _ in range(step_count):
        api.Step(run_id=run_id, generations=1, request_id=str(uuid4()))
    assert stored_bytes(server, run_id) - early < 300 * step_count

    with closing(sqlite3.connect(server.database)) as connection:
        query = "SELECT expire_time / 1e6 FROM receipts WHERE run_id = ?"
        expiries = [seconds for (seconds,) in connection.execute(query, [run_id])]
    in_a_week = time.time() + 7 * 86_400
    assert expiries == [pytest.approx(in_a_week, abs=600)] * step_count


def test_answer_far_larger_than_any_valid_one_is_refused_unread(api):
    with pytest.raises(RefusedError, match="request: 5,000,000 bytes; the limit is"):
        api.SubmitPreference(bytes(5_000_000))
