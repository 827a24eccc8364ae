"""What a newcomer gives a public call either works, or gets an error that names the argument."""

import asyncio
import inspect
import math
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

import bcemo_client
from bcemo_client import (
    BcemoError,
    InvalidInputError,
    Landscape,
    Limit,
    Problem,
    Settings,
    SimulatedDecisionMaker,
    Worker,
    aio,
    connect,
    export,
    load_problem,
)
from tests.external import external
from tests.support import table

ROWS = table([[i, 9 - i] for i in range(10)])
for number, row in enumerate(ROWS["table"]["rows"]):
    row["label"] = f"Van {number}"
ALL_AT_ONCE = Settings(seed=1, query_size=3, bayesian=bcemo_client.Bayesian(target_loss=0))
LANDSCAPE, OPTION = Landscape.random(3, [1, 1]), {"f1": 1, "f2": 2}
WRONG = (None, -1, 2.5, math.inf, True, "x", b"x", ["x"], [0], [[0]], [None], {"x": 1}, {0: None})
WRONG += (object(), len, np.array([0.5]), pd.DataFrame([OPTION]), (item for item in [object()]))
# A sound value for each required argument, by its name.
SOUND = {
    "problem": Problem(ROWS),
    "run_id": "none",
    "display_name": "Name",
    "landscape": LANDSCAPE,
    "solutions": ["010"],
    "participant_id": "finance",
    "participants": ["finance"],
    "worker": Worker(len),
    "outcomes": {},
    "options": [OPTION, OPTION],
    "chosen": 0,
    "preference_id": "p1",
    "count": 1,
    "labels": {},
    "role": "worker",
    "token_id": "none",
    "source": "none.csv",
    "table": "none.csv",
    "objectives": OPTION,
    "order": [],
}


@pytest.fixture
def query(client):
    return client.create_run(Problem(ROWS), ALL_AT_ONCE).next_query()


def raw_errors(target, passed_over=()):
    for name, method in inspect.getmembers(type(target), inspect.isfunction):
        if name.startswith("_") or name in passed_over:
            continue
        _, *parameters = inspect.signature(method).parameters.values()
        parameters = [one for one in parameters if one.kind is not one.VAR_KEYWORD]
        sound = {one.name: SOUND.get(one.name) for one in parameters if one.default is one.empty}
        for parameter in parameters:
            for value in WRONG:
                try:
                    result = method(target, **sound | {parameter.name: value})
                    if hasattr(result, "__next__"):
                        next(result, None)
                except BcemoError:
                    pass
                except Exception as error:
                    yield f"{name}({parameter.name}={value!r}): {error!r}"


def test_no_method_lets_a_librarys_error_through(client, query):
    run = client.get_run(query.info.id)
    group = client.create_run(Problem(ROWS), participants=["finance"]).group
    simulated = client.create_run(Problem(external()))
    # With a function for `on_progress`, those that are passed over would wait for other people.
    assert not [
        *raw_errors(client),
        *raw_errors(query),
        *raw_errors(run.volunteer),
        *raw_errors(group, ["wait"]),
        *raw_errors(run),
        *raw_errors(simulated, set(dir(run)) - {"lease", "report"}),
    ]


@pytest.mark.parametrize(
    "function", [export, load_problem, bcemo_client.load_table, Problem, Worker, connect]
)
def test_no_function_lets_a_librarys_error_through(function, query, client, server):
    sound = {"run": client.get_run(query.info.id), "path": "none.txt", "evaluate": len}
    sound |= {"source": pd.DataFrame([OPTION]), "minimize": "f1", "address": server.address}
    parameters = inspect.signature(function).parameters
    sound = {name: value for name, value in sound.items() if name in parameters}
    found = []
    for name in parameters:
        for value in WRONG[name == "address" :]:  # None would start a private server.
            try:
                getattr(function(**sound | {name: value}), "close", tuple)()
            except BcemoError:
                pass
            except Exception as error:
                found.append(f"{name}={value!r}: {error!r}")
    assert not found


@pytest.mark.parametrize(
    "naming",
    [
        lambda query, i: i,
        lambda query, i: np.int64(i),
        lambda query, i: query.solutions[i].id,
        lambda query, i: query.solutions[i].label,
    ],
)
def test_a_solution_may_be_named_by_its_index_id_or_label(client, query, naming):
    run = client.get_run(query.info.id)
    query.choose(naming(query, 1))
    query = run.next_query()
    query.rank([naming(query, 2), [naming(query, 0), naming(query, 1)]])
    query = run.next_query()
    query.compare([(naming(query, 1), naming(query, 2))])
    run.volunteer.rank(["row-1", "row-2"])
    summaries = [preference.summary() for preference in run.preferences()]
    assert summaries == ["2 is best", "3 > 1 = 2", "2 > 3", "1 > 2"]


def test_a_number_that_is_an_index_and_another_rows_id_is_not_guessed_at(client):
    problem = table([[0, 1], [1, 0]])
    for number, row in enumerate(problem["table"]["rows"], 1):
        row["id"] = str(number)
    queries = (
        client.create_run(Problem(problem), Settings(seed=s)).next_query() for s in range(20)
    )
    query = next(query for query in queries if query.solutions[1].id == "2")
    with pytest.raises(InvalidInputError, match="1 could mean more than one"):
        query.choose(1)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda query, run: query.choose(3), "an index from 0 to 2, or its id: "),
        (lambda query, run: query.choose(-1), "-1 is none of this query's solutions"),
        (lambda query, run: query.choose(query.solutions), "best must be a Solution or text or"),
        (lambda query, run: query.compare(query.solutions[:2]), r"pairs\[0\] must be a list"),
        (lambda query, run: query.aspire([1, 2]), "objectives must be a dict, not a list"),
        (lambda query, run: run.volunteer.rank([0, 1]), "outside a query, give a solution or"),
        (lambda query, run: run.update(limits={"f1": 5}), r"such as Limit\(upper=1680\), not 5"),
        (lambda query, run: run.update(limits={"cost": Limit(1)}), "choose from f1, f2"),
        (lambda query, run: run.link(7), r"lifetime must be a timedelta, such as"),
        (lambda query, run: run.population(-1), "limit must be 0 or more"),
        (lambda query, run: run.participant(run), "must be text, not a Run; give its id"),
        (lambda query, run: run.use(len), r"such as Worker\(function\)"),
        (lambda query, run: run.lease(seconds=timedelta(1)), "seconds must be a number"),
        (lambda query, run: SimulatedDecisionMaker({"f1": 1}), "value must be a function"),
        (lambda query, run: connect("http://127.0.0.1:8080"), "the host and the gRPC port"),
    ],
)
def test_error_says_what_is_wanted(client, query, mistake, message):
    with pytest.raises(InvalidInputError, match=message):
        mistake(query, client.get_run(query.info.id))


def test_asyncio_client_checks_alike(server):
    async def main():
        async with aio.connect(server.address) as client:
            with pytest.raises(InvalidInputError, match=r"a Problem, from load_problem\(path\)"):
                await client.create_run("problem.toml")
            run = await client.create_run(Problem(ROWS), display_name=None)
            return await (await run.next_query()).choose(0)

    assert asyncio.run(main()) == "p1"
