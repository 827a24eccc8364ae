"""A case for each RPC, with the runs that it needs."""

# ruff: noqa: N802

import base64
import itertools
import json
import random
import uuid
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

from bcemo_client import Landscape, Limit, Problem, Run, Settings, load_problem, load_table
from benchmarks.speed import sized
from benchmarks.speed.interfaces import Interfaces, Json, as_json


class Case(NamedTuple):
    """One call: as a request, in the Python client and as a command. Only one may be used."""

    fields: Json
    python: Callable[[], object] | None = None
    command: Sequence[object] = ()
    token: str = ""  # If it is not the owner's.


class Scene:
    def __init__(self, ways: Interfaces, scale: int) -> None:
        self._client, self._folder, self._scale = ways.client, ways.folder, scale
        self._settings = Settings(
            seed=7,
            population_size=100 * scale,
            initial_generations=10,
            generations_per_query=1,
            max_queries=1000,
            **sized.LEARNERS["Bayesian"],
        )
        self._problem = sized.formula("real", 12)
        self._run, self._changing = self._new_run(), self._new_run()
        for run in (self._run, self._changing):
            sized.answer(run, 3 * scale)
        self._run.next_query()
        self._searching = self._new_run(initial_generations=1_000_000)
        for _ in range(10 * scale - 3):
            self._new_run(population_size=10)
        for _ in range(10 * scale):
            self._run.create_token("worker")
        self._bounds = itertools.count(1000)

    def _new_run(self, **changes: int) -> Run:
        return self._client.create_run(self._problem, replace(self._settings, **changes))

    def _of_run(self, python: Callable[[], object], *command: object, **fields: object) -> Case:
        return Case({"run_id": self._run.id, **fields}, python, command)

    def CreateRun(self) -> Case:
        request = as_json(self._problem.request)
        request["settings"] = as_json(self._settings.over(self._problem.request.settings))
        return Case(request, self._new_run)

    def ReadProblemFile(self) -> Case:
        """The Python client reads the file itself."""
        path = self._folder / "problem.json"
        path.write_text(json.dumps(as_json(sized.formula("integer", 30 * self._scale).request)))
        content = base64.b64encode(path.read_bytes()).decode()
        return Case({"name": path.name, "content": content}, partial(load_problem, path))

    def PreviewTable(self) -> Case:
        """The Python client reads the file itself."""
        path = self._folder / "table.csv"
        rows = (f"Van {i},{i * 7919 % 1000},{i % 97}\n" for i in range(2000 * self._scale))
        path.write_text("van,price,range\n" + "".join(rows))
        file = {"name": path.name, "content": base64.b64encode(path.read_bytes()).decode()}
        return Case({"file": file}, partial(load_table, path, minimize="price", maximize="range"))

    def GetQuery(self) -> Case:
        return self._of_run(self._run.next_query)

    def SubmitPreference(self) -> Case:
        if self._changing.refresh().answer_count >= 3 * self._scale:
            self._changing.undo()
        query = self._changing.next_query()
        answer = {"best_id": query.solutions[0].id}
        fields = {"run_id": self._changing.id, "query_id": query.id, "answer": answer}
        return Case(fields, partial(query.choose, query.solutions[0]))

    def Step(self) -> Case:
        fields = {"run_id": self._searching.id, "generations": 10}
        return Case(fields, partial(self._searching.step, 10))

    def GetPopulation(self) -> Case:
        return self._of_run(self._run.population, "export", self._run.id, page_size=1000)

    def ExportRanking(self) -> Case:
        command = "export", self._run.id, "--output", self._folder / "ranking.csv"
        return self._of_run(self._run.ranking_csv, *command)

    def GetRecommendation(self) -> Case:
        return self._of_run(self._run.recommendation)

    def ScoreOptions(self) -> Case:
        rng = random.Random(7)
        options = [{f"f{i}": rng.uniform(0, 4) for i in range(3)} for _ in range(100 * self._scale)]
        path = sized.csv_file(self._folder / "options.csv", options)
        fields = [{"objectives": list(option.values())} for option in options]
        score = partial(self._run.score_options, options)
        return self._of_run(score, "score", self._run.id, path, options=fields)

    def GetReport(self) -> Case:
        command = "show", self._run.id, "--report", self._folder / "report.html"
        return self._of_run(self._run.report_file, *command, format="REPORT_FORMAT_HTML")

    def GetPicture(self) -> Case:
        dots = "".join(f'<circle cx="{i}" r="1"/>' for i in range(500 * self._scale))
        rows = [{"objectives": [1], "picture": f"<svg>{dots}</svg>"}]
        table = {"objectives": [{"name": "f", "direction": "min"}], "rows": rows}
        best = (run := self._client.create_run(Problem({"table": table}))).best()
        return Case({"run_id": run.id, "picture_id": best.picture_id}, partial(run.picture, best))

    def ListRows(self) -> Case:
        run = self._table_run
        return Case({"run_id": run.id, "page_size": 10_000}, run.rows, ["rows", "list", run.id])

    def UpdateRows(self) -> Case:
        run, value = self._table_run, next(self._bounds)
        correction = {"id": "row-1", "objectives": {"f0": value}}
        return Case(
            {"run_id": run.id, "correct": [correction]},
            partial(run.update_rows, correct={"row-1": {"f0": value}}),
            ["rows", "correct", run.id, "row-1", f"f0={value}"],
        )

    @cached_property
    def _table_run(self) -> Run:
        return self._client.create_run(sized.table(5000 * self._scale))

    @cached_property
    def _group_run(self) -> Run:
        names = [f"m{i}" for i in range(5 * self._scale)]
        settings = Settings(seed=7, open_to_join=True)
        run = self._client.create_run(sized.table(1000), settings, participants=names)
        for name in names:
            sized.answer(run.participant(name), 3)
        return run

    def GetGroupOverview(self) -> Case:
        return Case({"run_id": self._group_run.id}, self._group_run.group.overview)

    def AddParticipants(self) -> Case:
        run, name = self._group_run, f"m{next(self._bounds)}"
        fields = {"run_id": run.id, "participants": [{"id": name}]}
        return Case(fields, partial(run.group.add, [name]), ["group", "add", run.id, name])

    def UpdateParticipant(self) -> Case:
        run, weight = self._group_run, next(self._bounds)
        fields = {"run_id": run.id, "participant_id": "m0", "weight": weight}
        command = ["group", "change", run.id, "m0", "--weight", weight]
        return Case(fields, partial(run.group.change, "m0", weight=weight), command)

    def RemoveParticipant(self) -> Case:
        run, name = self._group_run, f"m{next(self._bounds)}"
        run.group.add([name])
        fields = {"run_id": run.id, "participant_id": name}
        command = ["group", "remove", run.id, name, "--yes"]
        return Case(fields, partial(run.group.remove, name), command)

    def UpdateGroup(self) -> Case:
        run, most = self._group_run, 1000 + next(self._bounds) % 4000
        fields = {"run_id": run.id, "max_participants": most}
        command = ["group", "set", run.id, "--max-participants", most]
        return Case(fields, partial(run.group.update, max_participants=most), command)

    def JoinRun(self) -> Case:
        run_id = self._group_run.id
        fields = {"run_id": run_id, "request_id": str(uuid.uuid4()), "display_name": "Guest"}
        return Case(fields, partial(self._client.join_run, run_id, "Guest"))

    def GetRun(self) -> Case:
        return self._of_run(self._run.refresh)

    def ListRuns(self) -> Case:
        for run in list(self._client.list_runs())[: -10 * self._scale]:
            run.delete()  # Those that other cases have made.
        return Case({}, lambda: list(self._client.list_runs()), ["list"])

    def DeleteRun(self) -> Case:
        run = self._new_run()
        return Case({"run_id": run.id}, run.delete, ["delete", run.id, "--yes"])

    def UpdateRun(self) -> Case:
        bound = next(self._bounds)
        limits = {"items": [{"objective": "f0", "upper": bound}]}
        update = partial(self._changing.update, limits={"f0": Limit(upper=bound)})
        return Case({"run_id": self._changing.id, "limits": limits}, update)

    def ListPreferences(self) -> Case:
        return self._of_run(self._run.preferences, "show", self._run.id)

    def RetractPreference(self) -> Case:
        latest = self.SubmitPreference().python()
        fields = {"run_id": self._changing.id, "preference_id": latest}
        return Case(fields, partial(self._changing.retract, latest))

    def Interact(self) -> Case:
        """The Python client also waits for the head of the ranking."""
        return Case({"start": {"run_id": self._run.id}}, lambda: next(self._run.interact()))

    def WatchRun(self) -> Case:
        def first() -> object:
            with closing(self._run.watch()) as changes:
                return next(changes)

        return self._of_run(first)

    def _external(self) -> Run:
        settings = Settings(seed=7, population_size=20 * self._scale, max_evaluations=100_000)
        return self._client.create_run(sized.external(6), settings)

    def LeaseEvaluations(self) -> Case:
        run, count = self._external(), 20 * self._scale
        command = ["lease", run.id, "--count", count]
        return Case({"run_id": run.id, "max_count": count}, partial(run.lease, count), command)

    def RenewLeases(self) -> Case:
        run = self._external()
        return Case({"run_id": run.id, "lease_ids": [one.lease_id for one in run.lease(1000)]})

    def SubmitEvaluations(self) -> Case:
        """The command reports only one."""
        run = self._external()
        outcomes = {one.id: list(sized.simulate(one.variables)) for one in run.lease(1000)}
        results = [{"candidate_id": name, "objectives": found} for name, found in outcomes.items()]
        command = ["report", run.id, "c1", "f0=1", "f1=1"]
        return Case({"run_id": run.id, "results": results}, partial(run.report, outcomes), command)

    def _evaluated(self) -> Run:
        run = self._external()
        for _ in range(5):
            run.report({one.id: list(sized.simulate(one.variables)) for one in run.lease(1000)})
        return run

    def ListEvaluations(self) -> Case:
        run = self._evaluated()
        return Case({"run_id": run.id}, run.evaluations, ["evaluations", run.id])

    def ExportEvaluations(self) -> Case:
        """Only the page calls it: the Python client writes the file itself."""
        return Case({"run_id": self._evaluated().id})

    def GetEvaluationStatus(self) -> Case:
        run = self._evaluated()
        return Case({"run_id": run.id}, run.evaluation_status)

    def EvaluateLandscape(self) -> Case:
        landscape, rng = Landscape.random(60, [2, 2], seed=7), random.Random(7)
        solutions = [f"{rng.getrandbits(60):060b}" for _ in range(1000 * self._scale)]
        evaluate = partial(self._client.evaluate_landscape, landscape, solutions)
        return Case({"landscape": as_json(landscape.message), "solutions": solutions}, evaluate)

    def AnalyzeLandscape(self) -> Case:
        count = 14 + (self._scale - 1).bit_length()
        landscape = Landscape.random(count, [2, 4])
        return Case(
            {"landscape": as_json(landscape.message)},
            partial(self._client.analyze_landscape, landscape),
            ["landscape", "--variables", count, "--orders", "2,4"],
        )

    def GetAccess(self) -> Case:
        return Case({}, self._client.link)

    def CreateRunToken(self) -> Case:
        run = self._searching
        command = ["tokens", "issue", run.id, "--role", "worker"]
        fields = {"run_id": run.id, "role": "ROLE_WORKER"}
        return Case(fields, partial(run.create_token, "worker"), command)

    def ListRunTokens(self) -> Case:
        return self._of_run(self._run.tokens, "tokens", "list", self._run.id)

    def RedeemTicket(self) -> Case:
        return Case({}, token=self._searching.create_token("ticket").secret or "")

    def RevokeRunToken(self) -> Case:
        run = self._searching
        token = run.create_token("worker")
        command = ["tokens", "revoke", run.id, token.id]
        fields = {"run_id": run.id, "token_id": token.id}
        return Case(fields, partial(run.revoke_token, token.id), command)
