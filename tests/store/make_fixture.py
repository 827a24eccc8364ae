"""Writes a database of the current format to `fixtures`: `python -m tests.store.make_fixture`.

Run it for each new format. Once a format has been released, its files must never change.
`0001-every-state` was written later than `0001`, by the same release's server.
"""

import gzip
import json
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from bcemo_server.store import tables
from tests.external import OBJECTIVES, SHORT, RawRun, external
from tests.simulators import values
from tests.support import KINDS, TRADE_OFF, Api, Server

FIXTURES = Path(__file__).parent / "fixtures"
SECRET = "fixture"
HEADERS = [("authorization", f"Bearer {SECRET}")]
SETTINGS = SHORT | {"population_size": 12, "initial_generations": 3, "max_queries": 4}


def facts(run):
    """What no upgrade may change. The learner's values may."""
    info = run.GetRun().run
    answers = run.ListPreferences().preferences
    return {
        "progress": [info.revision, info.generation, info.state, len(info.limits.items)],
        "answers": [[p.id, p.answer.SerializeToString().hex(), p.retracted] for p in answers],
        "shown": [[s.id, *s.objectives] for answer in answers for s in answer.solutions],
        "population": sorted([s.id, *s.objectives] for s in run.api.population(run.id)),
    }


def half_done_runs(api):
    """Every kind of problem, learner and log entry."""
    cases = [(problem, {"bayesian": {"target_loss": 0}}) for problem in KINDS.values()]
    cases += [(TRADE_OFF, {"svm_rank": {"target_accuracy": 0}})]
    for number, (problem, learner) in enumerate(cases):
        run = RawRun(api, problem, SETTINGS | learner, request_id=str(number))
        query = run.GetQuery().query
        first, second = query.solutions
        api.answer(run.id, query, "first", best_id=first.id)
        for answer in (
            {"ranking": {"tiers": [{"solution_ids": [first.id]}, {"solution_ids": [second.id]}]}},
            {"comparisons": {"pairs": [{"better_id": first.id, "worse_id": second.id}]}},
            {"aspiration": {"objectives": list(first.objectives)}},
        ):
            run.SubmitPreference(answer=answer)
        run.Step(request_id="step")
        run.RetractPreference(preference_id="p2")
        run.UpdateRun(
            limits={"items": [{"objective": run.created.objectives[0].name, "upper": 1e9}]}
        )
        run.GetQuery()
        yield run
    yield RawRun(api, TRADE_OFF, SETTINGS, answers_from_run_id=run.id)
    run = RawRun(api, external())
    run.answer(run.work().query)
    run.report(run.lease(2))
    yield run
    yield surrogate_run(api)


def surrogate_run(api):
    """With a noisy objective, a failure, and an answer about predicted designs."""
    problem = external(objectives=[OBJECTIVES[0] | {"noisy": True}, OBJECTIVES[1]])
    run = RawRun(api, problem, {"seed": 1, "max_evaluations": 16})
    [failing] = run.lease(1)
    run.SubmitEvaluations(results=[{"candidate_id": failing.id, "failure": "it broke"}])
    run.answer(run.work().query)
    run.GetQuery()
    return run


def runs_in_other_states(api):
    """Each has an answer, and can still reach a recommendation."""

    def answered(**settings):
        run = RawRun(api, TRADE_OFF, SETTINGS | {"bayesian": {"target_loss": 0}} | settings)
        run.answer(run.GetQuery().query)
        return run

    (searching := answered(generations_per_query=9)).Step(generations=2, request_id="step")
    (stopped := answered(final_generations=9)).Step(stop_asking=True, generations=0)
    (finished := answered()).Step(stop_asking=True)
    (reopened := answered(max_queries=1)).Step()
    reopened.UpdateRun(max_queries=3, request_id="more")
    impossible = answered(generations_per_query=2)
    impossible.UpdateRun(limits={"items": [{"objective": "f1", "upper": -1}]})
    impossible.Step(generations=5)
    impossible.UpdateRun(limits={"items": [{"objective": "f1", "lower": 0.1, "upper": 0.6}]})
    return searching, stopped, finished, reopened, impossible


def shared_run(api):
    """An external run with known values, a failure, open leases and a token of each role."""
    known = [{"variables": [0.5, 0.5], "objectives": values(0.5, 0.5)}]
    run = RawRun(api, external(), starting_solutions=known)
    run.answer(run.work().query)
    run.UpdateRun(limits={"items": [{"objective": "gain", "lower": -5}]})
    [failing, reported, *held] = run.lease(4, lease_duration="31000000s")
    run.SubmitEvaluations(results=[{"candidate_id": failing.id, "failure": "it broke"}])
    run.report([reported])
    roles = "ROLE_DECISION_MAKER", "ROLE_WORKER"
    secrets = {role: run.CreateRunToken(role=role).secret for role in roles}
    return run, {"run_id": run.id, "leases": [c.lease_id for c in held], "secrets": secrets}


def group_run(api):
    """Its members have finished, have a query open and a limit, and have not begun."""
    people = [{"id": "done"}, {"id": "busy", "display_name": "Busy", "weight": 2}, {"id": "absent"}]
    settings = SETTINGS | {"group_rule": "GROUP_RULE_FAIREST"}
    run = RawRun(api, TRADE_OFF, settings, participants=people)
    for name in ("done", "busy", "busy"):
        query = run.GetQuery(participant_id=name).query
        answer = {"best_id": query.solutions[0].id}
        run.SubmitPreference(participant_id=name, query_id=query.id, answer=answer)
    run.Step(participant_id="done", stop_asking=True)
    run.UpdateRun(participant_id="busy", limits={"items": [{"objective": "f1", "upper": 9}]})
    run.GetQuery(participant_id="busy")
    return {"run_id": run.id, "facts": group_facts(run)}


def group_facts(run):
    def of_member(one):
        answers = run.ListPreferences(participant_id=one.participant.id).preferences
        parts = one.participant, one.limits, *(preference.answer for preference in answers)
        return [one.state, one.missing, *(part.SerializeToString().hex() for part in parts)]

    overview = run.GetGroupOverview()
    return [overview.run.settings.group_rule, *map(of_member, overview.participants)]


def main(name=tables.FORMAT_VERSION, launcher=()):
    with tempfile.TemporaryDirectory() as folder:
        with Server(folder, launcher=launcher, BCEMO_TOKEN=SECRET) as server:
            api = Api(server.address, HEADERS)
            shared, sharing = shared_run(api)
            sharing["group"] = group_run(api)
            runs = [*half_done_runs(api), *runs_in_other_states(api), shared]
            recorded = {run.id: facts(run) for run in runs} | {"sharing": sharing}
        with closing(sqlite3.connect(server.database)) as connection:
            connection.execute("VACUUM INTO ?", [str(copy := Path(folder) / "copy.db")])
        (FIXTURES / f"{name}.db.gz").write_bytes(gzip.compress(copy.read_bytes()))
    (FIXTURES / f"{name}.json").write_text(json.dumps(recorded) + "\n")


if __name__ == "__main__":
    main()
