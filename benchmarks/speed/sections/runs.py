"""A whole run in milliseconds, at the usual size / at ten times that, on a running server.

Each is created, searches for the default generations, takes three answers and gives its
recommendation, which must be the same through every interface unless a surrogate proposes the
designs. An external problem has 100 evaluations, or 20 with a surrogate, and an ordering 20,000.
The command's time includes starting Python, and a program for each external evaluation.
"""

import inspect
import json
import re
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

import click

from bcemo_client import Problem, Settings, Worker
from benchmarks.common import benchmark, print_table, side_by_side
from benchmarks.speed import sized
from benchmarks.speed.interfaces import Interfaces, Json, Timed, as_json, interfaces

ANSWERS = 3
# Importing its module would take far longer than the run.
_SIMULATOR = f"""import json
{inspect.getsource(sized.simulate)}
print(json.dumps(dict(zip(["f0", "f1"], simulate(json.loads(input()))))))
"""
Maker = Callable[[int], Problem]
Played = tuple[float, str]  # Seconds, and the run's id.


def report() -> None:
    headings = ["Problem", "Usual size", "gRPC", "HTTP", "Python", "Command", "Server peak (MB)"]
    with interfaces() as ways:
        print_table(headings, (_row(ways, *case) for case in _cases()))


def _cases() -> Iterator[tuple[str, Maker, int, str, str]]:
    for kind in ("real", "integer", "binary", "categorical"):
        yield f"Formula, {kind}", partial(sized.formula, kind), 12, "variables", "Bayesian"
    yield (
        "Benchmark, DTLZ6",
        lambda count: benchmark("dtlz6", count, 4),
        13,
        "variables",
        "Bayesian",
    )
    yield "Knapsack", sized.knapsack, 40, "items", "Bayesian"
    yield "Landscape", sized.landscape, 24, "variables", "Bayesian"
    yield "External", _cheap, 6, "variables", "Bayesian"
    yield "External, surrogate", _costly, 3, "variables", "Bayesian"
    yield "Linear model", sized.diet, 15, "variables", "Bayesian"
    yield "Nonlinear model", sized.pumps, 10, "variables", "Bayesian"
    yield "Ordering", sized.jobs, 12, "jobs", "Bayesian"
    yield "Table of grades and targets", sized.graded_table, 2000, "rows", "Bayesian"
    yield "Table of pictures", sized.pictured_table, 10, "rows", "Bayesian"
    yield "Table", sized.table, 2000, "rows", "Bayesian"
    yield "Table, SVM", sized.table, 2000, "rows", "SVM"
    yield "Formula, real, SVM", partial(sized.formula, "real"), 12, "variables", "SVM"


def _cheap(variable_count: int) -> Problem:
    return _with(
        sized.external(variable_count), Settings(max_evaluations=100, strategy="evolution")
    )


def _costly(variable_count: int) -> Problem:
    return _with(sized.external(variable_count), Settings(max_evaluations=20, strategy="surrogate"))


def _row(ways: Interfaces, name: str, make: Maker, size: int, unit: str, learner: str) -> list[str]:
    players = (
        partial(_by_calls, ways.grpc),
        partial(_by_calls, ways.http),
        partial(_by_python, ways),
        partial(_by_command, ways),
    )
    usual, large = (_settled(make(amount), learner) for amount in (size, 10 * size))
    _by_python(ways, usual)  # The server imports what this kind needs only once.
    ways.server_peak()
    columns = []
    for problem in (usual, large):
        played = [play(problem) for play in players]
        best = [ways.client.get_run(run_id).best() for _, run_id in played]
        # A surrogate's designs depend on when workers ask. NaN equals itself only as text.
        if make is not _costly and len(set(map(repr, best))) > 1:
            raise click.ClickException(f"{name}: the interfaces recommend different solutions")
        columns.append([*(1000 * elapsed for elapsed, _ in played), ways.server_peak()])
    return [name, f"{size:,} {unit}", *map(side_by_side, zip(*columns, strict=True))]


def _settled(problem: Problem, learner: str) -> Problem:
    return _with(problem, Settings(seed=7, max_queries=ANSWERS, **sized.LEARNERS[learner]))


def _with(problem: Problem, settings: Settings) -> Problem:
    """The problem with its settings inside, so that every interface gets the same."""
    problem.request.settings.CopyFrom(settings.over(problem.request.settings))
    return problem


def _by_calls(send: Callable[[str, Json], Timed], problem: Problem) -> Played:
    total, created = send("CreateRun", as_json(problem.request))
    run_id = created["run"]["id"]

    def call(name: str, **fields: object) -> Json:
        nonlocal total
        elapsed, reply = send(name, {"run_id": run_id, **fields})
        total += elapsed
        return reply

    while (reply := call("GetQuery"))["run"]["state"] != "RUN_STATE_FINISHED":
        if query := reply.get("query"):
            answer = {"best_id": query["solutions"][0]["id"]}
            call("SubmitPreference", query_id=query["id"], answer=answer)
        else:
            leased = call("LeaseEvaluations", max_count=1000)["candidates"]
            call("SubmitEvaluations", results=list(map(_evaluated, leased)))
    call("GetRecommendation")
    return total, run_id


def _evaluated(candidate: Json) -> Json:
    objectives = sized.simulate(dict(enumerate(candidate["variables"])))
    return {"candidate_id": candidate["id"], "objectives": list(objectives)}


def _by_python(ways: Interfaces, problem: Problem) -> Played:
    started = time.perf_counter()
    run = ways.client.create_run(problem)
    if run.info.external:
        run.use(Worker(lambda designs: map(sized.simulate, designs), batch_size=1000))
    for query in run.queries():
        query.choose(query.solutions[0])
    run.recommendation()
    return time.perf_counter() - started, run.id


def _by_command(ways: Interfaces, problem: Problem) -> Played:
    (path := ways.folder / "problem.json").write_text(json.dumps(as_json(problem.request)))
    worker = ["--command", shlex.join([sys.executable, "-Sc", _SIMULATOR]), "--jobs", 2]
    is_external = problem.request.problem.HasField("external")
    elapsed, shown = ways.command("run", path, *worker * is_external, typed="1\n" * ANSWERS)
    return elapsed, re.findall(r"Run (\w+),", shown)[0]
