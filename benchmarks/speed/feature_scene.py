"""Cases for the features whose time depends on more than the RPC."""

import base64
import io
import itertools
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from rustpy_xlsxwriter import write_worksheet

from bcemo_client import Run, Settings, load_table
from benchmarks.speed import sized
from benchmarks.speed.interfaces import Interfaces, Json, as_json
from benchmarks.speed.scene import Case


class FeatureScene:
    def __init__(self, ways: Interfaces, scale: int) -> None:
        self._client, self._folder, self._scale = ways.client, ways.folder, scale
        self._settings = Settings(seed=7, max_queries=1000, **sized.LEARNERS["Bayesian"])
        self._counter = itertools.count()

    def preview_workbook(self) -> Case:
        write_worksheet(self._laptops, content := io.BytesIO())
        (path := self._folder / "laptops.xlsx").write_bytes(content.getvalue())
        return Case({"file": _file(path)}, partial(load_table, path, **sized.LAPTOP_CHOICES))

    def upload(self) -> Case:
        """The Python client reads the file itself."""
        choices = as_json(load_table(path := self._edited(), **sized.LAPTOP_CHOICES).request)
        file = _file(path) | {"choices": choices["problem"]["table"]["choices"]}
        return Case(
            {"table_file": file},
            lambda: self._client.create_run(load_table(path, **sized.LAPTOP_CHOICES)),
        )

    def sync(self) -> Case:
        run, path = self._table, self._edited()
        return Case(
            {"run_id": run.id, "table_file": _file(path)},
            partial(run.replace_rows, path),
            ["rows", "sync", run.id, path, "--yes"],
        )

    def table_answer(self) -> Case:
        self._table.undo()
        return _answer(self._table)

    def table_recommendation(self) -> Case:
        return Case({"run_id": self._table.id}, self._table.recommendation)

    def table_report(self) -> Case:
        return self._report(self._table)

    def member_answer(self) -> Case:
        return _answer(self._member(), participant_id="m0")

    def member_query(self) -> Case:
        sized.answer(member := self._member(), 1)
        return Case({"run_id": member.id, "participant_id": "m0"}, member.next_query)

    def group_recommendation(self) -> Case:
        run = self._changed_group()
        return Case({"run_id": run.id}, run.group.recommendation, ["show", run.id])

    def group_overview(self) -> Case:
        run = self._changed_group()
        return Case({"run_id": run.id}, run.group.overview)

    def group_report(self) -> Case:
        return self._report(self._changed_group())

    def proposal(self) -> Case:
        run = self._simulator()
        return Case({"run_id": run.id, "max_count": 1}, partial(run.lease, 1), ["lease", run.id])

    def result(self) -> Case:
        [design] = (run := self._simulator()).lease(1)
        first, second = found = list(sized.simulate(design.variables))
        return Case(
            {"run_id": run.id, "results": [{"candidate_id": design.id, "objectives": found}]},
            partial(run.report, {design.id: found}),
            ["report", run.id, design.id, f"f0={first}", f"f1={second}"],
        )

    def simulator_report(self) -> Case:
        return self._report(self._simulator())

    def _report(self, run: Run) -> Case:
        command = ["show", run.id, "--report", self._folder / "report.html"]
        return Case({"run_id": run.id, "format": "REPORT_FORMAT_HTML"}, run.report_file, command)

    @cached_property
    def _laptops(self) -> list[dict[str, object]]:
        return sized.laptops(2000 * self._scale)

    def _edited(self) -> Path:
        """The table's file, with one price that it has not had before."""
        self._laptops[0]["price"] = f"{next(self._counter) + 1000} €"
        return sized.csv_file(self._folder / "laptops.csv", self._laptops)

    @cached_property
    def _table(self) -> Run:
        problem = load_table(self._edited(), **sized.LAPTOP_CHOICES)
        sized.answer(run := self._client.create_run(problem, self._settings), 10)
        return run

    @cached_property
    def _group(self) -> Run:
        names = [f"m{i}" for i in range(5 * self._scale)]
        run = self._client.create_run(sized.table(2000), self._settings, participants=names)
        for place, name in enumerate(names):
            member = run.participant(name)
            for _ in range(3):  # Each cares for one objective, so that they disagree.
                query = member.next_query()
                query.choose(min(query.solutions, key=lambda s: s.objectives[f"f{place % 4}"]))
        return run

    def _member(self) -> Run:
        """With an open query, and two answers."""
        member = self._group.participant("m0")
        if member.info.answer_count > 2:
            member.undo()
        return member

    def _changed_group(self) -> Run:
        sized.answer(self._member(), 1)
        return self._group

    def _simulator(self) -> Run:
        designs = np.random.default_rng(7).random((30 * self._scale, 6)).tolist()
        known = [
            {"variables": x, "objectives": sized.simulate(dict(enumerate(x)))} for x in designs
        ]
        # With so much known, the first query waits for no evaluation.
        settings = Settings(seed=7, max_evaluations=len(known), strategy="surrogate")
        run = self._client.create_run(sized.external(6), settings, starting_solutions=known)
        sized.answer(run, 1)
        return run


def _file(path: Path) -> Json:
    return {"name": path.name, "content": base64.b64encode(path.read_bytes()).decode()}


def _answer(run: Run, **fields: str) -> Case:
    query = run.next_query()
    answer = {"best_id": query.solutions[0].id}
    request = {"run_id": run.id, "query_id": query.id, "answer": answer, **fields}
    return Case(request, partial(query.choose, query.solutions[0]))


# Each one's RPC, and what prepares its case.
FEATURES: dict[str, tuple[str, Callable[[FeatureScene], Case]]] = {
    "Preview a workbook": ("PreviewTable", FeatureScene.preview_workbook),
    "Create a run from a CSV file": ("CreateRun", FeatureScene.upload),
    "Sync an edited file": ("UpdateRows", FeatureScene.sync),
    "A table's tenth answer": ("SubmitPreference", FeatureScene.table_answer),
    "A table's recommendation": ("GetRecommendation", FeatureScene.table_recommendation),
    "A table's report": ("GetReport", FeatureScene.table_report),
    "A member's answer": ("SubmitPreference", FeatureScene.member_answer),
    "A member's next query": ("GetQuery", FeatureScene.member_query),
    "A group's recommendation": ("GetRecommendation", FeatureScene.group_recommendation),
    "A group's overview": ("GetGroupOverview", FeatureScene.group_overview),
    "A group's report": ("GetReport", FeatureScene.group_report),
    "A simulator's next design": ("LeaseEvaluations", FeatureScene.proposal),
    "A simulator's result": ("SubmitEvaluations", FeatureScene.result),
    "A simulator's report": ("GetReport", FeatureScene.simulator_report),
}
