"""Whatever the owner, the members and the workers do, in whatever order, a group stays sound."""

import os
import random

import pytest

from bcemo.v1.run_pb2 import RUN_STATE_FINISHED
from tests.external import SHORT, RawRun, external
from tests.groups.committees import OPERATOR, ROWS, holder
from tests.simulators import values
from tests.support import TRADE_OFF, RefusedError, table

SEEDS = range(int(os.environ.get("STATE_MACHINE_EXAMPLES", "4")) // 4 or 1)
CASES = {
    "table": (table(ROWS), {"seed": 1, "max_queries": 2, "shortlist_size": 2}),
    "formula": (TRADE_OFF, SHORT),
    "evolution": (external(), SHORT | {"max_evaluations": 60}),
    "surrogate": (external(), {"seed": 1, "max_queries": 2, "max_evaluations": 10}),
}
STEPS = 40


class Walk:
    def __init__(self, api, case, seed):
        self.random, self.kind = random.Random(seed), case
        self.run = RawRun(api, *CASES[case], participants=[{"id": "a"}, {"id": "b"}])
        self.answers = {"a": [], "b": []}  # The ids of those in force.
        self.is_closed, self.revision, self.done = False, 0, []

    def step(self):
        name, whose = self.random.choice(ACTS), self.random.choice("abc")
        self.done.append((name, whose))
        try:
            getattr(self, name)(whose)
        except RefusedError as refusal:
            if refusal.code not in ("FAILED_PRECONDITION", "NOT_FOUND"):
                raise
        group = self.run.GetRun().run
        assert group.revision >= self.revision
        assert group.answer_count == sum(map(len, self.answers.values()))
        assert group.group.participant_count == len(self.answers)
        assert group.group.closed == self.is_closed
        self.revision = group.revision

    def answer(self, whose):
        if (query := self.run.GetQuery(participant_id=whose).query).id:
            self._submit(whose, {"best_id": self.random.choice(query.solutions).id}, query.id)

    def observe(self, whose):
        self._submit(whose, {"observed": {"options": [{"objectives": [i, i]} for i in (0, 1)]}})

    def undo(self, whose):
        if given := self.answers.get(whose):
            self.run.RetractPreference(
                participant_id=whose, preference_id=given[-1], ask_again=True
            )
            given.pop()

    def limit(self, whose):
        objective = self.run.created.objectives[0].name
        items = [{"objective": objective, "upper": self.random.choice([-1, 0.3, 50])}]
        whose = self.random.choice([whose, whose, ""])
        self.run.UpdateRun(
            participant_id=whose, limits={"items": items[: self.random.randrange(2)]}
        )

    def finish(self, whose):
        self.run.Step(participant_id=whose, stop_asking=True, generations=0)

    def ask_more(self, whose):
        self.run.UpdateRun(participant_id=whose, more_queries=1)

    def add(self, whose):
        if whose not in self.answers:
            self.run.AddParticipants(participants=[{"id": whose}])
            self.answers[whose] = []

    def remove(self, whose):
        self.run.RemoveParticipant(participant_id=whose)
        del self.answers[whose]

    def weigh(self, whose):
        self.run.UpdateParticipant(participant_id=whose, weight=self.random.choice([0, 1, 5]))
        self.run.UpdateGroup(group_rule=self.random.choice([1, 2]))

    def close_or_reopen(self, _):
        if self.is_closed:
            self.run.UpdateGroup(reopen=True)
        else:
            self.run.Step(
                generations=0, **{self.random.choice(["stop_asking", "stop_searching"]): True}
            )
        self.is_closed = not self.is_closed

    def extend(self, _):
        if self.kind == "table":
            rows = self.run.ListRows().rows
            added = {"objectives": [self.random.uniform(0, 100) for _ in "xy"]}
            self.run.UpdateRows(add=[added], remove_ids=[self.random.choice(rows).id])
        elif budget := self.run.GetRun().run.settings.max_evaluations:
            self.run.UpdateRun(max_evaluations=budget + 3, retry_failed=True)
        else:
            self.run.UpdateRun(search_more=True, max_queries=self.random.randrange(4))

    def search(self, _, failures=0.1):
        self.run.Step(generations=3)
        if candidates := self.run.created.external and self.run.lease(6):
            outcomes = (
                {"failure": "it broke"}
                if self.random.random() < failures
                else {"objectives": values(*c.variables)}
                for c in candidates
            )
            results = [
                {"candidate_id": c.id, **one} for c, one in zip(candidates, outcomes, strict=True)
            ]
            self.run.SubmitEvaluations(results=results)

    def read(self, whose):
        self.run.GetGroupOverview()
        for named in ("", whose):
            self.run.GetReport(participant_id=named)
            self.run.GetRecommendation(participant_id=named)
            self.run.GetPopulation(participant_id=named, without_twins=True)
            self.run.ScoreOptions(participant_id=named, options=[{"objectives": [0, 1]}])

    def end(self):
        """It finishes by itself, once everyone has."""
        self.add("a")
        for _ in range(100):
            for whose in self.answers:
                self.finish(whose)
            if self.run.GetRun().run.state == RUN_STATE_FINISHED:
                return
            self.run.Step()
            self.search("", failures=0)
        raise AssertionError(self.run.GetRun().run)

    def _submit(self, whose, answer, query_id=""):
        reply = self.run.SubmitPreference(participant_id=whose, query_id=query_id, answer=answer)
        assert not self.is_closed
        self.answers[whose].append(reply.preference_id)


ACTS = ["observe", "undo", "limit", "finish", "ask_more", "remove", "weigh", "extend"]
ACTS += ["close_or_reopen", *["add", "read"] * 2, *["answer", "search"] * 5]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("case", CASES)
def test_any_sequence(guarded, case, seed):
    walk = Walk(holder(guarded, OPERATOR), case, f"{case} {seed}")
    try:
        for _ in range(STEPS):
            walk.step()
        walk.end()
    finally:
        print(walk.done)
